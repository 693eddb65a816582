// Marking a defect of one's own, and changing it.

const [MOMENT_S, CONTEXT_WORDS, QUOTED_WORDS] = [2, 5, 25];
let marking = null; // { chapter, defect, words, span, hasMoved, resumes }; `words` are the first and the last

/** Those of the selection, or else the word being read. A defect that is just there already is changed. */
function markHere(selected = selectedWords()) {
  const words = selected ?? (spokenWord >= 0 ? [spokenWord, spokenWord] : null);
  const isThere = (defect) => defect.is_own && words && String(wordsOf(defect)) === String(words);
  if (chapter?.duration_s) openMarking(chapter.defects.find(isThere), words);
}

function openMarking(defect, words = text.paragraphs.length ? wordsOf(defect) : null) {
  const span = defect ? [defect.start_s, defect.end_s] : [Math.max(0, nowPlaying() - MOMENT_S), nowPlaying()];
  marking = { chapter, defect, words, span, hasMoved: !defect, resumes: !audio.paused };
  audio.pause();
  fill($("marking-title"), defect ? "Change this defect" : "Mark a defect");
  $("note").value = defect?.note ?? "";
  $("fails").checked = defect?.severity !== "WARNING";
  $("remove").hidden = !defect;
  $("edges").hidden = !words;
  fill($("marking-status"));
  drawQuote();
  $("marking").showModal();
}

function drawQuote() {
  if (!marking.words) return fill($("quoted"), marking.span.map((time_s) => clockTime(time_s, 1)).join(" to "));
  const [first, last] = marking.words;
  const [from, to] = [withinText(first - CONTEXT_WORDS), withinText(last + CONTEXT_WORDS)];
  const isLong = last - first > 2 * QUOTED_WORDS;
  const shown = isLong ? `${wording(first, first + QUOTED_WORDS)} … ${wording(last - QUOTED_WORDS, last)}` : wording(first, last);
  const before = wording(from, first).slice(0, -spelling(first).length);
  const after = wording(last, to).slice(spelling(last).length);
  const aside = (words) => html("span", { class: "quiet", "aria-hidden": "true" }, words);
  fill($("quoted"), aside(before), html("mark", { class: "ERROR own" }, shown), aside(after));
}

function moveEdge({ edge, by }) {
  const words = marking.words.with(edge, withinText(marking.words[edge] + Number(by)));
  if (words[0] > words[1]) words.fill(words[edge]);
  Object.assign(marking, { words, hasMoved: true });
  drawQuote();
  fill($("marking-status"), html("span", { class: "unseen" }, $("quoted").querySelector("mark").textContent));
}

function placeToSave({ words, span }) {
  if (!words) return { start_s: span[0], end_s: span[1] };
  return { text_start: text.characters[words[0]], text_end: text.characters[words[1]] + 1 };
}

function saveMarking() {
  const { defect, chapter: marked } = marking;
  const values = { note: $("note").value, severity: $("fails").checked ? "ERROR" : "WARNING" };
  const body = { ...values, ...(marking.hasMoved && placeToSave(marking)) };
  if (defect) finishMarking("PATCH", `/api/defects/${defect.id}`, body, "Changed");
  else finishMarking("POST", `/api/chapters/${marked.id}/defects`, { ...body, take_id: marked.take_id }, "Marked");
}

/** The dialog stays, with its note, until the server has it. */
async function finishMarking(method, path, body, done) {
  if (marking.isSaving) return;
  const wanted = Object.assign(marking, { isSaving: true });
  fill($("marking-status"), "Saving…");
  try {
    await request(path, {}, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  } catch (error) {
    wanted.isSaving = false;
    const problem = `Not saved: ${error.message}`;
    return marking === wanted ? fill($("marking-status"), html("span", { class: "missed" }, problem)) : toast(problem, true);
  }
  if (marking === wanted) $("marking").close();
  getSelection().removeAllRanges();
  toast(done);
  catchUp();
}

function setUpMarking() {
  let pressedWith; // a touch on a button clears the selection before the click comes
  $("mark").addEventListener("pointerdown", () => (pressedWith = selectedWords()));
  $("mark").addEventListener("click", (event) => markHere(event.detail ? pressedWith : selectedWords()));
  for (const button of $("edges").querySelectorAll("button")) button.addEventListener("click", () => moveEdge(button.dataset));
  $("note").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    saveMarking();
  });
  $("save").addEventListener("click", saveMarking);
  $("remove").addEventListener("click", () => finishMarking("DELETE", `/api/defects/${marking.defect.id}`, undefined, "Removed"));
  $("cancel").addEventListener("click", () => $("marking").close());
  $("marking").addEventListener("close", () => {
    if ($("marking").open) return; // it has been opened again already
    if (marking.resumes) (seek(nowPlaying() - LEAD_IN_S), play());
    marking = null;
  });
}
