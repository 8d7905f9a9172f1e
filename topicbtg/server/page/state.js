// The page's one state. Other modules read `state`, and change it only through the functions here.

import { countOf, fault } from "./codes.js";
import { changes } from "./diff.js";
import { moved } from "./phrases.js";
import { isStale, isTouched, newSegment } from "./segment.js";

export const state = {
  /** The answer of /api/model. */
  model: null,
  needsKey: false,
  /** What is being translated: `file`, `isPasted`, `isPlain`, `translatedName`, `skipped` and `ownTopics`. */
  job: null,
  segments: [],
  /** The shares that the sliders show. */
  topics: [],
  /** Changes whenever drafts fall out of date: when the topics move, or the model learns. */
  edition: 0,
  /** The topics and edition of the last drafts that came, to return to if no newer ones can be had. */
  applied: null,
  /** Whether there are edits that have been neither copied nor downloaded. */
  hasUnsavedEdits: false,
  /** Whether the form for a new text is shown in place of the segments. */
  showsInput: true,
  /** The segment being worked on: its `index`, `selection`, `phrases` and the `completion` on offer. */
  focus: null,
  /** What the page waits for, and the last thing that it finished. */
  activity: "",
  notice: "",
  /** A `message`, and whether trying again can help. */
  failure: null,
};

const listeners = [];
const newEdition = () => Math.random();

/** A listener gets the set of the fields that changed, and the indexes of the segments that did. */
export function subscribe(listener) {
  listeners.push(listener);
}

function change(fields, indexes = []) {
  Object.assign(state, fields);
  const names = new Set(Object.keys(fields));
  for (const listener of listeners) listener(names, indexes);
}

export const setModel = (model) => change({ model, needsKey: false });
export const askForKey = () => change({ needsKey: true });
export const showInput = (showsInput) => change({ showsInput, notice: "" });
export const setActivity = (activity) => change({ activity });
export const setNotice = (notice) => change({ notice });
export const fail = (message, canRetry = false) => change({ failure: { message, canRetry }, notice: "" });
export const clearFailure = () => change({ failure: null });
export const markSaved = () => change({ hasUnsavedEdits: false });

export function restore(saved) {
  change({ ...saved, showsInput: false, focus: null });
}

/** The segments of the `listed` ones, and how many of the present edits have no equal source among them. */
export function carryOver(listed) {
  const key = ({ source }) => JSON.stringify([source.kind, source.context, source.text, countOf(source)]);
  const touched = Map.groupBy(state.segments.filter(isTouched), key);
  const segments = listed.map((each) => {
    const kept = touched.get(key(each))?.shift();
    return kept ? { ...kept, source: each.source } : newSegment(each);
  });
  return { segments, lost: [...touched.values()].flat().length };
}

export function startJob(job, segments) {
  const edition = newEdition();
  const topics = job.ownTopics;
  const hasUnsavedEdits = state.hasUnsavedEdits && segments.some(isTouched);
  const fresh = { showsInput: false, focus: null, failure: null, notice: "" };
  change({ job, segments, topics, edition, applied: { topics, edition }, hasUnsavedEdits, ...fresh });
}

export function setTopics(topics) {
  change({ topics, edition: newEdition(), notice: "" });
}

/** Puts the sliders back where the text on show was made. */
export function revertTopics() {
  if (state.topics !== state.applied.topics) change({ ...state.applied });
}

/** Takes the drafts that were asked for under an `edition`. A segment touched meanwhile keeps its text. */
export function setDrafts(indexes, drafts, { topics, edition }) {
  const fields = { applied: { topics, edition } };
  indexes.forEach((index, at) => {
    const segment = state.segments[index];
    if (!isStale(segment, edition)) return;
    const draft = drafts[at];
    const text = isTouched(segment) ? segment.text : draft.text;
    if (state.focus?.index === index && !isTouched(segment)) fields.focus = { ...state.focus, phrases: null };
    Object.assign(segment, { draft, edition, text, first: segment.first ?? draft.text });
    segment.fault = fault(text, segment.source);
  });
  change(fields, indexes);
}

/** Changes the text of the segment in focus. `edits` say how, if the caller knows better than a comparison would. */
export function edit(text, selection, edits) {
  const { index, phrases, completion } = state.focus;
  const segment = state.segments[index];
  const focus = {
    index,
    selection,
    phrases: phrases && moved(phrases, edits ?? changes(segment.text, text)),
    completion: completion.startsWith(text) && text.length > segment.text.length ? completion : "",
  };
  Object.assign(segment, { text, isEdited: true, isConfirmed: false, lesson: "", fault: fault(text, segment.source) });
  change({ focus, hasUnsavedEdits: true, notice: "" }, [index]);
}

export function setConfirmed(index, isConfirmed) {
  Object.assign(state.segments[index], { isConfirmed, lesson: isConfirmed && state.model.learns ? "waiting" : "" });
  change({ hasUnsavedEdits: true, notice: "" }, [index]);
}

/** Notes what became of the lesson with this `text`. */
export function setLesson(index, text, lesson) {
  const segment = state.segments[index];
  if (segment.isConfirmed && segment.text === text) segment.lesson = lesson;
  const edition = newEdition();
  // Returning to the applied topics must not make the drafts from before the lesson count as fresh.
  const applied = { ...state.applied, edition: state.applied.topics === state.topics ? edition : newEdition() };
  change(lesson === "learnt" ? { edition, applied } : {}, [index]);
}

export function setFocus(index, selection) {
  const before = state.focus;
  if (before?.index !== index) {
    change({ focus: { index, selection, phrases: null, completion: "" } }, before ? [before.index, index] : [index]);
  } else if (String(before.selection) !== String(selection)) {
    change({ focus: { ...before, selection, completion: "" } }, [index]);
  }
}

export function setPhrases(phrases) {
  change({ focus: { ...state.focus, phrases } }, [state.focus.index]);
}

export function setCompletion(completion) {
  change({ focus: { ...state.focus, completion } }, [state.focus.index]);
}
