// Moving through the list of defects.

/** By the pointer: one click shows a defect and plays it. */
function pick(defect) {
  show(defect.chapter, defect);
  $("defects").focus({ preventScroll: true });
  $("card").scrollIntoView({ block: "nearest" });
  playDefect(defect);
}

/** Returns whether it has moved already. */
function move(step) {
  const { before, after } = book.queue;
  const at = view.shown.indexOf(view.defect?.item);
  const isHeld = at < 0 ? !before && !after : view.shown[at + step] || !(step > 0 ? after : before);
  return reach({ list_page: null }, () => moveInWindow(step), isHeld || $("review").hidden);
}

function moveInWindow(step) {
  const next = $("review").hidden ? placeInHand() : placeToReview(neighbour(step));
  if (!next) {
    toast(
      view.shown.length
        ? `That is the ${step > 0 ? "last" : "first"} defect in the list.`
        : "There is no defect to show.",
    );
    return false;
  }
  goTo(next);
  $("defects").focus({ preventScroll: true });
  const after = placeToReview(neighbour(1));
  if (isServed && after?.play) soundOf(after).catch(() => {});
  return true;
}

function goTo(place) {
  show(place.chapter, place);
  if ($("autoplay").checked && place.kind !== "delivery") playDefect(place);
}

const firstToReview = (among) => among.find((item) => !item.isDecided) ?? among[0];
const placeInHand = () => view.defect ?? placeToReview(firstToReview(view.shown));

function neighbour(step) {
  const at = view.shown.indexOf(view.defect?.item);
  if (at >= 0) return view.shown[at + step];
  const order = ({ first }) =>
    (first.chapter?.index ?? -1) - (view.chapter?.index ?? -1) || (first.start_s ?? -1) - (view.defect?.start_s ?? -1);
  return step > 0 ? view.shown.find((item) => order(item) >= 0) : view.shown.findLast((item) => order(item) < 0);
}
