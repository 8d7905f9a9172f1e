// The suggestions for the segment in focus: its completion, its missing codes, and a phrase's alternatives.

import { acceptCompletion, choices, pick } from "./editing.js";
import { byId, element, inLanguage } from "./elements.js";
import { state, subscribe } from "./state.js";
import { completionRest } from "./suggestions.js";

const HINT = "Click a word, on either side, for other translations of its phrase.";
const NO_PHRASES = "This translation has no phrases to choose among.";

export function startCard() {
  // The text area keeps the focus, and a phone its keyboard.
  byId("card").addEventListener("mousedown", (event) => event.preventDefault());
  subscribe((names) => {
    if (!names.has("focus")) return;
    const content = state.focus ? [...suggestions()] : [];
    byId("card").classList.toggle("idle", !content.length);
    byId("card").replaceChildren(...(content.length ? content : [element("p", { className: "hint" }, HINT)]));
  });
}

function* suggestions() {
  const { phrase, present, all } = choices();
  const inTarget = (text) => element("bdi", inLanguage(state.model.target_language), text || "(nothing)");
  const button = (key, text, onclick, ...more) =>
    element("button", { onclick, tabIndex: -1 }, element("kbd", {}, key), inTarget(text), ...more);
  const numbered = (choice, ...more) =>
    button(String(all.indexOf(choice) + 1), choice.text, () => pick(choice), ...more);

  if (completionRest()) yield button("Tab", completionRest(), () => acceptCompletion(true));
  for (const code of all.filter(({ score }) => score === undefined)) {
    yield numbered(code, element("small", {}, "insert"));
  }
  if (state.focus.phrases?.length === 0) yield element("p", { className: "hint" }, NO_PHRASES);
  if (!phrase) return;
  const source = element("bdi", inLanguage(state.model.source_language), phrase.source);
  yield element("p", { className: "pair" }, source, " → ", inTarget(present));
  const alternatives = all.filter(({ score }) => score !== undefined);
  for (const each of alternatives) {
    yield numbered(each, element("small", { title: "Change in the model's score" }, signed(each.score)));
  }
  if (!alternatives.length) yield element("p", { className: "hint" }, "The model has no other translation.");
}

function signed(score) {
  return (score < 0 ? "−" : "+") + Math.abs(score).toFixed(2);
}
