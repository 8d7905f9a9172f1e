// Keeps the server and the segments in step: loads the model, sends lessons, and fetches the drafts that are due.

import { isStale } from "./segment.js";
import { ask } from "./server.js";
import { clearFailure, revertTopics, setDrafts, setLesson, setModel, state, subscribe } from "./state.js";
import { startSaving } from "./storage.js";
import { cancel, cancelAll, isRunning, run } from "./tasks.js";

/** A batch is small, so that the first rows come at once and a completion never waits long behind one. */
const BATCH_SEGMENTS = 40;
const BATCH_CHARACTERS = 4000;
const RETRY_SECONDS = 3;
const MODEL_SECONDS = 10;

/** Set by a failure or by Cancel, until the user or the timer asks for more. */
let isPaused = false;
let timer;
let firstInView = () => 0;

export function startSync(findFirstInView) {
  firstInView = findFirstInView;
  subscribe((names, indexes) => {
    if (names.has("job")) cancel("sync");
    const hasLesson = indexes.some((index) => state.segments[index].lesson === "waiting");
    const hasMoved = names.has("topics") && state.topics !== state.applied.topics;
    const isConfirmation = hasLesson && names.has("hasUnsavedEdits");
    if (!names.has("job") && !hasMoved && !isConfirmation) return;
    isPaused = false;
    queueMicrotask(catchUp);
  });
  return connect();
}

/** Loads the model, which a restarted server may have changed, and goes on with whatever is due. */
export async function connect() {
  clearTimeout(timer);
  const error = await run("connect", "Connecting…", async (signal) => {
    const isFirst = !state.model;
    setModel(await ask("api/model", null, signal, MODEL_SECONDS));
    clearFailure();
    if (isFirst) await startSaving();
  });
  if (error) return retryAfter(error);
  isPaused = false;
  catchUp();
}

export function stop() {
  clearTimeout(timer);
  cancelAll();
  pause();
}

export function dueCount() {
  return state.segments.filter((segment) => isStale(segment, state.edition) || segment.lesson === "waiting").length;
}

function pause() {
  isPaused = true;
  if (state.job) revertTopics();
}

function retryAfter(error) {
  clearTimeout(timer);
  if (error.isPassing && error.status !== 401) timer = setTimeout(connect, 1000 * RETRY_SECONDS);
}

async function catchUp() {
  if (isPaused || isRunning("sync") || !dueCount()) return;
  const error = await run("sync", "Translating…", async (signal) => {
    while ((await sendLesson(signal)) || (await fetchDrafts(signal))) {
      if (state.failure?.canRetry) clearFailure();
    }
  });
  if (!error || error.name === "AbortError") return;
  pause();
  retryAfter(error);
}

async function sendLesson(signal) {
  const index = state.segments.findIndex(({ lesson }) => lesson === "waiting");
  if (index < 0) return false;
  const { source, text } = state.segments[index];
  try {
    await ask("workbench/learn", { source, text }, signal);
    setLesson(index, text, "learnt");
  } catch (error) {
    if (signal.aborted || error.isPassing) throw error;
    setLesson(index, text, error.message);
  }
  return true;
}

async function fetchDrafts(signal) {
  const { topics, edition } = state;
  const indexes = nextBatch();
  if (!indexes.length) return false;
  const sources = indexes.map((index) => state.segments[index].source);
  const { drafts } = await ask("workbench/draft", { sources, topics }, signal);
  setDrafts(indexes, drafts, { topics, edition });
  return true;
}

/** The stale segments from the top of the screen on, and then those above it. */
function nextBatch() {
  const { segments, edition } = state;
  const [first, batch] = [firstInView(), []];
  let room = Math.min(BATCH_CHARACTERS, state.model.limits.bytes / 10);
  for (let step = 0; step < segments.length && batch.length < BATCH_SEGMENTS; step++) {
    const index = (first + step) % segments.length;
    if (!isStale(segments[index], edition)) continue;
    room -= segments[index].source.text.length;
    if (room < 0 && batch.length) break;
    batch.push(index);
  }
  return batch.sort((one, other) => one - other);
}
