// Finds and checks the codes that stand for tags and placeholders. server/codes.py defines them, and checks again.

const STRAY = /<\/?[a-z]*\d+\/?>|[⟦⟧]|(?<![\d%])%(?:\d+\$)?[sd]|\{\w*\}/g;

/** Plain text at the even positions, and labels at the odd ones. */
export function split(text, codes) {
  if (!codes.length) return [text];
  const labels = codes.map(({ label }) => label).sort((first, second) => second.length - first.length);
  return text.split(new RegExp(`(${labels.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`));
}

const labelsIn = (text, codes) => split(text, codes).filter((_, at) => at % 2);
const textIn = (text, codes) => split(text, codes).filter((_, at) => at % 2 === 0).join("\n");

/** The number that a plural form stands for, if the source is one. */
export const countOf = ({ codes }) => codes.find((code) => code.is_count)?.covers;

export function missingLabels(text, { codes }) {
  return surplus(codes.map(({ label }) => label), labelsIn(text, codes));
}

/** What is wrong with a translation's codes, as a sentence, or "" if nothing is. */
export function fault(text, source) {
  const { codes } = source;
  const labels = labelsIn(text, codes);
  if (!text.trim()) return source.text.trim() ? "The translation is empty." : "";
  const missing = missingLabels(text, source);
  if (missing.length) return `Missing: ${missing.join(" ")}`;
  const repeated = surplus(labels, codes.map(({ label }) => label));
  if (repeated.length) return `Repeated: ${repeated.join(" ")}`;
  const ownText = textIn(source.text, codes);
  const stray = textIn(text, codes).match(STRAY)?.find((each) => !ownText.includes(each));
  if (stray) return `Not in the source: ${stray}`;
  const ordered = codes.filter((code) => code.is_ordered).map(({ label }) => label);
  if (labels.filter((each) => ordered.includes(each)).some((each, at) => each !== ordered[at])) {
    return `Keep this order: ${ordered.join(" ")}`;
  }
  return nestingFault(labels, source);
}

/** The translation as a person reads it. Codes that stand for a file's markup mean nothing outside the file. */
export function withoutMarkup(text, { kind, codes }) {
  if (kind !== "passage") return text;
  const readable = (label) => (label.startsWith("<") ? "" : spanOf(codes.find((code) => code.label === label)));
  return split(text, codes).map((part, at) => (at % 2 ? readable(part) : part)).join("");
}

function spanOf({ label, covers, is_count }) {
  return is_count || covers === "{x}" ? label.replace(/[⟦⟧]/g, "") : covers;
}

/** The items that are left when each of the `others` takes away one that equals it. */
function surplus(items, others) {
  const left = [...items];
  for (const each of others) if (left.includes(each)) left.splice(left.indexOf(each), 1);
  return left;
}

function nestingFault(labels, { kind, codes }) {
  const parents = new Map();
  const closers = new Map();
  const open = [];
  for (const code of codes) {
    if (code.kind === "close") closers.set(open.pop(), code.label);
    if (code.kind !== "open") continue;
    // In plain text a label can repeat, and then it has no one parent.
    parents.set(code.label, kind === "passage" ? open.at(-1) : undefined);
    open.push(code.label);
  }
  const closing = new Set(closers.values());
  for (const label of labels) {
    const parent = parents.get(label);
    if (parent && !open.includes(parent)) return `Keep ${label} inside ${parent}`;
    if (parents.has(label)) open.push(label);
    else if (closing.has(label) && closers.get(open.pop()) !== label) return `In the wrong place: ${label}`;
  }
  return "";
}
