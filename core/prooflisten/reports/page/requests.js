// Asking the server.

async function request(path, query = {}, options = {}) {
  // From the origin, since the page's own address may hold the sign-in, which fetch refuses.
  const url = `${location.origin}${path}?${new URLSearchParams(query)}`;
  const response = await fetch(url, options).catch(() => {
    throw new Error("the server does not answer: is prooflisten serve still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(typeof detail === "string" ? detail : `the server answered ${response.status}`);
  throw Object.assign(error, { status: response.status });
}

const requestJson = async (...parts) => (await request(...parts)).json();

/** Remembers the last few answers, but not a failure. */
function remembering(size, load) {
  const known = new Map();
  return (key, ...rest) => {
    if (!known.has(key)) {
      known.set(key, load(...rest));
      known.get(key).catch(() => known.delete(key));
      if (known.size > size) known.delete(known.keys().next().value);
    }
    return known.get(key);
  };
}
