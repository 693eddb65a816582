// Opening a chapter, following the database, and starting up.

const [ASK_EVERY_MS, AHEAD_S] = [5000, 60];
const KEPT_SETTINGS = { speed: "value", "skip-retakes": "checked", "go-on": "checked", shortcuts: "checked" };
let opening = 0; // counts, so that a slow answer about an earlier chapter is dropped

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
  const looks = (value) => JSON.stringify(value, (name, each) => (name === "played_s" ? undefined : each));
  const changed = Object.keys(fresh).filter((key) => looks(fresh[key]) !== looks(chapter[key]));
  Object.assign(chapter, fresh);
  if (changed.includes("defects") || firstToList() !== listedFrom) drawDefects();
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
