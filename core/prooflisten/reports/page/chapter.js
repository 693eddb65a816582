// One chapter, and the card of the defect in hand.

let drawnChapter;

const GONE = "That defect is no longer listed: its chapter has a new take, or a later check did not find it.";

/** `remark` stands in the card when there is no defect. */
function show(chapter, defect = null, remark = null) {
  stop();
  if (isWriting()) $("defects").focus({ preventScroll: true }); // which saves the note
  Object.assign(view, { chapter, defect, remark });
  const isComing = $("review").hidden && !location.hash;
  if (location.hash !== addressOf(chapter, defect))
    history[isComing ? "pushState" : "replaceState"](null, "", addressOf(chapter, defect));
  showView("review");
  if (drawnChapter !== chapter) drawChapter(chapter);
  drawCard();
  markCurrent();
  if (defect) revealInText(defect);
}

const shownIn = (chapter) => view.shown.filter((item) => item.places.some((place) => place.chapter === chapter));

/** It prefers an item that is listed under this chapter, so that the next key does not lead back to an earlier one. */
function showChapter(chapter) {
  const here = shownIn(chapter);
  const item = firstToReview(here.filter(({ first }) => first.chapter === chapter)) ?? firstToReview(here);
  show(chapter, placeToReview(item, chapter));
}

function turnChapter(step) {
  const next = book.chapters[(view.chapter?.index ?? -1) + step];
  if (next) showChapter(next);
}

async function drawChapter(chapter) {
  drawnChapter = chapter;
  const key = chapter && detailKey(chapter);
  drawChapterFacts();
  drawAdditions("chapter", chapter);
  drawWaveform(chapter, null);
  fill($("text"));
  try {
    const detail = chapter ? await detailOf(chapter) : {};
    if (drawnChapter !== chapter || key !== (chapter && detailKey(chapter))) return;
    drawWaveform(chapter, detail.waveform);
    drawText(chapter, detail);
    markCurrent();
    if (view.defect) revealInText(view.defect);
  } catch (error) {
    drawnChapter = undefined;
    toast(`Cannot show this chapter: ${error.message}`, true);
  }
}

function drawChapterFacts() {
  drawChapterHead();
  drawFacts(view.chapter);
}

function drawChapterHead() {
  const { chapter } = view;
  const index = chapter?.index ?? -1;
  const facts = chapter
    ? [isGiven(chapter.duration_s) && clockTime(chapter.duration_s), chapter.character, chapter.matched]
    : [];
  const turn = (step, name, sign) =>
    html(
      "button",
      {
        id: `turn-${step}`,
        "aria-label": name,
        title: name,
        disabled: !book.chapters[index + step],
        onclick: () => turnChapter(step),
      },
      sign,
    );
  keepingFocus(() =>
    fill(
      $("chapter-head"),
      html("h1", { dir: "auto" }, chapter?.file ?? "The whole book"),
      chapter && verdictTag(chapter),
      html("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
      html("div", { class: "turn" }, turn(-1, "Previous chapter", "‹"), turn(1, "Next chapter", "›")),
    ),
  );
}

function keepingFocus(redraw) {
  const before = document.activeElement;
  redraw();
  if (before.isConnected) return;
  const twin = $(before.id);
  (twin && !twin.disabled ? twin : $("defects")).focus({ preventScroll: true });
}

function drawFacts(chapter) {
  if (!chapter) return fill($("facts"));
  const row = ([metric, { label }]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, label),
      html("td", { class: classes("number", missesLimit(chapter, metric) && "missed") }, reading(chapter, metric)),
      html("td", { class: "number quiet" }, limitWording(metric, limitOf(chapter, metric))),
    );
  const fixed = (old) =>
    html("li", {}, tag("Fixed", "good"), " ", isGiven(old.start_s) && `${clockTime(old.start_s, 1)} `, old.message);
  fill(
    $("facts"),
    chapter.since_batch && [
      html("h2", {}, `Since batch ${chapter.since_batch}`),
      html("p", {}, changeCounts([chapter])),
      html("ul", { class: "fixed" }, chapter.fixed.map(fixed)),
    ],
    html("h2", {}, "Measurements"),
    html("table", {}, html("tbody", {}, Object.entries(book.metrics).map(row))),
  );
}

function drawCard() {
  const { chapter, defect } = view;
  const nothing = view.remark ?? whyNoDefect(chapter);
  keepingFocus(() => fill($("card"), defect ? defectCard(defect) : html("p", { class: "quiet" }, nothing)));
  drawAdditions("card", defect);
  revealPlace();
  markCurrent(false);
}

function whyNoDefect(chapter) {
  if (!chapter?.defects.length) return chapter?.reasons[0] ?? "No defects here.";
  return shownIn(chapter).length ? "Choose a defect, or press J." : "The filters hide this chapter's defects.";
}

function defectCard(defect) {
  const endsWithFix = defect.message.endsWith(`: ${defect.fix}`);
  const facts = [
    sentenceCase(defect.severity),
    kindLabel(defect.kind),
    timeOf(defect),
    defect.page && `page ${defect.page}`,
    isGiven(defect.confidence) && `confidence ${defect.confidence.toFixed(2)}`,
    defect.blocks && isOpen(defect) && "stops a pass",
  ];
  const term = (name, text) => text && html("div", {}, html("dt", {}, name), html("dd", { dir: "auto" }, text));
  return [
    html(
      "div",
      { class: "finding" },
      html(
        "p",
        { class: "about" },
        severityIcon(defect.severity),
        html("span", {}, facts.filter(Boolean).join(" · ")),
        html("span", { id: "card-tags" }, stateTags([defect])),
      ),
      html("h2", {}, endsWithFix ? defect.message.slice(0, -defect.fix.length - 2) : defect.message),
      html(
        "dl",
        {},
        term("Should be", defect.expected),
        term("Said", defect.heard),
        term("To fix", defect.fix),
        !isServed && term("Note", defect.note ?? defect.item.note),
      ),
    ),
    canPlay(defect)
      ? html("div", { class: "listen" }, playButton(), closeUp(defect))
      : defect.play && defect.kind !== "delivery" && html("p", { class: "quiet" }, NO_SOUND),
    slotsOf("card"),
    defect.item.count > 1 && placesStrip(defect),
    isServed && decisionControls(defect),
  ];
}

const NO_SOUND =
  "This report has no sound for this defect: it was full, or the file had moved. prooflisten serve plays every file that is in place.";

const playButton = () =>
  html(
    "button",
    { id: "play", class: "primary", "aria-label": "Play or stop", "aria-keyshortcuts": "Space", onclick: togglePlay },
    svg(
      "svg",
      { viewBox: "0 0 12 12", "aria-hidden": "true" },
      svg("path", { class: "go", d: "M3 1l8 5-8 5Z" }),
      svg("path", { class: "halt", d: "M2 2h8v8H2Z" }),
    ),
  );
