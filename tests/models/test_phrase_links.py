import pytest

from support.corpora import write_lines
from topicbtg.data.tokenizer import Tokenizer
from topicbtg.data.vocabulary import Vocabulary
from topicbtg.models.moses_table import import_table, read_moses_table
from topicbtg.models.phrase_links import PhraseLinker
from topicbtg.models.phrase_table import PhraseSettings

ONE_WORD_PHRASES = [
    ("pomme", "apple", 0.8),
    ("pomme", "the", 0.001),
    ("rouge", "red", 0.9),
    ("mairie", "town hall", 0.7),
    ("pas", "'t", 0.4),
]


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    lines = [f"{source} ||| {target} ||| {p} 1 {p} 1" for source, target, p in ONE_WORD_PHRASES]
    path = write_lines(tmp_path_factory.mktemp("links") / "table", lines)
    given = read_moses_table(path, (Tokenizer("fr"), Tokenizer("en")), "utf-8")
    vocabularies = Vocabulary(given.source_words), Vocabulary(given.target_words)
    return PhraseLinker(
        import_table(given, *vocabularies, PhraseSettings())[0], *vocabularies, {"the", "of", "don"}
    )


@pytest.mark.parametrize(
    ("source", "target", "links"),
    [
        ("pomme rouge", "the red apple", [[], [1], [0]]),
        ("mairie rouge", "red town hall", [[1], [0], [0]]),
        ("linux 12", "12 , linux", [[1], [], [0]]),
        ("pomme et pomme", "apple and apple", [[0], [1], [2]]),
        ("aa bb", "cc dd", [[0], [1]]),
        ("du", "of the", [[0], [0]]),
        ("pas", "don 't", [[0], [0]]),
        ("pomme", "", []),
    ],
)
def test_links_come_from_identity_then_translations_then_position(linker, source, target, links):
    assert linker.link(source.split(), target.split()) == links
