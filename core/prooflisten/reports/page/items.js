// The list has one item for each cause. The book's `defects` are their places, and most items have only one.

class Item {
  places = []; // those that are held, in listening order
  absent = []; // one stand-in for all the others that have the same decision, with their `ids`

  constructor(key) {
    this.key = key;
  }

  get first() {
    return this.places[0];
  }

  get all() {
    return [...this.places, ...this.absent];
  }

  get note() {
    return this.places.find((place) => place.note)?.note ?? null;
  }

  get isDecided() {
    return this.all.every((place) => place.decision);
  }

  get isOpen() {
    return this.all.some(isOpen);
  }

  /** Once places differ, its decision is for the undecided ones: it must not undo one that was singled out. */
  get toSettle() {
    const isAlike = this.all.every((place) => place.decision === this.first.decision);
    return this.all.filter((place) => isAlike || !place.decision);
  }
}

const items = new Map(); // by key, in listening order
let decidedElsewhere = 0; // items that are not held

/** An item that was known stays the same object. Returns those that were not. */
function gatherItems(places) {
  const old = new Map(items);
  items.clear();
  for (const place of places) {
    const key = place.cause ?? place.key;
    if (!items.has(key)) items.set(key, emptied(old.get(key) ?? new Item(key)));
    place.item = items.get(key);
    place.item.places.push(place);
  }
  decidedElsewhere = book.decided_count - decidedHere();
  return [...items.values()].filter((item) => !old.has(item.key));
}

function emptied(item) {
  const { count, files, absent } = book.causes[item.key] ?? { count: 1, files: 1, absent: {} };
  const standIn = ([decision, ids]) => ({ decision: decision || null, ids, dismissable: true });
  return Object.assign(item, { places: [], count, files, absent: Object.entries(absent).map(standIn) });
}

const idsOf = (place) => place.ids ?? [place.id];
const countOf = (places) => places.reduce((count, place) => count + idsOf(place).length, 0);
const decidedHere = () => [...items.values()].filter((item) => item.isDecided).length;

/** For each item that these places belong to, those that are its. */
function byItem(places) {
  const found = new Map();
  for (const place of places) {
    if (!found.has(place.item)) found.set(place.item, []);
    found.get(place.item).push(place);
  }
  return [...found.values()];
}

const rankOf = (place) => Object.keys(SEVERITY_SHAPES).indexOf(place.severity);
const worstOf = (places) => places.reduce((worst, place) => (rankOf(place) > rankOf(worst) ? place : worst));
const changeOf = (places) => ["remaining", "new"].find((change) => places.some((place) => place.change === change));

const extentOf = ({ count, files }) => counted(count, "place") + (files > 1 ? ` in ${counted(files, "file")}` : "");
