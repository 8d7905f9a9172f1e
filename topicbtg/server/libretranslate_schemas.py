"""The requests and answers of LibreTranslate's routes."""

from typing import Literal

from pydantic import BaseModel, Field

from topicbtg.server.settings import MOST_TRANSLATIONS


# Fields that we do not know are ignored, because clients send those of other LibreTranslate versions.
class Query(BaseModel):
    q: str | list[str] = Field(description="A text, or a list of texts. Each is one document.")
    source: str = Field(description="The model's source language, or `auto`.")
    target: str = Field(description="The model's target language.")
    format: Literal["text", "html", ""] | None = "text"
    alternatives: int = Field(
        default=0, ge=0, lt=MOST_TRANSLATIONS, description="Runners-up to add. HTML has none."
    )
    api_key: str | None = None


class Suggestion(BaseModel):
    q: str = Field(description="The source text.")
    s: str = Field(description="Its better translation.")
    source: str
    target: str
    api_key: str | None = None


class Sample(BaseModel):
    q: str
    api_key: str | None = None


class Detected(BaseModel):
    language: str = Field(description="The likelier of the model's two languages.")
    confidence: float = Field(description="The percentage of the words that the model knows in it.")


class FileQuery(BaseModel):
    source: str
    target: str
    encoding: str = Field(default="utf-8", max_length=40)
    api_key: str | None = None


class FileForm(FileQuery):
    file: str = Field(description="Its name gives its format.", json_schema_extra={"format": "binary"})


class FileAnswer(BaseModel):
    translatedFileUrl: str = Field(description="It can be fetched once.")


class Accepted(BaseModel):
    success: bool = True


class AssumedLanguage(BaseModel):
    language: str
    confidence: float = Field(
        default=0, description="Always 0: the model has one source language, so nothing is detected."
    )


class Answer(BaseModel):
    """Each field is a list with an item for each text, if `q` was a list."""

    translatedText: str | list[str]
    alternatives: list[str] | list[list[str]] | None = None
    detectedLanguage: AssumedLanguage | list[AssumedLanguage] | None = None


class Language(BaseModel):
    code: str
    name: str
    targets: list[str]
