import pytest

from support.corpora import write_lines
from support.table_reader import saved_table
from support.workspaces import workspace
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.models.phrases.inner_links import PhraseLinker
from topicbtg.models.phrases.moses_import import import_table
from topicbtg.models.phrases.moses_table import read_moses_table
from topicbtg.models.phrases.table import PhraseSettings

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
    folder, settings = tmp_path_factory.mktemp("links"), PhraseSettings()
    path = write_lines(folder / "table", lines)
    given = read_moses_table(path, (Tokenizer("fr"), Tokenizer("en")), "utf-8", settings.longest, folder)
    vocabularies = Vocabulary(given.source_words), Vocabulary(given.target_words)
    import_table(folder, given, vocabularies, settings, workspace(folder))
    return PhraseLinker(saved_table(folder), *vocabularies, {"the", "of", "don"})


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
