"""Traditional Chinese, for a model that has learnt simplified Chinese."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise

from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.segmenter import chinese_words
from topicbtg.data.text.tokenizer import TOKENIZER_VERSION, Tokenizer

# Common characters that the two scripts write differently.
_SIMPLIFIED, _TRADITIONAL = frozenset("这们个来说为时会对开"), frozenset("這們個來說為時會對開")


def is_written_simplified(commonest_words: Iterable[str]) -> bool:
    letters = set("".join(commonest_words))
    return bool(letters & _SIMPLIFIED) and not letters & _TRADITIONAL


class SimplifyingTokenizer(Tokenizer):
    """Cuts and folds traditional text as its simplified form would be. Surface tokens and literals stay as written."""

    def __init__(self, version: int = TOKENIZER_VERSION) -> None:
        from opencc import OpenCC  # Slow enough to matter at start-up, and only Chinese needs it.

        super().__init__("zh", version=version)
        self._convert = OpenCC("t2s").convert
        self._segment = self._words
        self._simplified_token = lru_cache(maxsize=1 << 16)(self._unless_literal)

    def fold(self, tokens: list[str]) -> list[str]:
        if self._convert(text := "\n".join(tokens)) != text:
            tokens = list(map(self._simplified_token, tokens))
        return super().fold(tokens)

    def _words(self, run: str) -> list[str]:
        simplified = self._convert(run)
        if simplified == run or len(simplified) != len(run):
            return chinese_words(run)
        ends = accumulate(map(len, chinese_words(simplified)), initial=0)
        return [run[start:end] for start, end in pairwise(ends)]

    def _unless_literal(self, token: str) -> str:
        simplified = self._convert(token) if token.isalpha() else token
        return token if simplified == token or is_literal(token) else str(simplified)
