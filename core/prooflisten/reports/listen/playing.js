// Playing. The server offers a take as one WAV file, and the browser fetches the parts that it needs.

const [STEP_S, LEAD_IN_S] = [5, 2];
const UNSAVED = "Your place is not saved yet";
const audio = $("audio");
let chapter = null;
let skipped = []; // spans that count as played
let last_s = 0;
let sent = null; // what the server has been told of this take

function loadSound(start_s) {
  [skipped, sent, last_s] = [[], null, start_s];
  if (chapter.duration_s) audio.src = `${location.origin}/page/takes/${chapter.take_id}/tape#t=${start_s}`;
  else audio.removeAttribute("src");
  audio.load();
  $("position").max = chapter.duration_s ?? 0;
  fill($("length"), clockTime(chapter.duration_s ?? 0));
  for (const id of ["back", "play", "forward", "position", "mark"]) $(id).disabled = !chapter.duration_s;
  followVoice();
  drawPlayButton();
}

/** Until the file is open, the player's clock does not know where it will start. */
const nowPlaying = () => (audio.readyState ? audio.currentTime : last_s);

function play() {
  if (!chapter?.duration_s) return;
  if (audio.error) {
    saveProgress();
    loadSound(last_s);
  }
  audio.play().catch(() => {}); // a failure comes as an event too
  followVoice();
}

const togglePlay = () => (audio.paused || audio.error ? play() : audio.pause());
const drawPlayButton = () => fill($("play"), audio.paused ? "Play" : "Pause");

function seek(time_s) {
  if (!chapter?.duration_s) return;
  audio.currentTime = last_s = Math.max(0, Math.min(chapter.duration_s, time_s));
  followVoice();
}

/** From a retake's own start, since one that is run into is skipped. */
function playDefect({ start_s, is_cut }) {
  seek(is_cut ? start_s + 0.01 : start_s - LEAD_IN_S);
  play();
}

function setSpeed() {
  audio.playbackRate = audio.defaultPlaybackRate = Number($("speed").value);
}

function skipRetakes(now_s) {
  let to_s = now_s;
  for (const { is_cut, start_s, end_s } of chapter.defects)
    if (is_cut && last_s <= start_s && start_s <= to_s + 0.01) to_s = Math.max(to_s, end_s);
  if (to_s === now_s) return;
  skipped.push([now_s, to_s]);
  audio.currentTime = to_s;
}

function keepUp() {
  if (!chapter) return;
  if (!audio.paused && !audio.seeking && audio.readyState && $("skip-retakes").checked) skipRetakes(audio.currentTime);
  last_s = nowPlaying();
  const [word, clock] = [wordAt(last_s), clockTime(Math.floor(last_s))];
  if (word !== spokenWord) showSpokenWord(word);
  if ($("follow").hidden && word !== revealedWord) revealWord(word);
  if (clock !== $("elapsed").textContent || audio.paused) {
    fill($("elapsed"), clock);
    $("position").value = last_s;
    // A screen reader would read out each second of a slider that has the focus.
    if (audio.paused || document.activeElement !== $("position")) $("position").ariaValueText = clock;
  }
}

let frame;

function keepUpEachFrame() {
  cancelAnimationFrame(frame);
  keepUp();
  if (!audio.paused) frame = requestAnimationFrame(keepUpEachFrame);
}

let revealedWord;

/** A paragraph out of view has only a guessed height, so a long jump is corrected once it has been laid out. */
function revealWord(word, tries = 3) {
  revealedWord = word;
  const before = $("text").scrollTop;
  if (word >= 0) reveal($("text"), rangeOf(word));
  else $("text").scrollTop = 0;
  if (tries && $("text").scrollTop !== before)
    requestAnimationFrame(() => revealedWord === word && revealWord(word, tries - 1));
}

function followVoice() {
  if (document.activeElement === $("follow")) $("text").focus();
  [$("follow").hidden, revealedWord] = [true, null];
  keepUp();
}

const stopFollowing = () => ($("follow").hidden = !text.paragraphs.length);

/** It sends all of this visit, so a request that fails is made good by the next. */
async function saveProgress() {
  const spans = Array.from({ length: audio.played.length }, (_, at) => [audio.played.start(at), audio.played.end(at)]);
  const rounded = [...spans, ...skipped].map((span) => span.map((time_s) => Number(time_s.toFixed(2))));
  const [saved, body] = [chapter, JSON.stringify({ position_s: last_s, spans: rounded })];
  if (!spans.length || body === sent) return;
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: true };
  try {
    saved.played = await requestJson(`/page/takes/${saved.take_id}/played`, {}, options);
  } catch (error) {
    const problem = `${UNSAVED}, because ${error.message}`;
    return problem === $("toast").textContent || toast(problem, true);
  }
  if ($("toast").textContent.startsWith(UNSAVED)) hideToast();
  if (saved !== chapter) return;
  sent = body;
  drawProgress();
}

/** The player says only that it failed. The server says why. */
async function explainFailure() {
  audio.pause();
  drawPlayButton();
  const asking = request(`/page/takes/${chapter.take_id}/tape`, {}, { headers: { Range: "bytes=0-1" } });
  const cause = await asking.then(() => "the sound broke off", (error) => error.message);
  toast(`Cannot play: ${cause}`, true);
}

function setUpPlayer() {
  $("play").addEventListener("click", togglePlay);
  $("back").addEventListener("click", () => seek(nowPlaying() - STEP_S));
  $("forward").addEventListener("click", () => seek(nowPlaying() + STEP_S));
  $("follow").addEventListener("click", followVoice);
  $("speed").addEventListener("change", setSpeed);
  $("position").addEventListener("input", () => seek($("position").valueAsNumber));
  for (const type of ["wheel", "touchmove"]) $("text").addEventListener(type, stopFollowing, { passive: true });
  $("text").addEventListener("pointerdown", (event) => event.target === $("text") && stopFollowing()); // its scroll bar
  for (const type of ["play", "pause"]) audio.addEventListener(type, drawPlayButton);
  audio.addEventListener("play", keepUpEachFrame);
  audio.addEventListener("timeupdate", keepUp); // a hidden tab has no frames
  audio.addEventListener("pause", () => (keepUp(), saveProgress()));
  audio.addEventListener("error", explainFailure);
  document.addEventListener("visibilitychange", saveProgress);
  setSpeed();
}
