// On a retake's card: each reading of its passage, to be heard, and to be kept in place of the others.

const LONGEST_READING_S = 60; // that the server plays
const READING_MARGIN_S = 0.15;

function keepReading(defect, number) {
  const save = async () => {
    await send("PUT", `/api/defects/${defect.id}/kept-reading`, { reading: number });
    fetchAgain().then(() => toast(`Reading ${number + 1} is kept, and the rest will be cut.`));
  };
  inTurn(save, (error) => toast(`Cannot keep that reading: ${error.message}`, true));
}

function playReading({ chapter }, reading) {
  const start_s = Math.max(0, reading.start_s - READING_MARGIN_S);
  playSpan(chapter.take_id, start_s, Math.min(reading.end_s + READING_MARGIN_S, start_s + LONGEST_READING_S));
}

function readingRow(defect, reading, number) {
  const [isKept, name] = [number === defect.details.kept, `reading ${number + 1}`];
  const hasRival = defect.details.readings.filter((each) => each.is_complete).length > 1;
  const play = { id: `reading-play-${number}`, "aria-label": `Play ${name}`, onclick: () => playReading(defect, reading) };
  const keep = {
    id: `reading-keep-${number}`,
    "aria-label": `Keep ${name}`,
    "aria-pressed": String(isKept),
    onclick: () => isKept || keepReading(defect, number),
  };
  return html(
    "li",
    { class: classes(isKept && "kept") },
    html("span", { class: "quiet" }, `${number + 1}. ${clockTime(reading.start_s, 1)}`),
    html("bdi", {}, reading.heard || "No clear words"),
    html(
      "span",
      { class: "reading-controls" },
      isKept ? tag("Kept", "good") : !reading.is_complete && tag("Unfinished"),
      isServed && hasRival && reading.is_complete && html("button", keep, "Keep"),
      isServed && html("button", play, "Play"),
    ),
  );
}

addToCard((defect) => {
  const readings = defect.kind === "retake" && defect.details?.readings;
  if (!readings) return null;
  const rows = readings.map((reading, number) => readingRow(defect, reading, number));
  return html("ol", { class: "readings", "aria-label": "Readings of this passage" }, rows);
});
