// Opening a chapter, following the database, and the keys.

const [ASK_EVERY_MS, AHEAD_S] = [5000, 60];
const KEPT_SETTINGS = { speed: "value", "skip-retakes": "checked", "go-on": "checked", shortcuts: "checked" };
let opening = 0; // counts, so that a slow answer about an earlier chapter is dropped
let anchorWord = null; // where a selection by keyboard began

const fetchChapter = (id) => requestJson(`/page/listen/${id}`);
const fetchText = (takeId) => requestJson(`/page/takes/${takeId}/text`);
const placeholder = (words) => fill($("text"), html("p", { class: "quiet placeholder" }, words));

function showNews(...parts) {
  if (html("p", {}, parts).textContent !== $("news").textContent) fill($("news"), parts);
}

/** Without `start_s` it opens where the listener stopped, unless that was its end. */
async function openChapter(id, { start_s, plays = false, isNewAddress = false } = {}) {
  const mine = ++opening;
  try {
    audio.pause();
    await saveProgress();
    const fetched = await fetchChapter(id);
    if (mine !== opening) return;
    if (isNewAddress) history.pushState(null, "", `/listen/${id}`);
    chapter = fetched;
    adoptText(null);
    placeholder("Lining up the text…");
    const stopped_s = chapter.position_s < chapter.duration_s - 1 ? chapter.position_s : 0;
    loadSound(Math.min(start_s ?? stopped_s, chapter.duration_s ?? 0));
    if (plays) play();
    for (const draw of [showNews, drawHeading, drawDefects, drawChapters]) draw();
    reveal($("contents"), $(`chapter-${id}`));
    await openText(mine);
  } catch (error) {
    if (mine !== opening) return;
    const again = html("button", { onclick: () => openChapter(id, { start_s, isNewAddress }) }, "Try again");
    showNews(`Cannot open this chapter, because ${error.message} `, again);
    if (!text.paragraphs.length) fill($("text"));
  }
}

async function openText(mine) {
  const fetched = await fetchText(chapter.take_id);
  if (mine !== opening) return;
  adoptText(fetched);
  if (!fetched) placeholder(whyNoText());
  drawHeading();
  markText(chapter.defects);
  followVoice();
}

function whyNoText() {
  if (chapter.failure) return chapter.failure;
  if (!chapter.is_checked) return "This chapter is still being checked. Its text will appear here.";
  return "There are no words to follow: none were heard, or the chapter was not checked in audit mode.";
}

const turnTo = (other, options = { plays: !audio.paused }) =>
  other && openChapter(other.id, { ...options, isNewAddress: true });

function openAddress() {
  const start_s = Number.parseFloat(new URLSearchParams(location.search).get("t"));
  if (location.search) history.replaceState(null, "", location.origin + location.pathname); // a reload then resumes
  return openChapter(location.pathname.split("/").at(-1), { start_s: start_s >= 0 ? start_s : undefined });
}

const nextToPlay = () => chapter.chapters.slice(chapter.chapters.indexOf(neighbour(0)) + 1).find((each) => each.duration_s);
const askAhead = remembering(1, fetchText); // the server keeps what it has lined up

function goOn() {
  const next = nextToPlay();
  if (!next) toast("That was the last chapter");
  else if ($("go-on").checked) turnTo(next, { start_s: 0, plays: true });
}

/** Other people's decisions, a running batch, or a new take, which is not opened in the middle of a sentence. */
async function catchUp() {
  const [mine, shown] = [opening, chapter];
  const fresh = await fetchChapter(shown.id).catch(() => null);
  if (!fresh || mine !== opening || shown !== chapter) return;
  if (fresh.take_id !== chapter.take_id || fresh.duration_s !== chapter.duration_s) {
    if (!chapter.duration_s) return openChapter(chapter.id);
    const open = () => ($("text").focus(), openChapter(chapter.id));
    return showNews("This chapter has a newer take. ", html("button", { onclick: open }, "Open it"));
  }
  const changed = Object.keys(fresh).filter((key) => JSON.stringify(fresh[key]) !== JSON.stringify(chapter[key]));
  Object.assign(chapter, fresh);
  if (changed.includes("defects")) drawDefects();
  if (changed.includes("chapters")) drawChapters();
  if (!text.paragraphs.length && (changed.includes("is_checked") || !fresh.is_checked)) await openText(mine).catch(() => {});
}

async function follow() {
  if (chapter) await saveProgress();
  if (chapter && !document.hidden && !marking) await catchUp();
  const next = !audio.paused && chapter.duration_s - nowPlaying() < AHEAD_S && nextToPlay();
  if (next) askAhead(next.take_id, next.take_id).catch(() => {});
  setTimeout(follow, ASK_EVERY_MS);
}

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
  m: markHere,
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

function onTextClick(event) {
  if (!text.paragraphs.length || event.target === $("text") || selectedWords()) return;
  if (event.detail < 2) goToWord(wordUnder(event));
}

function keepSettings() {
  for (const [id, property] of Object.entries(KEPT_SETTINGS)) {
    withStorage((storage) => ($(id)[property] = JSON.parse(storage.getItem(`listen-${id}`)) ?? $(id)[property]));
    const keep = (storage) => storage.setItem(`listen-${id}`, JSON.stringify($(id)[property]));
    $(id).addEventListener("change", () => withStorage(keep));
  }
}

keepSettings();
setUpPlayer();
setUpMarking();
audio.addEventListener("ended", goOn);
$("text").addEventListener("click", onTextClick);
$("toast").addEventListener("click", hideToast);
$("open-keys").addEventListener("click", KEYS["?"]);
$("close-keys").addEventListener("click", () => $("keys").close());
addEventListener("keydown", onKey);
addEventListener("popstate", openAddress);
placeholder("Loading…");
openAddress().then(follow);
