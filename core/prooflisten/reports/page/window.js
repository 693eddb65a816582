// Of a large book the page holds a window: what is on screen, and what lies near it. A small book and report.html are
// the case in which the window holds everything, and so never has to move.

const PLACES_AT_HAND = 10; // on each side of the one shown

let awaited = null; // the move that waits for the server

/** The server chooses the window by this. */
function onScreen() {
  const fits = currentFilter();
  return {
    ...chosenFilters(),
    defect: view.defect?.key,
    chapter: view.chapter?.id,
    list_page: listPage,
    kept: book.is_whole ? "" : view.shown.filter((item) => !fits(item).length).map(({ first }) => first.id),
    overview: String($("review").hidden),
    table_page: tablePage,
    failed: $("only-failed").checked,
    named: $("named").value,
  };
}

function requestBook(wanted) {
  const query = Object.entries({ ...data.scope, ...onScreen(), ...wanted }).filter(([, value]) => isGiven(value));
  return requestJson("/page/book", query);
}

/** Gives null if the reviewer has decided or moved meanwhile, since the answer may lack that. */
async function freshBook(wanted) {
  const settled = saving;
  await settled;
  const [{ chapter, defect }, page] = [view, listPage];
  const fresh = await requestBook(wanted);
  const hasMoved = chapter !== view.chapter || defect !== view.defect || page !== listPage;
  return saving === settled && (fresh.is_whole || !hasMoved) ? fresh : null;
}

function lacksSomething() {
  if (book.is_whole) return false;
  if ($("review").hidden) return !book.overview;
  const { chapter, defect } = view;
  return (
    listPage !== book.queue.page ||
    chapter?.defects.length < chapter?.place_count ||
    Boolean(defect && !holdsPlacesNear(defect))
  );
}

function holdsPlacesNear({ number, item }) {
  const [first, last] = [Math.max(1, number - PLACES_AT_HAND), Math.min(item.count, number + PLACES_AT_HAND)];
  return item.places.filter((place) => first <= place.number && place.number <= last).length === last - first + 1;
}

/** In the background, so that the next move is seldom kept waiting. */
const topUp = () => lacksSomething() && catchUp();

/** Calls `arrive` once the window has what is `wanted`; at once, if it has it already. */
const reach = (wanted, arrive, isHeld = false) => (book.is_whole || isHeld ? arrive() : seek(wanted, arrive));

/** `arrive` is told what the server found. A later move takes the place of one that is still waiting. */
function seek(wanted, arrive) {
  const mine = waitFor({});
  book.revision = null; // if this fails or is given up, the next news makes up for it
  catchingUp = catchingUp.then(async () => {
    try {
      let fresh = null;
      while (awaited === mine && !fresh) fresh = await freshBook(wanted);
      if (awaited !== mine) return;
      waitFor(null);
      if ("chapter" in wanted) letGo();
      showNewer(fresh);
      arrive(fresh.in_hand);
    } catch (error) {
      if (awaited === mine) waitFor(null);
      toast(`Cannot go there: ${error.message}`, true);
    }
  });
}

function waitFor(move) {
  document.querySelector("main").setAttribute("aria-busy", Boolean(move));
  return (awaited = move);
}

/** Of what is in hand, since the window is about to leave it behind. */
function letGo() {
  Object.assign(view, { chapter: null, defect: null });
  drawnChapter = undefined;
}

/** One page of the rows that are held, which are a `stretch` of all that pass the filter. */
function pageOf(rows, { before, after }, wanted) {
  const total = before + rows.length + after;
  const page = Math.min(wanted, Math.floor(Math.max(0, total - 1) / book.page_size));
  const first = page * book.page_size;
  return { page, first, total, rows: rows.slice(Math.max(0, first - before), first - before + book.page_size) };
}

function drawPager(pager, { page, first, total, rows }, noun, all) {
  const [status, earlier, later] = pager.children;
  const [from, to] = [first + 1, first + rows.length].map((number) => number.toLocaleString("en"));
  const range = total > book.page_size ? `${from}–${to} of ` : "";
  const wording = range + counted(total, noun) + (total < all ? ` of ${all.toLocaleString("en")} in all` : "");
  if (status.textContent !== wording) fill(status, wording);
  earlier.hidden = later.hidden = total <= book.page_size;
  // Not `disabled`, which would take the focus away from it.
  earlier.setAttribute("aria-disabled", page === 0);
  later.setAttribute("aria-disabled", first + book.page_size >= total);
}

function setUpPager(pager, turn) {
  for (const button of pager.querySelectorAll("button")) {
    button.addEventListener("click", () => button.matches("[aria-disabled=false]") && turn(Number(button.value)));
  }
}
