"""The stages that count phrase pairs: the phrase table, and forced decoding."""

from dataclasses import asdict, replace
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance
from topicbtg.decoder import forced
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.phrases.scoring import build_table
from topicbtg.models.store.part import Part, save_compressed
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages
from topicbtg.training.word_forms import write_form_rules


def extracted_phrases(stages: Stages, links: Part) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        text, literals = stages.aligned(links), not stages.pretokenized
        extracted, options = build_table(
            folder, text, stages.vocabularies, settings, stages.workspace, literals, advance
        )
        if not options:
            raise InputError(
                "The word links allow no phrase pair. Check that the source and target files are translations "
                "of each other, line by line."
            )
        write_form_rules(folder, text.target.values, stages.vocabularies)
        return {"extracted": extracted, "options": options}

    settings = stages.settings.phrases
    return stages.store.build("phrases", "Phrase table", 4, [stages.text, links], asdict(settings), make)


def forced_pairs(stages: Stages, links: Part) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        whole = stages.aligned(links)
        sentences = whole.choose_sentences(settings.token_limit, stages.seed)
        with stages.workspace.folder() as scratch:
            sample = whole.sample(sentences)
            text = AlignedText.save(scratch, sample.corpus, sample.links)
            del sample
            pairs, positions, derived_share = forced.force_decode(
                text, stages.vocabulary_sizes, longest, settings, stages.workspace, advance
            )
        save_compressed(folder, vars(pairs) | {"positions": positions, "sentences": sentences})
        return {"derived_share": derived_share, "pairs": len(pairs)}

    settings, longest = stages.settings.forced, stages.settings.phrases.longest
    tokens = stages.sample_tokens(settings.token_limit, forced.BYTES_A_TOKEN, "forced decoding")
    settings = replace(settings, token_limit=tokens)
    inputs: list[Part | str] = [stages.text, links, str(longest)]
    if tokens < stages.text.report["source_tokens"]:
        inputs.append(f"seed {stages.seed}")
    return stages.store.build("forced", "Forced decoding", 4, inputs, asdict(settings), make)
