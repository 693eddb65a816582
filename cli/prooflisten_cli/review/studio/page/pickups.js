// The pickups: what the narrator is asked for, and what came back.

const PICKUPS_LISTED = 200;
const PICKUP_STATES = {
  wrong: ["Still wrong", "bad"],
  unlike: ["Unlike", "bad"],
  missing: ["Missing"],
  new: ["In no pack yet"],
  received: ["Received", "good"],
  done: ["Done", "good"],
};
const pickupsPath = `/api/projects/${data.id}/pickups`;

function hear(number) {
  $("audio").src = `${location.origin}${pickupsPath}/${number}/sound`;
  $("audio")
    .play()
    .catch(({ name }) => name === "AbortError" || toast(`Pickup ${number} cannot be played.`, true));
}

function pickupRow({ number, state, sentence: words, file, reasons, attempts }) {
  const action = (label, onclick) => html("button", { "aria-label": `${label}: pickup ${number}`, onclick }, label);
  const isRefused = attempts.length > 0 && !attempts[0].is_usable;
  return html(
    "li",
    { "data-key": number },
    html("span", { dir: "auto" }, number && html("strong", {}, `${number}. `), words),
    tag(...PICKUP_STATES[state]),
    reasons.map((reason) => html("p", { class: "quiet" }, reason)),
    html(
      "p",
      { class: "choices" },
      html("bdi", { class: "quiet" }, file),
      attempts.length > 0 && action("Play", () => hear(number)),
      isRefused && action("Use it anyway", () => change(`${pickupsPath}/${number}/use`, "pickups")),
    ),
  );
}

function drawPickups({ pickups, summary }, reply) {
  const states = Object.keys(PICKUP_STATES);
  const open = pickups.filter(({ state }) => state !== "done");
  const inOrder = open.sort((a, b) => states.indexOf(a.state) - states.indexOf(b.state));
  const counts = states
    .filter((state) => summary[state])
    .map((s) => `${summary[s]} ${PICKUP_STATES[s][0].toLowerCase()}`);
  const isAskedFor = pickups.some(({ number }) => number);
  const fruitless = reply?.files.filter(({ attempts }) => !attempts).map(({ file }) => file) ?? [];
  const troubles = [
    isAskedFor &&
      summary.new > 0 &&
      `The last pack is older than the book: it lacks ${counted(summary.new, "pickup")}.`,
    ...(open.length && reply ? reply.errors : []),
    open.length > 0 && fruitless.length > 0 && `No pickup was heard in ${someOf(fruitless)}.`,
  ];
  redraw(
    $("pickup-state"),
    html(
      "p",
      {},
      pickups.length
        ? `${counted(pickups.length, "pickup")}: ${counts.join(", ")}.`
        : "No sentence needs reading again.",
    ),
    troubles.filter(Boolean).map((trouble) => notice("warning", trouble)),
    open.length > 0 &&
      html(
        "ul",
        { class: "rows", tabindex: 0, "aria-label": "Pickups" },
        inOrder.slice(0, PICKUPS_LISTED).map(pickupRow),
      ),
    open.length > PICKUPS_LISTED && html("p", { class: "quiet" }, `and ${open.length - PICKUPS_LISTED} more`),
  );
  $("pack").hidden = open.length === summary.received;
  $("reply").hidden = !open.length || !isAskedFor;
}

function setUpPickups() {
  onSubmit($("pack"), async (say) => {
    say("Making the pack…");
    const query = { accepted_only: $("pack").elements.accepted_only.checked };
    const { pickups } = await requestJson(`${bookPath}/pack`, query, { method: "POST" });
    html("a", { href: `${bookPath}/pack`, download: true }).click();
    await refreshAll();
    return `The pack has ${counted(pickups, "pickup")}.`;
  });
  const drop = new Drop($("reply-files"), {
    what: "the narrator's pickups",
    invitation: "Drop the narrator's pickups here: one long file, or many",
    suffixes: data.audio_suffixes,
  });
  onSubmit($("reply"), (say) =>
    order(`${bookPath}/reply`, drop, () => ({ folder: drop.folder }), say).then(() => showChange()),
  );
}
