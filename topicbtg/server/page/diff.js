// Compares two texts word by word.

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
/** Past this many pairs of words, the changed middle counts as one change. */
const MOST_COMPARISONS = 1_000_000;

export const wordsOf = (text) => Array.from(WORDS.segment(text), ({ segment }) => segment);

/** The fewest changes that turn `before` into `after`: each puts its `text` in place of `start` to `end`. */
export function changes(before, after) {
  const [old, now] = [wordsOf(before), wordsOf(after)];
  const found = [];
  let offset = 0;
  for (const [removed, added] of steps(old, now)) {
    if (removed !== added) {
      const last = found.at(-1);
      if (last?.end === offset) Object.assign(last, { end: offset + removed.length, text: last.text + added });
      else found.push({ start: offset, end: offset + removed.length, text: added });
    }
    offset += removed.length;
  }
  return found;
}

/** Pairs of an old and a new word, along a longest common subsequence. A removed or an added word pairs with "". */
function* steps(old, now) {
  let [head, tail] = [0, 0];
  const shorter = Math.min(old.length, now.length);
  while (head < shorter && old[head] === now[head]) yield [old[head], now[head++]];
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  [old, now] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  if (old.length * now.length > MOST_COMPARISONS) return yield [old.join(""), now.join("")];

  // A shared word counts for more than any number of shared spaces.
  const worth = (word) => (word.trim() ? old.length : 1);
  const shared = Array.from({ length: old.length + 1 }, () => new Float64Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      const skipping = Math.max(shared[i + 1][j], shared[i][j + 1]);
      shared[i][j] = old[i] === now[j] ? shared[i + 1][j + 1] + worth(old[i]) : skipping;
    }
  }
  for (let i = 0, j = 0; i < old.length || j < now.length;) {
    if (old[i] === now[j]) yield [old[i++], now[j++]];
    else if (j === now.length || (i < old.length && shared[i + 1][j] >= shared[i][j + 1])) yield [old[i++], ""];
    else yield ["", now[j++]];
  }
}
