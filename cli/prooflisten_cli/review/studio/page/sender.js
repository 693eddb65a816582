// Sending files in pieces, and going on from whatever the server already has. inbox.py explains the seals.

const FILES_AT_ONCE = 3;
const PIECE_PATIENCE_MS = 180_000; // a connection can die without closing
const LONGEST_PAUSE_S = 8;

const isWhole = ({ seal, sent, size }) => seal !== "" && sent === size;
const described = ({ name, size, namesakes, seal }) => ({ name, size, namesakes, seal });
const mayPass = ({ status }) => !status || [408, 502, 504].includes(status); // a proxy sends the last two

/** Tries until the server takes or refuses it. `ontrouble` is told of each failure that may pass. */
async function persistently(attempt, ontrouble) {
  for (let pause_s = 1; ; pause_s = Math.min(2 * pause_s, LONGEST_PAUSE_S)) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error)) throw error;
      ontrouble(error);
      await new Promise((resolve) => setTimeout(resolve, 1000 * pause_s));
    }
  }
}

function pieceOf({ file, name }, start) {
  const unreadable = new Error(`${name} cannot be read, or has changed since it was chosen: choose it again`);
  return file
    .slice(start, start + data.piece_bytes)
    .arrayBuffer()
    .catch(() => Promise.reject(Object.assign(unreadable, { status: 400 })));
}

/** Whether what the server has is the start of this file. Only bytes that this page has not yet sent are read. */
async function startsWith(entry, arrived) {
  if (arrived.size < entry.sent || !arrived.seal) Object.assign(entry, { sent: 0, seal: "" });
  let { sent, seal } = entry;
  while (sent < arrived.size || (arrived.seal && !seal)) {
    const before = Uint8Array.from(seal.match(/../g) ?? [], (pair) => parseInt(pair, 16));
    const piece = await pieceOf(entry, sent);
    seal = await sha256(new Uint8Array(await new Blob([before, piece]).arrayBuffer()));
    sent += piece.byteLength;
  }
  return seal === arrived.seal;
}

class Sender {
  files = new Map(); // by name
  problem = null; // it is being waited out while `isBusy`, and otherwise needs the user
  #unwanted = [];
  #changes = 0;
  #sending = null;
  #onchange;

  constructor(onchange) {
    this.#onchange = onchange;
  }

  get isBusy() {
    return this.#sending !== null;
  }

  /** `named` has pairs of a name and a File. */
  add(named) {
    for (const [name, file] of named) {
      this.files.set(name, { file, name, size: file.size, namesakes: 0, seal: "", sent: 0, isComparing: false });
    }
    this.send();
  }

  remove(names) {
    for (const name of names) {
      this.#unwanted.push(this.files.get(name));
      this.files.delete(name);
    }
    this.send();
  }

  /** For files that a batch has taken. One that was dropped since then stays. */
  forget(entries) {
    for (const entry of entries) if (this.files.get(entry.name) === entry) this.files.delete(entry.name);
  }

  /** Settles once every file is whole on the server, or one is refused. */
  send() {
    this.#changes++;
    this.problem = null;
    this.#sending ??= this.#sendAll()
      .catch((error) => (this.problem = error))
      .finally(() => {
        this.#sending = null;
        this.#onchange();
      });
    this.#onchange();
    return this.#sending;
  }

  async #sendAll() {
    let changes;
    do {
      changes = this.#changes;
      const isStillWanted = () => changes === this.#changes;
      const onTrouble = (error) => {
        this.problem = error;
        this.#onchange();
      };
      try {
        await persistently(() => this.#askAndSend(isStillWanted), onTrouble);
      } catch (error) {
        if (isStillWanted()) throw error; // or else the file that was refused may be gone from the list
      }
    } while (changes !== this.#changes || ![...this.files.values()].every(isWhole));
  }

  async #askAndSend(isStillWanted) {
    const [entries, unwanted] = [[...this.files.values()], this.#unwanted.splice(0)];
    const arrived = await post("/page/uploads", { files: entries.map(described), unwanted: unwanted.map(described) });
    this.problem = null;
    const line = entries.entries();
    const work = async () => {
      for (const [at, entry] of line) if (isStillWanted()) await this.#sendRest(entry, arrived[at], isStillWanted);
    };
    const outcomes = await Promise.allSettled(Array.from({ length: FILES_AT_ONCE }, work));
    const failure = outcomes.find(({ reason }) => reason && reason.status !== 409); // which only means: ask again
    if (failure) throw failure.reason;
  }

  async #sendRest(entry, arrived, isStillWanted) {
    const note = (changes) => {
      Object.assign(entry, changes);
      this.#onchange();
    };
    note({ isComparing: true });
    const isSame = await startsWith(entry, arrived).finally(() => note({ isComparing: false }));
    if (!isSame) return note({ namesakes: entry.namesakes + 1, sent: 0, seal: "" });
    note({ sent: arrived.size, seal: arrived.seal });
    while (!isWhole(entry) && isStillWanted()) {
      const body = await pieceOf(entry, entry.sent);
      const options = { method: "PUT", body, signal: AbortSignal.timeout(PIECE_PATIENCE_MS) };
      const { size, seal } = await requestJson("/page/uploads", described(entry), options);
      note({ sent: size, seal });
    }
  }
}
