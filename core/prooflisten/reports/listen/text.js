// The text. A paragraph is plain text with its defects marked, since an element for each word would be far too many.

const NO_WORDS = { paragraphs: [], starts_s: [], characters: [], is_manuscript: false };
let text = NO_WORDS; // words are counted through the chapter: `starts_s` and `characters` have an entry for each
let spokenWord = -1;

/** How many of these rising values are no greater. */
function countUpTo(values, most, valueOf = (value) => value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueOf(values[middle]) <= most) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** As the server counts: an emoji or a rare Chinese character is one, not two. */
const charactersIn = (piece) => piece.length - (piece.match(/[\uD800-\uDBFF]/g)?.length ?? 0);

function adoptText(fetched) {
  text = { ...NO_WORDS, ...fetched, starts_s: [], characters: [] };
  spokenWord = -1;
  let page = null;
  for (const paragraph of text.paragraphs) {
    paragraph.first = text.starts_s.length;
    paragraph.marked = "[]";
    paragraph.element = html("p", { dir: "auto", "data-page": paragraph.page !== page && paragraph.page });
    paragraph.element.append(paragraph.pieces.join(""));
    page = paragraph.page;
    text.starts_s.push(...paragraph.starts_s);
    let at = paragraph.start;
    paragraph.pieces.forEach((piece, index) => {
      if (index % 2) text.characters.push(at);
      at += charactersIn(piece);
    });
  }
  fill($("text"), text.paragraphs.map((paragraph) => paragraph.element)).scrollTop = 0;
}

const paragraphIndexOf = (word) => countUpTo(text.paragraphs, word, (paragraph) => paragraph.first) - 1;
const paragraphOf = (word) => text.paragraphs[paragraphIndexOf(word)];
const pieceOf = (word) => 2 * (word - paragraphOf(word).first) + 1;
const spelling = (word) => paragraphOf(word).pieces[pieceOf(word)];
const withinText = (word) => Math.max(0, Math.min(text.starts_s.length - 1, word));
const wordAt = (time_s) => countUpTo(text.starts_s, time_s + 0.005) - 1; // a player's clock is a little rough

/** The words from the first to the last, with what lies between them. */
function wording(first, last) {
  const paragraphs = text.paragraphs.slice(paragraphIndexOf(first), paragraphIndexOf(last) + 1);
  const piecesOf = (each) => each.pieces.slice(Math.max(0, 2 * (first - each.first) + 1), 2 * (last - each.first + 1));
  return paragraphs.map((each) => piecesOf(each).join("")).join(" ");
}

function wordsOf({ characters, start_s, end_s, is_cut }) {
  if (is_cut) return Array(2).fill(withinText(countUpTo(text.starts_s, start_s))); // it comes before this word
  if (!characters || !text.is_manuscript) return [start_s, Math.max(start_s, end_s - 0.02)].map(wordAt).map(withinText);
  const [start, end] = characters;
  return [start, Math.max(start, end - 1)].map((at) => withinText(countUpTo(text.characters, at) - 1));
}

/** Only a paragraph whose defects have changed is drawn again, so a selection elsewhere stays. */
function markText(defects) {
  const byParagraph = new Map(text.paragraphs.map((paragraph) => [paragraph, []]));
  for (const defect of text.paragraphs.length ? defects : []) {
    const [first, last] = wordsOf(defect);
    for (const paragraph of text.paragraphs.slice(paragraphIndexOf(first), paragraphIndexOf(last) + 1))
      byParagraph.get(paragraph).push({ ...defect, first: first - paragraph.first, last: last - paragraph.first });
  }
  for (const [paragraph, own] of byParagraph) {
    const marked = JSON.stringify(own);
    if (marked !== paragraph.marked) fill(paragraph.element, markedUp(paragraph, own));
    paragraph.marked = marked;
  }
  showSpokenWord(spokenWord);
}

function markedUp({ pieces }, defects) {
  const owners = pieces.map(() => null); // where defects overlap, the shorter one shows
  const faults = defects.filter((defect) => !defect.is_cut).sort((a, b) => b.last - b.first - (a.last - a.first));
  for (const defect of faults) owners.fill(defect, Math.max(0, 2 * defect.first + 1), 2 * defect.last + 2);
  const nodes = [];
  pieces.forEach((piece, index) => {
    const [defect, cut] = [owners[index], defects.find((each) => each.is_cut && 2 * each.first + 1 === index)];
    if (cut) nodes.push(html("span", { class: "cut", role: "img", "aria-label": "Retake", title: cut.message }));
    if (!defect) return nodes.push(piece);
    const title = [defect.message, defect.note].filter(Boolean).join(": ");
    if (cut || defect !== owners[index - 1])
      nodes.push(html("mark", { class: classes(defect.severity, defect.is_own && "own"), title }));
    nodes.at(-1).append(piece);
  });
  return nodes;
}

/** The node and offset at which one of a paragraph's pieces starts. */
function pointOf({ element, pieces }, piece) {
  let offset = pieces.slice(0, piece).join("").length;
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode() && offset > nodes.currentNode.length) offset -= nodes.currentNode.length;
  return [nodes.currentNode, offset];
}

function rangeOf(first, last = first) {
  const range = new Range();
  range.setStart(...pointOf(paragraphOf(first), pieceOf(first)));
  range.setEnd(...pointOf(paragraphOf(last), pieceOf(last) + 1));
  return range;
}

/** The first word that ends after this point of the page; or with `edge` 1, the first that starts at it or after. */
function wordAfter(node, offset, edge = 0) {
  const isPassed = ({ element }) => {
    const whole = new Range();
    whole.selectNodeContents(element);
    return whole.comparePoint(node, offset) < 0 ? 1 : 0;
  };
  const paragraph = text.paragraphs[countUpTo(text.paragraphs, 0, isPassed) - 1];
  if (!paragraph) return 0;
  const before = new Range();
  before.setStart(paragraph.element, 0);
  before.setEnd(node, offset);
  let [left, word] = [before.toString().length, paragraph.first];
  for (const [index, piece] of paragraph.pieces.entries()) {
    if (index % 2 && (edge ? left > 0 : left >= piece.length)) word++;
    left -= piece.length;
  }
  return word;
}

/** The first and last word that the selection touches, if any. */
function selectedWords() {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (!range || range.collapsed || !range.intersectsNode($("text"))) return null;
  const first = wordAfter(range.startContainer, range.startOffset);
  const last = wordAfter(range.endContainer, range.endOffset, 1) - 1;
  return first <= last ? [first, last] : null;
}

function selectWords(first, last) {
  const range = rangeOf(first, last);
  getSelection().setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
}

function wordUnder({ clientX: x, clientY: y }) {
  const [caret, range] = [document.caretPositionFromPoint?.(x, y), document.caretRangeFromPoint?.(x, y)];
  const [node, offset] = caret ? [caret.offsetNode, caret.offset] : [range.startContainer, range.startOffset];
  // The caret is the nearest gap between letters, so it may lie just behind the word that was clicked.
  const before = withinText(wordAfter(node, offset, 1) - 1);
  const holds = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  return [...rangeOf(before).getClientRects()].some(holds) ? before : withinText(wordAfter(node, offset));
}

/** A highlight changes no element, so it disturbs neither a selection nor a screen reader. */
function showSpokenWord(word) {
  spokenWord = word;
  CSS.highlights?.set("spoken", word < 0 ? new Highlight() : new Highlight(rangeOf(word)));
}
