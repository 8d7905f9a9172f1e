// Talks to the server, and hands its answers to the views.

import { byId } from "./elements.js";
import { showLines } from "./lines.js";
import { showTopics } from "./topics.js";

let model;
/** The lines on show, and their translation under their own topics. */
let original;
let nextJob = null;
let isBusy = false;

async function ask(route, body) {
  const headers = { Authorization: `Bearer ${byId("key").value}`, "Content-Type": "application/json" };
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  byId("sign-in").hidden = response.status !== 401;
  if (response.ok) return response.json();
  if (response.status === 401) throw new Error(byId("key").value ? "That key is wrong." : "");
  const failure = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Error(failure.error);
}

/** Runs one job at a time. Of those that come meanwhile, as from a dragged slider, only the last is run. */
async function schedule(job) {
  nextJob = job;
  if (isBusy) return;
  setBusy(true);
  while (nextJob) {
    const current = nextJob;
    nextJob = null;
    try {
      await current();
      byId("error").textContent = "";
    } catch (error) {
      byId("error").textContent = error.message;
    }
  }
  setBusy(false);
}

function setBusy(busy) {
  isBusy = busy;
  byId("result").ariaBusy = busy;
  byId("status").textContent = busy ? "Working…" : "";
}

async function loadModel() {
  model = await ask("api/model");
  const names = new Intl.DisplayNames(["en"], { type: "language" });
  const named = (code) => (/^[a-z]{2,3}$/.test(code) ? names.of(code) : code);
  byId("direction").textContent = `${named(model.source_language)} to ${named(model.target_language)}`;
  byId("text").lang = model.source_language;
  byId("translate").disabled = false;
}

async function translate() {
  const lines = byId("text").value.trimEnd().split("\n");
  original = { lines, ...(await ask("api/translate", { lines, details: true })) };
  showOriginal();
  byId("result").hidden = false;
}

function showOriginal() {
  const shown = original;
  showLines(model, shown.lines, shown.translations, shown.translations);
  showTopics(model, shown.topics, (topics) => schedule(() => shown === original && retranslate(topics)));
  byId("changes").textContent = "";
  byId("reset").disabled = true;
}

async function retranslate(topics) {
  byId("reset").disabled = false;
  const { translations } = await ask("api/translate", { lines: original.lines, details: true, topics });
  showLines(model, original.lines, translations, original.translations);
  const changed = translations.filter(({ text }, line) => text !== original.translations[line].text).length;
  byId("changes").textContent = `${changed} of ${translations.length} lines changed`;
}

for (const [id, job] of [["input", translate], ["sign-in", loadModel]]) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    schedule(job);
  });
}
byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("translate").click();
});
byId("reset").addEventListener("click", () => schedule(showOriginal));
schedule(loadModel);
