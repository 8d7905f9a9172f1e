"""Segments written as strings: <b>pairs</b>, <standalone/> tags and ⟦protected⟧ spans."""

import re

from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, STANDALONE, Mark, Segment


def parse(written):
    def mark(piece):
        if piece[0] == "⟦":
            return Mark(PROTECTED, piece, piece[1:-1])
        return Mark(CLOSE if piece[1] == "/" else STANDALONE if piece[-2] == "/" else OPEN, piece)

    pieces = re.split(r"(</?\w+/?>|⟦[^⟧]+⟧)", written)
    return Segment.of(mark(piece) if number % 2 else piece for number, piece in enumerate(pieces))


def show(segment):
    return "".join(piece if isinstance(piece, str) else piece.payload for piece in segment.pieces())
