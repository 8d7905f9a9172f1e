// Where a segment's phrase pairs stand in its text, as that is edited.

import { changes } from "./diff.js";

/** The server's phrases, placed in the segment's present text. */
export function located(found, source, text) {
  const phrases = found.phrases.map((phrase) => ({
    source: phrase.source,
    sourceSpan: inCodeUnits(source, phrase.source_span),
    span: inCodeUnits(found.text, phrase.target_span),
    choices: [{ text: phrase.target, score: 0 }, ...phrase.alternatives],
  }));
  return moved(phrases, changes(found.text, text));
}

/** The phrases after some changes to their text. One that a change cuts across has lost its place, and is left out. */
export function moved(phrases, edits) {
  return phrases.flatMap((phrase) => {
    let [start, end] = phrase.span;
    for (const edit of edits.toReversed()) {
      const growth = edit.text.length - (edit.end - edit.start);
      const isInside = start <= edit.start && edit.end <= end;
      const isAtEdge = edit.start === edit.end && start < end && (edit.start === start || edit.start === end);
      if (isInside && !isAtEdge) end += growth;
      else if (edit.end <= start) [start, end] = [start + growth, end + growth];
      else if (edit.start < end) return [];
    }
    return [{ ...phrase, span: [start, end] }];
  });
}

/** The phrase that is selected, or else the one that the caret is in, or else the one that it follows. */
export function phraseAt(phrases, [from, to]) {
  return phrases.find(({ span }) => span[0] === from && span[1] === to) ??
    phrases.find(({ span }) => span[0] <= from && from < span[1]) ??
    phrases.find(({ span }) => span[1] === from);
}

/** The server counts code points, where a string's own indices count an emoji twice. */
function inCodeUnits(text, span) {
  const characters = Array.from(text);
  return span.map((offset) => characters.slice(0, offset).join("").length);
}
