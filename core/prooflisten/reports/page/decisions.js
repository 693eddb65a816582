// Deciding. The page moves on at once; decisions go to the server in order, and one that fails is taken back.

const undoSteps = []; // each { defect, before, takeBack }; `before` maps places to their decisions
let unsavedDecisions = 0;

const keyButton = (name, key, onclick, more = {}) =>
  html(
    "button",
    { id: `key-${key}`, "aria-keyshortcuts": key, onclick, ...more },
    name,
    html("kbd", { "aria-hidden": "true" }, key.replace("Shift+", "⇧")),
  );

/** Pressed again, it makes the places undecided. */
function decisionToggle(name, key, decision, places, act) {
  const isPressed = places.every((place) => place.decision === decision);
  return keyButton(name, key, () => act(isPressed ? null : decision), {
    "aria-pressed": String(isPressed),
    ...(isRefused(places, decision) && { "aria-disabled": "true", title: NOT_DISMISSABLE }),
  });
}

function decisionControls(defect) {
  const { item } = defect;
  const isPart = item.toSettle.length > 0 && item.toSettle.length < item.all.length;
  const which = isPart ? " the rest" : item.count > 1 ? " all" : "";
  const isName = !/^\p{Ll}/u.test(defect.names[0]);
  return html(
    "div",
    { class: "decide" },
    decisionToggle(`Accept${which}`, "A", "accepted", item.all, decide),
    decisionToggle(`Dismiss${which}`, "D", "dismissed", item.all, decide),
    defect.names.length > 0 &&
      keyButton(isName ? "This name is right" : "This word is right", "W", confirmName, {
        title: `Add ${defect.names.join(", ")} to the word list`,
      }),
    keyButton("Undo", "Z", undo),
    noteField(item),
    html("p", { id: "rival", class: "quiet", dir: "auto" }, rivalNote(item)),
  );
}

const placeControls = (place) =>
  html(
    "div",
    { class: "decide" },
    decisionToggle("Accept here", "Shift+A", "accepted", [place], decidePlace),
    decisionToggle("Dismiss here", "Shift+D", "dismissed", [place], decidePlace),
  );

const NOT_DISMISSABLE = "A missed delivery rule cannot be dismissed: the shop would reject the file.";
const ALL_SINGLED_OUT = "Its places were decided one by one. Press U first to make them all undecided.";
const isRefused = (places, decision) => decision === "dismissed" && !places.every((place) => place.dismissable);

function decide(decision) {
  const item = view.defect?.item;
  if (!item) return;
  const places = decision === null ? item.all : item.toSettle;
  if (!places.length) return toast(ALL_SINGLED_OUT);
  if (saveDecision(places, decision) && (decision === null || !move(1))) drawCard();
}

function decidePlace(decision) {
  const { defect } = view;
  if (!defect || defect.item.count === 1) return decide(decision);
  if (!saveDecision([defect], decision)) return;
  const { places } = defect.item;
  const next = [...places.slice(places.indexOf(defect)), ...places].find((place) => !place.decision);
  if (decision !== null && next) goTo(next);
  else if (decision === null || !move(1)) drawCard();
}

/** The request names the places, so that it never decides one that has not reached this page. */
function saveDecision(places, decision) {
  if (isRefused(places, decision)) {
    toast(NOT_DISMISSABLE);
    return false;
  }
  const { defect } = view;
  decideAhead(places, decision, async (before) => {
    await putRulings([[places, { decision }]]);
    const earlier = [...new Set(before.values())].map((each) => [
      places.filter((place) => before.get(place) === each),
      { decision: each },
    ]);
    undoSteps.push({ defect, before, takeBack: () => putRulings(earlier) });
    if (places.some((place) => place.blocks) && unsaved === 1) catchUp();
  });
  return true;
}

function confirmName() {
  const { defect } = view;
  if (!defect?.names.length) return toast("This defect is not a misheard name.");
  if (!defect.item.toSettle.length) return toast(ALL_SINGLED_OUT);
  decideAhead(defect.item.toSettle, "dismissed", async (before) => {
    const path = `/api/defects/${defect.id}/name-is-right`;
    const answer = await send("POST", path);
    undoSteps.push({ defect, before, takeBack: () => send("POST", `${path}/undo`, answer.undo) });
    catchUp();
    toast(`Added “${answer.words.join(", ")}” to the word list; ${counted(answer.defects.length, "defect")} dismissed.`);
  });
  if (!move(1)) drawCard();
}

function decideAhead(places, decision, save) {
  const { defect } = view;
  const before = new Map(places.map((place) => [place, place.decision]));
  for (const place of places) place.decision = decision;
  drawReview(defect.item);
  announce(`${decision ? sentenceCase(decision) : "Undecided"}. ${$("progress").textContent}`);
  unsavedDecisions += 1;
  inTurn(
    () => save(before).finally(() => (unsavedDecisions -= 1)),
    (error) => {
      goBack({ defect, before });
      toast(`Not saved: ${error.message}`, true);
    },
  );
}

function goBack({ defect, before }) {
  for (const [place, decision] of before) place.decision = decision;
  book.revision = null; // so that what is shown next is the server's word
  drawReview(defect.item);
  if (isListed(defect)) show(defect.chapter, defect);
  else if (!book.is_whole) seekAddress({ chapter: defect.chapter_id, defect: defect.key });
}

function undo() {
  inTurn(
    async () => {
      const step = undoSteps.at(-1);
      if (!step) return toast("There is nothing to undo.");
      await step.takeBack();
      undoSteps.pop();
      goBack(step);
      catchUp().then(() => toast("Undone."));
    },
    (error) => toast(`Not undone: ${error.message}`, true),
  );
}

function drawReview(item) {
  if (rowOf(item)) drawRow(rowOf(item), item);
  if (item === view.defect?.item) {
    fill($("card-tags"), stateTags([view.defect]));
    fill($("rival"), rivalNote(item));
  }
  markCurrent(false);
  drawProgress();
}

function drawProgress() {
  const [decided, total] = [decidedElsewhere + decidedHere(), book.item_count];
  const wording = `${decided.toLocaleString("en")} of ${total.toLocaleString("en")} decided`;
  const bar = html("progress", { value: decided, max: total, "aria-hidden": "true" });
  fill($("progress"), total > 0 && (isServed || decided > 0) && [bar, wording]);
}

/** After a click on one of these, another defect's or word's button lies under the pointer. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest(".decide button, #word-list button")) return;
  event.stopPropagation();
  if (!document.querySelector("dialog[open]")) $("defects").focus({ preventScroll: true });
}

addEventListener("click", ignoreSecondClick, { capture: true });
// One request outlives the page, and so does every note.
addEventListener("beforeunload", (event) => unsaved > 1 && unsavedDecisions > 0 && event.preventDefault());
