// Writing to the server, one request after another.

const KEEPALIVE_CHARACTERS = 16_000; // a browser refuses more than 64 kB in requests that outlive the page
let saving = Promise.resolve();
let unsaved = 0; // requests

function inTurn(save, onFailure) {
  unsaved += 1;
  saving = saving
    .then(save)
    .catch(onFailure)
    .finally(() => (unsaved -= 1));
}

function send(method, path, content) {
  const [headers, body] = [{ "Content-Type": "application/json" }, JSON.stringify(content)];
  return requestJson(path, {}, { method, headers, body, keepalive: !(body?.length > KEEPALIVE_CHARACTERS) });
}

/** Each ruling is [places, { decision, note }], and all the places are of one item. */
async function putRulings(rulings) {
  const put = (idsFor) => {
    const body = rulings.map(([places, ruling]) => ({ ids: places.flatMap(idsFor), ...ruling }));
    return send("PUT", `/page/defects/${body[0].ids[0]}/decision`, body);
  };
  try {
    await put(idsOf);
  } catch (error) {
    // A batch that is ending may proof a chapter again, which gives the same faults new ids.
    const places = rulings.flatMap(([own]) => own);
    if (![400, 404].includes(error.status)) throw error;
    const fresh = await requestBook({ defect: places[0].key, overview: "false" });
    const ids = new Map(fresh.defects.map(({ key, id }) => [key, id]));
    if (!places.every(({ key }) => ids.has(key))) throw error;
    await put(({ key }) => ids.get(key));
  }
}
