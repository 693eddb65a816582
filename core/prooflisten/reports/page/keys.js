// The keyboard.

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  l: () => movePlace(1),
  h: () => movePlace(-1),
  "]": () => turnChapter(1),
  "[": () => turnChapter(-1),
  o: () => (location.hash = ""),
  "?": () => $("keys").showModal(),
  "/": () => {
    if ($("review").hidden) show(view.chapter ?? book.chapters[0] ?? null, view.defect);
    $("filters").elements.words.select();
  },
  ...(isServed && { e: openExport, z: undo }),
};
const deciding = (decision) => (event) => (event.shiftKey ? decidePlace : decide)(decision);
const DEFECT_KEYS = isServed && {
  a: deciding("accepted"),
  d: deciding("dismissed"),
  u: deciding(null),
  w: confirmName,
  n: () => $("note")?.select(),
};
const LIST_KEYS = {
  arrowdown: KEYS.j,
  arrowup: KEYS.k,
  arrowright: KEYS.l,
  arrowleft: KEYS.h,
  enter: togglePlay,
  " ": togglePlay,
};

function actionFor(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  const isReviewing = !$("review").hidden;
  if (target.matches("textarea")) return null;
  if (target.matches("input:not([type=checkbox], [type=radio])")) {
    if (!isReviewing) return null;
    return (
      ["enter", "escape"].includes(key) && !event.isComposing && (() => $("defects").focus({ preventScroll: true }))
    );
  }
  if (key === "escape") return () => (stop(), hideToast());
  if (target === $("defects") && LIST_KEYS[key]) return LIST_KEYS[key];
  if (!$("shortcuts").checked || target.matches("select")) return null;
  if (key === " ") return isReviewing && !target.matches("button, input, summary") && togglePlay;
  // A key that is held down must not decide a row of defects unheard.
  return KEYS[key] ?? (isReviewing && !event.repeat && DEFECT_KEYS[key]);
}

function onKey(event) {
  const action = isPlainKey(event) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  // While a move waits for the server, a key would act on the defect that is being left.
  if (!awaited || event.target.matches("input") || ["/", "?", "Escape"].includes(event.key)) action(event);
}
