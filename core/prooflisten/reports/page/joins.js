// The joins that `edit` made: each is heard before and after, and undone or restored.

const JOIN_LEAD_S = 2; // played on either side
const LONGEST_JOIN_SOUND_S = 60;

let areJoinsShown = false;

const fetchJoins = async (query) => (await requestJson(`/api/projects/${book.project_id}/joins`, query)).joins;
const joinName = (join) => (join.kind === "pickup" ? `Pickup ${join.pickup}` : "Retake");

/** A long one is played in parts. */
function playJoin({ take_id, start_s, end_s }) {
  const last_s = end_s + JOIN_LEAD_S;
  const playOn = (from_s) => {
    const to_s = Math.min(last_s, from_s + LONGEST_JOIN_SOUND_S);
    playSpan(take_id, from_s, to_s, to_s < last_s - JOIN_LEAD_S ? () => playOn(to_s) : undefined);
  };
  playOn(Math.max(0, start_s - JOIN_LEAD_S));
}

async function saveJoin(join, undone) {
  try {
    await send("PUT", `/api/chapters/${join.chapter_id}/joins/${join.key}`, { undone });
    const isHeeded = undone === !join.after;
    toast(`${undone ? "Undone" : "Restored"}.${isHeeded ? "" : " The audio changes when the book is edited again."}`);
  } catch (error) {
    toast(`Not saved: ${error.message}`, true);
  }
  await fetchAgain();
}

async function editAgain({ currentTarget: button }) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  try {
    const batch = await send("POST", `/api/projects/${book.project_id}/edit`, {});
    toast(`Batch ${batch.id} is editing the book.`);
    await fetchAgain();
  } catch (error) {
    toast(`Cannot edit: ${error.message}`, true);
  }
  button.ariaDisabled = null;
}

function waitingJoinsNotice(joins, where) {
  const waiting = joins.filter((join) => join.waiting);
  const [undone, restored] = [true, false].map((state) => waiting.filter((join) => join.undone === state).length);
  const parts = [undone && `has ${counted(undone, "undone join")}`, restored && `lacks ${counted(restored, "restored join")}`];
  if (!waiting.length) return null;
  return html(
    "p",
    { class: "notice joins-waiting" },
    html("span", {}, `The audio still ${parts.filter(Boolean).join(" and ")}, so the book does not pass.`),
    html("button", { id: `edit-again-${where}`, class: "primary", onclick: editAgain }, "Edit again"),
  );
}

function joinTag({ undone, waiting }) {
  if (waiting) return tag(undone ? "Undone, but still in the audio" : "Restored, but not yet in the audio", "bad");
  return undone && tag("Undone");
}

function joinRow(join) {
  const time = join.after ? clockTime(join.after.start_s, 1) : `${clockTime(join.before.start_s, 1)} unedited`;
  const button = (part, label, onclick) =>
    html(
      "button",
      { id: `join-${join.key}-${part}`, "aria-label": `${label}: ${joinName(join)} at ${time}`, disabled: !onclick, onclick },
      label,
    );
  const figure = isGiven(join.gain_db)
    ? `${withMinus(`${join.gain_db > 0 ? "+" : ""}${join.gain_db.toFixed(1)}`)} dB`
    : `${(join.before.end_s - join.before.start_s).toFixed(1)} s`;
  return html(
    "li",
    {},
    html(
      "div",
      {},
      html("p", {}, html("b", {}, joinName(join)), html("span", { class: "quiet" }, ` ${time} · ${figure} `), joinTag(join)),
      html("p", { class: "join-text", dir: "auto" }, join.text),
      join.warnings.map((warning) => html("p", { class: "missed" }, sentenceCase(warning[0]) + warning.slice(1))),
    ),
    html(
      "div",
      { class: "join-buttons" },
      button("before", "Hear before", () => playJoin(join.before)),
      button("after", "Hear after", join.after && (() => playJoin(join.after))),
      button("undo", join.undone ? "Restore" : "Undo", () => saveJoin(join, !join.undone)),
    ),
  );
}

addToChapter(async (chapter) => {
  const joins = isServed && !book.batch_id ? await fetchJoins({ chapter_id: chapter.id }) : [];
  if (!joins.length) return null;
  const toggle = () => {
    areJoinsShown = !areJoinsShown;
    drawAdditions("chapter", chapter);
  };
  const doubtful = joins.filter((join) => join.warnings.length).length;
  return html(
    "section",
    { class: "panel joins" },
    html(
      "header",
      {},
      html("h2", {}, counted(joins.length, "join")),
      doubtful > 0 && tag(`${doubtful} to listen to`, "bad"),
      html(
        "button",
        { id: "show-joins", "aria-expanded": String(areJoinsShown), onclick: toggle },
        areJoinsShown ? "Hide joins" : "Show joins",
      ),
    ),
    waitingJoinsNotice(joins, "chapter"),
    areJoinsShown && html("ul", {}, joins.map(joinRow)),
  );
});

addToOverview(async () => isServed && !book.batch_id && waitingJoinsNotice(await fetchJoins({ waiting: true }), "book"));
