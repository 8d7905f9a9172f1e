"""Reads a phrase table's arrays into a dictionary."""


def read_table(table):
    """{source ids: [(target ids, option record), ...]}"""
    nodes, entries = table.nodes, {}
    waiting = [((word,), word) for word in range(nodes["children"][0])]
    while waiting:
        phrase, node = waiting.pop()
        options = table.options[nodes["options"][node] : nodes["options"][node + 1]]
        if len(options):
            entries[phrase] = [
                (tuple(table.target_text[option["target"] :][: option["length"]].tolist()), option)
                for option in options
            ]
        children = range(nodes["children"][node], nodes["children"][node + 1])
        waiting += [((*phrase, int(nodes["word"][child])), child) for child in children]
    return entries
