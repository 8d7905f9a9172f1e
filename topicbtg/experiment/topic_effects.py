"""The phrases whose translation or order the topics change most."""

from typing import Any

import numpy as np
from scipy.special import rel_entr, softmax

from topicbtg.decoder.systems import System
from topicbtg.model_folder import ModelFolder
from topicbtg.models.reordering.model import ReorderingModel
from topicbtg.models.store.disk_arrays import StoredRows
from topicbtg.models.tbrae._scorer import Scorer
from topicbtg.models.tbrae.examples import TrainingPairs
from topicbtg.models.tbrae.parameters import TbraeParameters
from topicbtg.models.topics.corpus_topics import read_distributions

_SHOWN = 15
_PHRASES = 1500
_FEWEST_USES = 3
"""A phrase is compared only across the topics in whose documents it is used this often."""
_ROLES = ("starts the left block", "ends the left block", "starts the right block", "ends the right block")


def changing_translations(view: ModelFolder, system: System) -> list[dict[str, Any]]:
    """Common source phrases whose best translation changes, by how much the topic says about it, in bits."""
    embeddings = view.part(str(system.embeddings))
    pairs, text = view.part("forced").load(TrainingPairs), view.part("text")
    # The pairs count their documents and positions within the sample that forced decoding took.
    sentences = view.part("forced").array("sentences")
    documents = np.unique(np.searchsorted(text.array("document_offsets"), sentences, side="right") - 1)
    distributions = read_distributions(view.part(system.topics), documents)
    main_topics, topic_count = distributions.argmax(axis=1), distributions.shape[1]
    contested = np.diff(pairs.candidate_offsets) > 1
    totals = np.bincount(pairs.group, minlength=len(contested)) * contested
    groups = np.argsort(-totals, kind="stable")[: min(_PHRASES, np.count_nonzero(totals))]
    if not len(groups):
        return []
    ranks = np.full(len(totals), -1)
    ranks[groups] = np.arange(len(groups))
    rows = np.flatnonzero(ranks[pairs.group] >= 0)
    cells = ranks[pairs.group[rows]] * topic_count + main_topics[pairs.document[rows]]
    uses = np.bincount(cells, minlength=len(groups) * topic_count).reshape(len(groups), topic_count)
    example_rows = np.empty(len(groups), np.int64)
    example_rows[ranks[pairs.group[rows]]] = rows

    # A topic stands for the mean of the documents that it leads; the model never met a pure one.
    contexts = {
        topic: distributions[main_topics == topic].mean(axis=0) for topic in np.unique(main_topics).tolist()
    }
    scorer = Scorer(TbraeParameters.from_arrays(embeddings.arrays()))
    report = embeddings.report
    weights = np.array([report["source_space_weight"], report["target_space_weight"]])
    words = {side: view.words(f"{side}_vocabulary") for side in ("source", "target")}
    ids = {
        side: StoredRows(text.stored(f"{side}_words"), text.stored(f"{side}_offsets")).take(sentences)[0]
        for side in words
    }

    def spell(side: str, start: int, length: int) -> str:
        return " ".join(
            words[side][word] for word in ids[side][int(start) : int(start) + int(length)].tolist()
        )

    found = []
    for group, row, counts in zip(groups.tolist(), example_rows.tolist(), uses, strict=True):
        topics = np.flatnonzero(counts >= _FEWEST_USES)
        if len(topics) < 2:
            continue
        span = slice(*pairs.candidate_offsets[group : group + 2].tolist())
        starts, lengths = pairs.candidate_start[span], pairs.candidate_length[span]
        targets = scorer.target_halves(ids["target"], starts, lengths)
        start, length = pairs.source_start[row], pairs.source_length[row]
        sources = scorer.source_halves(ids["source"], [start], [length]).repeat(len(targets), axis=0)
        cosines = np.array([scorer.cosines(sources, targets, contexts[topic]) for topic in topics.tolist()])
        chances = softmax(
            report["table_weight"] * pairs.candidate_log_probability[span] + cosines @ weights, 1
        )
        winners = chances.argmax(axis=1)
        shares = counts[topics] / counts[topics].sum()
        commonest = np.argsort(-np.bincount(winners, shares), kind="stable")[: len(set(winners.tolist()))][:2]
        if len(commonest) < 2:
            continue
        readings = []
        for candidate in commonest.tolist():
            place = int(np.argmax((winners == candidate) * shares))
            readings.append(
                {
                    "topic": int(topics[place]),
                    "translation": spell("target", starts[candidate], lengths[candidate]),
                    "probability": float(chances[place, candidate]),
                }
            )
        bits = float(shares @ rel_entr(chances, shares @ chances).sum(axis=1) / np.log(2))
        found.append((bits, {"phrase": spell("source", start, length), "bits": bits, "readings": readings}))
    return [entry for _, entry in sorted(found, key=lambda each: -each[0])[:_SHOWN]]


def changing_orders(view: ModelFolder, system: System) -> list[dict[str, Any]]:
    """The source words whose odds of a swap differ most between two document topics."""
    model = view.part(system.reordering).load(ReorderingModel)
    if not model.words_in_topics.size:
        return []
    ranges = np.ptp(model.words_in_topics, axis=0)
    words = view.words("source_vocabulary")
    found = []
    for word in np.argsort(-ranges.max(axis=1), kind="stable")[:_SHOWN].tolist():
        role = int(ranges[word].argmax())
        weights = model.words_in_topics[:, word, role]
        if ranges[word, role] > 0:
            found.append(
                {
                    "word": words[word],
                    "role": _ROLES[role],
                    "odds_ratio": float(np.exp(ranges[word, role])),
                    "swaps_most": int(weights.argmax()),
                    "swaps_least": int(weights.argmin()),
                }
            )
    return found
