// A new book. Its files are uploaded while the form is filled in.

const DRAFT = "prooflisten new book";
const form = $("new-book");
const title = form.elements.title;
const draft = { name: "", choices: data.options };

function keepDraft() {
  withStorage((kept) => kept.setItem(DRAFT, JSON.stringify({ name: title.value, choices: choicesOf(form) })));
}

const drop = new Drop($("files"), {
  what: "audio and manuscript",
  invitation: "Drop the audio and the manuscript here, as files or as a folder",
  suffixes: data.book_suffixes,
  onchange() {
    title.value ||= drop.folder.slice(0, -1);
    keepDraft();
  },
});

withStorage((kept) => Object.assign(draft, JSON.parse(kept.getItem(DRAFT))));
title.value = draft.name;
drawOptions({ ...draft.choices, profile: draft.choices.profile || null });
form.addEventListener("input", keepDraft);
onSubmit(form, async (say) => {
  if (!drop.names.length) throw new Error("add the audio first");
  const fields = () => ({ name: title.value, folder: drop.folder, choices: choicesOf(form) });
  const { project_id: id } = await order("/page/books", drop, fields, say);
  withStorage((kept) => kept.removeItem(DRAFT));
  location.assign(`/books/${id}`);
});
