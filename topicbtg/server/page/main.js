// Starts the workbench. state.js owns the state, the views subscribe to it, and sync.js talks to the server.
// The linter knows few of the browser's globals, so each module takes those that it uses from `globalThis`.

import { startCard } from "./card.js";
import { startEditing } from "./editing.js";
import { byId } from "./elements.js";
import { startHeader } from "./header.js";
import { startIntake } from "./intake.js";
import { startOutput } from "./output.js";
import { firstInView, startRows } from "./rows.js";
import { stopSaving } from "./storage.js";
import { startSuggestions } from "./suggestions.js";
import { startSync, stop } from "./sync.js";
import { startTopics } from "./topics.js";

/** Two tabs would save over each other's work, so the older one steps back. */
function yieldToNewerTabs() {
  const tabs = new BroadcastChannel("topicbtg");
  tabs.postMessage("opened");
  tabs.onmessage = () => {
    stopSaving();
    stop();
    byId("elsewhere").showModal();
  };
  byId("elsewhere").addEventListener("close", () => location.reload());
  byId("take-over").addEventListener("click", () => byId("elsewhere").close());
}

yieldToNewerTabs();
startIntake();
startRows();
startHeader();
startCard();
startTopics();
startEditing();
startSuggestions();
startOutput();
startSync(firstInView);
