"""A wrong argument of the public interface is an InputError that names it, and is found before any work."""

import inspect
import re
import shutil
from functools import partial

import numpy as np
import pytest

import topicbtg
from topicbtg import InputError, Translator
from topicbtg.models.store.part import Part

LINES = ["Le chat voit la pomme rouge."]
METHODS = {
    "translate": {"lines": LINES},
    "nbest": {"lines": LINES, "count": 2},
    "stream": {"documents": [LINES]},
    "topics": {"lines": LINES},
    "topic_words": {},
    "candidates": {"phrase": "chat"},
    "embed": {"phrases": ["chat"]},
}


@pytest.fixture
def calls(toy, toy_model, model, tmp_path, monkeypatch):
    """Each public function, with good values for the arguments that it needs."""
    monkeypatch.setattr(Part, "verify", lambda part, *names: names or pytest.fail("the model was hashed"))
    translator, copy = Translator.load(toy_model), shutil.copytree(toy_model, tmp_path / "copy")
    return {name: partial(getattr(translator, name), **given) for name, given in METHODS.items()} | {
        "load": partial(Translator.load, model=toy_model),
        "train": partial(topicbtg.train, model=model, source_lang="fr", target_lang="en", **toy),
        "tune": partial(topicbtg.tune, model=copy, source=toy["source"], references=toy["target"]),
        "evaluate": partial(topicbtg.evaluate, systems=toy["target"], references=toy["target"]),
    }


def wrong_values(annotation):
    is_number, is_flag = (re.search(rf"\b{kind}\b", str(annotation)) for kind in ("int", "bool"))
    yield object()
    yield "no" if is_flag else 2.5
    if is_number:
        yield from (-1, "two", np.array([1, 2]))
    if "PathLike" in str(annotation):
        yield from (b"bytes", [None])


@pytest.mark.parametrize("function", [*METHODS, "load", "train", "tune", "evaluate"])
def test_every_argument_of_a_wrong_type_or_range_is_named(calls, model, function):
    for name, parameter in inspect.signature(calls[function]).parameters.items():
        if (function, name) == ("stream", "cluster"):
            continue  # opened, and so checked, only when the first line is asked for
        for value in wrong_values(parameter.annotation):
            with pytest.raises(InputError, match=rf"(?<![-\w]){name}\b"):
                calls[function](**{name: value})
    assert not model.exists()


def test_a_count_of_0_is_named_as_python_names_it(calls):
    with pytest.raises(InputError, match=r"^count is 0; use a whole number from 1"):
        calls["nbest"](count=0)


def test_the_command_line_still_names_the_flag(cli, toy_model):
    cli("translate", model=toy_model, span_limit=-1).assert_refused("--span-limit is -1")


def test_a_single_metric_needs_no_list(calls):
    assert calls["evaluate"](metrics="chrf").as_dict() == calls["evaluate"](metrics=["chrf"]).as_dict()


def test_values_that_behave_as_the_right_type_are_accepted(calls, toy_model):
    class Notices:
        notice = print

    translator = calls["load"](model=str(toy_model), beam=np.int64(5), glossary=iter([]), reporter=Notices())
    options = {"topics": np.ones(3), "details": 1, "mbr": np.False_, "threads": None}
    for lines in (iter(LINES), np.array(LINES), tuple(LINES)):
        assert translator.nbest(lines, np.int32(1), **options)[0][0].text == "The cat sees the red apple."
