// Small helpers for making and changing elements.

const { document } = globalThis;
const RIGHT_TO_LEFT_SCRIPTS = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg"];

export const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, so no text is ever read as HTML. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

/** Leaves equal text alone, or a screen reader would announce it again. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The properties of an element with text in this language. "auto" would misjudge Arabic that starts with a tag. */
export function inLanguage(lang) {
  const script = /^[a-z]{2,3}$/.test(lang) && new Intl.Locale(lang).maximize().script;
  return { lang, dir: RIGHT_TO_LEFT_SCRIPTS.includes(script) ? "rtl" : "auto" };
}
