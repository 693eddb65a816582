// The chapter in hand.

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
  topUp();
}

/** An item that begins far back in a large book is in the list, but not in the window's part of it. */
function shownIn(chapter) {
  const [listed, fits] = [new Set(view.shown), currentFilter()];
  const here = new Set(chapter.defects.map(({ item }) => item));
  return [...here].filter((item) => listed.has(item) || (!item.first.in_list && fits(item).length));
}

/** It prefers an item that is listed under this chapter, so that the next key does not lead back to an earlier one. */
function showChapter(chapter) {
  const here = shownIn(chapter);
  const item = firstToReview(here.filter(({ first }) => first.chapter === chapter)) ?? firstToReview(here);
  show(chapter, placeToReview(item, chapter));
}

const chapterBeside = (step) => book.chapters[(view.chapter?.index ?? -1) + step];

function turnChapter(step) {
  const [from, turn] = [view.chapter?.id, step > 0 ? "next" : "previous"];
  reach({ chapter: from, defect: null, list_page: null, turn }, (found) => {
    const next = found ? chapters.get(found.chapter_id) : chapterBeside(step);
    if (next) showChapter(next);
    else if (found) show(null);
    if (next && next.id !== from) announce(next.file);
    else toast(`There is no ${turn} chapter.`);
  });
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
        disabled: book.is_whole && !chapterBeside(step),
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
      html("p", {}, changeWording(chapter.changes)),
      html("ul", { class: "fixed" }, chapter.fixed.map(fixed)),
    ],
    html("h2", {}, "Measurements"),
    html("table", {}, html("tbody", {}, Object.entries(book.metrics).map(row))),
  );
}
