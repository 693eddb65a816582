// What the studio's screens share.

const data = JSON.parse($("data").textContent);
const ASK_EVERY_MS = 2000;

const post = (path, body = {}) =>
  requestJson(
    path,
    {},
    { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) },
  );

const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
const someOf = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");

/**
 * Like `fill`, but an element that is already there stays, and with it the focus and a click in progress.
 * It keeps its listeners too, so two that do different things must differ in their own or a parent's `data-key`.
 */
function redraw(element, ...children) {
  adoptChildren(element, fill(document.createElement("div"), children));
}

function adoptChildren(element, model) {
  const identity = (node) =>
    `${node.nodeName} ${node.dataset?.key ?? (node.nodeName === "BUTTON" && node.textContent)}`;
  const known = new Map([...element.childNodes].map((node) => [identity(node), []]));
  for (const node of element.childNodes) known.get(identity(node)).push(node);
  const nodes = [...model.childNodes].map((fresh) => adoptNode(known.get(identity(fresh))?.shift(), fresh));
  for (const unused of [...known.values()].flat()) unused.remove();
  for (const [at, node] of nodes.entries()) {
    if (node !== element.childNodes[at]) element.insertBefore(node, element.childNodes[at] ?? null);
  }
}

function adoptNode(node, fresh) {
  if (!node) return fresh;
  if (node.isEqualNode(fresh)) return node;
  if (node instanceof Text) return Object.assign(node, { data: fresh.data });
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);
  adoptChildren(node, fresh);
  return node;
}

/** Calls `update` now and from then on, while the page is in sight. Returns a function that calls it at once. */
function keepAsking(update) {
  let asking = Promise.resolve();
  const ask = async () => {
    try {
      await update();
      redraw($("news"));
    } catch (error) {
      redraw($("news"), `This page may be out of date, because ${error.message}`);
    }
  };
  const refresh = () => (asking = asking.then(ask));
  const follow = async () => {
    const began = performance.now();
    await refresh();
    const again = () => (document.hidden ? setTimeout(again, ASK_EVERY_MS) : follow());
    setTimeout(again, Math.max(ASK_EVERY_MS, 5 * (performance.now() - began))); // what is slow is asked for less often
  };
  follow();
  return refresh;
}

function timeLeft(seconds) {
  if (!isGiven(seconds)) return null;
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return "under a minute";
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
