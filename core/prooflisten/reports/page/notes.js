// Notes. The browser keeps each one as a draft from its first letter until the server has it.

const drafts = new Map(); // defect to { text, base, isStuck }; `base` is the note that it replaces

const draftName = (defect) => `prooflisten note ${book.project} ${defect.key}`;
const noteOf = (defect) => drafts.get(defect)?.text ?? defect.note ?? "";
const isWriting = () => document.activeElement === $("note");

/** Whether someone else has written a note since this draft was begun. */
const hasRival = (defect, { text, base }) => ![base, text.trim() || null].includes(defect.note);

const rivalNote = (defect) =>
  drafts.has(defect) && hasRival(defect, drafts.get(defect)) && `Saved meanwhile: ${defect.note ?? "no note"}`;

function keepDraft(defect, draft) {
  if (draft) drafts.set(defect, draft);
  else drafts.delete(defect);
  withStorage((storage) =>
    draft ? storage.setItem(draftName(defect), JSON.stringify(draft)) : storage.removeItem(draftName(defect)),
  );
}

function recoverDrafts(among) {
  withStorage((storage) => {
    for (const defect of among) {
      const draft = JSON.parse(storage.getItem(draftName(defect)));
      if (draft) drafts.set(defect, { ...draft, isStuck: true });
    }
  });
}

function noteField(defect) {
  let found; // the draft before this edit, which Escape goes back to
  const field = html("input", {
    id: "note",
    value: noteOf(defect),
    maxlength: 2000,
    placeholder: "Note (N)",
    "aria-label": "Note",
    autocomplete: "off",
    onfocus: () => (found = drafts.get(defect)),
    oninput: () => keepDraft(defect, { text: field.value, base: defect.note }),
    onblur: () => drafts.has(defect) && saveNote(defect),
    onkeydown(event) {
      if (event.key !== "Escape" || event.isComposing) return;
      keepDraft(defect, found && !hasRival(defect, found) ? found : null);
      field.value = noteOf(defect);
      drawReview(defect);
    },
  });
  return field;
}

function saveNote(defect, isQuiet = false) {
  const draft = drafts.get(defect);
  const note = draft.text.trim() || null;
  inTurn(
    async () => {
      if (drafts.get(defect) !== draft) return;
      if (note !== defect.note) defect.note = (await putReview(defect, { note })).note;
      if (drafts.get(defect) === draft) keepDraft(defect, null);
      else if (drafts.has(defect)) keepDraft(defect, { ...drafts.get(defect), base: defect.note });
      drawReview(defect);
      if (draft.isStuck) toast("Your note has now been saved.");
    },
    (error) => {
      draft.isStuck = true;
      drawReview(defect);
      if (!isQuiet) toast(`Note not saved yet, but kept in this browser: ${error.message}`, true);
    },
  );
  drawReview(defect);
}

function retryNotes() {
  for (const [defect, draft] of drafts) {
    const isInHand = defect === view.defect && isWriting();
    if (draft.isStuck && !isInHand && !hasRival(defect, draft)) saveNote(defect, true);
  }
}
