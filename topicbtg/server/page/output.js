// Takes the translation away: to the clipboard, or as a file.

import { withoutMarkup } from "./codes.js";
import { goTo } from "./editing.js";
import { byId, counted, element } from "./elements.js";
import { ask, fromBase64 } from "./server.js";
import { clearFailure, fail, markSaved, setNotice, state } from "./state.js";
import { run } from "./tasks.js";

const { document } = globalThis;

export function startOutput() {
  byId("copy").addEventListener("click", () => isComplete() && copy());
  byId("download").addEventListener("click", () => isComplete() && download());
}

function isComplete() {
  const waiting = state.segments.filter(({ draft }) => !draft).length;
  if (waiting) fail(`The translation is not complete: ${counted(waiting, "segment")} to go.`, true);
  return !waiting;
}

/** A line for each segment. Plain text keeps its blank lines and its indentation. */
function plainText() {
  const indent = ({ kind, text }) => (kind === "line" && text.trim() ? text.match(/^\s*/)[0] : "");
  return state.segments.map(({ source, text }) => indent(source) + withoutMarkup(text, source)).join("\n");
}

async function copy() {
  const isCopied =
    await (navigator.clipboard?.writeText(plainText()).then(() => true, copyByCommand) ?? copyByCommand());
  if (isCopied) finish("Copied.");
  else fail("The browser did not allow the copy. Download the translation instead.");
}

/** A page over plain HTTP has no `navigator.clipboard`. */
function copyByCommand() {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", plainText());
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isCopied;
}

function download() {
  const { file, isPlain, translatedName } = state.job;
  if (isPlain) return save(new Blob([plainText(), "\n"]), translatedName);
  const broken = state.segments.findIndex(({ fault, source }) => fault && source.kind === "passage");
  if (broken >= 0) {
    fail(`Segment ${broken + 1} would break the file. ${state.segments[broken].fault}`);
    return goTo(broken);
  }
  const segments = state.segments.map(({ source, draft, text, isConfirmed }) => {
    return {
      source: { kind: source.kind, text: source.text, codes: source.codes },
      draft,
      text,
      is_confirmed: isConfirmed,
    };
  });
  run("download", "Writing the file…", async (signal) => {
    const { content } = await ask("workbench/write", { file, segments }, signal);
    save(fromBase64(content), translatedName);
  }).then((error) => {
    const named = error?.message.match(/^The translation of segment (\d+)/);
    if (named) goTo(named[1] - 1);
  });
}

function save(blob, name) {
  // With a type of its own, the browser would add an extension to the name.
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  finish(`Downloaded ${name}.`);
}

function finish(notice) {
  const broken = state.segments.filter(({ fault }) => fault).length;
  if (!state.failure?.canRetry) clearFailure();
  markSaved();
  setNotice(broken ? `${notice} Check ${counted(broken, "segment")} marked in red.` : notice);
}
