// The list of defects: filtering it and drawing it.

let listPage = 0;

const chosenFilters = () => Object.fromEntries(new FormData($("filters")));

/** From the address. This comes before the book does, since they choose what is fetched. */
function recallFilters() {
  const wanted = new URLSearchParams(location.search);
  listKinds(wanted.get("kind") ?? "");
  for (const field of $("filters").elements) {
    field.value = wanted.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  $("only-failed").checked = wanted.has("failed");
  $("named").value = wanted.get("named") ?? "";
}

function setUpList() {
  $("filters").addEventListener("submit", (event) => event.preventDefault());
  $("filters").addEventListener("input", () => {
    rememberFilters();
    const stays = view.defect && currentFilter()(view.defect.item).length;
    reach({ kept: "", list_page: stays ? null : 0 }, () => {
      applyFilters();
      const first = !view.shown.includes(view.defect?.item) && placeToReview(view.shown[0]);
      if (first) show(first.chapter, first);
      else markCurrent();
    });
  });
  setUpPager($("list-pager"), (step) => {
    const page = listPage + step;
    reach({ list_page: page }, () => (drawList(page), markCurrent(false), topUp()), Math.abs(page - book.queue.page) < 2);
  });
  applyFilters();
}

function listKinds(chosen) {
  const { kind: menu } = $("filters").elements;
  const kinds = [...new Set([chosen, ...Object.keys(book.kinds)])].filter(Boolean).sort();
  if (kinds.join() === [...menu.options].slice(1).map((option) => option.value).join()) return;
  fill(
    menu,
    menu.options[0],
    kinds.map((kind) => html("option", { value: kind }, kindLabel(kind))),
  ).value = chosen;
}

/** In the address, so that they outlive a reload and go with a bookmark. */
function rememberFilters() {
  const filters = [...new FormData($("filters")), ...new FormData($("table-filters"))];
  const address = new URL(document.URL);
  address.search = new URLSearchParams(filters.filter(([, value]) => value));
  if (address.search !== location.search) history.replaceState(null, "", address);
}

function applyFilters() {
  view.shown = [];
  refreshList(book.queue.page);
  $("defects").scrollTop = 0;
}

/** Until a filter changes, a defect that has been decided stays where it is. */
function refreshList(page = book.is_whole ? listPage : book.queue.page) {
  const [wasShown, fits, { scrollTop }] = [new Set(view.shown), currentFilter(), $("defects")];
  listKinds($("filters").elements.kind.value);
  view.shown = [...items.values()].filter((item) => item.first.in_list && (wasShown.has(item) || fits(item).length));
  drawList(page);
  $("defects").scrollTop = scrollTop;
}

/** Gives the places of an item that the filters let through. */
function currentFilter() {
  const { words, state, severity, kind } = chosenFilters();
  const sought = words.toLowerCase().split(/\s+/).filter(Boolean);
  return (item) => {
    const [note, worst] = [noteOf(item), worstOf(item.places).severity];
    return item.places.filter((place) => {
      const wording = [place.chapter?.file, place.message, place.expected, place.heard, place.note, note]
        .join(" ")
        .toLowerCase();
      return (
        ["", place.decision ?? "undecided", place.change].includes(state) &&
        ["", worst, place.blocks && "blocks"].includes(severity) &&
        ["", place.kind].includes(kind) &&
        sought.every((word) => wording.includes(word))
      );
    });
  };
}

/** The worst place that is left to decide, since it may be the only one that is heard. */
function placeToReview(item, chapter) {
  if (!item) return null;
  const narrowed = (places, fits) => (places.some(fits) ? places.filter(fits) : places);
  const fitting = new Set(currentFilter()(item));
  const wishes = [(place) => place.chapter === chapter, (place) => fitting.has(place), (place) => !place.decision];
  return worstOf(wishes.reduce(narrowed, item.places));
}

function drawList(page) {
  const shown = pageOf(view.shown, book.queue, page);
  listPage = shown.page;
  const groups = new Map();
  for (const [at, item] of shown.rows.entries()) {
    const defect = item.first;
    if (!groups.has(defect.chapter)) {
      const name = defect.chapter?.file ?? "The whole book";
      const heading = html("div", { class: "file", dir: "auto", "aria-hidden": "true" }, name);
      groups.set(defect.chapter, html("div", { role: "group", "aria-label": name }, heading));
    }
    const row = html("div", {
      role: "option",
      id: `defect-${defect.id}`,
      "data-defect": defect.id,
      "aria-posinset": shown.first + at + 1,
      "aria-setsize": shown.total,
      onclick: () => pick(placeToReview(item)),
    });
    groups.get(defect.chapter).append(drawRow(row, item));
  }
  fill($("defects"), [...groups.values()]).scrollTop = 0;
  drawPager($("list-pager"), shown, "defect", book.item_count);
}

const timeOf = (defect) => (isGiven(defect.start_s) ? clockTime(defect.start_s, 1) : defect.chapter && "Whole file");

function decisionTags(places) {
  return ["accepted", "dismissed"].map((decision) => {
    const count = countOf(places.filter((place) => place.decision === decision));
    const wording = count === countOf(places) ? sentenceCase(decision) : `${count.toLocaleString("en")} ${decision}`;
    return count > 0 && tag(wording, decision === "accepted" && "info");
  });
}

const stateTags = (places) => [
  changeOf(places) === "new" && tag("New", "info"),
  changeOf(places) === "remaining" && tag("Still there"),
  decisionTags(places),
  drafts.get(places[0].item)?.isStuck && tag("Note not saved", "bad"),
];

const rowOf = (item) => item && $(`defect-${item.first.id}`);

function drawRow(row, item) {
  const { first, places } = item;
  const where = item.count > 1 ? extentOf(item) : timeOf(first);
  row.setAttribute("aria-selected", item === view.defect?.item);
  row.classList.toggle("dismissed", !item.isOpen);
  return fill(
    row,
    severityIcon(worstOf(places).severity),
    html(
      "div",
      { class: "about" },
      html("span", {}, [where, kindLabel(first.kind)].filter(Boolean).join(" · ")),
      html("span", { class: "tags" }, stateTags(item.all)),
    ),
    html("div", { class: "message" }, first.message),
    noteOf(item) ? html("div", { class: "note", dir: "auto" }, noteOf(item)) : null,
  );
}

function markCurrent(bringsIntoView = true) {
  const item = view.defect?.item;
  const at = view.shown.indexOf(item);
  const page = Math.floor((book.queue.before + at) / book.page_size);
  if (bringsIntoView && at >= 0 && page !== listPage) drawList(page);
  markOnWaveform(view.defect);
  for (const element of document.querySelectorAll("[data-defect]")) {
    const defect = defects.get(Number(element.dataset.defect));
    if (!defect) continue; // of a chapter that is out of sight, and about to be drawn again
    const isRow = element.role === "option";
    element.classList.toggle("current", isRow ? defect.item === item : defect === view.defect);
    element.classList.toggle("related", !isRow && defect.item === item && defect !== view.defect);
    element.classList.toggle("dismissed", isRow ? !defect.item.isOpen : !isOpen(defect));
    element.classList.toggle("accepted", !isRow && defect.decision === "accepted");
    if (isRow) element.setAttribute("aria-selected", defect.item === item);
  }
  const row = rowOf(item);
  if (row && bringsIntoView) reveal($("defects"), row);
  if (row) $("defects").setAttribute("aria-activedescendant", row.id);
  else $("defects").removeAttribute("aria-activedescendant");
}
