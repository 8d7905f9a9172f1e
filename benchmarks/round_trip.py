"""What a text loses by being tokenised, folded and detokenised."""

from pathlib import Path
from typing import Annotated

import typer
from sacrebleu import corpus_bleu

from topicbtg.data.files.lines import read_lines
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.tokenizer import Tokenizer


def main(text: Path, lang: Annotated[str, typer.Option()]) -> None:
    lines, tokenizer, join = list(read_lines(text)), Tokenizer(lang), Detokenizer(lang).detokenize
    tokens = list(map(tokenizer.tokenize, lines))
    surface, folded = list(map(join, tokens)), [join(tokenizer.fold(line)) for line in tokens]
    print(
        f"Given back exactly: {sum(map(str.__eq__, surface, lines)) / len(lines):.1%} of {len(lines):,} lines"
    )
    for name, output in (("surface", surface), ("folded", folded)):
        print(f"BLEU of the {name} tokens: {corpus_bleu(output, [lines], lowercase=True).score:.2f}")


if __name__ == "__main__":
    typer.run(main)
