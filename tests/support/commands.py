"""What the tests of the commands share."""

import gzip
import json
import lzma
import random
import resource
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

PATIENCE = 120
"""Seconds after which a process counts as hung."""
RESERVED = ["|", "|||", "[X]", "(((", "<s>", "</s>", "<unk>", "&amp;"]

SAME_LINES = {
    "crlf": ("", lambda text: text.replace("\n", "\r\n").encode()),
    "byte order mark": ("", lambda text: text.encode("utf-8-sig")),
    "no final newline": ("", lambda text: text.removesuffix("\n").encode()),
    "gzip": (".gz", lambda text: gzip.compress(text.encode())),
    "xz": (".xz", lambda text: lzma.compress(text.encode())),
}
SAME_WORDS = {
    "odd spaces": ("", lambda text: _respaced(text, ["\u00a0", "\u3000", "\t", "  "])),
    "false line breaks": ("", lambda text: _respaced(text, ["\u2028", "\x85", "\f", "\r"])),
}
SAVED_AS = SAME_LINES | SAME_WORDS

_SUBJECTS = {"le chat": "the cat", "le chien": "the dog", "la fille": "the girl", "un roi": "a king"}
_VERBS = {"voit": "sees", "aime": "likes", "cherche": "seeks", "vend": "sells"}
_OBJECTS = [
    {"pomme": "apple", "poire": "pear", "soupe": "soup", "crème": "cream"},
    {"voiture": "car", "roue": "wheel", "route": "road", "clé": "key"},
]
_COLOURS = {"rouge": "red", "verte": "green", "noire": "black"}


def toy_documents(count=6, lines=8, seed=1):
    """French and English sentences of one pattern, in which the colour and its noun swap."""
    rng = random.Random(seed)

    def pair(objects):
        parts = [rng.choice(list(words.items())) for words in (_SUBJECTS, _VERBS, objects, _COLOURS)]
        source, (subject, verb, thing, colour) = zip(*parts, strict=True)
        target = f"{subject} {verb} the {colour} {thing}."
        return "{} {} la {} {}.".format(*source).capitalize(), target.capitalize()

    return [[pair(_OBJECTS[number % 2]) for _ in range(lines)] for number in range(count)]


def _respaced(text, spaces):
    first, *rest = text.split(" ")
    return (first + "".join(spaces[number % len(spaces)] + word for number, word in enumerate(rest))).encode()


def resave(path, form, folder):
    suffix, encode = SAVED_AS[form]
    copy = folder / f"resaved-{path.name}{suffix}"
    copy.write_bytes(encode(path.read_text(encoding="utf-8")))
    return copy


def lines_of(path):
    return path.read_text(encoding="utf-8").split("\n")[:-1]


@dataclass(frozen=True)
class Result:
    status: int
    out: str
    err: str

    def ok(self):
        assert self.status == 0, self.err
        return self

    @property
    def lines(self):
        *lines, after_the_last = self.ok().out.split("\n")
        assert after_the_last == ""
        return lines

    @property
    def notices(self):
        return "\n".join(line for line in self.ok().err.splitlines() if line.startswith("Note: "))

    def assert_refused(self, *mentions):
        """Status 2, no result, and one closing message that holds each of `mentions`."""
        assert (self.status, self.out) == (2, ""), self.err
        *earlier, message = self.err.splitlines()
        assert message.startswith("topicbtg: ")
        assert not any(line.startswith(("topicbtg: ", "Traceback")) for line in earlier)
        for mention in mentions:
            assert str(mention) in message


def manifest(model):
    return json.loads((model / "manifest.json").read_bytes())


def contents(model):
    """The checksums of every part's files."""
    return {name: part["files"] for name, part in manifest(model)["parts"].items()}


@contextmanager
def started(*arguments, python=("-m", "topicbtg")):
    """The command as a process of its own, with pipes all round."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *python, *map(str, arguments)], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def disk_full_at(size):
    """No file can grow past `size` bytes, which a writer meets as it does a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
