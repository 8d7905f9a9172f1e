"""The stages of training. Each method returns one part of the model, and builds it only if it is not there."""

from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np

from topicbtg.data.corpus import ParallelCorpus, Sentences
from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance, Reporter, ignore_progress
from topicbtg.data.vocabulary import Vocabulary, unpack_words
from topicbtg.data.windows import windows
from topicbtg.decoder.forced import force_decode
from topicbtg.models import _lm, kneser_ney, language_model, lda, reordering
from topicbtg.models.alignment import align
from topicbtg.models.links import Links, read_links
from topicbtg.models.phrase_counts import PhraseCounts, count_phrases
from topicbtg.models.phrase_table import build_table
from topicbtg.models.storage import Part, checksum, save_arrays
from topicbtg.models.topics import CorpusTopics, infer_corpus
from topicbtg.training.parts import PartStore, Report
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.text import load_corpus, load_mono_documents, load_sentences


@dataclass
class Stages:
    store: PartStore
    text: Part
    languages: tuple[str, str]
    settings: TrainingSettings
    seed: int
    executor: Executor
    reporter: Reporter
    pretokenized: bool = False
    _counts: PhraseCounts | None = None

    @cached_property
    def corpus(self) -> ParallelCorpus:
        return load_corpus(self.text)

    @cached_property
    def vocabularies(self) -> tuple[Vocabulary, Vocabulary]:
        source, target = (
            unpack_words(self.text.array(f"{side}_vocabulary")) for side in ("source", "target")
        )
        return Vocabulary(source), Vocabulary(target)

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        return len(self.vocabularies[0]), len(self.vocabularies[1])

    def links(self) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            links = align(
                self.corpus,
                *self.vocabularies,
                settings,
                seed=self.seed,
                executor=self.executor,
                advance=advance,
            )
            return self._save_links(folder, links)

        settings = self.settings.alignment
        return self.store.build(
            "links", "Word alignment", 2, [self.text, str(self.seed)], asdict(settings), make
        )

    def given_links(self, path: Path, encoding: str) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            links = read_links(path, self.corpus, self.text.array("line_numbers"), encoding)
            return self._save_links(folder, links)

        return self.store.build("links", "Reading word links", 1, [self.text, checksum(path)], {}, make)

    def lm(self) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            text = self._target_text()
            model = kneser_ney.estimate(
                text,
                self.vocabulary_sizes[1],
                settings.minimum_count_by_order(),
                lambda share: advance(share / 2),
            )
            if model.fallback_orders:
                self.reporter.notice(
                    "The target text is too small or too repetitive to estimate the language model's discounts for "
                    f"order {', '.join(map(str, model.fallback_orders))}; fallback discounts are used."
                )
            arpa = folder / "model.arpa"
            with arpa.open("wb") as file:
                kneser_ney.write_arpa(
                    model, list(map(language_model.spell, self.vocabularies[1].words)), file
                )
            advance(0.15)
            try:
                _lm.build_binary(arpa, folder / language_model.BINARY_FILE)
            except RuntimeError as error:
                raise OSError(language_model.kenlm_reason(error)) from None
            arpa.unlink()
            return self._index_lm(folder) | {"ngrams": sum(len(order.positions) for order in model.orders)}

        settings = self.settings.lm
        return self.store.build("lm", "Language model", 1, [self.text], asdict(settings), make)

    def given_lm(self, path: Path) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            language_model.import_model(path, folder / language_model.BINARY_FILE)
            return self._index_lm(folder)

        part = self.store.build("lm", "Reading the language model", 1, [self.text, checksum(path)], {}, make)
        if part.report["unknown_share"] > 0.05:
            self.reporter.notice(
                f"{path} does not know {part.report['unknown_share']:.0%} of the target text's tokens. "
                "Estimate it from text that `topicbtg tokenize` has prepared."
            )
        return part

    def phrases(self, links: Part) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            counts = self._phrase_counts(links, lambda share: advance(share * 0.8))
            table = build_table(counts, *self.vocabularies, settings, literals=not self.pretokenized)
            if not len(table.options):
                raise InputError(
                    "The word links allow no phrase pair. Check that the source and target files are translations "
                    "of each other, line by line."
                )
            save_arrays(folder, vars(table))
            return {"extracted": len(counts.pairs), "options": len(table.options)}

        settings = self.settings.phrases
        return self.store.build("phrases", "Phrase table", 1, [self.text, links], asdict(settings), make)

    def forced_pairs(self, links: Part) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            pairs, positions, derived_share = force_decode(
                self.corpus,
                links.load(Links),
                self._phrase_counts(links),
                settings,
                executor=self.executor,
                advance=advance,
            )
            save_arrays(folder, vars(pairs) | {"positions": positions})
            return {"derived_share": derived_share, "pairs": len(pairs)}

        settings = self.settings.forced
        inputs: list[Part | str] = [self.text, links, str(self.settings.phrases.longest)]
        part = self.store.build("forced", "Forced decoding", 2, inputs, asdict(settings), make)
        self._counts = None
        return part

    def topics(self, side: Literal["source", "target"]) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            text, offsets = load_sentences(self.text, side), self.corpus.document_offsets
            documents = [(range(*ends), range(*ends)) for ends in pairwise(offsets.tolist())]
            if reach := self.text.settings.get("window"):
                documents = list(windows(len(text), reach))
                offsets = np.append(np.arange(0, len(text), 2 * reach + 1), len(text))
            training_text = text.grouped(offsets)
            if side == "target":
                training_text = Sentences.concatenate([training_text, load_mono_documents(self.text)])
            is_content = lda.content_words(
                training_text, self.vocabularies[number], language, settings.minimum_count
            )
            model = lda.train_topics(training_text, is_content, settings, self.seed, advance)
            save_arrays(folder, vars(model) | vars(infer_corpus(model, text, documents)))
            return {"content_words": len(model.content_words), "documents": len(training_text)}

        number = int(side == "target")
        settings, language = self.settings.topics, self.languages[number]
        inputs: list[Part | str] = [self.text, language, str(self.seed)]
        return self.store.build(f"{side}-topics", f"Topics of the {side}", 1, inputs, asdict(settings), make)

    def reordering(
        self,
        links: Part,
        topics: Part | None = None,
        *,
        document_topics: bool = False,
        word_topics: bool = False,
    ) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            examples = reordering.extract_examples(
                self.corpus, links.load(Links), settings, self.seed, self.executor
            )
            model, report = reordering.train_reordering(
                self.corpus,
                examples,
                self.vocabulary_sizes,
                settings,
                topics=topics.load(CorpusTopics) if topics else None,
                document_topics=document_topics,
                word_topics=word_topics,
                advance=advance,
            )
            save_arrays(folder, vars(model))
            return report

        settings = self.settings.reordering
        inputs: list[Part | str] = [self.text, links, topics or "", str(self.seed)]
        described = asdict(settings) | {"document_topics": document_topics, "word_topics": word_topics}
        title = "Reordering with topics" if topics else "Reordering"
        return self.store.build("reordering", title, 1, inputs, described, make)

    def _save_links(self, folder: Path, links: Links) -> Report:
        save_arrays(folder, vars(links))
        uses = np.bincount(links.in_corpus(self.corpus)[1], minlength=len(self.corpus.target.words))
        return {"links": len(links.pairs), "unlinked_target_share": float(np.mean(uses == 0))}

    def _phrase_counts(self, links: Part, advance: Advance = ignore_progress) -> PhraseCounts:
        """Two stages read these. They are quicker to count again than to store."""
        if self._counts is None:
            self._counts = count_phrases(
                self.corpus,
                links.load(Links),
                self.vocabulary_sizes,
                self.settings.phrases.longest,
                executor=self.executor,
                advance=advance,
            )
        return self._counts

    def _target_text(self) -> Sentences:
        return Sentences.concatenate([self.corpus.target, load_sentences(self.text, "mono")])

    def _index_lm(self, folder: Path) -> dict[str, float]:
        binary = folder / language_model.BINARY_FILE
        words = language_model.index_words(binary, self.vocabularies[1], self._target_text())
        save_arrays(folder, vars(words))
        return {"unknown_share": float(np.mean(words.ids[self.corpus.target.words] == 0))}
