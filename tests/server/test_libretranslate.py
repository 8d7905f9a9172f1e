from urllib.error import HTTPError
from urllib.parse import urlencode

import pytest
from libretranslatepy import LibreTranslateAPI

SOURCE, TARGET = "Le chat voit la pomme rouge.", "The cat sees the red apple."
QUERY = {"q": SOURCE, "source": "fr", "target": "en"}


def translated(server, **fields):
    return server.ask("/translate", QUERY | fields).ok()


def test_a_real_client_lists_languages_and_translates(server):
    client = LibreTranslateAPI(server.url)
    assert client.languages() == [
        {"code": "fr", "name": "French", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": []},
    ]
    assert client.translate(SOURCE, "fr", "en") == TARGET
    assert client.translate("Un roi aime la crème noire.", "auto", "en") == "A king likes the black cream."


def test_a_real_client_needs_the_key(keyed_server):
    client = LibreTranslateAPI(keyed_server.url, "sesame")
    assert client.translate(SOURCE, client.languages()[0]["code"], "en") == TARGET
    for key in (None, "sésame"):
        with pytest.raises(HTTPError, match="403") as refusal:
            LibreTranslateAPI(keyed_server.url, key).translate(SOURCE, "fr", "en")
        refusal.value.close()


def test_fields_come_as_json_as_either_form_or_in_the_address(server):
    query = QUERY | {"q": "Un roi aime la crème noire.", "alternatives": 0, "a_later_field": 1}
    parts = [
        f'--x\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{query[name]}\r\n' for name in query
    ]
    multipart = "".join([*parts, "--x--\r\n"]).encode()
    for request in (
        ("/translate", query),
        ("/translate", urlencode(query).encode()),
        ("/translate", "&".join(f"{name}={value}" for name, value in query.items()).encode()),
        ("/translate", multipart, {"Content-Type": "multipart/form-data; boundary=x"}),
        (f"/translate?{urlencode(query)}", b""),
    ):
        assert server.ask(*request).ok() == {"translatedText": "A king likes the black cream."}


def test_line_endings_and_indentation_are_kept(server):
    layout = "  {0}\r\n\r\n \n\t{0} \n"
    assert translated(server, q=layout.format(SOURCE)) == {"translatedText": layout.format(TARGET)}


def test_a_list_gives_lists(server):
    assert translated(server, q=[SOURCE, "", f"{SOURCE}\n{SOURCE}"], source="auto") == {
        "translatedText": [TARGET, "", f"{TARGET}\n{TARGET}"],
        "detectedLanguage": [{"language": "fr", "confidence": 0}] * 3,
    }
    assert translated(server, q=[]) == {"translatedText": []}


def test_alternatives_are_the_runners_up(server, translator):
    line = "Rouge chat pomme voit."
    _, *others = (each.text for each in translator.nbest([line], 3)[0])
    assert len(others) == 2
    assert translated(server, q=line, alternatives=2)["alternatives"] == others
    answer = translated(server, q=[f"{line}\n", ""], alternatives=2)
    assert answer["alternatives"] == [[f"{text}\n" for text in others], []]


def test_html_keeps_its_markup_whatever_encoding_it_declares(server):
    page = '<meta charset="{}"><p title="{}">{}</p><script>la("crème")</script>'
    html = page.format("gbk", SOURCE, "Le chat voit la <b>crème</b> rouge.")
    expected = page.format("utf-8", TARGET, "The cat sees the red <b>cream</b>.")
    assert translated(server, q=html, format="html") == {"translatedText": expected}


def test_a_region_in_a_language_code_is_ignored(server):
    assert translated(server, source="fr-CA", target="EN_us") == {"translatedText": TARGET}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "q: Field required"),
        (b"q=%ff&source=fr&target=en", "not UTF-8"),
        (QUERY | {"q": 1}, "q: Input should be a valid string"),
        (QUERY | {"q": ["a", 1]}, "q[1]: Input should be a valid string"),
        (QUERY | {"source": "en", "target": "fr"}, "translates fr to en, not 'en' to 'fr'"),
        (QUERY | {"format": "pdf"}, "format: Input should be 'text'"),
        (QUERY | {"alternatives": "many"}, "alternatives"),
    ],
)
def test_a_malformed_request_gets_400_and_the_cause(server, body, cause):
    server.ask("/translate", body).assert_refused(400, cause)


@pytest.mark.parametrize("parameters", ["", "; boundary=x"])
def test_a_malformed_multipart_form_gets_400(server, parameters):
    reply = server.ask("/translate", b"nonsense", {"Content-Type": f"multipart/form-data{parameters}"})
    reply.assert_refused(400, "multipart")


def test_weblates_check_is_answered_by_a_model_of_any_languages(keyed_server):
    check = {"q": ["test"], "source": "en", "target": "de", "api_key": "sesame"}
    assert keyed_server.ask("/translate", check).ok() == {"translatedText": ["test"]}
    keyed_server.ask("/translate", check | {"api_key": "wrong"}).assert_refused(403, "API key")
    keyed_server.ask("/translate", check | {"q": ["Open"]}).assert_refused(400, "translates fr to en")
