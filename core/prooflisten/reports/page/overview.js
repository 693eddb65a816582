// The whole book: its verdict and its charts.

let retaken = data.retaken ?? { takes: 0 };

const loudnessMetric = () => (Object.values(book.batches).at(-1)?.limits.lufs ? "lufs" : "rms_db");

function showOverview() {
  stop();
  waitFor(null);
  drawOverview();
  showView("overview");
  drawAdditions("overview", book);
  if (isServed) catchUp(); // its counts are the server's
}

function drawOverview() {
  $("chapter-panel").hidden = !book.overview;
  if (!book.overview) return fill($("summary"), bookTitle(), html("p", { class: "quiet", role: "status" }, "Loading…"));
  const { reasons, reason_count: reasonCount } = book.overview;
  const loudness = loudnessMetric();
  keepingFocus(() =>
    fill(
      $("summary"),
      headline(),
      notices().map((notice) => html("p", { class: "notice" }, notice)),
      reasons.map((reason) => html("p", { class: "notice bad" }, reason)),
      reasonCount > reasons.length && html("p", { class: "notice bad" }, `And ${reasonCount - reasons.length} more.`),
      html(
        "div",
        { class: "charts" },
        chart(loudness === "lufs" ? "Loudness" : "Loudness (RMS)", loudness),
        chart("Speech quality (MOS)", "mos_score"),
        chart("Voice similarity", "speaker_similarity"),
      ),
    ),
  );
  drawTable();
}

const bookTitle = () => html("h1", { dir: "auto" }, book.project);

function headline() {
  const { chapter_count: total, failing_count: failing, duration_s, open } = book.overview;
  const passed = total - failing;
  const rules = Object.values(book.batches);
  const distinct = (key) => [...new Set(rules.map((each) => each[key]))].join(" and ");
  const facts = [
    book.batch_id ? `Batch ${book.batch_id}` : "Latest takes",
    `${clockTime(duration_s)} of audio`,
    ...(rules.length ? [`${distinct("mode")} mode`, `profile ${distinct("profile")}`, when(rules.at(-1).at)] : []),
  ];
  return html(
    "div",
    { class: "headline" },
    html(
      "div",
      {},
      bookTitle(),
      html("p", { class: "quiet" }, facts.join(" · ")),
      html(
        "p",
        { class: "verdict" },
        book.overview.passed ? tag("Pass", "good") : book.is_running ? tag("Not finished") : tag("Fail", "bad"),
        html(
          "strong",
          {},
          `${passed.toLocaleString("en")} of ${counted(total, "chapter")} ${passed === 1 ? "passes" : "pass"}`,
        ),
        severityCounts(open, true),
        retaken.takes > 0 && html("span", {}, `${counted(retaken.takes, "new take")}: ${changeWording(retaken)}`),
      ),
    ),
    book.item_count > 0 &&
      html(
        "button",
        { id: "begin", class: "primary", onclick: () => move(1) },
        isServed ? "Review the defects" : "Hear the defects",
        html("kbd", { "aria-hidden": "true" }, "J"),
      ),
  );
}

function notices() {
  const { chapters: moreChapters, defects: moreDefects, places: morePlaces } = book.left_out ?? {};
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

function severityCounts(counts, inWords = false) {
  return Object.keys(SEVERITY_SHAPES)
    .reverse()
    .filter((severity) => counts[severity])
    .map((severity) => {
      const noun = severity === "CRITICAL" ? "critical defect" : severity.toLowerCase();
      const wording = inWords ? counted(counts[severity], noun) : String(counts[severity]);
      return html("span", { class: "count" }, severityIcon(severity), wording);
    });
}

function drawProblem({ title, cause }) {
  fill(
    $("overview"),
    html("h1", {}, title),
    html("p", { class: "notice", dir: "auto", role: "alert" }, cause[0].toUpperCase() + cause.slice(1)),
    html("p", {}, html("a", { href: "/" }, "Show the studio")),
  ).hidden = false;
}
