// The edit and the masters: making them, and what there is to download.

const MADE = { edit: "the edit", master: "the masters" };

function download(what, made, results) {
  const changes = [
    made.changed.length > 0 && `${someOf(made.changed)} changed afterwards`,
    results.edits_waiting > 0 && `it lacks ${counted(results.edits_waiting, "edit")} still to be made`,
  ].filter(Boolean);
  const link = html(
    "a",
    { class: "button", href: `/page/batches/${made.batch_id}/files`, download: true },
    `Download ${what}`,
  );
  return [
    changes.length > 0 && notice("warning", `This download is older than the book: ${changes.join(", and ")}.`),
    made.unmade.length > 0 && notice("bad", `These could not be made: ${someOf(made.unmade)}.`),
    html(
      "p",
      { class: "choices" },
      made.is_kept ? made.files > 0 && link : "Its audio has been pruned, so make it again.",
      html("span", { class: "quiet" }, `${counted(made.files, "audio file")}, made ${when(made.at)}`),
    ),
  ];
}

function drawEdit(results) {
  const waiting = results.edits_waiting;
  const made = html(
    "p",
    {},
    html("a", { href: reviewAddress() }, `Hear or undo ${counted(results.joins, "join")} in Review`),
  );
  redraw(
    $("edit-state"),
    html(
      "p",
      {},
      waiting
        ? `${counted(waiting, "edit")} to make. The edit cuts retakes and splices in pickups.`
        : "No retake is waiting to be cut, and no pickup to be spliced in.",
    ),
    results.joins > 0 && made,
    results.edit && download(MADE.edit, results.edit, results),
  );
}

function drawMasters(results) {
  const { masters } = results;
  const rule = ([file, message]) => html("li", {}, html("strong", { dir: "auto" }, file), `: ${message}`);
  redraw(
    $("masters-state"),
    masters?.missed.length > 0 &&
      html(
        "div",
        { class: "notice bad" },
        html("p", {}, "These rules could not be met without harming the sound:"),
        html("ul", {}, masters.missed.map(rule)),
      ),
    masters
      ? download(MADE.master, masters, results)
      : html("p", {}, "Every chapter is brought to the profile, tagged, and checked again."),
    !masters && results.edits_waiting > 0 && notice("warning", "Make the edit first, or the masters will lack it."),
  );
  $("last-cover").hidden = !masters?.order.cover;
}

/** The masters' form starts as the last ones were made. */
function setUpMaking(last, bookProfile) {
  const fields = $("make-masters").elements;
  fill(fields.profile, profileOptions(data.profiles_with_rules, last?.profile ?? bookProfile));
  fields.title.value = last?.title ?? data.name;
  fields.author.value = last?.author ?? "";
  fields.narrator.value = last?.narrator ?? "";
  fields.m4b.checked = last?.m4b;
  const cover = new Drop($("cover"), {
    what: "the cover",
    invitation: "A cover, as JPEG or PNG",
    suffixes: [".jpg", ".jpeg", ".png"],
    single: true,
  });
  const chosen = () => ({
    ...Object.fromEntries(new FormData($("make-masters"))),
    m4b: fields.m4b.checked,
    keeps_cover: fields.keeps_cover.checked,
  });
  onSubmit($("make-masters"), (say) => order(`${bookPath}/masters`, cover, chosen, say).then(() => showChange()));
  onSubmit($("make-edit"), async (say) => {
    say("Starting…");
    await post(`/api/projects/${data.id}/edit`);
    await showChange();
  });
}
