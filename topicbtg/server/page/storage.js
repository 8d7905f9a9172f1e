// Keeps the work in the browser's IndexedDB, so that it survives a reload.

import { fail, restore, state, subscribe } from "./state.js";

const { IDBKeyRange, indexedDB } = globalThis;

/** Saved together under one key. The job and each segment have their own, so a keystroke writes little. */
const SMALL_FIELDS = ["topics", "edition", "applied", "hasUnsavedEdits"];
const SEGMENT_KEYS = IDBKeyRange.bound(0, Infinity);

let database = null;

const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Restores the work on the model's pair of languages, and saves every change from then on. */
export async function startSaving() {
  try {
    const opening = indexedDB.open(`topicbtg ${state.model.source_language} ${state.model.target_language}`, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("work");
    database = await outcome(opening);
    const store = database.transaction("work").objectStore("work");
    const requests = [store.get("job"), store.get("fields"), store.getAll(SEGMENT_KEYS)];
    const [job, fields, segments] = await Promise.all(requests.map(outcome));
    if (job) restore({ ...fields, job, segments, ...withFittingTopics(job, fields) });
    subscribe(save);
  } catch {
    warn();
  }
}

export function stopSaving() {
  database?.close();
  database = null;
}

/** A model that was trained again can have another number of topics, and then the saved shares mean nothing. */
function withFittingTopics(job, { edition }) {
  const count = state.model.topic_words.length;
  if (job.ownTopics.length === count) return {};
  const topics = Array(count).fill(1 / count);
  return { job: { ...job, ownTopics: topics }, topics, applied: { topics, edition } };
}

function save(names, indexes) {
  const hasFields = SMALL_FIELDS.some((name) => names.has(name));
  if (!database || !state.job || !(hasFields || indexes.length)) return;
  const transaction = database.transaction("work", "readwrite");
  transaction.onabort = warn;
  const store = transaction.objectStore("work");
  if (names.has("job")) {
    store.clear();
    store.put(state.job, "job");
  }
  store.put(Object.fromEntries(SMALL_FIELDS.map((name) => [name, state[name]])), "fields");
  for (const index of names.has("job") ? state.segments.keys() : indexes) store.put(state.segments[index], index);
  transaction.commit();
}

function warn() {
  stopSaving();
  fail("This browser cannot save your work, so a reload would lose it. Copy or download it before you leave.");
}
