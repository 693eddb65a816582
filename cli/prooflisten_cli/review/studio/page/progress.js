// A book's batches that run or have stopped, and its chapters.

const WORK = { check: "The check", reply: "Listening to the pickups", edit: "The edit", master: "Mastering" };
const notice = (tone, text) => html("p", { class: classes("notice", tone) }, text);
const reviewAddress = (place = "") => `/projects/${data.id}${place}`;

/** The blocks are not all known until every file is read. */
function shareDone({ listens, chapters_read, chapters_total, blocks_done, blocks_scored, blocks_total }) {
  const read = chapters_read / (chapters_total || 1);
  return listens ? (read * (blocks_done + blocks_scored)) / (2 * blocks_total || 1) : read;
}

function runningBatch(batch) {
  const isHeard = batch.listens && batch.chapters_read === batch.chapters_total;
  const facts = [
    isHeard
      ? `${clockTime(batch.audio_done_s)} of ${clockTime(batch.audio_s)} heard`
      : `${batch.chapters_read} of ${counted(batch.chapters_total, "file")} ${batch.work in MADE ? "made" : "read"}`,
    isGiven(batch.time_left_s) ? `${timeLeft(batch.time_left_s)} left` : "time left not known yet",
    batch.waiting_for && `waiting for ${batch.waiting_for}`,
  ];
  return [
    html("progress", { value: shareDone(batch), "aria-label": WORK[batch.work] }),
    html("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
    html("button", { onclick: () => change(`/api/batches/${batch.id}/cancel`) }, "Cancel"),
  ];
}

const stoppedBatch = ({ id, work, crash }) => [
  notice("bad", crash ? `${WORK[work]} failed. ${sentence(crash)}` : `${WORK[work]} was cancelled.`),
  html("button", { class: "primary", onclick: () => change(`/api/batches/${id}/retry`) }, "Retry"),
];

function drawBatches({ batches }) {
  const row = (batch) =>
    html("div", { class: "batch", "data-key": batch.id }, (batch.finished_at ? stoppedBatch : runningBatch)(batch));
  redraw($("batches"), batches.map(row));
}

function chapterRow({ id, file, duration_s, is_proofed, reasons }) {
  const isReady = is_proofed || reasons;
  const waiting = tag(...(is_proofed ? ["Ready to review", "info"] : ["Not checked"]));
  return html(
    "li",
    { "data-key": id },
    html(
      "span",
      { class: "choices" },
      isReady ? html("a", { href: reviewAddress(`#chapter=${id}`), dir: "auto" }, file) : html("bdi", {}, file),
      isGiven(duration_s) && html("span", { class: "quiet" }, clockTime(duration_s)),
    ),
    !reasons ? waiting : reasons.length ? tag("Fail", "bad") : tag("Pass", "good"),
    reasons?.length > 0 && html("p", { class: "quiet" }, reasons[0], reasons[1] && ` (and ${reasons.length - 1} more)`),
  );
}

function drawChapters({ listed, chapters, titles_to_come: toCome, notices }) {
  const toComeRow = (title) => html("li", { class: "quiet" }, html("bdi", {}, title), tag("Still to come"));
  const unlisted = chapters - listed.length;
  redraw(
    $("chapters"),
    html("ul", { class: "rows", tabindex: 0, "aria-label": "Chapters" }, listed.map(chapterRow), toCome.map(toComeRow)),
    unlisted > 0 &&
      html("p", {}, html("a", { href: reviewAddress() }, `Review lists ${counted(unlisted, "more chapter")}`)),
    notices.map((text) => notice(null, text)),
  );
}

function drawReview({ undecided, listened, reasons }) {
  redraw(
    $("review-state"),
    html(
      "p",
      {},
      undecided ? `${counted(undecided, "defect")} undecided.` : "No defect is undecided.",
      listened > 0 && ` You have listened through ${Math.floor(100 * listened)}% of the book.`,
    ),
    reasons.map((reason) => notice("bad", reason)),
    html(
      "p",
      { class: "choices" },
      html("a", { class: "button", href: reviewAddress("#review") }, "Review the defects"),
      html("a", { class: "button", href: reviewAddress("/listen") }, "Listen through"),
    ),
  );
}
