// The server's pages that show no book: the list of projects, and a problem.

function drawShelf(projects) {
  const batchItem = ({ id, state, at }) =>
    html(
      "li",
      {},
      html("a", { href: `/batches/${id}` }, `Batch ${id}`),
      html("span", { class: "quiet" }, ` · ${when(at)} · ${state}`),
    );
  const projectPanel = ({ id, name, batches }) =>
    html(
      "section",
      { class: "panel" },
      html("h2", {}, html("a", { href: `/projects/${id}`, dir: "auto" }, name)),
      html("ul", {}, batches.map(batchItem)),
    );
  fill(
    $("overview"),
    html("h1", {}, "Projects"),
    projects.length
      ? html("div", { class: "shelf" }, projects.map(projectPanel))
      : html(
          "p",
          { class: "notice" },
          "This database has no project yet. Run prooflisten check in the same folder, then reload.",
        ),
  ).hidden = false;
}
