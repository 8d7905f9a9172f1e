"""The stages that learn from a sample: what they read of the whole text, and what a memory limit does."""

from dataclasses import replace

import numpy as np
import pytest

from support.corpora import QUICK
from support.workspaces import PLENTY, workspace
from topicbtg.data.progress import Reporter
from topicbtg.model_folder import ModelFolder
from topicbtg.models.networks.lexicon import UnitLexicon
from topicbtg.models.reordering.model import ReorderingModel
from topicbtg.models.topics import corpus_topics, lda
from topicbtg.models.topics.corpus_topics import SampleTopics
from topicbtg.training.embeddings import EmbeddingStages
from topicbtg.training.parts import PartStore
from topicbtg.training.reordering import reordering_model
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.stages import Stages
from topicbtg.training.topics import side_topics


class Notices(Reporter):
    def __init__(self):
        self.messages = []

    def notice(self, message):
        self.messages.append(message)


@pytest.fixture
def folder(toy_model):
    return ModelFolder.open(toy_model)


@pytest.fixture
def stages_with(folder, tmp_path):
    def make(memory=PLENTY, changes=()):
        settings, store = TrainingSettings().changed(QUICK | dict(changes)), PartStore(tmp_path, Reporter())
        space = workspace(tmp_path, memory)
        return Stages(store, folder.part("text"), ("fr", "en"), settings, 1, space, Notices())

    return make


def test_a_limit_that_does_not_bind_changes_no_part(folder, stages_with):
    stages = stages_with(memory=200_000_000)
    assert side_topics(stages, "source").folder.name == folder.part("source-topics").folder.name
    assert reordering_model(stages, folder.part("links")).folder.name == folder.part("reordering").folder.name
    assert not stages.reporter.messages


def test_topics_learnt_from_a_sample_cover_the_whole_text(folder, stages_with):
    whole = folder.part("source-topics")
    by_setting = stages_with(changes={"topics.token_limit": 40})
    by_limit = stages_with(memory=2 * (lda._FIXED_BYTES + 10_000))
    for stages in (by_setting, by_limit):
        part = side_topics(stages, "source")
        assert 0 < part.array("totals").sum() < whole.array("totals").sum()
        for name in ("distributions", "word_topics"):
            assert part.array(name).shape == whole.array(name).shape
    assert not by_setting.reporter.messages
    (notice,) = by_limit.reporter.messages
    assert f"room for {part.array('totals').sum():.0f} content tokens" in notice


def test_a_limit_that_binds_shrinks_the_reordering_sample_with_a_notice(folder, stages_with):
    stages = stages_with(memory=25_000)
    part = reordering_model(stages, folder.part("links"), folder.part("source-topics"), word_topics=True)
    (notice,) = stages.reporter.messages
    assert "--memory-limit leaves room" in notice
    assert 0 < part.report["examples"] < folder.part("reordering").report["examples"] / 2
    assert len(part.load(ReorderingModel).source_words) == stages.vocabulary_sizes[0]


def test_a_sample_gets_the_topics_of_its_own_documents_and_tokens(folder, stages_with, monkeypatch):
    monkeypatch.setattr(corpus_topics, "_SHARD_PROBABILITIES", 6)
    stages, topics, sentences = stages_with(), folder.part("source-topics"), np.r_[8:16, 32:48]
    text, offsets = stages.aligned(folder.part("links")), folder.part("text").array("source_offsets")
    read = SampleTopics.read(topics, text.source, sentences, text.sample(sentences).documents)
    tokens = np.r_[offsets[8] : offsets[16], offsets[32] : offsets[48]]
    assert np.array_equal(read.word_topics, topics.array("word_topics")[tokens])
    assert np.array_equal(read.distributions, topics.array("distributions")[[1, 4, 5]])


def test_the_embeddings_read_the_sample_that_forced_decoding_took(folder, stages_with, tmp_path):
    np.save(tmp_path / "sentences.npy", np.r_[8:16, 32:48])
    files = {"sentences.npy": {"size": (tmp_path / "sentences.npy").stat().st_size}}
    forced = replace(folder.part("forced"), folder=tmp_path, files=files)
    topics = folder.part("source-topics"), folder.part("target-topics")
    _, target = EmbeddingStages(stages_with(), folder.part("links"), forced, topics, "cpu", 1).sides()
    words, offsets = (folder.part("text").array(f"target_{name}") for name in ("words", "offsets"))
    assert np.array_equal(target.words, words[np.r_[offsets[8] : offsets[16], offsets[32] : offsets[48]]])
    assert np.array_equal(target.document_topics, topics[1].array("distributions")[[1, 4, 5]])


def test_the_networks_read_a_word_that_their_sample_lacks_as_unknown(folder, stages_with):
    stages, forced = stages_with(), folder.part("forced")
    sample = stages.aligned(folder.part("links")).sample(forced.array("sentences"))
    sample.corpus.source.words[sample.corpus.source.words == 5] = 6
    units = UnitLexicon.of(sample.corpus, sample.links, stages.vocabularies, (1000, 1000)).source_units
    assert units[5] == units[0] != units[6]
