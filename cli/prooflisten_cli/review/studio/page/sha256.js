// SHA-256. A browser offers its own only over HTTPS and on localhost, and a studio's network is often neither.

const PRIMES = Array.from({ length: 310 }, (_, at) => at + 2).filter((n, at, all) =>
  all.slice(0, at).every((d) => n % d),
);
const fractionBits = (root) => ((root % 1) * 2 ** 32) | 0;
const FIRST_STATE = Int32Array.from(PRIMES.slice(0, 8), (prime) => fractionBits(Math.sqrt(prime)));
const ROUND_CONSTANTS = Int32Array.from(PRIMES, (prime) => fractionBits(Math.cbrt(prime)));
const rotated = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** In hexadecimal. */
async function sha256(bytes) {
  const digest = crypto.subtle ? new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)) : ownSha256(bytes);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function ownSha256(bytes) {
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  const message = new DataView(padded.buffer);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  message.setBigUint64(padded.length - 8, BigInt(8 * bytes.length));
  const [state, words] = [FIRST_STATE.slice(), new Int32Array(64)];
  for (let start = 0; start < padded.length; start += 64) {
    for (let at = 0; at < 16; at++) words[at] = message.getInt32(start + 4 * at);
    for (let at = 16; at < 64; at++) {
      const far = words[at - 15];
      const near = words[at - 2];
      const mixedFar = rotated(far, 7) ^ rotated(far, 18) ^ (far >>> 3);
      words[at] = words[at - 16] + mixedFar + words[at - 7] + (rotated(near, 17) ^ rotated(near, 19) ^ (near >>> 10));
    }
    compress(state, words);
  }
  state.forEach((word, at) => message.setInt32(4 * at, word));
  return padded.subarray(0, 32);
}

function compress(state, words) {
  let [a, b, c, d, e, f, g, h] = state;
  for (let at = 0; at < 64; at++) {
    const choice = (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & f) ^ (~e & g));
    const majority = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    const sum = (h + choice + ROUND_CONSTANTS[at] + words[at]) | 0;
    [a, b, c, d, e, f, g, h] = [(sum + majority) | 0, a, b, c, (d + sum) | 0, e, f, g];
  }
  [a, b, c, d, e, f, g, h].forEach((word, at) => (state[at] += word));
}
