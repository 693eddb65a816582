// Playing. A sound is a span of a chapter: stored in this file, or cut by the server.

const LISTEN_S = 30; // fetched at a time
const audio = $("audio");
let playing = null; // { takeId, span, onEnd }

const fetchSound = remembering(8, async (takeId, [start_s, end_s]) =>
  (await request(`/page/takes/${takeId}/sound`, { start_s, end_s })).blob(),
);
const servedSound = (takeId, span) => fetchSound(`${takeId} ${span}`, takeId, span);
const canPlay = (defect) => Boolean(defect.play) && (isServed || isGiven(defect.sound));

async function soundOf(defect) {
  if (isServed) return servedSound(defect.chapter.take_id, defect.play);
  const bytes = Uint8Array.from(atob(data.sounds[defect.sound]), (letter) => letter.charCodeAt(0));
  return new Blob([bytes], { type: "audio/mpeg" });
}

function playDefect(defect) {
  if (canPlay(defect)) play({ takeId: defect.chapter.take_id, span: defect.play }, soundOf(defect));
}

/** Up to a minute of any stored take. Only a served page can. */
function playSpan(takeId, start_s, end_s, onEnd) {
  const span = [Math.max(0, start_s), end_s];
  play({ takeId, span, onEnd }, servedSound(takeId, span));
}

/** From anywhere in a chapter, on to its end. */
function playFrom(chapter, start_s) {
  if (start_s >= chapter.duration_s) return stop();
  const end_s = start_s + LISTEN_S;
  playSpan(chapter.take_id, start_s, end_s, () => playFrom(chapter, end_s));
  if (end_s < chapter.duration_s) servedSound(chapter.take_id, [end_s, end_s + LISTEN_S]).catch(() => {});
}

async function play(wanted, sound) {
  stop();
  playing = wanted;
  document.body.classList.add("playing");
  try {
    const blob = await sound;
    if (playing !== wanted) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(blob);
    await audio.play();
    followPlayhead(wanted);
  } catch (error) {
    if (playing !== wanted) return;
    stop();
    toast(`Cannot play: ${error.message}`, true);
  }
}

function stop() {
  playing = null;
  audio.pause();
  document.body.classList.remove("playing");
  for (const playhead of document.querySelectorAll(".playhead")) playhead.hidden = true;
}

function togglePlay() {
  if (playing) stop();
  else if (view.defect) playDefect(view.defect);
  else if (isServed && view.chapter?.duration_s) playFrom(view.chapter, 0);
}

function followPlayhead(sound) {
  if (playing !== sound) return;
  const now_s = sound.span[0] + audio.currentTime;
  for (const playhead of document.querySelectorAll(".playhead")) {
    const [start_s, end_s] = [Number(playhead.dataset.start), Number(playhead.dataset.end)];
    playhead.hidden = sound.takeId !== view.chapter?.take_id || now_s < start_s || now_s > end_s;
    playhead.style.left = percent((now_s - start_s) / (end_s - start_s));
  }
  requestAnimationFrame(() => followPlayhead(sound));
}

audio.addEventListener("ended", () => (playing?.onEnd ?? stop)());
