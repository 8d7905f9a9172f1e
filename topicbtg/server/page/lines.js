// Each line beside its translation, with the two halves of every phrase pair tied together.

import { hideCard, showCard } from "./card.js";
import { byId, element } from "./elements.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });

/** `originals` are the translations under the document's own topics. */
export function showLines(model, lines, translations, originals) {
  hideCard();
  const rows = lines.map((line, number) => row(model, line, translations[number], originals[number].text));
  byId("lines").replaceChildren(...rows);
}

function row(model, line, { text, details }, originalText) {
  const pairs = details.phrases.map((phrase) => tiedPair(model, phrase));
  const sources = pairs.map(({ phrase, source }) => [phrase.source_span, source]);
  const targets = pairs.map(({ phrase, target }) => [phrase.target_span, target]);
  const source = element("p", { className: "source", lang: model.source_language, dir: "auto" });
  const target = element("p", { className: "target", lang: model.target_language, dir: "auto" });
  fill(source, line, sources);
  fill(target, text, targets);
  allowKeys([...target.children]);
  const made = element("div", { className: "line" }, source, target);
  if (text !== originalText) {
    const before = delimited(originalText);
    for (const pair of pairs) pair.target.classList.toggle("changed", !before.includes(delimited(pair.phrase.target)));
    made.append(element("p", { className: "before" }, "Before: ", element("bdi", {}, originalText)));
  }
  if (details.from_memory) made.append(element("p", { className: "before" }, "From the translation memory"));
  return made;
}

function tiedPair(model, phrase) {
  const source = element("span", { className: "phrase" });
  const target = element("span", { className: "phrase", tabIndex: -1 });
  target.setAttribute("aria-describedby", "card");
  const light = (isOn) => [source, target].forEach((half) => half.classList.toggle("lit", isOn));
  const leave = () => {
    light(false);
    hideCard();
  };
  for (const half of [source, target]) {
    const enter = () => {
      light(true);
      showCard(model, phrase, half);
    };
    Object.assign(half, { onmouseenter: enter, onfocus: enter, onmouseleave: leave, onblur: leave });
  }
  return { phrase, source, target };
}

function fill(paragraph, text, spans) {
  // The server counts code points, where a string's own indices count an emoji twice.
  const characters = Array.from(text);
  const slice = (start, end) => characters.slice(start, end).join("");
  let done = 0;
  for (const [[start, end], span] of spans.toSorted(([first], [second]) => first[0] - second[0])) {
    // The parts of a word that was cut up all claim the whole word, and the first gets it.
    const from = Math.max(start, done);
    if (end <= from) continue;
    span.append(slice(from, end));
    paragraph.append(slice(done, from), span);
    done = end;
  }
  paragraph.append(slice(done));
}

/** Tab stops once on a line, and the arrows move along it. */
function allowKeys(spans) {
  spans.forEach((span, position) => {
    span.tabIndex = position === 0 ? 0 : -1;
    span.onkeydown = ({ key }) => {
      if (key in STEPS) spans[position + STEPS[key]]?.focus();
      if (key === "Escape") hideCard();
    };
  });
}

/** With a line feed round every word, so that "use" is not found in "user". */
function delimited(text) {
  return `\n${Array.from(WORDS.segment(text.toLowerCase()), ({ segment }) => segment).join("\n")}\n`;
}
