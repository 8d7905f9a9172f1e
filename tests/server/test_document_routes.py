import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.commands import RESERVED, toy_documents

ROUTE = "/api/translate"
LINES = ["Le chat voit la pomme rouge.", "", "Un roi vend la soupe verte. La fille aime la xyzzy noire."]


def test_a_document_is_translated_as_in_python(server, translator):
    found = server.ask(ROUTE, {"lines": LINES}).ok()["translations"]
    for answer, each in zip(found, translator.translate(LINES), strict=True):
        assert (answer["text"], answer["score"], answer["origin"]) == (each.text, each.score, each.origin)
        assert answer["confidence"] == pytest.approx(each.confidence, abs=1e-4)
    assert found[0]["text"] == "The cat sees the red apple."
    assert found[2]["warnings"] == [{"kind": "unknown", "words": ["xyzzy"]}]


@pytest.mark.parametrize("details", [False, True])
def test_a_document_may_be_empty(server, details):
    assert server.ask(ROUTE, {"lines": [], "details": details}).ok() == {"translations": []}


def test_clients_at_once_each_get_their_own_translation(server, translator):
    documents = [[source for source, _ in pairs] for pairs in toy_documents(count=32, seed=2)]
    with ThreadPoolExecutor(32) as clients:
        answers = list(clients.map(lambda lines: server.ask(ROUTE, {"lines": lines}).ok(), documents))
    for lines, answer in zip(documents, answers, strict=True):
        assert [each["score"] for each in answer["translations"]] == [
            each.score for each in translator.translate(lines)
        ]


def test_runners_up_are_the_rest_of_the_nbest_list(server, translator):
    lines = ["Rouge chat pomme voit.", ""]
    first, blank = server.ask(ROUTE, {"lines": lines, "nbest": 3}).ok()["translations"]
    expected = [each.text for each in translator.nbest(lines, 3)[0]]
    assert [each["text"] for each in [first, *first["runners_up"]]] == expected
    assert (len(expected), blank["runners_up"]) == (3, [])


def test_details_add_up(server, translator):
    lines = [*LINES, "😀 Le chien voit 𠮷."]
    answer, model = server.ask(ROUTE, {"lines": lines, "details": True}).ok(), server.ask("/api/model").ok()
    assert answer["topics"] == translator.topics(lines)
    assert model["topic_words"] == translator.topic_words()
    assert answer["translations"][2]["details"]["unknown"] == ["xyzzy"]
    for line, translation in zip(lines, answer["translations"], strict=True):
        total = sum(model["weights"][name] * value for name, value in translation["features"].items())
        assert total == pytest.approx(translation["score"], abs=1e-3)
        assert bool(translation["details"]["phrases"]) == bool(line)
        for phrase in translation["details"]["phrases"]:
            assert line[slice(*phrase["source_span"])] == phrase["source"]
            assert translation["text"][slice(*phrase["target_span"])] == phrase["target"]


def test_given_topics_take_the_place_of_the_documents_own(server, translator):
    weights = [3] + [0] * (len(translator.topic_words()) - 1)
    answer = server.ask(ROUTE, {"lines": LINES, "topics": weights, "details": True}).ok()
    assert answer["topics"][0] == pytest.approx(1, abs=0.01)
    score = answer["translations"][0]["score"]
    assert (
        score == translator.translate(LINES, topics=weights)[0].score != translator.translate(LINES)[0].score
    )


def test_odd_text_stays_text(server, translator):
    lines = [*RESERVED, "<script>alert(1)</script>", "a\0b", "le chat\nle chien", "\u2028", "\ufeff"]
    for details in (False, True):
        reply = server.ask(ROUTE, {"lines": lines, "details": details})
        texts = [each["text"] for each in reply.ok()["translations"]]
        assert texts == [each.text for each in translator.translate(lines)]
        assert reply.headers["content-type"] == "application/json"
        assert reply.headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "Invalid JSON"),
        (b'{"lines": ["a"', "Invalid JSON"),
        (b'{"lines": ["\\ud800"]}', "Invalid JSON"),
        ('{"lines": ["中"]}'.encode("gbk"), "Invalid JSON"),
        pytest.param(b"[" * 100_000, "Invalid JSON", id="deep"),
        (b'{"lines": ["a"], "topics": [NaN]}', "topics[0]: Input should be a finite number"),
        ([], "The body: Input should be an object"),
        ({}, "lines: Field required"),
        ({"lines": "a"}, "lines: Input should be a valid array"),
        ({"lines": ["a", None]}, "lines[1]: Input should be a valid string"),
        ({"lines": ["a"], "n_best": 2}, "n_best: Extra inputs"),
        ({"lines": ["a"], "nbest": 0}, "nbest"),
        ({"lines": ["a"], "nbest": 10**30}, "nbest"),
        ({"lines": ["a"], "topics": []}, "topics"),
        ({"lines": ["a"], "topics": [-1, 2]}, "topics"),
        ({"lines": ["a"], "topics": [0, 0]}, "topics"),
    ],
)
def test_a_malformed_request_gets_400_and_the_cause(server, body, cause):
    server.ask(ROUTE, body).assert_refused(400, cause)


def test_a_wrong_route_or_method_is_refused_in_the_same_form(server):
    server.ask("/api/translat").assert_refused(404, "Not Found")
    server.ask("/page/absent.js").assert_refused(404, "Not Found")
    server.ask(ROUTE).assert_refused(405, "Method Not Allowed")


def test_openapi_describes_every_route_and_its_references_resolve(server):
    described = server.ask("/openapi.json").ok()
    assert set(described["paths"]) == {
        "/translate_file",
        "/download_file/{key}",
        "/detect",
        ROUTE,
        "/api/model",
        "/api/learn",
        "/api/complete",
        "/translate",
        "/suggest",
        "/languages",
        "/health",
    }
    body = described["paths"][ROUTE]["post"]["requestBody"]["content"]["application/json"]
    assert body["schema"]["required"] == ["lines"]
    assert len(server.ask(ROUTE, body["example"]).ok()["translations"]) == len(body["example"]["lines"])
    for reference in json.dumps(described).split('"$ref": "')[1:]:
        assert (
            reference.partition('"')[0].removeprefix("#/components/schemas/")
            in described["components"]["schemas"]
        )


def test_answers_keep_the_fields_that_clients_rely_on(server):
    schemas = server.ask("/openapi.json").ok()["components"]["schemas"]
    for name, fields in {
        "Model": "source_language target_language system weights topic_words limits",
        "Limits": "bytes lines detailed_characters queue",
        "TranslatedDocument": "translations topics",
        "Translation": "text score features runners_up details",
        "Details": "source_tokens target_tokens links unknown from_memory phrases",
        "Phrase": "source target source_span target_span alternatives",
        "Alternative": "text score",
        "Health": "status working waiting",
    }.items():
        assert set(fields.split()) <= schemas[name]["properties"].keys()
