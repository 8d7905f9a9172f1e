"""Textbook definitions over word links, written for plainness and not speed."""

from itertools import combinations


def blocks(source, target, links):
    """Every (begin, end, target begin, target end) that holds a link and that no link leaves."""
    for begin, end in combinations(range(len(source) + 1), 2):
        for first, past in combinations(range(len(target) + 1), 2):
            inside = [(begin <= i < end, first <= j < past) for i, j in links]
            if (True, True) in inside and all(row == column for row, column in inside):
                yield begin, end, first, past


def phrase_pairs(source, target, links, longest):
    for begin, end, first, past in blocks(source, target, links):
        if max(end - begin, past - first) <= longest:
            yield begin, end, first, past
