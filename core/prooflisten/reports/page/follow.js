// Following the database: a running batch, a new take, another reviewer's decisions.

const ASK_EVERY_MS = 2000;
let catchingUp = Promise.resolve();

const catchUp = () => (catchingUp = catchingUp.then(askForNews));

async function follow() {
  const began = performance.now();
  if (!document.hidden) await catchUp();
  setTimeout(follow, Math.max(ASK_EVERY_MS, 5 * (performance.now() - began))); // a large book is asked for less often
}

async function askForNews() {
  try {
    const settled = saving;
    await settled;
    const news = await requestJson("/page/news", data.scope);
    if (news.revision !== book.revision) {
      const fresh = await requestJson("/page/book", data.scope);
      if (saving === settled) showNewer(fresh); // or else it may lack what was decided meanwhile
    }
    drawNews(newsOf(news.newest_batch));
    retryNotes();
  } catch (error) {
    drawNews([`This page may be out of date, because ${error.message}`], true);
  }
}

function newsOf(newest) {
  if (book.batch_id && newest.id > book.batch_id) {
    const address = () => `/projects/${book.project_id}${location.search}${location.hash}`;
    const link = html("a", { href: address(), onclick: () => (link.href = address()) }, "Show the latest takes");
    return [`Batch ${newest.id} is newer than this one. `, link];
  }
  if (!newest || newest.is_over) return [];
  return [`Batch ${newest.id} has not finished. Its defects appear as they are found.`];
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
    list: snapshot(book.defects),
    chapter: snapshot(view.chapter),
    take: view.chapter?.take_id,
    detail: view.chapter && detailKey(view.chapter),
    card: snapshot(view.defect?.item.places ?? view.chapter),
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
