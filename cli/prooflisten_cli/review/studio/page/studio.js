// Every book, the newest first, so that no row moves under the pointer.

const ROWS_AT_A_TIME = 100;
const shelf = { books: null, secondsLeft: {}, rows: ROWS_AT_A_TIME };
const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function bookRow(book) {
  const cell = (label, content) => html("td", { "data-label": content ? label : null }, content || null);
  const stage = tag(STAGES[book.stage], book.is_at_work ? "info" : book.stage === "stopped" && "bad");
  const counts = openCounts(book);
  return html(
    "tr",
    { "data-key": book.id },
    html("th", { scope: "row" }, html("a", { href: `/books/${book.id}`, dir: "auto" }, book.name)),
    cell(null, [stage, book.to_come > 0 && html("span", { class: "quiet" }, ` ${book.to_come} still to come`)]),
    cell(null, verdictTag(book)),
    cell("Open", counts.length > 0 && counts),
    cell("Pickups outstanding", book.pickups_outstanding && book.pickups_outstanding.toLocaleString("en")),
    cell("Time left", book.is_at_work && timeLeft(shelf.secondsLeft[book.id])),
    html("td", { class: "quiet when" }, when(book.changed_at)),
  );
}

function drawShelf() {
  if (!shelf.books) return;
  const [words, stage] = [searchable($("words").value).split(/\s+/), $("stage").value];
  const found = shelf.books.filter(
    (book) => (!stage || book.stage === stage) && words.every((word) => searchable(book.name).includes(word)),
  );
  const all = counted(shelf.books.length, "book");
  redraw($("count"), found.length < shelf.books.length ? `${found.length} of ${all}` : all);
  redraw($("rows"), found.slice(0, shelf.rows).map(bookRow));
  redraw($("more"), `Show more (${found.length - shelf.rows} left)`);
  $("more").hidden = found.length <= shelf.rows;
  $("no-match").hidden = found.length > 0;
  $("shelf").hidden = !shelf.books.length;
  $("welcome").hidden = !$("shelf").hidden;
}

function showShelf(changes) {
  Object.assign(shelf, changes);
  drawShelf();
}

$("stage").append(...Object.entries(STAGES).map(([value, label]) => html("option", { value }, label)));
$("filters").addEventListener("input", () => showShelf({ rows: ROWS_AT_A_TIME }));
$("filters").addEventListener("submit", (event) => event.preventDefault());
$("more").addEventListener("click", () => showShelf({ rows: shelf.rows + ROWS_AT_A_TIME }));
keepAsking(async () => {
  showShelf({ books: (await requestJson("/page/books")).sort((a, b) => b.id - a.id) });
  if (shelf.books.some((book) => book.is_at_work)) showShelf({ secondsLeft: await requestJson("/page/time-left") });
});
