// The manuscript with its differences marked; or, for a recording, the transcript.

const LONGEST_HEARD = 160;

function drawText(chapter, detail) {
  const pane = $("text");
  if (detail.text) {
    const pieces = detail.text.map((piece) => (typeof piece === "string" ? piece : difference(...piece)));
    const announced = (edge) =>
      detail.announcements.filter((each) => each.edge === edge).map((each) => announcement(chapter, each));
    const prose = html("div", { class: "prose", dir: "auto" }, pieces);
    fill(pane, html("h2", {}, "Manuscript"), announced("start"), prose, announced("end"));
  } else if (detail.transcript?.length) {
    fill(
      pane,
      html("h2", {}, "Transcript"),
      detail.transcript.map((line) => transcriptLine(chapter, ...line)),
    );
  } else {
    fill(pane, chapter && html("p", { class: "quiet" }, "There is no manuscript or transcript for this file."));
  }
  pane.scrollTop = 0;
}

function difference(written, defectId) {
  const defect = defects.get(defectId);
  if (!defect) return written;
  const heard = defect.heard?.length > LONGEST_HEARD ? `${defect.heard.slice(0, LONGEST_HEARD)}…` : defect.heard;
  const unheard = defect.kind === "marked" ? "marked" : "not read";
  return html(
    "mark",
    { class: defect.severity, "data-defect": defect.id, title: defect.message, onclick: () => pick(defect) },
    html("span", { class: classes("written", !heard && "skipped") }, written),
    html("span", { class: "heard" }, heard ? `${defect.expected ? "said" : "added"} “${heard}”` : unheard),
  );
}

function announcement(chapter, { start_s, end_s, heard }) {
  const times = `${clockTime(start_s)}–${clockTime(end_s)}`;
  return html(
    "p",
    { class: "announcement" },
    isServed ? html("button", { onclick: () => playFrom(chapter, start_s) }, times) : times,
    " Announcement, not a defect: ",
    html("q", { dir: "auto" }, heard),
  );
}

function transcriptLine(chapter, start_s, text) {
  const time = isServed
    ? html("button", { tabindex: -1, onclick: () => playFrom(chapter, start_s) }, clockTime(start_s))
    : html("span", {}, clockTime(start_s));
  return html("p", { class: "line", "data-start": start_s }, time, html("span", { dir: "auto" }, text));
}

function revealInText(defect) {
  const pane = $("text");
  const spokenBefore = (line) => isGiven(defect.start_s) && Number(line.dataset.start) <= defect.start_s;
  const place =
    pane.querySelector(`[data-defect="${defect.id}"]`) ?? [...pane.querySelectorAll(".line")].findLast(spokenBefore);
  if (place) reveal(pane, place);
}
