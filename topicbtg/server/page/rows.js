// Shows each segment as a row: its source, its translation in a text area, and what a reviewer should know.

import { countOf, fault, split } from "./codes.js";
import { changes } from "./diff.js";
import { byId, element, inLanguage } from "./elements.js";
import { phraseAt } from "./phrases.js";
import { hasChanged, isBlank, isStale, isTouched, needsReview } from "./segment.js";
import { state, subscribe } from "./state.js";
import { completionRest } from "./suggestions.js";

const { document } = globalThis;
const WARNINGS = {
  unknown: "Unknown word",
  dropped: "Dropped word",
  negation: "Changed negation",
  number: "Changed number",
  glossary: "Glossary term missed",
};
const ORIGINS = { memory: "the memory", correction: "a correction", training: "the training text" };

/** By the index of their segment. A blank line has no row. */
let rows = new Map();

export const targetOf = (index) => rows.get(index).target;
export const indexOf = (node) => Number(node.closest(".segment")?.dataset.index ?? NaN);

export function startRows() {
  subscribe((names, indexes) => {
    if (names.has("job")) build();
    else for (const index of indexes) if (rows.has(index)) show(index);
    // While drafts are on their way the header says so. Otherwise the rows that are out of date must.
    if (names.has("activity")) {
      for (const [index, { root }] of rows) {
        root.classList.toggle("stale", !state.activity && isStale(state.segments[index], state.edition));
      }
    }
  });
}

/** The index of the first segment that is not scrolled out at the top. */
export function firstInView() {
  const indexes = [...rows.keys()];
  let [low, high] = [0, indexes.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows.get(indexes[middle]).root.getBoundingClientRect().bottom < 0) low = middle + 1;
    else high = middle;
  }
  return indexes[low] ?? 0;
}

function build() {
  const [from, to] = [state.model.source_language, state.model.target_language].map(inLanguage);
  const list = document.createDocumentFragment();
  rows = new Map();
  state.segments.forEach((segment, index) => {
    if (isBlank(segment)) return;
    const number = index + 1;
    const row = {
      source: element("p", { className: "source", id: `source-${number}`, ...from }),
      mirror: element("div", { className: "mirror", ariaHidden: true, ...to }),
      target: element("textarea", { className: "target", ariaLabel: `Translation ${number}`, ...to }),
      confidence: element("span", { className: "confidence" }),
      confirm: element("button", { className: "confirm", tabIndex: -1, title: "Confirm (Enter)" }, "✓"),
      notes: element("div", { className: "notes", id: `notes-${number}` }),
    };
    row.target.setAttribute("aria-describedby", `source-${number} notes-${number}`);
    row.root = element(
      "div",
      { className: "segment" },
      element("span", { className: "number" }, String(number)),
      row.source,
      element("div", { className: "editor" }, row.mirror, row.target),
      element("div", { className: "review" }, row.confidence, row.confirm),
      row.notes,
    );
    row.root.dataset.index = index;
    rows.set(index, row);
    show(index);
    list.append(row.root);
  });
  byId("segments").replaceChildren(list);
}

function show(index) {
  const [segment, row] = [state.segments[index], rows.get(index)];
  const { source, draft, text } = segment;
  const focus = state.focus?.index === index ? state.focus : null;
  const phrase = focus?.phrases && phraseAt(focus.phrases, focus.selection);
  if (row.target.value !== text) {
    const { selectionStart } = row.target;
    row.target.value = text;
    if (focus) row.target.setSelectionRange(selectionStart, selectionStart);
  }
  // Redrawing the source would drop what the user has selected in it.
  if (row.lit !== String(phrase?.sourceSpan)) {
    row.source.replaceChildren(...marked(source.text, source.codes, phrase?.sourceSpan));
    row.lit = String(phrase?.sourceSpan);
  }
  // The last character keeps a closing line break from collapsing.
  const ghost = element("span", { className: "ghost" }, focus ? completionRest() : "");
  row.mirror.replaceChildren(...marked(text, source.codes, phrase?.span), ghost, "\u200b");
  // While the user types, a tag that the completion would bring is no fault yet.
  const shownFault = focus?.completion && !fault(focus.completion, source) ? "" : segment.fault;
  row.target.ariaInvalid = Boolean(shownFault);
  row.confirm.ariaPressed = segment.isConfirmed;
  const confidence = draft ? `${Math.round(100 * draft.confidence)}%` : "…";
  row.confidence.textContent = segment.isConfirmed ? "" : segment.isEdited ? "edited" : confidence;
  row.confidence.title = draft ? `Confidence in the draft: ${confidence}` : "";
  row.notes.replaceChildren(...notes(segment, shownFault));
  const classes = {
    active: focus,
    confirmed: segment.isConfirmed,
    doubtful: needsReview(segment),
    broken: shownFault,
  };
  for (const [name, isOn] of Object.entries(classes)) row.root.classList.toggle(name, Boolean(isOn));
}

/** The text as nodes, with its codes and one span marked. */
function marked(text, codes, span) {
  const withCodes = (part) =>
    split(part, codes).map((each, at) => (at % 2 ? element("span", { className: "code" }, each) : each));
  if (!span) return withCodes(text);
  const lit = element("span", { className: "lit" }, ...withCodes(text.slice(...span)));
  return [...withCodes(text.slice(0, span[0])), lit, ...withCodes(text.slice(span[1]))];
}

function* notes(segment, shownFault) {
  const { source, draft, lesson } = segment;
  const note = (className, ...children) => element("span", { className }, ...children);
  if (shownFault) yield note("fault", shownFault);
  if (source.context) yield note("context", element("bdi", {}, source.context));
  if (countOf(source)) yield note("context", `Plural form for ${countOf(source)}`);
  if (lesson === "waiting") yield note("lesson", "Not learnt yet");
  else if (lesson === "learnt") yield note("lesson match", "Learnt");
  else if (lesson) yield note("lesson warning", `Not learnt. ${lesson}`);
  if (!draft || segment.isConfirmed) return;
  if (draft.match) yield note("match", `${Math.floor(100 * draft.match + 1e-6)}% match from ${ORIGINS[draft.origin]}`);
  for (const { kind, words } of draft.warnings) {
    const name = WARNINGS[kind].replace(/(word|number|term)\b/, words.length > 1 ? "$1s" : "$1");
    yield note(isTouched(segment) ? "" : "warning", `${name}: `, element("bdi", {}, words.join(", ")));
  }
  if (hasChanged(segment)) yield note("change", "Changed: ", element("bdi", {}, ...difference(segment)));
}

function* difference({ first, text }) {
  let done = 0;
  for (const change of changes(first, text)) {
    yield first.slice(done, change.start);
    if (change.end > change.start) yield element("del", {}, first.slice(change.start, change.end));
    if (change.text) yield element("ins", {}, change.text);
    done = change.end;
  }
  yield first.slice(done);
}
