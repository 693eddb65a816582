// The overview's table of chapters.

let tablePage = 0;

function setUpTable() {
  const turnTo = (page) => {
    tablePage = page;
    reach({}, drawTable);
  };
  $("table-filters").addEventListener("input", () => (rememberFilters(), turnTo(0)));
  $("table-filters").addEventListener("submit", (event) => event.preventDefault());
  setUpPager($("table-pager"), (step) => turnTo(tablePage + step));
}

function drawTable() {
  const [named, onlyFailed] = [$("named").value.toLowerCase(), $("only-failed").checked];
  const fits = (chapter) => !(onlyFailed && chapter.passed) && chapter.file.toLowerCase().includes(named);
  const shown = pageOf(
    book.chapters.filter((chapter) => chapter.in_table && fits(chapter)),
    book.table,
    tablePage,
  );
  tablePage = shown.page;
  const loudness = loudnessMetric();
  const columns = {
    wer_score: "WER",
    mos_score: "MOS",
    speaker_similarity: "Voice",
    [loudness]: book.metrics[loudness].label,
    peak_db: "Peak",
  };
  const heading = (name, kind) => html("th", { scope: "col", class: kind }, name);
  const metrics = Object.keys(columns);
  const isLast = shown.first + book.page_size >= shown.total;
  const toCome = isLast ? book.overview.to_come.filter((title) => title.toLowerCase().includes(named)) : [];
  keepingFocus(() =>
    fill(
      $("chapter-table"),
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          [heading("Chapter"), heading("Result"), heading("Why", "why"), heading("Defects", "counts")],
          ["Length", ...Object.values(columns)].map((name) => heading(name, "number")),
        ),
      ),
      html(
        "tbody",
        {},
        shown.rows.map((chapter) => chapterRow(chapter, metrics)),
        toCome.map((title) => rowToCome(title, metrics)),
      ),
    ),
  );
  drawPager($("table-pager"), shown, "chapter", book.overview.chapter_count);
}

function chapterRow(chapter, metrics) {
  const others = chapter.reason_count - 1;
  const link = html("a", { id: `chapter-${chapter.id}`, href: addressOf(chapter), dir: "auto" }, chapter.file);
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, link),
    html("td", { class: "result" }, verdictTag(chapter)),
    html(
      "td",
      { class: "why" },
      whyItFails(chapter),
      others > 0 && html("span", { class: "quiet others" }, ` and ${others} more`),
      chapter.changes && html("div", { class: "quiet" }, `New take: ${changeWording(chapter.changes)}`),
      chapter.matched && html("div", { class: "quiet" }, chapter.matched),
    ),
    html("td", { class: "counts" }, severityCounts(chapter.open)),
    html("td", { class: "number" }, isGiven(chapter.duration_s) ? clockTime(chapter.duration_s) : "–"),
    metrics.map((metric) =>
      html(
        "td",
        { class: classes("number", missesLimit(chapter, metric) && "missed") },
        reading(chapter, metric, false),
      ),
    ),
  );
}

const rowToCome = (title, metrics) =>
  html(
    "tr",
    { class: "quiet" },
    html("th", { scope: "row", dir: "auto" }, title),
    html("td", { class: "result" }, tag("Still to come")),
    html("td", { class: "why" }),
    html("td", { class: "counts" }),
    ["length", ...metrics].map(() => html("td", { class: "number" })),
  );
