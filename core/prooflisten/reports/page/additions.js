// How the scripts of other features add to the page. Each gives a function that returns elements, null, or a promise
// of either. It is called again when the book changes. report.html has no server, so ask `isServed` before fetching.

const additions = { card: [], chapter: [], overview: [] }; // each { draw, slot, subject, turn }

const adding = (where) => (draw) => additions[where].push({ draw, slot: html("div", { class: "addition" }), turn: 0 });
const addToCard = adding("card"); // `draw` is given the defect
const addToChapter = adding("chapter"); // the chapter
const addToOverview = adding("overview"); // the book

const slotsOf = (where) => additions[where].map(({ slot }) => slot);

/** What a slot shows of the same subject stays until its successor is ready, and while someone types in it. */
function drawAdditions(where, subject) {
  for (const addition of additions[where]) {
    if (addition.subject !== subject) fill(addition.slot);
    else if (addition.slot.querySelector("input:not([type=checkbox], [type=radio]):focus, textarea:focus")) continue;
    addition.subject = subject;
    drawAddition(addition, ++addition.turn);
  }
}

async function drawAddition(addition, turn) {
  let content;
  try {
    content = addition.subject && (await addition.draw(addition.subject));
  } catch (error) {
    content = html("p", { class: "notice bad" }, `Cannot show this: ${error.message}`);
  }
  if (turn === addition.turn) keepingFocus(() => fill(addition.slot, content));
}

/** Fetches the book, and draws every addition again. It waits for all that is `inTurn`, so never await it there. */
function fetchAgain() {
  book.revision = null;
  return catchUp();
}
