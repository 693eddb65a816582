// The list of defects: filtering it, and moving through it.

const LIST_PAGE = 250;
let listPage = 0;

function setUpFilters() {
  const wanted = new URLSearchParams(location.search);
  listKinds(wanted.get("kind") ?? "");
  for (const field of $("filters").elements) {
    field.value = wanted.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  table.onlyFailed = wanted.has("failed");
  $("filters").addEventListener("submit", (event) => event.preventDefault());
  $("filters").addEventListener("input", () => {
    rememberFilters();
    applyFilters();
    if (view.shown.length && !view.shown.includes(view.defect)) show(view.shown[0].chapter, view.shown[0]);
    else markCurrent();
  });
  $("earlier").addEventListener("click", () => drawList(listPage - 1));
  $("later").addEventListener("click", () => drawList(listPage + 1));
  applyFilters();
}

function listKinds(chosen) {
  const { kind: menu } = $("filters").elements;
  const kinds = [...new Set([chosen, ...book.defects.map((defect) => defect.kind)])].filter(Boolean).sort();
  if (kinds.join() === [...menu.options].slice(1).map((option) => option.value).join()) return;
  fill(
    menu,
    menu.options[0],
    kinds.map((kind) => html("option", { value: kind }, kindLabel(kind))),
  ).value = chosen;
}

/** In the address, so that they outlive a reload and go with a bookmark. */
function rememberFilters() {
  const filters = [...new FormData($("filters")), ["failed", table.onlyFailed ? "1" : ""]];
  const address = new URL(document.URL);
  address.search = new URLSearchParams(filters.filter(([, value]) => value));
  if (address.search !== location.search) history.replaceState(null, "", address);
}

function applyFilters() {
  view.shown = book.defects.filter(currentFilter());
  drawList(0);
}

/** Until a filter changes, a defect that has been decided stays where it is. */
function refreshList() {
  const [wasShown, fits, { scrollTop }] = [new Set(view.shown), currentFilter(), $("defects")];
  listKinds($("filters").elements.kind.value);
  view.shown = book.defects.filter((defect) => wasShown.has(defect) || fits(defect));
  drawList(Math.min(listPage, Math.floor(Math.max(0, view.shown.length - 1) / LIST_PAGE)));
  $("defects").scrollTop = scrollTop;
}

function currentFilter() {
  const { words, state, severity, kind } = Object.fromEntries(new FormData($("filters")));
  const sought = words.toLowerCase().split(/\s+/).filter(Boolean);
  return (defect) => {
    const wording = [defect.chapter?.file, defect.message, defect.expected, defect.heard, noteOf(defect)]
      .join(" ")
      .toLowerCase();
    return (
      ["", defect.decision ?? "undecided", defect.change].includes(state) &&
      ["", defect.severity, defect.blocks && "blocks"].includes(severity) &&
      ["", defect.kind].includes(kind) &&
      sought.every((word) => wording.includes(word))
    );
  };
}

function drawList(page) {
  listPage = page;
  const [first, total] = [page * LIST_PAGE, view.shown.length];
  const listed = view.shown.slice(first, first + LIST_PAGE);
  const groups = new Map();
  for (const defect of listed) {
    if (!groups.has(defect.chapter)) {
      const name = defect.chapter?.file ?? "The whole book";
      const heading = html("div", { class: "file", dir: "auto", "aria-hidden": "true" }, name);
      groups.set(defect.chapter, html("div", { role: "group", "aria-label": name }, heading));
    }
    const row = html("div", {
      role: "option",
      id: `defect-${defect.id}`,
      "data-defect": defect.id,
      onclick: () => pick(defect),
    });
    groups.get(defect.chapter).append(drawRow(row, defect));
  }
  fill($("defects"), [...groups.values()]).scrollTop = 0;
  const range = total > LIST_PAGE ? `${first + 1}–${first + listed.length} of ` : "";
  const filtered = total < book.defects.length ? ` of ${book.defects.length.toLocaleString("en")} in all` : "";
  fill($("shown"), `${range}${counted(total, "defect")}${filtered}`);
  $("earlier").hidden = $("later").hidden = total <= LIST_PAGE;
  $("earlier").disabled = page === 0;
  $("later").disabled = first + LIST_PAGE >= total;
}

const timeOf = (defect) => (isGiven(defect.start_s) ? clockTime(defect.start_s, 1) : defect.chapter && "Whole file");

const stateTags = (defect) => [
  defect.change === "new" && tag("New", "info"),
  defect.change === "remaining" && tag("Still there"),
  defect.decision && tag(sentenceCase(defect.decision), defect.decision === "accepted" && "info"),
  drafts.get(defect)?.isStuck && tag("Note not saved", "bad"),
];

function drawRow(row, defect) {
  row.setAttribute("aria-selected", defect === view.defect);
  row.classList.toggle("dismissed", !isOpen(defect));
  return fill(
    row,
    severityIcon(defect.severity),
    html(
      "div",
      { class: "about" },
      html("span", {}, [timeOf(defect), kindLabel(defect.kind)].filter(Boolean).join(" · ")),
      stateTags(defect),
    ),
    html("div", { class: "message" }, defect.message),
    noteOf(defect) ? html("div", { class: "note", dir: "auto" }, noteOf(defect)) : null,
  );
}

function markCurrent(bringsIntoView = true) {
  const at = view.shown.indexOf(view.defect);
  if (bringsIntoView && at >= 0 && Math.floor(at / LIST_PAGE) !== listPage) drawList(Math.floor(at / LIST_PAGE));
  for (const element of document.querySelectorAll("[data-defect]")) {
    const defect = defects.get(Number(element.dataset.defect));
    if (!defect) continue; // of a chapter that is out of sight, and about to be drawn again
    element.classList.toggle("current", defect === view.defect);
    element.classList.toggle("dismissed", !isOpen(defect));
    if (element.role === "option") element.setAttribute("aria-selected", defect === view.defect);
  }
  const row = view.defect && $(`defect-${view.defect.id}`);
  if (row && bringsIntoView) reveal($("defects"), row);
  $("defects").setAttribute("aria-activedescendant", row?.id ?? "");
}

/** By the pointer: one click shows a defect and plays it. */
function pick(defect) {
  show(defect.chapter, defect);
  $("defects").focus({ preventScroll: true });
  $("card").scrollIntoView({ block: "nearest" });
  playDefect(defect);
}

/** Returns whether there was a defect to move to. */
function move(step) {
  const next = neighbour(step);
  if (!next) {
    toast(
      view.shown.length
        ? `That is the ${step > 0 ? "last" : "first"} defect in the list.`
        : "There is no defect to show.",
    );
    return false;
  }
  show(next.chapter, next);
  $("defects").focus({ preventScroll: true });
  if ($("autoplay").checked && next.kind !== "delivery") playDefect(next);
  const after = neighbour(1);
  if (isServed && after?.play) soundOf(after).catch(() => {});
  return true;
}

const firstToReview = (among) => among.find((defect) => !defect.decision) ?? among[0];

function neighbour(step) {
  if ($("review").hidden) return view.defect ?? firstToReview(view.shown);
  const at = view.shown.indexOf(view.defect);
  if (at >= 0) return view.shown[at + step];
  const order = (defect) =>
    (defect.chapter?.index ?? -1) - (view.chapter?.index ?? -1) ||
    (defect.start_s ?? -1) - (view.defect?.start_s ?? -1);
  return step > 0
    ? view.shown.find((defect) => order(defect) >= 0)
    : view.shown.findLast((defect) => order(defect) < 0);
}
