// Beside the text: the chapter's defects, the book's chapters, and how much of each has been played.

const LISTED_STEP = 100; // three times as many defects are listed, around the place that is playing
let listedFrom = 0;

const reviewAddress = (defect) =>
  `/projects/${chapter.project_id}#chapter=${chapter.id}${defect?.key ? `&defect=${defect.key}` : ""}`;
const neighbour = (by) => chapter.chapters[chapter.chapters.findIndex((each) => each.id === chapter.id) + by];

/** The focus stays on the control with the same id, or else goes to the text. */
function redraw(list, rows) {
  const focused = list.contains(document.activeElement) && document.activeElement.id;
  fill(list, rows);
  if (focused) ($(focused) ?? $("text")).focus({ preventScroll: true });
}

function drawHeading() {
  document.title = `${chapter.file} · prooflisten`;
  fill($("title"), html("bdi", {}, chapter.file));
  const source = text.paragraphs.length > 0 && (text.is_manuscript ? " · Manuscript" : " · Transcript");
  fill($("subtitle"), html("bdi", {}, chapter.project), source);
  $("tab-book").href = `/books/${chapter.project_id}`;
  $("tab-overview").href = `/projects/${chapter.project_id}`;
  $("tab-review").href = reviewAddress();
  $("tab-listen").href = `/listen/${chapter.id}`;
  $("tabs").hidden = false;
}

function firstToList() {
  const passed = countUpTo(chapter.defects, nowPlaying(), (defect) => defect.start_s);
  return Math.max(0, Math.min(passed - (passed % LISTED_STEP) - LISTED_STEP, chapter.defects.length - 3 * LISTED_STEP));
}

function drawDefects() {
  const { defects } = chapter;
  listedFrom = firstToList();
  const listed = defects.filter((defect, at) => defect.is_own || (listedFrom <= at && at < listedFrom + 3 * LISTED_STEP));
  const others = defects.length - listed.length;
  redraw($("defects"), [
    listed.map(defectRow),
    others > 0 && html("li", {}, html("a", { href: reviewAddress() }, `${counted(others, "other")} on the review page`)),
    !defects.length && html("li", { class: "quiet" }, "None is open. To mark one, select its words."),
  ]);
  $("skipping").hidden = !defects.some((defect) => defect.is_cut);
  markText(defects);
}

function defectRow(defect) {
  const [time, id] = [clockTime(Math.floor(defect.start_s)), `defect-${defect.id}`];
  const action = defect.is_own
    ? html("button", { id: `change-${id}`, "aria-describedby": id, onclick: () => openMarking(defect) }, "Change")
    : html("a", { id: `review-${id}`, "aria-describedby": id, href: reviewAddress(defect) }, "Review");
  return html(
    "li",
    {},
    html(
      "button",
      { id, class: "finding", onclick: () => playDefect(defect) },
      html("span", { class: "quiet" }, severityIcon(defect.severity), ` ${time} · ${defect.label} `),
      html("span", { dir: "auto" }, defect.message),
      defect.note && html("q", { dir: "auto" }, defect.note),
    ),
    action,
  );
}

function drawChapters() {
  redraw($("chapters"), chapter.chapters.map(chapterRow));
  drawProgress();
}

function chapterRow(each) {
  function open(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    turnTo(each);
  }
  const link = { id: `chapter-${each.id}`, href: `/listen/${each.id}`, "aria-current": each.id === chapter.id && "page" };
  return html("li", {}, html("a", { ...link, onclick: open }, chapterLabel(each)));
}

function chapterLabel({ file, duration_s, played_s }) {
  const share = duration_s ? played_s / duration_s : 0;
  const heard = share > 0.9999 ? "Listened" : share > 0 && `${Math.floor(100 * share)}% listened`;
  return [
    html("bdi", {}, file),
    html("span", { class: "quiet" }, " ", [duration_s ? clockTime(duration_s) : "No audio", heard].filter(Boolean).join(" · ")),
    html("progress", { value: share, "aria-hidden": "true" }),
  ];
}

function drawProgress() {
  const place = (start_s, end_s) => ({
    left: percent(start_s / chapter.duration_s),
    width: percent((end_s - start_s) / chapter.duration_s),
  });
  fill($("played"), chapter.played.map((span) => html("span", { style: place(...span) })));
  const played_s = chapter.played.reduce((total, [start_s, end_s]) => total + end_s - start_s, 0);
  fill($(`chapter-${chapter.id}`), chapterLabel({ ...chapter, played_s }));
}
