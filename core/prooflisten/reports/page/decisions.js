// Deciding. The page moves on at once; decisions go to the server in order, and one that fails is taken back.

const undoSteps = []; // each { defect, before, takeBack }
let saving = Promise.resolve();
let unsaved = 0; // requests
let unsavedDecisions = 0;

function decisionControls(defect) {
  const button = (name, key, onclick, more = {}) =>
    html(
      "button",
      { id: `key-${key}`, "aria-keyshortcuts": key, onclick, ...more },
      name,
      html("kbd", { "aria-hidden": "true" }, key),
    );
  const toggle = (name, key, decision, more = {}) =>
    button(name, key, () => decide(defect.decision === decision ? null : decision), {
      "aria-pressed": String(defect.decision === decision),
      ...more,
    });
  const isName = !/^\p{Ll}/u.test(defect.names[0]);
  return html(
    "div",
    { class: "decide" },
    toggle("Accept", "A", "accepted"),
    toggle("Dismiss", "D", "dismissed", defect.dismissable ? {} : { "aria-disabled": "true", title: NOT_DISMISSABLE }),
    defect.names.length > 0 &&
      button(isName ? "This name is right" : "This word is right", "W", confirmName, {
        title: `Add ${defect.names.join(", ")} to the word list`,
      }),
    noteField(defect),
    html("p", { id: "rival", class: "quiet", dir: "auto" }, rivalNote(defect)),
  );
}

const NOT_DISMISSABLE = "A missed delivery rule cannot be dismissed: the shop would reject the file.";

function decide(decision) {
  const { defect } = view;
  if (!defect) return;
  if (decision === "dismissed" && !defect.dismissable) return toast(NOT_DISMISSABLE);
  decideAhead(defect, decision, async (before) => {
    await putReview(defect, { decision });
    undoSteps.push({ defect, before, takeBack: () => putReview(defect, { decision: before }) });
    if (defect.blocks && unsaved === 1) catchUp();
  });
  if (decision === null || !move(1)) drawCard();
}

function confirmName() {
  const { defect } = view;
  if (!defect?.names.length) return toast("This defect is not a misheard name.");
  decideAhead(defect, "dismissed", async (before) => {
    const path = `/api/defects/${defect.id}/name-is-right`;
    const answer = await send("POST", path);
    undoSteps.push({ defect, before, takeBack: () => send("POST", `${path}/undo`, answer.undo) });
    catchUp();
    toast(`Added “${answer.words.join(", ")}” to the word list; ${counted(answer.defects.length, "defect")} dismissed.`);
  });
  if (!move(1)) drawCard();
}

function decideAhead(defect, decision, save) {
  const before = defect.decision;
  defect.decision = decision;
  drawReview(defect);
  unsavedDecisions += 1;
  inTurn(
    () => save(before).finally(() => (unsavedDecisions -= 1)),
    (error) => {
      defect.decision = before;
      book.revision = null; // the server may have it after all
      drawReview(defect);
      show(defect.chapter, defect);
      toast(`Not saved: ${error.message}`, true);
    },
  );
}

function undo() {
  inTurn(
    async () => {
      const step = undoSteps.at(-1);
      if (!step) return toast("There is nothing to undo.");
      await step.takeBack();
      undoSteps.pop();
      book.revision = null; // so that what is shown next is the server's word
      step.defect.decision = step.before;
      drawReview(step.defect);
      if (isListed(step.defect)) show(step.defect.chapter, step.defect);
      catchUp().then(() => toast("Undone."));
    },
    (error) => toast(`Not undone: ${error.message}`, true),
  );
}

function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return requestJson(path, {}, { method, headers, body: JSON.stringify(body), keepalive: true });
}

const putReview = (defect, review) => send("PUT", `/api/defects/${defect.id}/decision`, review);

function inTurn(save, onFailure) {
  unsaved += 1;
  saving = saving
    .then(save)
    .catch(onFailure)
    .finally(() => (unsaved -= 1));
}

function drawReview(defect) {
  const row = $(`defect-${defect.id}`);
  if (row) drawRow(row, defect);
  if (defect === view.defect) {
    fill($("card-tags"), stateTags(defect));
    fill($("rival"), rivalNote(defect));
  }
  markCurrent(false);
  drawProgress();
}

function drawProgress() {
  const [decided, total] = [book.defects.filter((defect) => defect.decision).length, book.defects.length];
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
