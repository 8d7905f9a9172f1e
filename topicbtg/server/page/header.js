// The part of the page that is always in view: counts, progress, failures and the form for the key.

import { reviewNext } from "./editing.js";
import { byId, counted, setText } from "./elements.js";
import { isBlank, needsReview } from "./segment.js";
import { setKey } from "./server.js";
import { clearFailure, fail, showInput, state, subscribe } from "./state.js";
import { connect, dueCount, stop } from "./sync.js";

const { document } = globalThis;
const LANGUAGES = new Intl.DisplayNames(["en"], { type: "language" });

export function startHeader() {
  const actions = { retry: connect, dismiss: clearFailure, cancel, new: startAnew, next: () => reviewNext(1) };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    setKey(byId("key").value);
    connect();
  });
  subscribe(show);
}

function startAnew() {
  showInput(true);
  byId("text").focus();
  byId("text").select();
}

function cancel() {
  stop();
  if (!state.model) fail("Not connected to the server.", true);
  else if (dueCount()) fail(`Stopped, with ${counted(dueCount(), "segment")} not up to date.`, true);
}

function show(names) {
  const { model, job, failure, activity, showsInput } = state;
  if (names.has("model")) {
    const named = (code) => (/^[a-z]{2,3}$/.test(code) ? LANGUAGES.of(code) : code);
    const learning = model.learns ? " · learns what you confirm" : "";
    setText("direction", `${named(model.source_language)} to ${named(model.target_language)}${learning}`);
  }
  byId("sign-in").hidden = !state.needsKey;
  if (names.has("needsKey") && state.needsKey) byId("key").focus();
  byId("failure").hidden = !failure;
  byId("retry").hidden = !failure?.canRetry;
  byId("dismiss").hidden = Boolean(failure?.canRetry);
  setText("error", failure?.message ?? "");

  const due = activity && !showsInput ? dueCount() : 0;
  setText("status", activity || state.notice);
  setText("due", due ? `${due.toLocaleString("en")} to go` : "");
  byId("cancel").hidden = !activity;
  document.querySelector("main").ariaBusy = Boolean(activity);
  for (const id of ["actions", "name", "counts", "next", "progress"]) byId(id).hidden = showsInput;
  if (!job) return;
  setText("name", job.isPasted ? "Pasted text" : job.file.name);
  setText("skipped", job.skipped && `Left as they are in the file: ${job.skipped}.`);
  showCounts();
}

function showCounts() {
  const segments = state.segments.filter((segment) => !isBlank(segment));
  const confirmed = segments.filter(({ isConfirmed }) => isConfirmed).length;
  const [done, all, doubtful] = [confirmed, segments.length, segments.filter(needsReview).length]
    .map((number) => number.toLocaleString("en"));
  setText("counts", `${done} of ${all} confirmed · ${doubtful} to review`);
  Object.assign(byId("progress"), { max: segments.length, value: confirmed });
}
