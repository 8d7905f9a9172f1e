// A slider for each topic, the document's strongest first.

import { byId, element } from "./elements.js";

export function showTopics(model, ownShares, onMove) {
  let shares = ownShares;
  const rows = model.topic_words.map((words, topic) => {
    const slider = element("input", { type: "range", min: 0, max: 100 });
    const figure = element("span", { className: "share" });
    const name = element("span", { lang: model.source_language, title: `Topic ${topic}: ${words.join(" ")}` });
    name.append(words.join(" "));
    slider.addEventListener("input", () => {
      shares = withShare(shares, ownShares, topic, slider.value / 100);
      refresh();
      onMove(shares);
    });
    return { topic, slider, figure, label: element("label", {}, name, slider, figure) };
  });

  function refresh() {
    for (const { topic, slider, figure } of rows) {
      slider.value = Math.round(shares[topic] * 100);
      figure.textContent = `${slider.value}%`;
    }
  }

  refresh();
  rows.sort((first, second) => ownShares[second.topic] - ownShares[first.topic]);
  byId("topics").replaceChildren(...rows.map(({ label }) => label));
}

/** The other topics divide the rest as they did before or, if they had nothing left, as the document does. */
function withShare(shares, ownShares, moved, share) {
  const rest = (all) => all.reduce((sum, each, topic) => (topic === moved ? sum : sum + each), 0);
  const pattern = rest(shares) > 0 ? shares : ownShares;
  const total = rest(pattern);
  if (total === 0) return ownShares;
  return pattern.map((each, topic) => (topic === moved ? share : (each * (1 - share)) / total));
}
