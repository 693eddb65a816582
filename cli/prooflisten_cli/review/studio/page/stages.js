// How a book's stage, verdict and defects are worded.

const STAGES = {
  checking: "Checking",
  stopped: "Stopped",
  empty: "No audio",
  recording: "Recording",
  in_review: "In review",
  pack_due: "Pack to send",
  awaiting_pickups: "Awaiting pickups",
  receiving: "Receiving pickups",
  ready_to_edit: "Ready to edit",
  editing: "Editing",
  needs_takes: "Needs new takes",
  ready_to_master: "Ready to master",
  mastering: "Mastering",
  mastered: "Mastered",
};

/** A batch that changes the book has no verdict until it ends. Receiving pickups changes nothing. */
function verdictTag({ is_at_work, stage, passed }) {
  if (is_at_work && stage !== "receiving") return tag("Not yet");
  return passed ? tag("Pass", "good") : tag("Fail", "bad");
}

function openCounts({ open }, inWords = false) {
  const noun = (severity) => (severity === "CRITICAL" ? "critical defect" : severity.toLowerCase());
  return Object.keys(SEVERITY_SHAPES)
    .reverse()
    .filter((severity) => open[severity])
    .map((severity) => {
      const count = inWords ? counted(open[severity], noun(severity)) : open[severity].toLocaleString("en");
      return html("span", { class: "count" }, severityIcon(severity), count);
    });
}
