// Addresses and starting up.

function showView(name) {
  for (const each of ["overview", "review"]) {
    $(each).hidden = each !== name;
    $(`tab-${each}`).setAttribute("aria-current", each === name && "page");
  }
  $("tab-listen").href = listeningAddress();
}

function addressed() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const chapter = /^\d{1,9}$/.test(wanted.get("chapter")) ? Number(wanted.get("chapter")) : null;
  return { chapter, defect: wanted.get("defect") };
}

const seekAddress = (wanted) => seek({ ...wanted, list_page: null }, (found) => showAddress(wanted, found));

function route() {
  rememberFilters();
  if (!location.hash) return showOverview();
  const wanted = addressed();
  // Older addresses name a defect by its id, which a re-check changes. The server knows which it has become.
  const isId = /^\d{1,10}$/.test(wanted.defect);
  const key = isId ? defects.get(Number(wanted.defect))?.key : wanted.defect;
  const isKnown = !isServed || (book.is_whole ? key !== undefined : !wanted.chapter && !wanted.defect);
  if (isKnown) showAddress(wanted, { chapter_id: wanted.chapter, key });
  else seekAddress(wanted);
}

function showAddress(wanted, found) {
  const [defect, chapter, first] = [defectsByKey.get(found.key), chapters.get(found.chapter_id), placeInHand()];
  if (defect) show(defect.chapter, defect);
  else if (wanted.defect) show(chapter ?? null, null, GONE);
  else if (chapter) showChapter(chapter);
  else show(first ? first.chapter : (book.chapters[0] ?? null), first);
  $("defects").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function start() {
  for (const element of document.querySelectorAll("[data-served]")) element.hidden = !isServed;
  if (isServed) $("brand").href = "/";
  if (data.problem) return drawProblem(data.problem);
  recallFilters();
  const [{ hash }, wanted] = [location, addressed()];
  adopt(data.book ?? (await requestBook({ ...wanted, list_page: null, overview: String(!hash) })));
  if (isServed) recoverDrafts(items.values());
  $("tabs").hidden = $("tools").hidden = false;
  $("tab-book").href = `/books/${book.project_id}`;
  $("toast").addEventListener("click", hideToast);
  for (const where of ["chapter", "overview"]) fill($(`${where}-additions`), slotsOf(where));
  setUpDialogs();
  setUpList();
  setUpTable();
  drawProgress();
  addEventListener("hashchange", route);
  addEventListener("keydown", onKey);
  if (!isServed) return route();
  if (hash && hash === location.hash) showAddress(wanted, book.in_hand);
  else route();
  document.addEventListener("visibilitychange", catchUp);
  follow();
}

start().catch((error) => drawProblem({ title: "This book cannot be shown", cause: error.message }));
