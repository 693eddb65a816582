// The book on screen, from this file or from the server. Of a large one these maps have only a part: see window.js.

const data = JSON.parse($("data").textContent);
const isServed = !data.book;

const book = { kinds: {} };
const chapters = new Map();
const defects = new Map();
const defectsByKey = new Map(); // a key outlives a re-check, which an id does not
const view = { chapter: null, defect: null, remark: null, shown: [] }; // `defect` is a place, and `shown` has items

/** A chapter or defect that was known stays the same object. Returns the items that were not known. */
function adopt(fresh) {
  const [oldChapters, oldDefects] = [new Map(chapters), new Map(defectsByKey)];
  for (const known of [chapters, defects, defectsByKey]) known.clear();
  Object.assign(book, fresh);
  book.chapters = fresh.chapters.map((each, index) => {
    const chapter = Object.assign(oldChapters.get(each.id) ?? {}, each, { index, defects: [] });
    chapters.set(chapter.id, chapter);
    return chapter;
  });
  book.defects = fresh.defects.map((each) => {
    const defect = Object.assign(oldDefects.get(each.key) ?? {}, each);
    defect.chapter = chapters.get(defect.chapter_id) ?? null;
    defect.chapter?.defects.push(defect);
    defects.set(defect.id, defect);
    defectsByKey.set(defect.key, defect);
    return defect;
  });
  return gatherItems(book.defects);
}

const isListed = (defect) => Boolean(defect) && defectsByKey.get(defect.key) === defect;

/** Changes when a chapter's waveform or marked text may have. */
const detailKey = ({ take_id, duration_s, is_checked, metrics, defects }) =>
  JSON.stringify([take_id, duration_s, is_checked, metrics, defects.map((defect) => defect.id)]);
const fetchDetail = remembering(20, (takeId) => requestJson(`/page/takes/${takeId}`));
const detailOf = async (chapter) =>
  isServed ? fetchDetail(detailKey(chapter), chapter.take_id) : data.details[chapter.take_id];

const isOpen = (defect) => defect.decision !== "dismissed";
const batchLimitOf = (chapter, metric) => book.batches[chapter.batch_id].limits[metric] ?? {};
const limitOf = (chapter, metric) =>
  metric === "mos_score" && chapter.least_mos ? { min: chapter.least_mos } : batchLimitOf(chapter, metric);

function missesLimit(chapter, metric) {
  const [value, { min, max }] = [chapter.metrics[metric], limitOf(chapter, metric)];
  return value < (min ?? -Infinity) || value > (max ?? Infinity);
}

const isShare = (metric) => book.metrics[metric].unit === "%";
const scaled = (metric, value) => (isShare(metric) ? value * 100 : value);
const unitOf = (metric) => (isShare(metric) ? "%" : ` ${book.metrics[metric].unit}`.trimEnd());
const kindLabel = (kind) => book.kinds[kind] ?? sentenceCase(kind);

function figure(metric, value, withUnit = true) {
  const shown = withMinus(scaled(metric, value).toFixed(book.metrics[metric].digits));
  return shown + (withUnit || isShare(metric) ? unitOf(metric) : "");
}

function reading(chapter, metric, withUnit = true) {
  const value = chapter.metrics[metric];
  if (isGiven(value)) return figure(metric, value, withUnit);
  return chapter.failed_metrics.includes(metric) ? "failed" : "–";
}

const shortFigure = (metric, value) => withMinus(String(Number(scaled(metric, value).toFixed(3))));

function limitWording(metric, { min, max }) {
  const [low, high] = [min, max].map((limit) => (isGiven(limit) ? shortFigure(metric, limit) : null));
  const range = low && high ? `${low} to ${high}` : low ? `≥ ${low}` : high && `≤ ${high}`;
  return range && range + unitOf(metric);
}

function verdictTag(chapter) {
  if (!chapter.is_checked) return chapter.is_proofed ? tag("Ready to review", "info") : tag("Not checked");
  return chapter.passed ? tag("Pass", "good") : tag("Fail", "bad");
}

const whyItFails = ({ is_proofed, is_checked, reasons }) =>
  is_proofed && !is_checked ? "Its verdict comes when its batch has finished" : reasons[0];

const changeWording = (counts) => `${counts.fixed} fixed, ${counts.remaining} still there, ${counts.new} new`;

function keepingFocus(redraw) {
  const before = document.activeElement;
  redraw();
  // An element that is only moved loses the focus too.
  if (before === document.body || document.activeElement !== document.body) return;
  const twin = before.isConnected ? before : $(before.id);
  (twin && !twin.disabled ? twin : $("defects")).focus({ preventScroll: true });
}

/** For a screen reader alone, where a change can be seen but moves no focus. */
const announce = (text) => fill($("spoken"), text);

function listeningAddress() {
  const { chapter, defect } = view;
  if (!chapter || $("review").hidden) return `/projects/${book.project_id}/listen`;
  return `/listen/${chapter.id}${defect?.play ? `?t=${defect.play[0]}` : ""}`;
}

const addressOf = (chapter, defect) =>
  `#${[chapter && `chapter=${chapter.id}`, defect && `defect=${defect.key}`].filter(Boolean).join("&") || "review"}`;
