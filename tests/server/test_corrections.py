import pytest

from support.corpora import write_lines
from support.server import serving
from topicbtg import Translator

PAIR = {"sources": ["chat"], "targets": ["tomcat"]}
SUGGESTION = {"q": "chien\nroi", "s": "hound\nmonarch", "source": "fr", "target": "en"}


def translated(server, *lines):
    return [
        each["text"] for each in server.ask("/api/translate", {"lines": list(lines)}).ok()["translations"]
    ]


@pytest.fixture
def learner(old_model):
    with serving(Translator.load(old_model), learns=True) as server:
        yield server


def test_a_server_learns_only_when_started_to(server):
    server.ask("/api/learn", PAIR).assert_refused(403, "--learn")
    server.ask("/suggest", SUGGESTION).assert_refused(403, "--learn")
    assert not server.ask("/api/model").ok()["learns"]


def test_learning_needs_the_key(old_model):
    with serving(Translator.load(old_model), learns=True, api_key="sesame") as server:
        server.ask("/api/learn", PAIR).assert_refused(401, "API key")
        server.ask("/suggest", SUGGESTION).assert_refused(403, "API key")
        assert not (old_model / "corrections.sqlite").exists()
        assert server.ask("/suggest", SUGGESTION | {"api_key": "sesame"}).ok() == {"success": True}


def test_both_routes_and_the_command_teach_a_running_server(learner, cli, old_model, tmp_path):
    assert translated(learner, "chat") == ["cat"]
    assert learner.ask("/api/learn", PAIR).ok() == {"ids": [1]}
    learner.ask("/suggest", SUGGESTION).ok()
    cli("learn", model=old_model, corpus=write_lines(tmp_path / "more.tsv", ["fille\tlass"])).ok()
    assert translated(learner, "chat", "chien", "roi", "fille") == ["tomcat", "hound", "monarch", "lass"]


def test_bad_pairs_are_refused(learner):
    learner.ask("/api/learn", {"sources": ["chat"], "targets": [""]}).assert_refused(400, "empty")
    learner.ask("/api/learn", {"sources": ["chat"], "targets": []}).assert_refused(400, "0 targets")
    learner.ask("/suggest", SUGGESTION | {"target": "de"}).assert_refused(400, "fr to en")


def test_a_prefix_is_completed_as_in_python(server, translator):
    line, prefix = "La fille aime la soupe verte.", "That lass lik"
    answer = server.ask("/api/complete", {"line": line, "prefix": prefix}).ok()
    assert answer["text"] == translator.complete(line, prefix).text == "That lass likes the green soup."
