"""The memory and disk that training will take, from the size of the text.

The rates are those of natural text, measured with benchmarks/training_scale.py. Repetitive text takes less.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from topicbtg.decoder import forced
from topicbtg.models.context.settings import CHOICE_WIDTH, ContextSettings
from topicbtg.models.phrases.scoring import SMALLEST_PRUNED
from topicbtg.models.store.workspace import Workspace
from topicbtg.training.context import has_target_network, sized_for_target
from topicbtg.training.language_model import SMALLEST_COMPACT
from topicbtg.training.memory import PROGRAM_BYTES
from topicbtg.training.raw_text import TextSize
from topicbtg.training.settings import TrainingSettings

_PAIRS_A_TOKEN_AND_LENGTH = 0.46
"""Distinct phrase pairs for each token of a side, and each word of `phrases.longest`."""
_NGRAMS_A_TOKEN = (0.01, 0.19, 0.5, 0.75, 0.88, 0.9)
"""Distinct ones, by order."""
_RECURRING_SHARE = 0.08
_TABLE_BYTES_A_PAIR, _RUN_BYTES_A_PAIR = 31, 93
_USEFUL_SHARE = 0.3
"""The share of a table that the default `phrases.least_use` keeps."""
_BINARY_BYTES_AN_NGRAM, _COMPACT_BYTES_AN_NGRAM, _ARPA_BYTES_AN_NGRAM = 24, 9, 42
_MOSES_BYTES_AN_ENTRY = 120
_MEMORY_BYTES_A_TOKEN, _MEMORY_BYTES_A_PAIR = 7, 32
"""The translations as written and the index of the source words; and each pair's hashes and offset."""
_COMPRESSION = 5
_MEASURED_TOKENS = 8e6
"""The size of a side at which the rates above were measured."""
_FLOAT_BYTES = 4
_REORDERING_WEIGHTS_A_WORD = 4
_CONTENT_SHARE = 0.33
"""The share of a vocabulary that is frequent enough to carry topics, and not on a stop list."""


@dataclass(frozen=True)
class Need:
    """What one stage of training takes, in bytes."""

    part: float
    """Disk that stays in the model."""
    scratch: float = 0
    """Disk beyond the part, at the worst moment."""
    memory: float = 0
    """Memory beyond what the program takes before it starts work."""


@dataclass(frozen=True)
class GivenFiles:
    alignments: Path | None = None
    lm: Path | None = None
    phrase_table: Path | None = None


def stage_needs(
    size: TextSize, settings: TrainingSettings, given: GivenFiles, workspace: Workspace
) -> dict[str, Need]:
    """Each stage's need, by the name of its part's folder, in the order of building."""
    tokens = (size.source_tokens + size.target_tokens) / 2
    all_tokens = 2 * tokens + size.mono_tokens
    pairs = _PAIRS_A_TOKEN_AND_LENGTH * settings.phrases.longest * tokens * _novelty(tokens)
    sample = min(size.source_tokens, settings.forced.token_limit, workspace.memory / forced.BYTES_A_TOKEN)
    sampled_pairs = pairs * sample / max(size.source_tokens, 1)
    tasks = workspace.threads * workspace.task_memory

    if given.phrase_table:
        entries = _plain_bytes(given.phrase_table) / _MOSES_BYTES_AN_ENTRY
        phrases = Need(40 * entries, 160 * entries, min(tasks, 400 * entries))
    else:
        is_pruned = settings.phrases.least_use > 0 and pairs >= SMALLEST_PRUNED
        table = _TABLE_BYTES_A_PAIR * pairs * (_USEFUL_SHARE * _novelty(tokens) if is_pruned else 1)
        phrases = Need(table, _RUN_BYTES_A_PAIR * pairs - table, min(tasks, 100 * pairs))
    # Shards are aligned a few at a time, with a file of cells for each direction.
    aligned_share = min(workspace.slots * settings.alignment.shard_pairs / max(size.pairs, 1), 2)
    return {
        "text": Need(4 * all_tokens + 30 * size.pairs, 4 * all_tokens),
        "lm": _lm_need(size, settings, given.lm),
        "links": Need(4 * tokens, 0 if given.alignments else 5 * size.cells * aligned_share),
        "phrases": phrases,
        "memory": Need(_MEMORY_BYTES_A_TOKEN * tokens + _MEMORY_BYTES_A_PAIR * size.pairs),
        "forced": Need(6 * sample, _RUN_BYTES_A_PAIR * sampled_pairs, forced.BYTES_A_TOKEN * sample),
        # This entry also covers the stages that follow it.
        "source-topics": Need(all_tokens + _word_table_bytes(size, settings)),
    }


def peak_disk(needs: Iterable[Need]) -> float:
    """The most disk in use at any moment, when the stages run in this order."""
    kept = peak = 0.0
    for need in needs:
        kept += need.part
        peak = max(peak, kept + need.scratch)
    return peak


def peak_memory(needs: Iterable[Need]) -> float:
    return PROGRAM_BYTES + max(need.memory for need in needs)


def _novelty(tokens: float) -> float:
    """A small text repeats itself less, so it has more distinct phrases and n-grams for each token."""
    return min(max(math.pow(_MEASURED_TOKENS / max(tokens, 1), 0.1), 1), 1.5)


def _vocabulary(tokens: int) -> float:
    """Heaps's law, fitted to French text from a thousand tokens to 700,000."""
    return 4.4 * math.pow(tokens, 0.65)


def _word_table_bytes(size: TextSize, settings: TrainingSettings) -> float:
    """The topic, reordering and neural models. They hold a row for each word, and fill a small model."""
    source, target = _vocabulary(size.source_tokens), _vocabulary(size.target_tokens)
    topics, tbrae = settings.topics.topics, settings.tbrae
    given = ["context.width"] if settings.context.width != ContextSettings.width else []
    context = sized_for_target(settings, given, size.source_tokens).context
    numbers = _CONTENT_SHARE * (source + target) * topics
    # There are two reordering models, with and without topics, and two sets of embeddings, BRAE and TBRAE.
    numbers += 2 * _REORDERING_WEIGHTS_A_WORD * (source + target)
    numbers += _REORDERING_WEIGHTS_A_WORD * min(source, settings.reordering.conjoined_words) * topics
    numbers += 2 * tbrae.dimension * sum(min(words, tbrae.vocabulary_limit) for words in (source, target))
    if size.source_tokens >= context.min_tokens:
        numbers += context.width * min(_CONTENT_SHARE * source, context.source_words)
        numbers += CHOICE_WIDTH * min(_CONTENT_SHARE * target, context.target_words)
        numbers += 25 * context.layers * context.width**2  # the network's own layers
    if has_target_network(settings, size.source_tokens):
        # The target network's word vectors take half the size of a float.
        numbers += (
            context.width * min(_CONTENT_SHARE * target, context.target_words) / 2 + 65 * context.width**2
        )
    return _FLOAT_BYTES * numbers


def _lm_need(size: TextSize, settings: TrainingSettings, given: Path | None) -> Need:
    """KenLM builds its binary file in memory, and the compact one is made from that."""
    if given:
        return Need(0.6 * _plain_bytes(given))
    tokens = size.target_tokens + size.mono_tokens
    rates = zip(_NGRAMS_A_TOKEN, settings.lm.minimum_count_by_order(), strict=False)
    ngrams = (
        tokens
        * _novelty(tokens)
        * sum(rate if least == 1 else rate * _RECURRING_SHARE / (least - 1) for rate, least in rates)
    )
    binary = _BINARY_BYTES_AN_NGRAM * ngrams
    peak = max(binary + _ARPA_BYTES_AN_NGRAM * ngrams, 50 * tokens)
    if settings.lm.compact and ngrams >= SMALLEST_COMPACT:
        compact = _COMPACT_BYTES_AN_NGRAM * ngrams
        return Need(compact, peak - compact, binary + compact)
    return Need(binary, peak - binary, binary)


def _plain_bytes(path: Path) -> int:
    return path.stat().st_size * (_COMPRESSION if path.suffix.lower() in (".gz", ".xz", ".bz2") else 1)
