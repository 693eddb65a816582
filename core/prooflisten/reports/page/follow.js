// Following the database: a running batch, a new take, another reviewer's decisions.

const ASK_EVERY_MS = 2000;
let catchingUp = Promise.resolve();

const catchUp = () => (catchingUp = catchingUp.then(askForNews));

async function follow() {
  const began = performance.now();
  if (!document.hidden) await catchUp().then(askWhatWasRetaken);
  setTimeout(follow, Math.max(ASK_EVERY_MS, 5 * (performance.now() - began))); // a large book is asked for less often
}

async function askForNews() {
  try {
    await saving;
    const news = await requestJson("/page/news", data.scope);
    const fresh = !awaited && (news.revision !== book.revision || lacksSomething()) && (await freshBook());
    if (fresh && !awaited) showNewer(fresh);
    drawNews(newsOf(news.newest_batch));
    retryNotes();
  } catch (error) {
    drawNews([`This page may be out of date, because ${error.message}`], true);
  }
}

async function askWhatWasRetaken() {
  const { revision } = book;
  if (!$("review").hidden || retaken.revision === revision) return;
  const counts = await requestJson("/page/retaken", data.scope).catch(() => null); // the news says why not
  const isNews = counts?.takes || retaken.takes;
  retaken = counts ? { ...counts, revision } : retaken;
  if (isNews && $("review").hidden) drawOverview();
}

function newsOf(newest) {
  if (book.batch_id && newest.id > book.batch_id) {
    const address = () => `/projects/${book.project_id}${location.search}${location.hash}`;
    const link = html("a", { href: address(), onclick: () => (link.href = address()) }, "Show the latest takes");
    return [`Batch ${newest.id} is newer than this one. `, link];
  }
  if (!newest || newest.is_over) return [];
  return [`Batch ${newest.id} has not finished. Each chapter can be reviewed as soon as it is ready.`];
}

function drawNews(parts, isProblem = false) {
  if (html("p", {}, parts).textContent !== $("news").textContent) fill($("news"), parts);
  $("news").className = classes(isProblem && "problem");
}

/** Only what has changed is drawn again, so that playing, typing and scrolling go on. */
function showNewer(fresh) {
  const snapshot = (value) => JSON.stringify(value, (name, each) => (["chapter", "item"].includes(name) ? undefined : each));
  const looks = () => ({
    book: snapshot({ ...book, revision: null }),
    list: snapshot([book.defects, book.causes, book.queue, book.item_count]),
    chapter: snapshot(view.chapter),
    take: view.chapter?.take_id,
    detail: view.chapter && detailKey(view.chapter),
    card: snapshot(view.defect?.item.all ?? view.chapter),
  });
  const before = looks();
  recoverDrafts(adopt(fresh));
  const after = looks();
  const changed = (part) => before[part] !== after[part];
  if ($("review").hidden) drawAdditions("overview", book);
  else for (const where of ["chapter", "card"]) drawAdditions(where, where === "card" ? view.defect : view.chapter);
  if (!changed("book")) return;

  if (changed("take") && !isListed(view.defect)) stop();
  if (changed("list")) refreshList();
  drawProgress();
  const chapter = view.chapter && (chapters.get(view.chapter.id) ?? null);
  const hasGone = chapter !== view.chapter || (view.defect && !isListed(view.defect));
  if ($("review").hidden) {
    if (hasGone) Object.assign(view, { chapter, defect: null });
    drawnChapter = undefined;
    return drawOverview();
  }
  if (changed("detail")) drawChapter(chapter);
  // No other defect takes its place, since the next key would decide that one unheard.
  if (hasGone) return show(chapter, null, GONE);
  if (changed("chapter")) drawChapterFacts();
  if (changed("card") && !isWriting()) drawCard();
  markCurrent(false);
}
