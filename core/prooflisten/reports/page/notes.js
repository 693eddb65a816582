// Notes. The browser keeps each one as a draft from its first letter until the server has it.

const drafts = new Map(); // item to { text, base, isStuck }; `base` is the note that it replaces

const draftName = (item) => `prooflisten note ${book.project} ${item.key}`;
const noteOf = (item) => drafts.get(item)?.text ?? item.note ?? "";
const isWriting = () => document.activeElement === $("note");

/** Whether someone else has written a note since this draft was begun. */
const hasRival = (item, { text, base }) => ![base, text.trim() || null].includes(item.note);

const rivalNote = (item) =>
  drafts.has(item) && hasRival(item, drafts.get(item)) && `Saved meanwhile: ${item.note ?? "no note"}`;

function keepDraft(item, draft) {
  if (draft) drafts.set(item, draft);
  else drafts.delete(item);
  withStorage((storage) =>
    draft ? storage.setItem(draftName(item), JSON.stringify(draft)) : storage.removeItem(draftName(item)),
  );
}

function recoverDrafts(among) {
  withStorage((storage) => {
    for (const item of among) {
      const draft = JSON.parse(storage.getItem(draftName(item)));
      if (draft) drafts.set(item, { ...draft, isStuck: true });
    }
  });
}

function noteField(item) {
  let found; // the draft before this edit, which Escape goes back to
  const field = html("input", {
    id: "note",
    value: noteOf(item),
    maxlength: 2000,
    placeholder: "Note (N)",
    "aria-label": "Note",
    autocomplete: "off",
    onfocus: () => (found = drafts.get(item)),
    oninput: () => keepDraft(item, { text: field.value, base: item.note }),
    onblur: () => drafts.has(item) && saveNote(item),
    onkeydown(event) {
      if (event.key !== "Escape" || event.isComposing) return;
      keepDraft(item, found && !hasRival(item, found) ? found : null);
      field.value = noteOf(item);
      drawReview(item);
    },
  });
  return field;
}

function saveNote(item, isQuiet = false) {
  const draft = drafts.get(item);
  const note = draft.text.trim() || null;
  inTurn(
    async () => {
      if (drafts.get(item) !== draft) return;
      if (note !== item.note) {
        await putRulings([[item.all, { note }]]);
        for (const place of item.places) place.note = note;
      }
      if (drafts.get(item) === draft) keepDraft(item, null);
      else if (drafts.has(item)) keepDraft(item, { ...drafts.get(item), base: item.note });
      drawReview(item);
      if (draft.isStuck) toast("Your note has now been saved.");
    },
    (error) => {
      draft.isStuck = true;
      drawReview(item);
      if (!isQuiet) toast(`Note not saved yet, but kept in this browser: ${error.message}`, true);
    },
  );
  drawReview(item);
}

function retryNotes() {
  for (const [item, draft] of drafts) {
    const isInHand = item === view.defect?.item && isWriting();
    if (draft.isStuck && !isInHand && !hasRival(item, draft)) saveNote(item, true);
  }
}
