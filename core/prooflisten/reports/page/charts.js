// One metric across the chapters, against its limits.

const CHART_HEIGHT = 132;
const SMALLEST_RANGE = { rms_db: 4, lufs: 4, mos_score: 0.5, speaker_similarity: 0.1 };

function chart(title, metric) {
  const { charted, chapter_count: total } = book.overview;
  const measured = charted.filter((chapter) => isGiven(chapter.metrics[metric]));
  if (!measured.length) {
    return html(
      "figure",
      { class: "panel chart" },
      html("figcaption", {}, html("h2", {}, title)),
      html("p", { class: "quiet" }, "Not measured."),
    );
  }
  const limit = batchLimitOf(
    measured.reduce((a, b) => (b.batch_id > a.batch_id ? b : a)),
    metric,
  );
  const limits = [limit.min, limit.max].filter(isGiven);
  const values = measured.map((chapter) => chapter.metrics[metric]).sort((a, b) => a - b);
  const [low, high] = [Math.min(values[0], ...limits), Math.max(values.at(-1), ...limits)];
  const range = Math.max(high - low, SMALLEST_RANGE[metric]) * 1.3;
  const y = (value) => CHART_HEIGHT * (0.5 - (value - (low + high) / 2) / range);
  const outside = measured.filter((chapter) => missesLimit(chapter, metric));
  const extent = `${figure(metric, values[0], false)} to ${figure(metric, values.at(-1))}`;
  const side = limits.length === 2 ? "outside" : isGiven(limit.min) ? "under" : "over";
  const hasOneLimit = measured.every((chapter) => limitOf(chapter, metric).min === limit.min);
  const bounds = hasOneLimit ? limitWording(metric, limit)?.replace(/^[≥≤] /, "") : "a file's own limit";
  const summary = `${outside.length ? outside.length.toLocaleString("en") : "none"} ${side} ${bounds}`;
  const caption = limits.length ? summary : extent;
  const sample = charted.length < total ? `, in a sample of ${charted.length.toLocaleString("en")}` : "";

  const [top, bottom] = [isGiven(limit.max) ? y(limit.max) : 0, isGiven(limit.min) ? y(limit.min) : CHART_HEIGHT];
  const ticks = [...limits, values[0], values.at(-1)].filter((value, at, all) =>
    all.slice(0, at).every((earlier) => Math.abs(y(earlier) - y(value)) > 14),
  );
  const plot = svg(
    "svg",
    { height: CHART_HEIGHT, role: "img", "aria-label": `${title}: ${extent}. The table of chapters has each figure.` },
    limits.length > 0 && svg("rect", { class: "allowed", x: 0, width: "100%", y: top, height: bottom - top }),
    limits.map((value) => svg("line", { class: "limit", x1: 0, x2: "100%", y1: y(value), y2: y(value) })),
    ticks.map((value) => svg("text", { x: -7, y: y(value) + 4 }, figure(metric, value, false))),
    [...measured.filter((chapter) => !missesLimit(chapter, metric)), ...outside].map((chapter) =>
      dot(chapter, metric, percent((charted.indexOf(chapter) + 0.5) / charted.length), y(chapter.metrics[metric])),
    ),
  );
  return html(
    "figure",
    { class: "panel chart" },
    html("figcaption", {}, html("h2", {}, title), html("span", { class: "quiet" }, caption + sample)),
    plot,
    html(
      "div",
      { class: "ends quiet", "aria-hidden": "true" },
      [0, -1].map((at) => html("bdi", {}, charted.at(at).file)),
    ),
  );
}

function dot(chapter, metric, cx, cy) {
  const isOutside = missesLimit(chapter, metric);
  const r = (book.overview.charted.length > 120 ? 1.6 : 3.2) + (isOutside ? 1.3 : 0);
  const open = () => (isServed || chapters.has(chapter.id)) && (location.hash = addressOf(chapter));
  return svg(
    "circle",
    { class: classes(isOutside && "outside"), cx, cy, r, onclick: open },
    svg("title", {}, `${chapter.file}: ${reading(chapter, metric)}`),
  );
}
