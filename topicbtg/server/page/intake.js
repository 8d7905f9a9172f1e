// Takes in a pasted text or a file, and starts the work on it.

import { byId, counted, inLanguage, setText } from "./elements.js";
import { isBlank } from "./segment.js";
import { ask, toBase64 } from "./server.js";
import { carryOver, clearFailure, fail, showInput, startJob, state, subscribe } from "./state.js";
import { connect } from "./sync.js";
import { run } from "./tasks.js";

const { document, scrollTo } = globalThis;
const PASTED = "topicbtg text";

export function startIntake() {
  const [text, chooser] = [byId("text"), byId("file")];
  text.value = sessionStorage.getItem(PASTED) ?? "";
  addEventListener("pagehide", () => sessionStorage.setItem(PASTED, text.value));
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("translate").click();
  });
  byId("input").addEventListener("submit", (event) => {
    event.preventDefault();
    if (text.value.trim()) open(new File([text.value.trimEnd()], "text.txt"), true);
    else fail("There is no text to translate. Paste some, or open a file.");
  });
  byId("choose").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    openOne([...chooser.files]);
    chooser.value = "";
  });
  byId("back").addEventListener("click", () => {
    clearFailure();
    showInput(false);
  });
  takeDrops();
  subscribe(show);
}

function show(names) {
  byId("input").hidden = !state.showsInput;
  byId("result").hidden = state.showsInput;
  byId("back").hidden = !state.job;
  if (!names.has("model")) return;
  const { source_language, limits } = state.model;
  Object.assign(byId("text"), inLanguage(source_language));
  setText("limits", `A file may have ${megabytes(limits.file_bytes)} and ${counted(limits.lines, "segment")}.`);
}

function takeDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") openOne([...event.dataTransfer.files]);
    });
  }
}

function openOne(files) {
  if (files.length > 1) fail("Open one file at a time. `topicbtg translate` takes a whole folder.");
  else if (files.length) open(files[0], false);
}

async function open(blob, isPasted) {
  if (!state.model) await connect();
  if (!state.model) return;
  // Whatever comes of this, the last translation must not stand there as its result.
  showInput(true);
  clearFailure();
  await run("open", "Reading…", async (signal) => {
    const [name, most] = [isPasted ? "The text" : blob.name, state.model.limits.file_bytes];
    if (blob.size > most) throw new Error(`${name} has over ${megabytes(most)}. Use \`topicbtg translate\` for it.`);
    const encoding = (!isPasted && byId("encoding").value.trim()) || "utf-8";
    const file = { name: blob.name, content: await toBase64(blob), encoding };
    const opened = await ask("workbench/open", file, signal).catch((error) => {
      // The server's advice is for the command line, and nothing here tries again by itself.
      const message = error.message.replace("--encoding", "the File encoding");
      throw Object.assign(new Error(isPasted ? message.replace(blob.name, name) : message), { status: error.status });
    });
    start(opened, file, isPasted);
  });
}

function start(opened, file, isPasted) {
  const skipped = Object.entries(opened.skipped).map(([reason, count]) => `${count} ${reason}`).join(", ");
  if (opened.segments.every(isBlank)) {
    throw new Error(`${file.name} has nothing to translate${skipped ? `: ${skipped}` : ""}.`);
  }
  const { segments, lost } = carryOver(opened.segments);
  const question = `You have not copied or downloaded your work on ${counted(lost, "segment")}. Discard it?`;
  if (lost && state.hasUnsavedEdits && !confirm(question)) return;
  const { is_plain: isPlain, translated_name: translatedName, topics: ownTopics } = opened;
  startJob({ file, isPasted, isPlain, translatedName, skipped, ownTopics }, segments);
  scrollTo(0, 0);
  byId("next").focus();
}

function megabytes(bytes) {
  return `${(bytes / 1e6).toLocaleString("en")} MB`;
}
