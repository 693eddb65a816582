// Addresses, keys and starting up.

function showView(name) {
  for (const each of ["overview", "review"]) {
    $(each).hidden = each !== name;
    $(`tab-${each}`).setAttribute("aria-current", each === name && "page");
  }
}

/** Older addresses name a defect by its id, which a re-check changes. */
async function keyOfId(id) {
  if (defects.has(id) || !isServed) return defects.get(id)?.key;
  const { batch_id: batch, chapter_id: chapter } = await requestJson(`/api/defects/${id}`);
  const then = await requestJson("/page/book", chapter ? { batch, chapter } : { batch });
  return then.defects.find((defect) => defect.id === id)?.key;
}

async function route() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  let key = wanted.get("defect");
  if (/^\d{1,10}$/.test(key)) key = await keyOfId(Number(key)).catch(() => null);
  const defect = defectsByKey.get(key);
  const chapter = chapters.get(Number(wanted.get("chapter")));
  rememberFilters();
  if (!location.hash) {
    stop();
    drawOverview();
    return showView("overview");
  }
  const first = placeInHand();
  if (defect) show(defect.chapter, defect);
  else if (wanted.has("defect")) show(chapter ?? null, null, GONE);
  else if (chapter) showChapter(chapter);
  else show(first ? first.chapter : (book.chapters[0] ?? null), first);
  $("defects").focus({ preventScroll: true });
  scrollTo(0, 0);
}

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
  const isTyped = event.getModifierState("AltGraph") || (event.altKey && "[]".includes(event.key)); // on some layouts
  if (((event.ctrlKey || event.metaKey || event.altKey) && !isTyped) || document.querySelector("dialog[open]")) return;
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    action(event);
  }
}

async function start() {
  for (const element of document.querySelectorAll("[data-served]")) element.hidden = !isServed;
  if (isServed) $("brand").href = "/projects";
  if (data.shelf) return drawShelf(data.shelf);
  if (data.problem) return drawProblem(data.problem);
  adopt(data.book ?? (await requestJson("/page/book", data.scope)));
  if (isServed) recoverDrafts(items.values());
  $("tabs").hidden = $("tools").hidden = false;
  $("toast").addEventListener("click", hideToast);
  fill($("chapter-additions"), slotsOf("chapter"));
  setUpDialogs();
  setUpFilters();
  drawProgress();
  addEventListener("hashchange", route);
  addEventListener("keydown", onKey);
  await route();
  if (!isServed) return;
  document.addEventListener("visibilitychange", catchUp);
  follow();
}

start().catch((error) => toast(`Cannot show this book: ${error.message}`, true));
