"""Reads a phrase table's arrays into a dictionary, without the table's own methods."""

import numpy as np

from topicbtg.models.phrases.table import PhraseTable


def saved_table(folder, target_text=None):
    if target_text is None:
        target_text = np.load(folder / "target_text.npy")
    return PhraseTable(np.load(folder / "nodes.npy"), np.load(folder / "options.npy"), target_text)


def offset(field):
    return int(field["low"]) + (int(field["high"]) << 32)


def read_table(table):
    """{source ids: [(target ids, option record), ...]}"""
    nodes, entries = table.nodes, {}
    waiting = [((word,), word) for word in range(offset(nodes["children"][0]))]
    while waiting:
        phrase, node = waiting.pop()
        options = table.options[offset(nodes["options"][node]) :][: nodes["option_count"][node]]
        if len(options):
            entries[phrase] = [
                (tuple(table.target_text[offset(option["target"]) :][: option["length"]].tolist()), option)
                for option in options
            ]
        children = range(offset(nodes["children"][node]), offset(nodes["children"][node + 1]))
        waiting += [((*phrase, int(nodes["word"][child])), child) for child in children]
    return entries
