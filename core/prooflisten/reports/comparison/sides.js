// Choosing the two sides. The choice is kept in the address, so that a comparison can be shared.

const LINES_A_PAGE = 50;
const { projects, firstProjects } = JSON.parse($("data").textContent);
const form = $("sides");
const field = (side, name) => form.elements[`${side}_${name}`];
const option = (value, text) => html("option", { value }, text);
let shown = {}; // the query of the comparison on the page
let asked = 0; // only the answer to the last question is drawn

function sidePanel(side) {
  const choice = (name, label, onchange) => html("label", {}, label, html("select", { name: `${side}_${name}`, onchange }));
  return html(
    "fieldset",
    { class: `panel ${side}` },
    html("legend", {}, `Side ${side.toUpperCase()}`),
    choice("project", "Project", () => offer(side, {}).catch(sayProblem)),
    choice("batch", "Batch", () => offer(side, chosen()).catch(sayProblem)),
    choice("character", "Voice", () => {}),
  );
}

/** Lists the batches and voices of the side's project, and chooses those that `wanted` names. */
async function offer(side, wanted) {
  const [project, batch] = [field(side, "project").value, wanted[`${side}_batch`]];
  const { batches, voices } = await requestJson("/page/compare/choices", { project, ...(batch && { batch }) });
  if (field(side, "project").value !== project) return;
  const batchOption = ({ id, at, state }) => option(id, `Batch ${id} · ${when(at)}${state === "done" ? "" : ` · ${state}`}`);
  fill(field(side, "batch"), option("", "As it now stands"), batches.map(batchOption)).value = batch ?? "";
  const voice = voices.find((each) => each.toLowerCase() === wanted[`${side}_character`]?.toLowerCase());
  fill(field(side, "character"), option("", "All voices"), ...voices.map((each) => option(each, each))).value = voice ?? "";
}

const chosen = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

function say(text, tone) {
  fill($("outcome"), text).className = classes("notice", tone);
}

function sayProblem({ message }) {
  say(`${message[0].toUpperCase()}${message.slice(1)}`, "bad");
}

/** Null if it failed, or if something else has been asked since. */
async function ask(query, onProblem) {
  const number = ++asked;
  $("result").setAttribute("aria-busy", "true");
  try {
    const comparison = await requestJson("/api/compare", { ...query, limit: LINES_A_PAGE });
    return number === asked ? comparison : null;
  } catch (error) {
    if (number === asked) onProblem(error);
    return null;
  } finally {
    if (number === asked) $("result").removeAttribute("aria-busy");
  }
}

async function compare(query) {
  silence();
  $("result").hidden = true;
  say("Comparing…");
  const comparison = await ask(query, sayProblem);
  if (!comparison) return;
  shown = query;
  say(comparison.conclusion, "conclusion");
  fill($("notices"), ...notesOf(comparison).map((note) => html("li", {}, note)));
  drawRates(comparison);
  const rates = [comparison.failed, ...comparison.kinds].filter((rate) => rate.only_a + rate.only_b);
  fill($("kind"), option("", "Anything"), ...rates.map(({ kind, label }) => option(kind, label)));
  drawLines(comparison, 0);
  $("result").hidden = false;
}

async function listLines(offset) {
  const kind = $("kind").value;
  const onProblem = ({ message }) => toast(`Cannot list the lines: ${message}`, true);
  const comparison = await ask({ ...shown, ...(kind && { kind }), offset }, onProblem);
  if (!comparison) return;
  drawLines(comparison, offset);
  if (offset) $("lines").children[offset]?.focus();
  else toast($("lines-title").textContent);
}

function drawLines({ differing, lines }, offset) {
  if (!offset) fill($("lines"));
  $("lines").append(...lines.map(lineItem));
  fill($("lines-title"), differing ? `${counted(differing, "line")} ${differing === 1 ? "differs" : "differ"}` : "No line differs");
  $("more").hidden = offset + lines.length >= differing;
}

async function start() {
  if (!projects.length) return say("There is nothing to compare yet. Check two batches of the same lines first.");
  const wanted = Object.fromEntries(new URLSearchParams(location.search));
  fill(form, SIDES.map(sidePanel), html("button", { class: "primary" }, "Compare")).hidden = false;
  say("Loading…");
  for (const side of SIDES) {
    const project = firstProjects[side] ?? firstProjects.a ?? projects[0].id;
    fill(field(side, "project"), ...projects.map(({ id, name }) => option(id, name))).value = project;
  }
  await Promise.all(SIDES.map((side) => offer(side, wanted)));
  const [a, b] = SIDES.map((side) => String(["project", "batch", "character"].map((name) => field(side, name).value)));
  return a === b ? say("Choose two sides, and press Compare.") : compare(chosen());
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  history.replaceState(null, "", `${location.href.split("?")[0]}?${new URLSearchParams(chosen())}`);
  compare(chosen());
});
$("kind").addEventListener("change", () => listLines(0));
$("more").addEventListener("click", () => listLines($("lines").children.length));
start().catch(sayProblem);
