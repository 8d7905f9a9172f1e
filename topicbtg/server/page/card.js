// The card under a phrase: its source, and what else it could have been.

import { byId, element } from "./elements.js";

const GAP = 6;

export function showCard(model, phrase, anchor) {
  const card = byId("card");
  const target = (text) => element("span", { lang: model.target_language, dir: "auto" }, text || "(nothing)");
  const source = element("span", { lang: model.source_language, dir: "auto" }, phrase.source);
  const rows = phrase.alternatives.map(({ text, score }) =>
    element("tr", {}, element("td", {}, target(text)), element("td", {}, signed(score))),
  );
  const heading = element("tr", {}, element("th", {}, "Alternative"), element("th", {}, "Score change"));
  card.replaceChildren(
    element("p", { className: "pair" }, source, " → ", target(phrase.target)),
    rows.length ? element("table", {}, heading, ...rows) : element("p", { className: "hint" }, "No alternative."),
  );
  card.hidden = false;
  place(card, anchor.getBoundingClientRect());
}

export function hideCard() {
  byId("card").hidden = true;
}

function signed(score) {
  return (score < 0 ? "−" : "+") + Math.abs(score).toFixed(2);
}

function place(card, box) {
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = box.bottom + GAP + card.offsetHeight <= clientHeight;
  const top = fitsBelow ? box.bottom + GAP : Math.max(0, box.top - GAP - card.offsetHeight);
  card.style.top = `${scrollY + top}px`;
  card.style.left = `${scrollX + Math.max(0, Math.min(box.left, clientWidth - card.offsetWidth - GAP))}px`;
}
