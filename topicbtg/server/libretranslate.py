"""LibreTranslate's routes, so that its clients work."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from urllib.parse import quote

from babel import Locale
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from topicbtg import Translation, Translator
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.segment import Segment
from topicbtg.data.records import record
from topicbtg.data.text.languages import base_language
from topicbtg.server import bodies
from topicbtg.server.access import bearer_key, is_admitted, offer_bearer
from topicbtg.server.corrections import require_learning
from topicbtg.server.detection import detect
from topicbtg.server.downloads import Downloads
from topicbtg.server.failures import documented
from topicbtg.server.libretranslate_schemas import (
    Accepted,
    Answer,
    AssumedLanguage,
    Detected,
    FileAnswer,
    FileForm,
    FileQuery,
    Language,
    Query,
    Sample,
    Suggestion,
)
from topicbtg.server.long_lines import stoppable_stream
from topicbtg.server.settings import MOST_PAIRS, Settings
from topicbtg.server.uploads import (
    Upload,
    as_bytes,
    received,
    require_little_text,
    require_short_segment,
    translated_name,
)
from topicbtg.server.workers import Client, Workers
from topicbtg.translation.file_translation import translate_file, translated_file

_AUTO = "auto"
_FORM_BYTES = 10_000
"""Room for the rest of a form beside its file."""
_WAITING_FILES = 10
"""Downloads may hold as many bytes as this many of the largest files."""


@record
class _Page(InputFile):
    """HTML that is text already, whatever encoding it declares."""

    html: str = ""

    @property
    def name(self) -> str:
        return "q"

    def content(self) -> bytes:
        return b""

    def decode(self, content: bytes, declared: str | None) -> str:
        return self.html


def routes(translator: Translator, workers: Workers, settings: Settings) -> APIRouter:
    router = APIRouter(tags=["LibreTranslate"])
    source, target = translator.source_language, translator.target_language
    names = Locale("en").languages
    listed = [
        Language(code=code, name=names.get(code, code), targets=[target] if code == source else [])
        for code in dict.fromkeys((source, target))
    ]

    @router.get("/languages")
    async def languages() -> list[Language]:
        """The model's two languages."""
        return listed

    keyed = [offer_bearer()] if settings.api_key is not None else []
    downloads = Downloads(_WAITING_FILES * settings.max_file_bytes)
    example = {"q": "...", "source": source, "target": target}

    @router.post(
        "/translate",
        dependencies=keyed,
        response_model=Answer,
        responses=documented(400, 403, 413, 503),
        openapi_extra=bodies.documented_body(Query, example, bodies.JSON, bodies.FORM, bodies.MULTIPART),
    )
    async def translate(request: Request) -> Response:
        """Translates text or HTML."""
        query = await bodies.read_json_or_form(request, Query, settings.max_bytes)
        await _require_key(request, query.api_key, settings)
        if _is_weblates_check(query) and (source, target) != ("en", "de"):
            return JSONResponse({"translatedText": query.q})
        _require_languages(translator, query.source, query.target)
        return await workers.answer(request, lambda client: _answer(translator, query, client))

    @router.post(
        "/suggest",
        dependencies=keyed,
        response_model=Accepted,
        responses=documented(400, 403, 413, 503),
        openapi_extra=bodies.documented_body(
            Suggestion, example | {"s": "..."}, bodies.JSON, bodies.FORM, bodies.MULTIPART
        ),
    )
    async def suggest(request: Request) -> Response:
        """Learns a better translation of a text, if the server was started with --learn."""
        suggestion = await bodies.read_json_or_form(request, Suggestion, settings.max_bytes)
        await _require_key(request, suggestion.api_key, settings)
        require_learning(settings)
        _require_languages(translator, suggestion.source, suggestion.target)
        return await workers.answer(request, lambda _: _learn(translator, suggestion))

    @router.post(
        "/detect",
        dependencies=keyed,
        responses=documented(400, 403, 413, 503),
        openapi_extra=bodies.documented_body(
            Sample, {"q": "..."}, bodies.JSON, bodies.FORM, bodies.MULTIPART
        ),
    )
    async def detect_language(request: Request) -> list[Detected]:
        """Tells which of the model's two languages a text is in."""
        sample = await bodies.read_json_or_form(request, Sample, settings.max_bytes)
        await _require_key(request, sample.api_key, settings)
        language, share = await workers.run(request, lambda _: detect(translator, sample.q))
        return [Detected(language=language, confidence=round(100 * share))]

    @router.post(
        "/translate_file",
        dependencies=keyed,
        responses=documented(400, 403, 413, 503),
        openapi_extra=bodies.documented_body(
            FileForm, {"source": source, "target": target}, bodies.MULTIPART
        ),
    )
    async def translate_upload(request: Request) -> FileAnswer:
        """Translates a file of any format that `topicbtg translate` reads."""
        most = settings.max_file_bytes + _FORM_BYTES
        query, name, content = await bodies.read_form_with_file(request, FileQuery, most)
        await _require_key(request, query.api_key, settings)
        _require_languages(translator, query.source, query.target)

        def translated(client: Client) -> tuple[str, bytes]:
            file = received(name, content, query.encoding, translator, settings)
            return translated_name(file), _translate_upload(translator, file, settings, client)

        key = downloads.hold(*await workers.run(request, translated))
        return FileAnswer(translatedFileUrl=f"{request.base_url}download_file/{quote(key, safe='')}")

    @router.get("/download_file/{key}", response_class=Response)
    async def download(key: str) -> Response:
        """Gives a translated file, once. Its address is the only key that it needs."""
        return downloads.take(key)

    return router


async def _require_key(request: Request, given: str | None, settings: Settings) -> None:
    if not is_admitted(given or await bearer_key(request), settings.api_key):
        raise HTTPException(403, "The API key is missing or wrong. Send it as `api_key`.")


def _require_languages(translator: Translator, source: str, target: str) -> None:
    own_source, own_target = translator.source_language, translator.target_language
    if base_language(source) not in (_AUTO, own_source) or base_language(target) != own_target:
        raise HTTPException(
            400,
            f"This model translates {own_source} to {own_target}, not {source[:20]!r} to {target[:20]!r}.",
        )


def _learn(translator: Translator, suggestion: Suggestion) -> Accepted:
    """`/translate` works line by line, so a suggestion with as many lines is learnt line by line too."""
    sources, targets = (list(filter(str.strip, text.split("\n"))) for text in (suggestion.q, suggestion.s))
    if len(sources) != len(targets) or not sources:
        sources, targets = [suggestion.q], [suggestion.s]
    if len(sources) > MOST_PAIRS:
        raise HTTPException(413, f"The suggestion has {len(sources):,} lines. Send at most {MOST_PAIRS:,}.")
    translator.learn(sources, targets)
    return Accepted()


def _is_weblates_check(query: Query) -> bool:
    """Weblate saves a service only if it answers this request, whichever languages the service lists."""
    return (query.source, query.target) == ("en", "de") and query.q in ("test", ["test"])


def _answer(translator: Translator, query: Query, client: Client) -> Answer:
    texts = [query.q] if isinstance(query.q, str) else query.q
    if query.format == "html":
        bodies.require_few_lines(len(texts))
        versions = [[_translate_html(translator, text, client)] for text in texts]
    else:
        bodies.require_few_lines(sum(text.count("\n") + 1 for text in texts))
        versions = _translate_texts(translator, texts, query.alternatives + 1, client)
    best, others = [each[0] for each in versions], [each[1:] for each in versions]
    is_batch = isinstance(query.q, list)
    answer = Answer(translatedText=best if is_batch else best[0])
    if query.alternatives:
        answer.alternatives = others if is_batch else others[0]
    if base_language(query.source) == _AUTO:
        assumed = AssumedLanguage(language=translator.source_language)
        answer.detectedLanguage = [assumed] * len(texts) if is_batch else assumed
    return answer


def _translate_texts(translator: Translator, texts: list[str], count: int, client: Client) -> list[list[str]]:
    """Up to `count` versions of each text. The nth takes every line's nth translation, or its last."""
    documents = [text.split("\n") for text in texts]
    found = stoppable_stream(translator, documents, client, nbest=count, features=False)
    versions = []
    for lines in documents:
        choices = [
            [_spaced_like(line, each.text) for each in translations]
            for line, translations in zip(lines, islice(found, len(lines)), strict=True)
        ]
        ranks = range(max(map(len, choices)))
        versions.append(["\n".join(each[min(rank, len(each) - 1)] for each in choices) for rank in ranks])
    return versions


def _spaced_like(line: str, translation: str) -> str:
    """Keeps indentation, and the carriage return of a CRLF."""
    before, _, after = line.partition(line.strip()) if line.strip() else (line, "", "")
    return before + translation + after


def _translate_upload(translator: Translator, file: Upload, settings: Settings, client: Client) -> bytes:
    def best(documents: Iterable[Sequence[str | Segment]]) -> Iterator[Translation]:
        documents = list(documents)
        sizes = [len(each if isinstance(each, str) else each.text) for lines in documents for each in lines]
        require_little_text(file, len(sizes), sum(sizes), settings)
        require_short_segment(file, max(sizes, default=0))
        return (each[0] for each in client.while_waiting(translator.stream(documents, features=False)))

    return as_bytes(translated_file(file, best, translator._stored).content)


def _translate_html(translator: Translator, html: str, client: Client) -> str:
    page = _Page(None, "html", "utf-8", translator.source_language, translator.target_language, html=html)
    return translate_file(
        page,
        lambda documents: (
            each[0] for each in client.while_waiting(translator.stream(documents, features=False))
        ),
    )
