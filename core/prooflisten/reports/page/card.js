// The card of the defect in hand.

function drawCard() {
  const { chapter, defect } = view;
  const nothing = view.remark ?? whyNoDefect(chapter);
  keepingFocus(() => fill($("card"), defect ? defectCard(defect) : html("p", { class: "quiet" }, nothing)));
  drawAdditions("card", defect);
  revealPlace();
  markCurrent(false);
}

function whyNoDefect(chapter) {
  if (!chapter?.defects.length) return (chapter && whyItFails(chapter)) ?? "No defects here.";
  return shownIn(chapter).length ? "Choose a defect, or press J." : "The filters hide this chapter's defects.";
}

function defectCard(defect) {
  const endsWithFix = defect.message.endsWith(`: ${defect.fix}`);
  const facts = [
    sentenceCase(defect.severity),
    kindLabel(defect.kind),
    timeOf(defect),
    defect.page && `page ${defect.page}`,
    isGiven(defect.confidence) && `confidence ${defect.confidence.toFixed(2)}`,
    defect.blocks && isOpen(defect) && "stops a pass",
  ];
  const term = (name, text) => text && html("div", {}, html("dt", {}, name), html("dd", { dir: "auto" }, text));
  return [
    html(
      "div",
      { class: "finding" },
      html(
        "p",
        { class: "about" },
        severityIcon(defect.severity),
        html("span", {}, facts.filter(Boolean).join(" · ")),
        html("span", { id: "card-tags" }, stateTags([defect])),
      ),
      html("h2", {}, endsWithFix ? defect.message.slice(0, -defect.fix.length - 2) : defect.message),
      html(
        "dl",
        {},
        term("Should be", defect.expected),
        term("Said", defect.heard),
        term("To fix", defect.fix),
        !isServed && term("Note", defect.note ?? defect.item.note),
      ),
    ),
    canPlay(defect)
      ? html("div", { class: "listen" }, playButton(), closeUp(defect), isServed && listenOnLink())
      : defect.play && defect.kind !== "delivery" && html("p", { class: "quiet" }, NO_SOUND),
    slotsOf("card"),
    defect.item.count > 1 && placesStrip(defect),
    isServed && decisionControls(defect),
  ];
}

const NO_SOUND =
  "This report has no sound for this defect: it was full, or the file had moved. prooflisten serve plays every file that is in place.";

const listenOnLink = () => html("a", { id: "listen-on", href: listeningAddress() }, "Listen from here");

const playButton = () =>
  html(
    "button",
    { id: "play", class: "primary", "aria-label": "Play or stop", "aria-keyshortcuts": "Space", onclick: togglePlay },
    svg(
      "svg",
      { viewBox: "0 0 12 12", "aria-hidden": "true" },
      svg("path", { class: "go", d: "M3 1l8 5-8 5Z" }),
      svg("path", { class: "halt", d: "M2 2h8v8H2Z" }),
    ),
  );
