"""The compiled loops over characters and tokens, against their definitions in Python."""

import random
import re

from topicbtg.data.text import variants
from topicbtg.data.text._tokens import CharacterMap, member_positions, sign_positions, unusual_positions

CHARACTERS = "aZ9 _'\0\néßı²字。\ud800\uffff😀\U00020000"


def random_tokens(rng):
    return ["".join(rng.choices(CHARACTERS, k=rng.randint(1, 3))) for _ in range(rng.randrange(8))]


def test_a_character_map_translates_as_str_does():
    table, rng = dict(zip(CHARACTERS, CHARACTERS[::-1], strict=True)), random.Random(1)
    mapping = CharacterMap(table.__getitem__)
    for _ in range(300):
        text = "".join(random_tokens(rng))
        assert mapping.apply(text) == text.translate(str.maketrans(table))


def test_each_function_picks_the_tokens_that_it_promises():
    rng = random.Random(1)
    for _ in range(500):
        tokens, members = random_tokens(rng), set(CHARACTERS[::2])
        numbered = list(enumerate(tokens))
        assert member_positions(tokens, members) == [at for at, token in numbered if token in members]
        assert sign_positions(tokens) == [at for at, token in numbered if not token.isalnum()]
        assert unusual_positions(tokens) == [
            at for at, token in numbered if not re.fullmatch("[a-zA-Z]+", token)
        ]


def test_the_quick_test_for_spelling_variants_misses_none():
    codes = [*range(0x3400), *range(0xF900, 0x10000), *range(0xE0000, 0xE0200)]
    texts = [f"{before}{chr(code)}a" for code in codes for before in "字а"] + ["a<WBR/>b"]
    passed = "\n".join(text for text in texts if not variants.may_have_variants(text))
    assert variants.as_seen(passed) is None
    assert variants.plain_spelling(passed) == passed
