// Playing. A sound is a span of a chapter: stored in this file, or cut by the server.

const LISTEN_S = 30; // fetched at a time
const audio = $("audio");
let playing = null; // { chapter, takeId, span, continues }

const fetchSound = remembering(8, async (chapter, [start_s, end_s]) =>
  (await request(`/page/takes/${chapter.take_id}/sound`, { start_s, end_s })).blob(),
);
const servedSound = (chapter, span) => fetchSound(`${chapter.take_id} ${span}`, chapter, span);
const canPlay = (defect) => Boolean(defect.play) && (isServed || isGiven(defect.sound));

async function soundOf(defect) {
  if (isServed) return servedSound(defect.chapter, defect.play);
  const bytes = Uint8Array.from(atob(data.sounds[defect.sound]), (letter) => letter.charCodeAt(0));
  return new Blob([bytes], { type: "audio/mpeg" });
}

function playDefect(defect) {
  if (canPlay(defect)) play({ chapter: defect.chapter, span: defect.play, continues: false }, soundOf(defect));
}

/** From anywhere in a chapter, on to its end. */
function playFrom(chapter, start_s) {
  if (start_s >= chapter.duration_s) return stop();
  const span = [start_s, start_s + LISTEN_S];
  play({ chapter, span, continues: true }, servedSound(chapter, span));
  if (span[1] < chapter.duration_s) servedSound(chapter, [span[1], span[1] + LISTEN_S]).catch(() => {});
}

async function play(wanted, sound) {
  stop();
  playing = Object.assign(wanted, { takeId: wanted.chapter.take_id });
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
    playhead.hidden = now_s < start_s || now_s > end_s;
    playhead.style.left = percent((now_s - start_s) / (end_s - start_s));
  }
  requestAnimationFrame(() => followPlayhead(sound));
}

audio.addEventListener("ended", () => (playing?.continues ? playFrom(playing.chapter, playing.span[1]) : stop()));
