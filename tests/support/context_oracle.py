"""The source-context network as plain numpy loops, and its feature values by their definitions."""

from itertools import combinations, product

import numpy as np

WINDOW = 20


def _sigmoid(x):
    return (1 + np.tanh(x / 2)) / 2


def _row(arrays, side, word):
    units = arrays[f"{side}_units"]
    return arrays[f"{side}_words"][units[word] if word < len(units) else 0].astype(float)


def _lstm(matrix, inputs):
    state = cell = np.zeros(len(matrix) // 4)
    states = []
    for vector in inputs:
        admit, keep, candidate, show = np.split(matrix @ np.concatenate([vector, state, [1]]), 4)
        cell = _sigmoid(keep) * cell + _sigmoid(admit) * np.tanh(candidate)
        state = _sigmoid(show) * np.tanh(cell)
        states.append(state)
    return np.array(states)


class ContextOracle:
    """One sentence: `arrays` is the part "context", `words` the source ids, `topics` the document's shares."""

    def __init__(self, arrays, words, topics):
        self.arrays = arrays
        width, layers, _ = arrays["shape"].tolist()
        inputs = np.array([_row(arrays, "source", word) + topics @ arrays["topics"] for word in words])
        states, gates = inputs, arrays["gates"]
        for _ in range(layers):
            size = 4 * width * (states.shape[1] + width + 1)
            forward, backward = gates[: 2 * size].reshape(2, 4 * width, -1)
            gates = gates[2 * size :]
            states = np.hstack([_lstm(forward, states), _lstm(backward, states[::-1])[::-1]])
        outputs = np.column_stack([states, inputs, np.ones(len(words))]) @ arrays["output"].T
        self.earlier, self.later, self.first, self.last, self.member, link_odds = np.split(
            outputs, np.cumsum([32, 32, 64, 64, 64]), axis=1
        )
        self.linked = _sigmoid(link_odds[:, 0])

    def swap_odds(self, a, b):
        hidden = self.earlier[a] + self.later[b] + self.arrays["distances"][b - a - 1]
        return float(np.append(np.maximum(hidden, 0), 1) @ self.arrays["swap"])

    def residual(self, begin, end, target_words):
        query = self.first[begin] + self.last[end - 1] + self.member[begin:end].mean(axis=0)
        return float(sum(query @ _row(self.arrays, "target", word) for word in target_words))

    def phrase_values(self, begin, end, target_words):
        pairs = self._weighted_odds(combinations(range(begin, end), 2))
        return {
            "context_choice": self.residual(begin, end, target_words),
            "swaps_inside": sum(both / distance * max(odds, 0) for both, distance, odds in pairs),
        }

    def inversion_values(self, begin, split, end):
        pairs = self._weighted_odds(product(range(begin, split), range(split, end)))
        return {
            "swap_odds": sum(both / distance * odds for both, distance, odds in pairs),
            "swap_votes": sum(both * (2 * _sigmoid(odds) - 1) for both, _, odds in pairs),
        }

    def _weighted_odds(self, pairs):
        near = [(a, b) for a, b in pairs if b - a <= WINDOW]
        return [(self.linked[a] * self.linked[b], b - a, self.swap_odds(a, b)) for a, b in near]
