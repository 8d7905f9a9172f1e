// A slider for each topic, the document's strongest first.

import { byId, counted, element, inLanguage, setText } from "./elements.js";
import { hasChanged, isBlank } from "./segment.js";
import { setTopics, state, subscribe } from "./state.js";

let sliders = [];

export function startTopics() {
  byId("reset").addEventListener("click", () => setTopics(state.job.ownTopics));
  subscribe((names, indexes) => {
    if (names.has("job")) build();
    if (names.has("topics")) showShares();
    if (names.has("job") || indexes.length) showChanges();
  });
}

function build() {
  const { ownTopics } = state.job;
  sliders = state.model.topic_words.map((words, topic) => {
    const slider = element("input", { type: "range", min: 0, max: 100 });
    const figure = element("span", { className: "share" });
    const properties = { ...inLanguage(state.model.source_language), title: `Topic ${topic}: ${words.join(" ")}` };
    slider.addEventListener("input", () => setTopics(withShare(state.topics, ownTopics, topic, slider.value / 100)));
    const label = element("label", {}, element("span", properties, words.join(" ")), slider, figure);
    return { topic, slider, figure, label };
  });
  sliders.sort((first, second) => ownTopics[second.topic] - ownTopics[first.topic]);
  byId("topics").replaceChildren(...sliders.map(({ label }) => label));
}

function showShares() {
  for (const { topic, slider, figure } of sliders) {
    slider.value = Math.round(state.topics[topic] * 100);
    figure.textContent = `${slider.value}%`;
  }
  byId("reset").disabled = String(state.topics) === String(state.job.ownTopics);
}

function showChanges() {
  const shown = state.segments.filter((segment) => !isBlank(segment));
  const changed = shown.filter(hasChanged).length;
  const isQuiet = !changed && byId("reset").disabled;
  setText("changes", isQuiet ? "" : `${changed} of ${counted(shown.length, "segment")} changed`);
}

/** The other topics divide the rest as they did before or, if they had nothing left, as the document does. */
function withShare(shares, ownShares, moved, share) {
  const rest = (all) => all.reduce((sum, each, topic) => (topic === moved ? sum : sum + each), 0);
  const pattern = rest(shares) > 0 ? shares : ownShares;
  const total = rest(pattern);
  if (total === 0) return ownShares;
  return pattern.map((each, topic) => (topic === moved ? share : (each * (1 - share)) / total));
}
