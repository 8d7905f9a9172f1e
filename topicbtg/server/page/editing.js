// What typing, keys and clicks in the rows do.

import { missingLabels, split } from "./codes.js";
import { wordsOf } from "./diff.js";
import { byId } from "./elements.js";
import { phraseAt } from "./phrases.js";
import { indexOf, targetOf } from "./rows.js";
import { isBlank, needsReview } from "./segment.js";
import { edit, setConfirmed, setFocus, setNotice, state } from "./state.js";
import { completionRest, dropCompletion, offerCompletion, phrasesFetched } from "./suggestions.js";

const { document, getSelection, Range } = globalThis;

const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}\p{scx=Lao}\p{scx=Khmer}\p{scx=Myanmar}]/u;

/** The change that `replace` is making, for the input event that follows it. */
let knownEdit = null;

const selectionOf = (target) => [target.selectionStart, target.selectionEnd];

export function startEditing() {
  const list = byId("segments");
  list.addEventListener("input", onInput);
  list.addEventListener("compositionend", offerCompletion);
  list.addEventListener("focusout", dropCompletion);
  list.addEventListener("keydown", onKey);
  list.addEventListener("click", onClick);
  for (const type of ["focusin", "selectionchange"]) document.addEventListener(type, followCaret);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "F8" || state.showsInput) return;
    event.preventDefault();
    reviewNext(event.shiftKey ? -1 : 1);
  });
}

export function goTo(index, selection = [0, 0]) {
  const target = targetOf(index);
  target.setSelectionRange(...selection);
  target.focus({ preventScroll: true });
  target.closest(".segment").scrollIntoView({ block: "nearest" });
  followCaret();
}

/** Goes to the next segment that needs review, round the end if need be. */
export function reviewNext(direction) {
  const count = state.segments.length;
  const start = state.focus?.index ?? (direction > 0 ? -1 : 0);
  for (let step = 1; step <= count; step++) {
    const index = (start + direction * step + count) % count;
    if (needsReview(state.segments[index])) return goTo(index);
  }
  setNotice("Nothing is left to review.");
}

/** What can be put into the segment in focus: its missing codes, and other translations of the phrase at the caret. */
export function choices() {
  const { index, phrases, selection } = state.focus;
  const { text, source } = state.segments[index];
  const codes = [...new Set(missingLabels(text, source))].map((label) => ({ text: label, span: selection }));
  const phrase = phrases && phraseAt(phrases, selection);
  const present = phrase && text.slice(...phrase.span);
  const others = phrase?.choices.filter((each) => each.text !== present) ?? [];
  return { phrase, present, all: [...codes, ...others.map((each) => ({ ...each, span: phrase.span }))] };
}

export function pick({ text, span: [start, end], score }) {
  const present = state.segments[state.focus.index].text;
  if (score !== undefined) {
    // A phrase can gain or lose a comma or an elision at its edge, or be nothing at all.
    if (present[start - 1] === " " && /^(?:$|[,.)])/.test(text)) start--;
    if (needsSpace(present.slice(0, start), text)) text = ` ${text}`;
    if (needsSpace(text, present.slice(end))) text = `${text} `;
  }
  replace(start, end, text);
}

function needsSpace(before, after) {
  const [last, first] = [before.at(-1) ?? "", after[0] ?? ""];
  return /[\p{L}\p{N},;]/u.test(last) && /[\p{L}\p{N}]/u.test(first) && !UNSPACED.test(last + first);
}

export function acceptCompletion(isWhole) {
  const { text, source } = state.segments[state.focus.index];
  const rest = completionRest();
  const pieces = split(rest, source.codes).flatMap((part, at) => (at % 2 ? [part] : wordsOf(part)));
  const word = pieces.slice(0, pieces.findIndex((piece) => piece.trim()) + 1).join("");
  replace(text.length, text.length, isWhole ? rest : word || rest);
}

function replace(start, end, text) {
  goTo(state.focus.index, [start, end]);
  knownEdit = { start, end, text };
  // Unlike setting the value, this can be undone.
  document.execCommand("insertText", false, text);
  knownEdit = null;
}

function followCaret() {
  const target = document.activeElement;
  if (target.matches(".target")) setFocus(indexOf(target), selectionOf(target));
}

function onInput({ target, isComposing }) {
  if (state.focus?.index !== indexOf(target)) setFocus(indexOf(target), selectionOf(target));
  edit(target.value, selectionOf(target), knownEdit && [knownEdit]);
  if (!isComposing) offerCompletion();
}

function onKey(event) {
  if (event.isComposing || !event.target.matches(".target")) return;
  followCaret();
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionOf({ key, code, altKey, ctrlKey, metaKey, shiftKey, target }) {
  const { index } = state.focus;
  const hasCompletion = Boolean(completionRest());
  const forward = target.matches(":dir(rtl)") ? "ArrowLeft" : "ArrowRight";
  const isLineBreak = shiftKey && state.segments[index].source.text.includes("\n");
  if (key === "Enter" && !isLineBreak) return () => confirmAndGoOn(index);
  if (key === "Tab" && !shiftKey && hasCompletion) return () => acceptCompletion(true);
  if (key === forward && (ctrlKey || metaKey || altKey) && hasCompletion) return () => acceptCompletion(false);
  if (key === "Escape") return hasCompletion ? dropCompletion : () => byId("copy").focus();
  // With Ctrl it is AltGr, which types characters.
  const choice = altKey && !ctrlKey && /^Digit[1-9]$/.test(code) && choices().all[code.at(-1) - 1];
  return choice && (() => pick(choice));
}

function confirm(index) {
  const { fault, source, draft, text, isConfirmed } = state.segments[index];
  // In plain text the user may know better. A file would break.
  if (!draft || !text.trim() || (fault && source.kind === "passage")) {
    setNotice(`Segment ${index + 1} cannot be confirmed yet. ${fault}`);
    return false;
  }
  if (!isConfirmed) setConfirmed(index, true);
  return true;
}

function confirmAndGoOn(index) {
  dropCompletion();
  if (!confirm(index)) return;
  const next = state.segments.findIndex((each, at) => at > index && !isBlank(each) && !each.isConfirmed);
  if (next >= 0) goTo(next);
}

function onClick({ target }) {
  const index = indexOf(target);
  if (target.matches(".confirm")) {
    if (state.segments[index].isConfirmed) setConfirmed(index, false);
    else confirm(index);
  } else if (target.closest(".source") && getSelection().isCollapsed) {
    selectTranslationOf(index, offsetIn(target.closest(".source")));
  }
}

/** How much of the element's text lies before the place that was clicked. */
function offsetIn(paragraph) {
  const { anchorNode, anchorOffset } = getSelection();
  if (!paragraph.contains(anchorNode)) return 0;
  const before = new Range();
  before.setStart(paragraph, 0);
  before.setEnd(anchorNode, anchorOffset);
  return before.toString().length;
}

async function selectTranslationOf(index, offset) {
  goTo(index, state.focus?.index === index ? state.focus.selection : [0, 0]);
  const { selection } = state.focus;
  await phrasesFetched();
  if (state.focus?.index !== index || String(state.focus.selection) !== String(selection)) return;
  const bySource = (state.focus.phrases ?? []).map((phrase) => ({ span: phrase.sourceSpan, target: phrase.span }));
  const found = phraseAt(bySource, [offset, offset]);
  if (found) goTo(index, found.target);
}
