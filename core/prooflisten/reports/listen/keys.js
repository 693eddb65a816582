// The keyboard.

let anchorWord = null; // where a selection by keyboard began

/** Words that were skipped share one time, so the keys count words and not seconds. */
let chosenWord = null;
const wordInHand = () => (isGiven(chosenWord) && wordAt(text.starts_s[chosenWord]) === spokenWord ? chosenWord : spokenWord);

function goToWord(wanted, selects = false) {
  if (!text.paragraphs.length) return;
  if (selects) audio.pause();
  anchorWord = selects ? (selectedWords() && anchorWord) ?? withinText(wordInHand()) : null;
  chosenWord = withinText(wanted);
  seek(text.starts_s[chosenWord]);
  const words = [anchorWord ?? chosenWord, chosenWord].sort((a, b) => a - b);
  if (selects) selectWords(...words);
  else getSelection().removeAllRanges();
  if (audio.paused) fill($("spoken"), wording(...words).slice(-200), selects && ", selected");
}

function goToParagraph(by) {
  const at = paragraphIndexOf(withinText(wordInHand()));
  goToWord(text.paragraphs[at + by]?.first ?? by * Infinity);
}

/** Counted from where `playDefect` starts. */
function goToDefect(by) {
  const from_s = nowPlaying() + LEAD_IN_S;
  const faults = chapter.defects.filter((defect) => !defect.is_cut);
  const found = by > 0 ? faults.find((d) => d.start_s > from_s + 0.01) : faults.findLast((d) => d.start_s < from_s - 2 * LEAD_IN_S);
  if (found) playDefect(found);
  toast(found ? found.message : `No ${by > 0 ? "later" : "earlier"} defect`);
}

function changeSpeed(by) {
  $("speed").selectedIndex = Math.max(0, Math.min($("speed").length - 1, $("speed").selectedIndex + by));
  $("speed").dispatchEvent(new Event("change"));
  toast(`Speed ${$("speed").value}×`);
}

const step = (by) => () => seek(nowPlaying() + by * STEP_S);
const KEYS = {
  m: () => markHere(),
  b: step(-1),
  f: step(1),
  j: () => goToDefect(1),
  k: () => goToDefect(-1),
  "-": () => changeSpeed(-1),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "[": () => turnTo(neighbour(-1)),
  "]": () => turnTo(neighbour(1)),
  "?": () => $("keys").showModal(),
};
const wordKey = (by) => (event) => {
  const isRightToLeft = spokenWord >= 0 && getComputedStyle(paragraphOf(spokenWord).element).direction === "rtl";
  goToWord(wordInHand() + (isRightToLeft ? -by : by), event.shiftKey);
};
const TEXT_KEYS = {
  arrowleft: wordKey(-1),
  arrowright: wordKey(1),
  arrowup: () => goToParagraph(-1),
  arrowdown: () => goToParagraph(1),
  enter: togglePlay,
};
// On its own, a slider moves by a hundredth of the chapter.
const SLIDER_KEYS = { arrowleft: step(-1), arrowdown: step(-1), arrowright: step(1), arrowup: step(1) };

function actionFor({ key: typed, target }) {
  const key = typed.toLowerCase();
  if (key === "escape") return hideToast;
  if (key === " ") return !target.matches("button, select, [type=checkbox]") && togglePlay;
  if (target === $("text") && ["pageup", "pagedown", "home", "end"].includes(key)) stopFollowing();
  const own = target === $("position") ? SLIDER_KEYS : [$("text"), document.body].includes(target) && TEXT_KEYS;
  return own[key] ?? ($("shortcuts").checked && KEYS[key]);
}

function onKey(event) {
  const action = chapter && isPlainKey(event) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
}
