import tempfile
from urllib.error import HTTPError
from urllib.parse import urlencode

import pytest
from libretranslatepy import LibreTranslateAPI

from support.server import serving
from support.workbench import FILES
from topicbtg.server import downloads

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


def test_html_over_the_nesting_limit_gets_400(server):
    server.ask("/translate", QUERY | {"q": "<div>" * 600 + "chat", "format": "html"}).assert_refused(
        400, "nested"
    )


def test_a_real_client_detects_both_languages(server):
    client = LibreTranslateAPI(server.url)
    assert client.detect(SOURCE) == [{"language": "fr", "confidence": 100}]
    assert client.detect(TARGET) == [{"language": "en", "confidence": 100}]
    assert client.detect("Das weiß niemand.")[0]["confidence"] == client.detect("")[0]["confidence"] == 0


def upload(server, name, content, **fields):
    heads = {
        f'name="{key}"': value.encode()
        for key, value in ({"source": "auto", "target": "en"} | fields).items()
    }
    heads[f'name="file"; filename="{name}"'] = content
    parts = (
        f"--x\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + heads[head] for head in heads
    )
    body = b"\r\n".join([*parts, b"--x--\r\n"])
    return server.ask("/translate_file", body, {"Content-Type": "multipart/form-data; boundary=x"})


def test_a_translated_file_can_be_fetched_once_and_never_reaches_the_disk(
    keyed_server, monkeypatch, tmp_path
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    page = "<!--" + " " * 2_000_000 + "--><p>{}</p>"
    upload(keyed_server, "a.html", b"").assert_refused(403, "API key")
    url = upload(keyed_server, "../crème 1.html", page.format(SOURCE).encode(), api_key="sesame").ok()
    route = url["translatedFileUrl"].removeprefix(keyed_server.url)
    reply = keyed_server.ask(route)
    assert reply.body.decode() == page.format(TARGET)
    assert reply.headers["Content-Disposition"] == "attachment; filename*=UTF-8''cr%C3%A8me%201.en.html"
    keyed_server.ask(route).assert_refused(404, "once")


def test_a_file_that_nobody_fetches_expires_and_few_may_wait(translator, monkeypatch):
    with serving(translator) as server:
        monkeypatch.setattr(downloads, "MOST_DOWNLOADS", 1)
        monkeypatch.setattr(downloads, "DOWNLOAD_SECONDS", 0)
        url = upload(server, "a.txt", b"chat").ok()["translatedFileUrl"]
        server.ask(url.removeprefix(server.url)).assert_refused(404)
        monkeypatch.setattr(downloads, "DOWNLOAD_SECONDS", 300)
        upload(server, "a.docx", FILES["a.docx"]).ok()
        upload(server, "a.txt", b"chat").assert_refused(503, "wait to be fetched")


def test_a_bad_upload_gets_its_cause(server):
    upload(server, "a.txt", b"chat", target="de").assert_refused(400, "fr to en")
    upload(server, "a.xlf", b"<xliff").assert_refused(400, "a.xlf")
    upload(server, "a.txt", b"a\n" * 10_001).assert_refused(413, "10,000 segments")
    server.ask("/translate_file", b"q=1").assert_refused(400, "multipart")
    server.ask("/translate_file", QUERY).assert_refused(400, "multipart")
