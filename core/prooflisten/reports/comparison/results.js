// A comparison's rates, and both readings of each line that differs.

const SIDES = ["a", "b"];
const LONGEST_SOUND_S = 60; // as much as the server sends at once
const LEAD_IN_S = 2;
const audio = $("audio");
let sounding = null; // the button of the reading that plays

const share = (fraction) => withMinus((100 * fraction).toFixed(1));
const signed = (fraction) => (fraction > 0 ? "+" : "") + share(fraction);

function drawRates({ failed, kinds }) {
  const rates = [failed, ...kinds];
  const widest = Math.max(...rates.flatMap(({ a, b }) => [a.high, b.high]));
  const bar = (side, { value, low, high }) =>
    html(
      "span",
      { class: `interval ${side}`, "aria-hidden": "true" },
      html("i", { style: { left: percent(low / widest), width: percent((high - low) / widest) } }),
      html("b", { style: { left: percent(value / widest) } }),
    );
  const cell = (label, figure, range, ...more) =>
    html("td", { "data-label": label }, html("strong", {}, figure), " ", html("span", { class: "quiet" }, range), more);
  const sideCell = (rate, side) => {
    const { value, low, high } = rate[side];
    return cell(side.toUpperCase(), `${share(value)}%`, `${share(low)} to ${share(high)}`, bar(side, rate[side]));
  };
  const row = (rate) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, rate.label),
      SIDES.map((side) => sideCell(rate, side)),
      cell("B less A", signed(rate.difference.value), `${signed(rate.difference.low)} to ${signed(rate.difference.high)}`),
      html("td", {}, rate.better ? tag(`${rate.better.toUpperCase()} is better`, "good") : tag("Cannot tell")),
    );
  const columns = ["Fault", "A", "B", "B less A, in points", "Result"];
  const head = html("tr", {}, ...columns.map((name) => html("th", { scope: "col" }, name)));
  fill($("rates"), html("table", {}, html("thead", {}, head), html("tbody", {}, rates.map(row))));
}

function notesOf(comparison) {
  const leftOut = SIDES.flatMap((side) => {
    const { unpaired, unchecked } = comparison[side];
    const of = `of ${side.toUpperCase()}`;
    return [
      unpaired > 0 && `Left out: ${counted(unpaired, "line")} ${of} with no partner.`,
      unchecked > 0 && `Left out: ${counted(unchecked, "line")} ${of} with no text or no finished check.`,
    ];
  });
  return [...comparison.notices, ...leftOut.filter(Boolean)];
}

function lineItem(line) {
  const reading = (side) => {
    const { file, passed, defects, defect_count, duration_s } = line[side];
    const name = side.toUpperCase();
    const playButton = html(
      "button",
      { "aria-pressed": "false", "aria-label": `Play ${name}, ${file}`, onclick: (event) => toggle(event.currentTarget, line[side]) },
      `Play ${name}`,
    );
    return html(
      "div",
      { class: `reading ${side}` },
      html(
        "p",
        {},
        duration_s ? playButton : tag(`${name} has no audio`),
        passed ? tag("Passes", "good") : tag("Fails", "bad"),
        html("span", { class: "quiet", dir: "auto" }, file),
      ),
      html(
        "ul",
        {},
        defects.map(({ severity, message }) => html("li", {}, severityIcon(severity), html("span", { dir: "auto" }, message))),
        defect_count > defects.length && html("li", { class: "quiet" }, `and ${defect_count - defects.length} more`),
      ),
    );
  };
  return html("li", { tabindex: "-1" }, html("h3", { dir: "auto" }, line.text ?? line.a.file), SIDES.map(reading));
}

/** A long reading is played from its first defect. */
async function toggle(button, { take_id, duration_s, defects }) {
  const wasSounding = sounding === button;
  silence();
  if (wasSounding) return;
  (sounding = button).setAttribute("aria-pressed", "true");
  const first_s = duration_s > LONGEST_SOUND_S ? (defects.find((defect) => isGiven(defect.start_s))?.start_s ?? 0) : 0;
  const start_s = Math.max(0, first_s - LEAD_IN_S);
  try {
    const sound = await (await request(`/page/takes/${take_id}/sound`, { start_s, end_s: duration_s })).blob();
    if (sounding !== button) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(sound);
    await audio.play();
  } catch (error) {
    if (sounding !== button) return;
    silence();
    toast(`Cannot play: ${error.message}`, true);
  }
}

function silence() {
  audio.pause();
  sounding?.setAttribute("aria-pressed", "false");
  sounding = null;
}

audio.addEventListener("ended", silence);
$("toast").addEventListener("click", hideToast);
