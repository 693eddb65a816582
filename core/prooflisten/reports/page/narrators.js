// Who reads what: naming the book's voices, so that a second narrator is no fault.

const VOICES_SHOWN = 30;
const VOICE_FILES_NAMED = 6;
const VOICE_SAMPLE_S = 8;

let areVoicesShown = false;

const narratorsPath = () => `/api/projects/${book.project_id}/narrators`;

async function saveNarrators(narrators) {
  try {
    await send("PUT", narratorsPath(), { narrators });
    document.activeElement.blur(); // or its panel would wait for the typing to end
    await fetchAgain();
    toast("Saved. The voices were compared again.");
  } catch (error) {
    toast(`Not saved: ${error.message}`, true);
  }
}

/** `voices` are { narrator, chapters, label }. Only the names that were changed are sent. */
function narratorsForm(id, voices, row) {
  const inputs = voices.map(({ narrator, label }, at) =>
    html("input", { id: `${id}-${at}`, value: narrator, maxlength: 100, "aria-label": label, placeholder: "Narrator" }),
  );
  const save = (event) => {
    event.preventDefault();
    const typed = voices.map(({ chapters }, at) => ({
      narrator: inputs[at].value.trim() || null,
      chapter_ids: chapters.map((chapter) => chapter.id),
    }));
    saveNarrators(typed.filter(({ narrator }, at) => narrator !== voices[at].narrator));
  };
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && (event.stopPropagation(), save(event));
  return html(
    "form",
    { class: "narrators", onsubmit: save },
    voices.map((voice, at) => html("div", {}, build(inputs[at], { onkeydown }, []), row(voice, at))),
    html("button", { id: `${id}-save` }, "Save"),
  );
}

function voiceSample({ chapters }, at) {
  const { take_id: take, duration_s: length } = chapters[0];
  const start = Math.max(0, (length - VOICE_SAMPLE_S) / 2); // the start may be an announcer's
  const files = chapters.slice(0, VOICE_FILES_NAMED).map(({ file }) => file);
  const more = chapters.length - files.length;
  const onclick = () => playSpan(take, start, start + VOICE_SAMPLE_S);
  return [
    html("button", { id: `hear-voice-${at}`, type: "button", "aria-label": `Hear ${files[0]}`, onclick }, "Hear"),
    html("bdi", {}, files.join(", "), more > 0 && ` and ${more.toLocaleString("en")} more`),
  ];
}

async function voicesPanel() {
  const { voices } = await requestJson(narratorsPath());
  if (!voices.length) return html("p", { class: "quiet" }, "No voice has been measured yet.");
  const labelled = voices
    .slice(0, VOICES_SHOWN)
    .map((voice) => ({ ...voice, label: `Narrator of ${voice.chapters[0].file}` }));
  return [
    html("p", { class: "quiet" }, "Name each voice. A chapter is then compared only with its own narrator's others."),
    narratorsForm("voice", labelled, voiceSample),
    voices.length > VOICES_SHOWN && html("p", { class: "quiet" }, `The first ${VOICES_SHOWN} of ${voices.length}.`),
  ];
}

addToOverview(async () => {
  if (!isServed || book.batch_id) return null;
  const toggle = () => {
    areVoicesShown = !areVoicesShown;
    drawAdditions("overview", book);
  };
  return html(
    "section",
    { class: classes("voices", areVoicesShown && "panel") },
    html("button", { id: "show-voices", "aria-expanded": String(areVoicesShown), onclick: toggle }, "Who reads what"),
    areVoicesShown && (await voicesPanel()),
  );
});

addToCard(({ kind, chapter }) => {
  if (!isServed || kind !== "consistency" || !chapter) return null;
  const voice = { narrator: null, chapters: [chapter], label: `Narrator of ${chapter.file}` };
  return narratorsForm("narrator", [voice], () =>
    html("span", { class: "quiet" }, "If someone else is meant to read this chapter, name them."),
  );
});
