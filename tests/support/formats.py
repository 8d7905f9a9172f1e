"""What the tests of the file formats share: files on disk, stand-ins for the translator, and awkward text."""

from topicbtg.data.formats import module_of
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import read_text
from topicbtg.data.markup.segment import CLOSE, OPEN, Segment

_SIGNS = (
    r"""chat été 猫 😀 | ||| [X] ((( < > <unk> & &amp; ]]> " ' "" \ \n , ; = =1+1 '=x - @ # * _ ` { 50%"""
)


def awkward_line(rng):
    return " ".join(rng.sample(["mot", *rng.choices(_SIGNS.split(), k=3)], 4))


def saved(folder, name, content, languages=("fr", "en"), **options):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return InputFile(path, source_language=languages[0], target_language=languages[1], **options)


def units(file):
    return list(read_text(file).units)


def pairs(file):
    return [(unit.source, *unit.references.values()) for unit in units(file)]


def unchanged(segment):
    return segment


def shouted(segment):
    return Segment.of(piece.upper() if isinstance(piece, str) else piece for piece in segment.pieces())


def backwards(segment):
    """Reverses the order of the pieces at every level, as the wildest derivation would."""
    levels = [[]]
    for piece in segment.pieces():
        kind = getattr(piece, "kind", None)
        if kind == OPEN:
            levels.append([[piece]])
        elif kind == CLOSE:
            opening, *inner = levels.pop()
            levels[-1].append([*opening, *(each for item in reversed(inner) for each in item), piece])
        else:
            levels[-1].append([piece])
    return Segment.of(each for item in reversed(levels[0]) for each in item)


def translated(file, change=shouted):
    def engine(documents):
        return [change(segment) for document in documents for segment in document]

    return module_of(file.format).translate(file, engine)


def shown(file):
    """The text of each document, as the translator gets it."""
    seen = []

    def engine(documents):
        seen.extend([segment.text for segment in document] for document in documents)
        return [segment for document in documents for segment in document]

    module_of(file.format).translate(file, engine)
    return seen
