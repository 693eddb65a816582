// A book's page: where it stands, and what to do next.

const bookPath = `/page/books/${data.id}`;
const shown = { results: null, resultsOf: null }; // the results are costly, so they are asked for when the book changes

// For each stage: what to say, and the words and address of a link to where it is done.
const ADVICE = {
  checking: ["Each chapter can be reviewed as soon as it is finished. You can close this page."],
  receiving: ["Each pickup is being found by its words, and proofed."],
  editing: ["The edited chapters are being made, and then checked."],
  mastering: ["The masters are being made, and then checked."],
  stopped: ["Some work was not finished. A retry goes on from where it stopped."],
  empty: ["This book has no audio yet.", "Add chapters", "#recording"],
  recording: ["Chapters of the manuscript are still to come.", "Add them as they are recorded", "#recording"],
  in_review: ["Hear each defect, and accept or dismiss it.", "Start reviewing", reviewAddress("#review")],
  pack_due: ["Some sentences have to be read again.", "Send the narrator the pack", "#pickups"],
  awaiting_pickups: ["The narrator has pickups to record.", "Drop them in when they come", "#pickups"],
  ready_to_edit: ["There are edits to make.", "Go to the edit", "#edit"],
  needs_takes: ["What is left needs a new take, or to be dismissed in Review.", "Add new takes", "#recording"],
  ready_to_master: ["Nothing is left to put right but what mastering does.", "Go to the masters", "#masters"],
  mastered: ["The masters are ready.", "Go to the download", "#masters"],
};

function drawAdvice(book) {
  const hasEdits = book.stage === "needs_takes" && shown.results?.edits_waiting; // a join that was undone
  const stage = hasEdits ? "ready_to_edit" : book.stage;
  const [advice, words, address] = ADVICE[stage];
  const caveat = book.stage === "mastered" && !book.passed && " Some miss a rule of the profile.";
  redraw(
    $("advice"),
    html("span", {}, html("strong", {}, `${STAGES[stage]}. `), advice, caveat),
    words && html("a", { class: "button primary", href: address }, words),
  );
}

function drawBook(book) {
  const passing = (book.chapters - book.failing).toLocaleString("en");
  redraw(
    $("verdict"),
    verdictTag(book),
    html(
      "strong",
      {},
      book.is_at_work
        ? counted(book.chapters, "chapter")
        : `${passing} of ${counted(book.chapters, "chapter")} passing`,
    ),
    book.to_come > 0 && html("span", {}, `${book.to_come} still to come`),
    openCounts(book, true),
  );
  drawAdvice(book);
  drawBatches(book);
  drawChapters(book);
  drawReview(book);
  $("workflow").hidden = false;
  if (!shown.results) return;
  const { edit, edits_waiting: waiting } = shown.results;
  const isEditDue = waiting || book.stage === "ready_to_edit" || (edit && (edit.changed.length || !edit.is_kept));
  $("make-masters").hidden = book.is_at_work || !book.chapters;
  $("make-edit").hidden = $("make-masters").hidden || !isEditDue;
}

function setUpTakes({ options, listed }) {
  const form = $("takes");
  const drop = new Drop($("take-files"), {
    what: "new takes",
    invitation: "Drop new chapters, new takes or a corrected manuscript here. A file replaces the chapter of its name.",
    suffixes: data.book_suffixes,
    onchange() {
      $("own-folder").hidden = !drop.folder;
      fill($("own-folder").lastChild, `Keep “${drop.folder}” in their names, as for a part of the book`);
      form.elements.keeps_folder.checked = listed.some(({ file }) => file.startsWith(drop.folder));
    },
  });
  drawOptions(options ?? data.options);
  const fields = () => ({ folder: form.elements.keeps_folder.checked ? "" : drop.folder, choices: choicesOf(form) });
  onSubmit(form, (say) => order(`${bookPath}/takes`, drop, fields, say).then(() => showChange()));
}

async function update() {
  const book = await requestJson(bookPath);
  if ($("workflow").hidden) {
    setUpTakes(book);
    drawBook(book); // without waiting for the results
  }
  const state = JSON.stringify([book.stage, book.is_at_work || { ...book, listened: null }]);
  if (state !== shown.resultsOf) {
    const [results, pickups] = await Promise.all([requestJson(`${bookPath}/results`), requestJson(pickupsPath)]);
    if (!shown.results) setUpMaking(results.masters?.order, book.options?.profile);
    Object.assign(shown, { results, resultsOf: state });
    drawPickups(pickups, results.reply);
    drawEdit(results);
    drawMasters(results);
  }
  drawBook(book);
}

function refreshAll() {
  shown.resultsOf = null;
  return refresh();
}

/** The button that was pressed is gone, so the focus goes to where its effect is shown. */
async function showChange(panel = "next") {
  await refreshAll();
  $(panel).focus();
}

const change = (path, panel) =>
  post(path).then(
    () => showChange(panel),
    (error) => toast(sentence(error.message), true),
  );

const view = (label, href) => html("a", { href, "aria-current": href === location.pathname && "page" }, label);
fill(
  $("views"),
  view("Studio", "/"),
  view("Book", `/books/${data.id}`),
  view("Review", reviewAddress()),
  view("Listen", reviewAddress("/listen")),
  view("Compare", `/compare?a_project=${data.id}`),
);
fill($("name"), data.name);
$("toast").addEventListener("click", hideToast);
setUpPickups();
const refresh = keepAsking(update);
