"""Compares a topicbtg model with a pretrained encoder-decoder network, in quality and in speed on one core.

The network runs as users would run it without a GPU: under CTranslate2, with 8-bit weights and greedy search.
Needs `pip install ctranslate2 transformers sentencepiece`.
"""

import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from topicbtg import TopicBtgError, Translator
from topicbtg.cli.tables import format_table
from topicbtg.data.progress import Reporter
from topicbtg.model_folder import ModelFolder
from topicbtg.scoring.set_files import TextSet, read_set
from topicbtg.tuning.metrics import prepare_metric

Translate = Callable[[list[list[str]]], list[str]]
"""From documents to the translations of all their lines."""

_BATCH_LINES = 32


def chosen_lines(text: TextSet, count: int | None) -> list[list[int]]:
    """For each document, its share of `count` evenly spaced lines. Those with a line break inside are left out."""
    usable = [at for at, line in enumerate(text.source) if line.strip() and "\n" not in line]
    count = min(count or len(usable), len(usable))
    kept = {usable[number * len(usable) // count] for number in range(count)}
    spans = pairwise([*text.document_starts, len(text.source)])
    return [lines for start, end in spans if (lines := [at for at in range(start, end) if at in kept])]


def our_translator(model: Path) -> Translate:
    translator = Translator.load(model)
    return lambda documents: [
        best.text for best, *_ in translator.stream(documents, features=False, review=False)
    ]


def neural_translator(name: str, prompt: str, language_codes: tuple[str | None, str | None]) -> Translate:
    import ctranslate2
    import transformers

    source_code, target_code = language_codes
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        name, **({"src_lang": source_code} if source_code else {})
    )
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(name).convert(folder, quantization="int8", force=True)
        network = ctranslate2.Translator(folder, compute_type="int8", inter_threads=1, intra_threads=1)
    prefix = [target_code] if target_code else []

    def translate(documents: list[list[str]]) -> list[str]:
        lines = [prompt + line for document in documents for line in document]
        results = network.translate_batch(
            [tokenizer.convert_ids_to_tokens(tokenizer.encode(line)) for line in lines],
            target_prefix=[prefix] * len(lines) if prefix else None,
            max_batch_size=_BATCH_LINES,
            beam_size=1,
        )
        ids = (tokenizer.convert_tokens_to_ids(result.hypotheses[0][len(prefix) :]) for result in results)
        return [tokenizer.decode(each, skip_special_tokens=True) for each in ids]

    return translate


def main(
    model: Annotated[Path, typer.Option(help="A topicbtg model folder.")],
    neural: Annotated[str, typer.Option(help="A Hugging Face name or folder, such as google-t5/t5-small.")],
    source: Path | None = None,
    reference: list[Path] | None = None,
    docs: Path | None = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(help="Bilingual files, in place of those three.")
    ] = None,
    prompt: Annotated[str, typer.Option(help="Goes before each line: 'translate English to German: '.")] = "",
    source_code: Annotated[str | None, typer.Option(help="For a multilingual network: eng_Latn.")] = None,
    target_code: Annotated[
        str | None, typer.Option(help="The token that starts its output: deu_Latn.")
    ] = None,
    lines: Annotated[int | None, typer.Option(min=1, help="Use only this many, evenly spaced.")] = None,
    lowercase: bool = False,
    outputs: Annotated[Path | None, typer.Option(help="A folder in which to keep both translations.")] = None,
) -> None:
    try:
        languages = ModelFolder.open(model).language_tags
        text = read_set(
            source, reference or [], docs, "utf-8", Reporter(), corpus=corpus or [], languages=languages
        )
    except TopicBtgError as error:
        raise typer.BadParameter(str(error)) from None
    chosen = chosen_lines(text, lines)
    documents = [[text.source[at] for at in document] for document in chosen]
    references = [[each[at] for document in chosen for at in document] for each in text.references]
    metrics = [prepare_metric(name, references, lowercase) for name in ("bleu", "chrf")]
    systems = {
        "topicbtg": our_translator(model),
        neural: neural_translator(neural, prompt, (source_code, target_code)),
    }

    table = [["", "Lines", "BLEU", "chrF", "Lines a CPU second"]]
    for number, (name, translate) in enumerate(systems.items()):
        translate([documents[0][:1]])  # Loading is not timed, and some of it waits for the first line.
        started = time.process_time()
        translations = translate(documents)
        speed = len(translations) / (time.process_time() - started)
        scores = (f"{metric.score(translations):.1f}" for metric in metrics)
        table.append([name, f"{len(translations):,}", *scores, f"{speed:,.1f}"])
        if outputs:
            outputs.mkdir(parents=True, exist_ok=True)
            path = outputs / ("neural.txt" if number else "topicbtg.txt")
            path.write_text("".join(f"{line}\n" for line in translations), encoding="utf-8")
    print(format_table(table), *(metric.signature for metric in metrics), sep="\n")


if __name__ == "__main__":
    typer.run(main)
