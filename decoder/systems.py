"""The systems: each is a set of features, the model parts that they read, and weights to start from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from topicbtg.data.errors import InputError
from topicbtg.models.store.part import Part

_FITTED_SHARES = (0.05, 0.2)
"""`words_per_unlinked` was fitted on corpora within this range, and is not trusted beyond it."""

TARGET_WEIGHTS = {"target_forward": 0.7, "target_backward": 0.7}
"""The features of the target network, in the order of Head in csrc/target/events.hh."""


@dataclass(frozen=True)
class System:
    default_weights: Mapping[str, float]
    """Its keys are the system's features; csrc/decoder/features/ computes them."""
    reordering: str = "reordering"
    embeddings: str | None = None
    topics: str = "source-topics"
    extra_parts: tuple[str, ...] = ()
    """The features find these parts' arrays as `part.array`."""
    rewrites_source: bool = False
    """Cut unknown words into known parts, and convert Chinese amounts."""
    keeps_meaning: bool = False
    """Keep negation, numbers, brackets and the source's form. The papers' systems keep their definitions instead."""
    unknown: str = "copy"
    """What becomes of a word that stays untranslated, unless the user says otherwise."""
    words_per_unlinked: float = 0.0
    """What the default weight of `words` gains with the share of target words that training linked to nothing.
    Such words cannot be foreseen, so the looser a corpus's translations, the more the likeliest output falls short."""
    with_target: Mapping[str, float] | None = None
    """The default weights that it gains or changes in a model that has the target network."""
    fallback: "System | None" = None
    """Takes its place in a model that had too little text for the extra parts."""

    @property
    def option_features(self) -> list[str]:
        """The features whose values come with recalled options. A system that has none ignores corrections."""
        return [name for name in _RECALLED_OPTIONS if name in self.default_weights]

    @property
    def parts(self) -> list[str]:
        """Those that the search needs. Tuned weights are set aside when their number changes."""
        optional = [self.embeddings] if self.embeddings else []
        return ["text", "phrases", "lm", self.topics, self.reordering, *optional, *self.extra_parts]

    @property
    def reads_target(self) -> bool:
        """Whether the target network rescores each line's candidates."""
        return TARGET_WEIGHTS.keys() <= self.default_weights.keys()

    def starting_weights(self, unlinked_share: float) -> dict[str, float]:
        weights = dict(self.default_weights)
        weights["words"] += self.words_per_unlinked * min(
            max(unlinked_share, _FITTED_SHARES[0]), _FITTED_SHARES[1]
        )
        return weights

    def given(self, parts: Mapping[str, Part]) -> "System":
        """The system as it is in a model with these parts."""
        lacks_extras = any(part not in parts for part in self.extra_parts)
        if lacks_extras:
            return self.fallback or self
        if self.with_target and parts["context"].settings.get("with_target"):
            return replace(self, default_weights={**self.default_weights, **self.with_target})
        return self


_BASELINE = {
    "direct": 0.45,
    "inverse": 0.22,
    "direct_lexical": 0.2,
    "inverse_lexical": 0.2,
    "lm": 1.0,
    "reordering": 3.2,
    "words": 1.0,
    "phrases": 0.35,
    "copied": -2.0,
}
_SOURCE_COSINE = {"source_cosine": 0.3}
_TARGET_COSINE = {"target_cosine": 0.3}
# Under the default objective the cosines are small corrections to the table, so they need large weights.
_RESIDUAL_COSINES = {"source_cosine": 5.5, "target_cosine": 5.5}
_EMBEDDED = _BASELINE | _SOURCE_COSINE | _TARGET_COSINE
# The features of what is recalled from corrections, memories and the training text. docs/learn.md explains each.
# The first group is in the order of Value in csrc/recall/offers.hh.
_RECALLED_OPTIONS = {
    "learnt_words": 0.45,
    "learnt_phrases": -0.7,
    "newest": 0.65,
    "whole_pairs": 2.0,
    "like_learnt": 0.35,
    "like_training": 1.5,
    "repaired_words": 0.9,
    "repairs": -1.5,
    "new_words": 5.0,
    "learnt_rare": 0.7,
    "changed_terms": 9.0,
    "taught": -0.3,
}
RECALL_WEIGHTS = _RECALLED_OPTIONS | {"unlisted": -0.65, "learnt_bigrams": 0.9, "match_bigrams": 4.5}
LEARNING_FEATURES = ("learnt_words", "learnt_phrases", "newest", "like_learnt", "learnt_bigrams")
"""Those that `tune` fits by replaying its set. The others keep a promise or seldom occur, and are not fitted."""
_FULL_WITHOUT_CONTEXT = {
    "direct_smoothed": 0.35,
    "inverse_smoothed": 0.3,
    "direct_lexical": 0.16,
    "inverse_lexical": 0.1,
    "lm": 1.0,
    "reordering": 2.0,
    "monotone_before": 0.6,
    "swapped_before": 0.25,
    "apart_before": 0.25,
    "monotone_after": 0.5,
    "swapped_after": 0.25,
    "apart_after": 0.2,
    "words": 1.1,
    "phrases": 0.3,
    "copied": -1.0,
    **_RESIDUAL_COSINES,
    **RECALL_WEIGHTS,
}
_FULL = {
    "direct_smoothed": 0.62,
    "inverse_smoothed": 0.27,
    "direct_lexical": 0.08,
    "inverse_lexical": 0.23,
    "lm": 1.0,
    "reordering": 0.75,
    "monotone_before": 0.85,
    "swapped_before": 0.16,
    "apart_before": 0.2,
    "monotone_after": 0.34,
    "swapped_after": 0.3,
    "apart_after": 0.27,
    "words": -1.0,
    "phrases": 0.3,
    "copied": -2.0,
    "context_choice": 1.2,
    "swap_votes": 0.15,
    "swap_odds": 1.35,
    "swaps_inside": 2.7,
    "swapped_pairs": 0.07,
    "inversions": 1.65,
    "source_cosine": 1.0,
    "target_cosine": 2.5,
    **RECALL_WEIGHTS,
}
_SMALL_FULL = System(
    _FULL_WITHOUT_CONTEXT,
    "topic-reordering",
    "embeddings",
    rewrites_source=True,
    keeps_meaning=True,
    unknown="romanize",
)

# `experiment` builds the papers' systems, with the papers' settings.
_PAPER_TOPICS = "paper-source-topics"

SYSTEMS = {
    "baseline": System(_BASELINE),
    "dt": System(_BASELINE, "reordering-dt", topics=_PAPER_TOPICS),
    "wt": System(_BASELINE, "reordering-wt", topics=_PAPER_TOPICS),
    "dt+wt": System(_BASELINE, "reordering-dt+wt", topics=_PAPER_TOPICS),
    "brae": System(_EMBEDDED, embeddings="brae"),
    "tbrae-cont": System(_EMBEDDED, embeddings="tbrae-cont", topics=_PAPER_TOPICS),
    "tbrae-ss": System(_BASELINE | _SOURCE_COSINE, embeddings="tbrae", topics=_PAPER_TOPICS),
    "tbrae-ts": System(_BASELINE | _TARGET_COSINE, embeddings="tbrae", topics=_PAPER_TOPICS),
    "tbrae": System(_EMBEDDED, embeddings="tbrae", topics=_PAPER_TOPICS),
    "topics": System(_BASELINE | _RESIDUAL_COSINES, "topic-reordering", "embeddings"),
    "full": replace(
        _SMALL_FULL,
        default_weights=_FULL,
        extra_parts=("context",),
        words_per_unlinked=12.0,
        with_target=TARGET_WEIGHTS | {"context_choice": 1.5},
        fallback=_SMALL_FULL,
    ),
}


def find_system(name: str) -> System:
    if name not in SYSTEMS:
        raise InputError(f"There is no system {name!r}. Choose from {', '.join(SYSTEMS)}.")
    return SYSTEMS[name]
