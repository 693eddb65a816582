// The files that are dropped on a page.

const isHidden = (name) => name.split("/").some((part) => /^(\.|~\$|__MACOSX$)/.test(part));
const hasSuffix = (name, suffixes) => suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));
const inNaturalOrder = new Intl.Collator([], { numeric: true }).compare;

function fileSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power > 1 ? 1 : 0)} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const [reader, found] = [entry.createReader(), []];
  // A folder is listed some entries at a time.
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length;) {
    found.push(...(await Promise.all(some.filter(({ name }) => !isHidden(name)).map(filesUnder))));
  }
  return found.flat();
}

async function filesDropped(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const read = (item, entry = item.webkitGetAsEntry(), file = item.getAsFile()) =>
    entry?.isDirectory ? filesUnder(entry) : [[file.name, file]];
  return (await Promise.all(items.map((item) => read(item)))).flat();
}

// A file that misses its mark must not replace the page, and so stop the others.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
