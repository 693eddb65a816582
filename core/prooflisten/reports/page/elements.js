// Building elements and wording figures. Text only ever enters the page as text nodes and attribute values.

const $ = (id) => document.getElementById(id);
const isGiven = (value) => value !== null && value !== undefined && value !== false;

function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity).filter(isGiven)) nodes.append(child);
  element.replaceChildren(nodes);
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const classes = (...names) => names.filter(Boolean).join(" ");
const percent = (fraction) => `${(100 * Math.min(1, Math.max(0, fraction))).toFixed(3)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sentenceCase = (name) => name[0].toUpperCase() + name.slice(1).toLowerCase().replaceAll("_", " ");
const withMinus = (text) => text.replace("-", "−");
const when = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function clockTime(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

// Shapes differ as well as colours.
const SEVERITY_SHAPES = {
  WARNING: "M6 1.2 11.2 10.5H.8Z",
  ERROR: "M6 1a5 5 0 1 0 .01 0Z",
  CRITICAL: "M6 0l6 6-6 6-6-6Z",
};

const severityIcon = (severity) =>
  svg(
    "svg",
    { class: `icon ${severity}`, viewBox: "0 0 12 12", role: "img", "aria-label": sentenceCase(severity) },
    svg("path", { d: SEVERITY_SHAPES[severity] }),
  );

const tag = (text, tone) => html("span", { class: classes("tag", tone) }, text);

/** A browser may refuse storage; what would be kept there then lasts as long as the page. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {}
}

/** A key with no Ctrl, Alt or ⌘, outside any dialog. Some layouts type [ and ] with Alt. */
function isPlainKey(event) {
  const isTyped = event.getModifierState("AltGraph") || (event.altKey && "[]".includes(event.key));
  return (isTyped || !(event.ctrlKey || event.metaKey || event.altKey)) && !document.querySelector("dialog[open]");
}

let toastTimer;

/** A problem stays until it is clicked away or the next message comes. */
function toast(message, isProblem = false) {
  clearTimeout(toastTimer);
  fill($("toast"), message).className = classes("shown", isProblem && "problem");
  if (!isProblem) toastTimer = setTimeout(hideToast, 3500);
}

function hideToast() {
  fill($("toast")).className = "";
}

/** Scrolls one pane only, and only if it must, so that the page stays still. */
function reveal(pane, element) {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  const margin = Math.min(48, outer.height / 6);
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) {
    pane.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}
