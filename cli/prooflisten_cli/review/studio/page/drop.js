// A place to drop or choose files, which shows how far they have been uploaded.

const FILES_LISTED = 100;
const DRAW_EVERY_MS = 150;

class Drop {
  sender = new Sender(() => (this.#timer ??= setTimeout(() => this.#draw(), DRAW_EVERY_MS)));
  #timer = null;
  #remark = "";
  #options;
  #parts;

  /** `what` names the files for a screen reader. With `single`, a second file takes the place of the first. */
  constructor(element, { what, invitation, suffixes, single = false, onchange = () => {} }) {
    this.#options = { element, what, suffixes, single, onchange };
    const chooser = (label, attributes) => {
      const onchange = () => {
        this.#take([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
        input.value = "";
      };
      const input = html("input", { type: "file", hidden: true, onchange, ...attributes });
      const name = `${label}: ${what}`;
      return [input, html("button", { type: "button", "aria-label": name, onclick: () => input.click() }, label)];
    };
    const zone = html(
      "div",
      {
        class: "zone",
        ondragover: () => zone.classList.add("over"),
        ondragleave: () => zone.classList.remove("over"),
        ondrop: ({ dataTransfer }) => {
          zone.classList.remove("over");
          filesDropped(dataTransfer).then(
            (named) => this.#take(named),
            (error) => toast(`What was dropped cannot be read: ${error.message}`, true),
          );
        },
      },
      html("p", {}, invitation),
      html(
        "div",
        { class: "choices" },
        single
          ? chooser("Choose a file", { accept: suffixes.join() })
          : [chooser("Choose files", { multiple: true }), chooser("Choose a folder", { webkitdirectory: true })],
      ),
    );
    this.#parts = { news: html("p", { role: "status" }), total: html("div", { class: "total" }), list: html("ul") };
    fill(element, zone, Object.values(this.#parts)).classList.add("drop", "stack");
    addEventListener("beforeunload", (event) => this.sender.isBusy && event.preventDefault());
    this.#remark = this.#unfinished();
    this.#draw();
  }

  get names() {
    return [...this.sender.files.keys()];
  }

  /** The folder that was dropped, as "book/", if nothing lies outside it but a manuscript. */
  get folder() {
    const inside = this.names.filter((name) => name.includes("/") || !hasSuffix(name, data.manuscript_suffixes));
    const folder = inside[0]?.match(/^[^/]+\//)?.[0];
    return folder && inside.every((name) => name.startsWith(folder)) ? folder : "";
  }

  /** Waits for the files, and gives them to `start`. If the server has lost one meanwhile, it is sent again. */
  async handTo(start) {
    for (let isFirst = true; ; isFirst = false) {
      if (!isFirst || this.sender.isBusy || this.sender.problem) await this.sender.send();
      if (this.sender.problem) throw this.sender.problem;
      const entries = [...this.sender.files.values()];
      try {
        const answer = await start(entries.map(described));
        this.sender.forget(entries);
        this.#remark = "";
        this.#noteFiles();
        return answer;
      } catch (error) {
        if (error.status !== 409 || !isFirst) throw error;
      }
    }
  }

  #take(named) {
    const { suffixes, single } = this.#options;
    const visible = named.filter(([name]) => !isHidden(name)).sort(([a], [b]) => inNaturalOrder(a, b));
    const isOfUse = ([name]) => hasSuffix(name, suffixes);
    const [wanted, others] = [visible.filter(isOfUse), visible.filter((each) => !isOfUse(each))];
    this.#remark = others.length ? `Left out, as the wrong type of file: ${someOf(others.map(([name]) => name))}.` : "";
    if (!visible.length) this.#remark = "There were no files in that.";
    if (single && wanted.length) this.sender.remove(this.names);
    this.sender.add(single ? wanted.slice(0, 1) : wanted);
    this.#noteFiles();
  }

  #remove(names) {
    this.#remark = "";
    this.sender.remove(names);
    this.#noteFiles();
    this.#options.element.querySelector("button").focus();
  }

  get #storageKey() {
    return `prooflisten upload ${location.pathname} ${this.#options.element.id}`;
  }

  /** A reloaded page cannot open the files again by itself, but it can say which they were. */
  #noteFiles() {
    const { element, onchange } = this.#options;
    const note = JSON.stringify({ files: someOf(this.names), until: Date.now() + 3_600_000 * data.kept_hours });
    withStorage((kept) =>
      this.names.length ? kept.setItem(this.#storageKey, note) : kept.removeItem(this.#storageKey),
    );
    this.#draw();
    for (const part of element.closest("form").querySelectorAll(".with-files")) part.hidden = !this.names.length;
    onchange();
  }

  #unfinished() {
    let note;
    withStorage((kept) => (note = JSON.parse(kept.getItem(this.#storageKey))));
    return note?.until > Date.now() ? `You were uploading ${note.files}. Drop the same again, and it goes on.` : "";
  }

  #draw() {
    this.#timer = null;
    const { files, problem, isBusy } = this.sender;
    const entries = [...files.values()];
    const [sent, size] = ["sent", "size"].map((key) => entries.reduce((sum, entry) => sum + entry[key], 0));
    const state = problem
      ? `${sentence(problem.message)} ${isBusy ? "The upload goes on as soon as it can." : ""}`
      : entries.length > 0 && `${isBusy ? "Uploading" : "Uploaded"} ${counted(entries.length, "file")}.`;
    redraw(this.#parts.news, [state, this.#remark].filter(Boolean).join(" ") || null);
    this.#parts.news.className = classes(problem && "notice bad");
    redraw(
      this.#parts.total,
      entries.length > 0 && [
        html("progress", { value: sent, max: size || 1, "aria-label": `Upload of ${this.#options.what}` }),
        html("span", { class: "quiet" }, `${fileSize(sent)} of ${fileSize(size)}`),
        problem && !isBusy && html("button", { type: "button", onclick: () => this.sender.send() }, "Try again"),
        entries.length > 1 && html("button", { type: "button", onclick: () => this.#remove(this.names) }, "Remove all"),
      ],
    );
    redraw(
      this.#parts.list,
      entries.slice(0, FILES_LISTED).map((entry) => this.#row(entry)),
      entries.length > FILES_LISTED && html("li", { class: "quiet" }, `and ${entries.length - FILES_LISTED} more`),
    );
  }

  #row(entry) {
    const { name, size, sent, isComparing } = entry;
    const share = isComparing ? "Comparing" : `${Math.floor((100 * sent) / (size || 1))}%`;
    return html(
      "li",
      { "data-key": name },
      html("bdi", {}, name),
      html("span", { class: "quiet number" }, fileSize(size)),
      html("span", { class: "number" }, isWhole(entry) ? tag("Uploaded", "good") : share),
      html("button", { type: "button", "aria-label": `Remove ${name}`, onclick: () => this.#remove([name]) }, "×"),
    );
  }
}
