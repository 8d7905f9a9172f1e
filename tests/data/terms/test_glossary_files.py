"""A glossary's first terms may be the very words that name columns."""

import pytest

import topicbtg
from support.corpora import write_lines


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize(
    "entry",
    [("terme", "term"), ("source", "Spring"), ("texte", "text"), ("source", "file"), ("mt", "reference")],
)
def test_a_term_is_not_taken_for_a_header(toy_model, tmp_path, entry, place):
    entries = [("chien", "Hound"), ("chat", "Felis")]
    entries.insert(place, entry)
    glossary = write_lines(tmp_path / "terms.tsv", ["\t".join(each) for each in entries])
    results = topicbtg.Translator.load(toy_model, glossary=glossary).translate([term for term, _ in entries])
    assert [result.text for result in results] == [target for _, target in entries]
