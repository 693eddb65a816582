// The whole book: its verdict, the charts, and a row for each chapter.

const ROWS_AT_A_TIME = 200;
const table = { rows: ROWS_AT_A_TIME, onlyFailed: false };

function drawOverview() {
  const loudness = Object.values(book.batches).at(-1)?.limits.lufs ? "lufs" : "rms_db";
  fill(
    $("overview"),
    headline(),
    notices().map((notice) => html("p", { class: "notice" }, notice)),
    book.reasons.map((reason) => html("p", { class: "notice bad" }, reason)),
    html(
      "div",
      { class: "charts" },
      chart(loudness === "lufs" ? "Loudness" : "Loudness (RMS)", loudness),
      chart("Speech quality (MOS)", "mos_score"),
      chart("Voice similarity", "speaker_similarity"),
    ),
    slotsOf("overview"),
    chapterPanel({
      wer_score: "WER",
      mos_score: "MOS",
      speaker_similarity: "Voice",
      [loudness]: book.metrics[loudness].label,
      peak_db: "Peak",
    }),
  );
  drawAdditions("overview", book);
}

function headline() {
  const total = book.chapters.length + book.left_out.chapters;
  const passed = book.chapters.filter((chapter) => chapter.passed).length + book.left_out.passed;
  const length_s = book.chapters.reduce((sum, chapter) => sum + (chapter.duration_s ?? 0), book.left_out.duration_s);
  const open = book.defects.filter(isOpen);
  const rules = Object.values(book.batches);
  const distinct = (key) => [...new Set(rules.map((each) => each[key]))].join(" and ");
  const retaken = book.chapters.filter((chapter) => chapter.since_batch);
  const facts = [
    book.batch_id ? `Batch ${book.batch_id}` : "Latest takes",
    `${clockTime(length_s)} of audio`,
    ...(rules.length ? [`${distinct("mode")} mode`, `profile ${distinct("profile")}`, when(rules.at(-1).at)] : []),
  ];
  return html(
    "div",
    { class: "headline" },
    html(
      "div",
      {},
      html("h1", { dir: "auto" }, book.project),
      html("p", { class: "quiet" }, facts.join(" · ")),
      html(
        "p",
        { class: "verdict" },
        book.passed ? tag("Pass", "good") : tag("Fail", "bad"),
        html(
          "strong",
          {},
          `${passed.toLocaleString("en")} of ${counted(total, "chapter")} ${passed === 1 ? "passes" : "pass"}`,
        ),
        severityCounts(open, true),
        retaken.length > 0 && html("span", {}, `${counted(retaken.length, "new take")}: ${changeCounts(retaken)}`),
      ),
    ),
    book.defects.length > 0 &&
      html(
        "button",
        { class: "primary", onclick: () => move(1) },
        isServed ? "Review the defects" : "Hear the defects",
        html("kbd", { "aria-hidden": "true" }, "J"),
      ),
  );
}

function notices() {
  const { chapters: moreChapters, defects: moreDefects, places: morePlaces } = book.left_out;
  return [
    !isServed && book.is_running && "This check has not finished, so more defects may come.",
    moreChapters + moreDefects > 0 &&
      `To stay small, this report lists the worst and leaves out ${counted(moreChapters, "chapter")} and ` +
        `${counted(moreDefects, "defect")}. prooflisten serve, report.json and defects.json have them all.`,
    morePlaces > 0 &&
      `To stay small, this report leaves out ${counted(morePlaces, "place")} of the defects that it lists. ` +
        "prooflisten serve and defects.json have them all.",
    ...book.notices,
  ].filter(Boolean);
}

function severityCounts(among, inWords = false) {
  const worst = byItem(among).map(worstOf);
  return Object.keys(SEVERITY_SHAPES)
    .reverse()
    .map((severity) => [severity, worst.filter((defect) => defect.severity === severity).length])
    .filter(([, count]) => count)
    .map(([severity, count]) => {
      const noun = severity === "CRITICAL" ? "critical defect" : severity.toLowerCase();
      return html("span", { class: "count" }, severityIcon(severity), inWords ? counted(count, noun) : String(count));
    });
}

function chapterPanel(columns) {
  const body = html("tbody");
  const more = html("button", { class: "more", onclick: () => drawRows(table.rows + ROWS_AT_A_TIME) });

  function drawRows(rows, onlyFailed = table.onlyFailed) {
    Object.assign(table, { rows, onlyFailed });
    const listed = book.chapters.filter((chapter) => !(onlyFailed && chapter.passed));
    fill(
      body,
      listed.slice(0, rows).map((chapter) => chapterRow(chapter, Object.keys(columns))),
    );
    fill(more, `Show more (${(listed.length - rows).toLocaleString("en")} left)`).hidden = listed.length <= rows;
  }

  drawRows(table.rows);
  const heading = (name, kind) => html("th", { scope: "col", class: kind }, name);
  const onlyFailed = {
    type: "checkbox",
    checked: table.onlyFailed,
    onchange(event) {
      drawRows(ROWS_AT_A_TIME, event.target.checked);
      rememberFilters();
    },
  };
  return html(
    "section",
    { class: "panel chapters" },
    html(
      "header",
      {},
      html("h2", {}, "Chapters"),
      html("label", {}, html("input", onlyFailed), " Only those that fail"),
    ),
    html(
      "table",
      {},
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
      body,
    ),
    more,
  );
}

function chapterRow(chapter, metrics) {
  const others = chapter.reason_count - 1;
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, html("a", { href: addressOf(chapter), dir: "auto" }, chapter.file)),
    html("td", { class: "result" }, verdictTag(chapter)),
    html(
      "td",
      { class: "why" },
      chapter.reasons[0],
      others > 0 && html("span", { class: "quiet others" }, ` and ${others} more`),
      chapter.since_batch && html("div", { class: "quiet" }, `New take: ${changeCounts([chapter])}`),
      chapter.matched && html("div", { class: "quiet" }, chapter.matched),
    ),
    html("td", { class: "counts" }, severityCounts(chapter.defects.filter(isOpen))),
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
