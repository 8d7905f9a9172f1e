// Fetches the phrases of the segment in focus, and a completion of what is typed. Editing works without either.

import { located } from "./phrases.js";
import { ask } from "./server.js";
import { setCompletion, setPhrases, state, subscribe } from "./state.js";

const TYPING_PAUSE_MS = 80;
/** This many segments on each side give a completion its topics. */
const NEIGHBOURS = 10;
const LONGEST_NEIGHBOUR = 500;

let phraseRequest = null;
let completionRequest = new AbortController();

export function startSuggestions() {
  subscribe((names) => {
    if (names.has("focus") && state.focus && !state.focus.phrases) fetchPhrases();
  });
}

/** Resolves once the phrases that are on their way have come. */
export const phrasesFetched = () => phraseRequest?.done;

function fetchPhrases() {
  const segment = state.segments[state.focus.index];
  const { source, draft } = segment;
  if (!draft || source.kind === "stored" || phraseRequest?.draft === draft) return;
  phraseRequest?.controller.abort();
  const request = (phraseRequest = { draft, controller: new AbortController() });
  request.done = ask("workbench/phrases", { source, topics: state.topics }, request.controller.signal)
    .catch(() => ({ text: "", phrases: [] }))
    .then((found) => {
      if (phraseRequest !== request) return;
      phraseRequest = null;
      if (state.segments[state.focus?.index] === segment) setPhrases(located(found, source.text, segment.text));
    });
}

/** Offers an ending for the segment in focus, if the caret is at the end of its text. */
export function offerCompletion() {
  completionRequest.abort();
  const { signal } = (completionRequest = new AbortController());
  const { index, completion } = state.focus;
  const segment = state.segments[index];
  const { source, text, draft } = segment;
  const isWanted = () =>
    !signal.aborted && state.segments[state.focus?.index] === segment && state.focus.selection[0] === text.length;
  if (completion || !isWanted() || source.kind === "stored") return;
  if (draft?.text.startsWith(text)) return setCompletion(draft.text);
  setTimeout(async () => {
    if (!isWanted()) return;
    const around = state.segments.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1)
      .map((each) => each.source.text.slice(0, LONGEST_NEIGHBOUR));
    const answer = await ask("workbench/complete", { source, text, around }, signal).catch(() => null);
    if (answer && isWanted()) setCompletion(answer.text);
  }, TYPING_PAUSE_MS);
}

export function dropCompletion() {
  completionRequest.abort();
  if (state.focus?.completion) setCompletion("");
}

/** The part of the completion on offer that has not been typed. */
export function completionRest() {
  const { index, completion } = state.focus;
  return completion.slice(state.segments[index].text.length);
}
