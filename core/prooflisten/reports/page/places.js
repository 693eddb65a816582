// Stepping through the places of a defect that has several.

const PLACES_IN_SIGHT = 60;

const placeBeside = (defect, step) => defect.item.places[defect.item.places.indexOf(defect) + step];

function movePlace(step) {
  const defect = $("review").hidden ? null : view.defect;
  if (!defect) return;
  const isAtEnd = defect.number === (step > 0 ? defect.item.count : 1);
  reach({}, () => stepToPlace(defect, step), isAtEnd || placeBeside(defect, step)?.number === defect.number + step);
}

function stepToPlace(defect, step) {
  const next = placeBeside(defect, step);
  if (defect.item.count === 1) return toast("This defect has only one place.");
  if (!next) return toast(`That is its ${step > 0 ? "last" : "first"} place.`);
  goTo(next);
  announce(`${$("place-number").textContent}: ${placeLabel(next)}`);
}

function placesStrip(defect) {
  const { places, count } = defect.item;
  const first = Math.max(0, Math.min(places.indexOf(defect) - PLACES_IN_SIGHT / 2, places.length - PLACES_IN_SIGHT));
  const near = places.slice(first, first + PLACES_IN_SIGHT);
  const step = (by, name, sign, key) =>
    html(
      "button",
      {
        id: `step-${by}`,
        "aria-label": name,
        "aria-keyshortcuts": key,
        title: `${name} (${key})`,
        disabled: book.is_whole ? !placeBeside(defect, by) : defect.number === (by > 0 ? count : 1),
        onclick: () => movePlace(by),
      },
      sign,
    );
  const more = (hidden) => hidden > 0 && html("span", { class: "quiet" }, `${hidden.toLocaleString("en")} more`);
  const kept = !isServed && count > places.length ? ` (${places.length.toLocaleString("en")} in this report)` : "";
  const total = count.toLocaleString("en") + kept;
  return html(
    "div",
    { class: "places", role: "group", "aria-label": "Places" },
    html("strong", { id: "place-number" }, `Place ${defect.number.toLocaleString("en")} of ${total}`),
    html("div", { class: "turn" }, step(-1, "Previous place", "‹", "H"), step(1, "Next place", "›", "L")),
    isServed && placeControls(defect),
    html(
      "div",
      { id: "places" },
      near.map((place, at) => [
        more(place.number - 1 - (near[at - 1]?.number ?? 0)),
        place.chapter !== near[at - 1]?.chapter && fileLabel(place),
        placeButton(place),
      ]),
      more(count - near.at(-1).number),
    ),
  );
}

const fileLabel = ({ chapter }) =>
  html("bdi", { class: "quiet", title: chapter?.file }, chapter?.file ?? "The whole book");

const placeTime = (place) => timeOf(place) || "Whole book";
const placeLabel = (place) =>
  [place.chapter?.file, placeTime(place), place.message, place.decision].filter(Boolean).join(", ");

function placeButton(place) {
  const label = placeLabel(place);
  return html(
    "button",
    { "data-defect": place.id, tabindex: -1, title: label, "aria-label": label, onclick: () => pick(place) },
    severityIcon(place.severity),
    placeTime(place),
  );
}

function revealPlace() {
  const [strip, button] = [$("places"), $("places")?.querySelector(`[data-defect="${view.defect.id}"]`)];
  if (button) strip.scrollLeft = button.offsetLeft - (strip.clientWidth - button.offsetWidth) / 2;
}
