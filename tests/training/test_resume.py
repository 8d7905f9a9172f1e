"""Training that is stopped leaves the old model whole, and the same command finishes the job."""

import json
import signal
from contextlib import contextmanager

import pytest

import topicbtg
from support.commands import PATIENCE, contents, disk_full_at, manifest, started, toy_documents
from support.corpora import QUICK, write_parallel

_STOPPED_IN_THE_THIRD_STAGE = """
import signal, sys, threading, time
from contextlib import contextmanager
from topicbtg.cli.main import main
from topicbtg.cli.terminal import TerminalReporter

stop, stages = int(sys.argv.pop(1)), []
def stop_now(share):
    # A stage that would go on for ever. Python misses a signal that comes just as it starts to wait.
    while True:
        signal.pthread_kill(threading.main_thread().ident, stop)
        time.sleep(0.2)

def interrupt_once(*_):
    signal.signal(signal.SIGINT, lambda *_: None)
    raise KeyboardInterrupt

@contextmanager
def task(self, name):
    stages.append(name)
    yield stop_now if len(stages) >= 3 else lambda share: None

TerminalReporter.task = task
signal.signal(signal.SIGINT, interrupt_once)
main()
"""


@pytest.fixture(scope="module")
def new_text(tmp_path_factory):
    return write_parallel(tmp_path_factory.mktemp("new"), "new", toy_documents(seed=2))


@pytest.fixture(scope="module")
def new_model(new_text, tmp_path_factory):
    model = tmp_path_factory.mktemp("new") / "model"
    topicbtg.train(model, source_lang="fr", target_lang="en", **new_text, settings=QUICK, threads=1)
    return model


def stages(result):
    """The stages that were kept, and those that ran."""
    lines = [line for line in result.ok().err.splitlines() if not line.startswith("Note: ")]
    kept = [line for line in lines if "(unchanged)" in line]
    return kept, [line for line in lines if line not in kept]


def assert_whole(cli, model, original):
    assert manifest(model) == manifest(original)
    cli("info", model=model, verify=True).ok()
    ours, theirs = (cli("translate", model=each, stdin="Le chat voit.").lines for each in (model, original))
    assert ours == theirs


def assert_tidy(model):
    assert {path.name for path in model.iterdir()} == {"manifest.json", "parts"}
    named = {part["folder"] for part in manifest(model)["parts"].values()}
    assert {path.name for path in (model / "parts").iterdir()} == named


def test_the_same_command_again_builds_nothing(train, toy_model, old_model):
    kept, ran = stages(train())
    assert kept
    assert not ran
    assert manifest(old_model) == manifest(toy_model)


def test_a_changed_setting_rebuilds_only_what_it_decides(train, toy_model, old_model):
    train(["lm.order=3"]).ok()
    before, after = manifest(toy_model)["parts"], manifest(old_model)["parts"]
    assert after["lm"] != before["lm"]
    for part in ("text", "links", "source-topics"):
        assert after[part] == before[part]
    assert_tidy(old_model)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes(cli, train, toy_model, old_model, new_text, new_model, stop, status):
    arguments = [f"--{role}={path}" for role, path in new_text.items()]
    arguments += [f"--set={name}={value}" for name, value in QUICK.items()]
    arguments += [f"--model={old_model}", "--source-lang=fr", "--target-lang=en", "--threads=2"]
    with started(int(stop), "train", *arguments, python=("-c", _STOPPED_IN_THE_THIRD_STAGE)) as process:
        _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, errors
    assert b"Traceback" not in errors
    assert_whole(cli, old_model, toy_model)

    kept, ran = stages(train(**new_text))
    assert len(kept) >= 2
    assert ran
    assert contents(old_model) == contents(new_model)
    assert_tidy(old_model)


def test_a_full_disk_at_any_point_leaves_the_old_model(cli, train, toy_model, old_model, new_text, new_model):
    sizes = {file["size"] for files in contents(new_model).values() for file in files.values()}
    largest = [max(file["size"] for file in files.values()) for files in contents(new_model).values()]
    for limit in sorted({0, min(sizes), *(size - 1 for size in largest)}):
        with disk_full_at(limit):
            result = train(**new_text)
        result.assert_refused(old_model, "cannot be written")
        assert_whole(cli, old_model, toy_model)
        assert not list(old_model.rglob("*.partial"))
    kept, _ = stages(train(**new_text))
    assert kept
    assert contents(old_model) == contents(new_model)
    assert_tidy(old_model)


def test_a_full_disk_at_the_manifest_leaves_the_old_one(cli, train, toy_model, old_model):
    with disk_full_at(100):
        result = train()
    result.assert_refused(old_model / "manifest.json", "cannot be written")
    assert_whole(cli, old_model, toy_model)
    assert_tidy(old_model)


def test_an_unfinished_first_run_is_not_taken_for_a_model(cli, train, model):
    with disk_full_at(0):
        result = train()
    result.assert_refused(model)
    cli("translate", model=model).assert_refused("training did not finish")


def test_training_again_mends_damage(train, toy_model, old_model):
    options = next(old_model.glob("parts/phrases-*/options.npy"))
    options.write_bytes(options.read_bytes()[::-1])
    (old_model / "manifest.json").write_text(json.dumps("damaged"))
    _, ran = stages(train())
    assert len(ran) == 1
    assert options.read_bytes() == (toy_model / options.relative_to(old_model)).read_bytes()


def test_a_second_run_is_kept_out_while_translating_goes_on(cli, train, toy_model, old_model, new_text):
    class Intruder(topicbtg.Reporter):
        visits = 0

        @contextmanager
        def task(self, name):
            yield lambda share: None
            if not self.visits:
                self.visits += 1
                train().assert_refused("Another run", old_model)
                assert_whole(cli, old_model, toy_model)

    before = topicbtg.Translator.load(old_model)
    intruder = Intruder()
    topicbtg.train(
        old_model, source_lang="fr", target_lang="en", **new_text, settings=QUICK, reporter=intruder
    )
    assert intruder.visits == 1
    lines = ["Le chat voit la pomme rouge."]
    assert before.translate(lines) == topicbtg.Translator.load(toy_model).translate(lines)
    before.learn(lines, ["The cat spots the red apple."])
    assert before.translate(lines)[0].text == "The cat spots the red apple."
    assert before.complete("Un roi voit la pomme verte.", "A king sp").text.startswith("A king spots")
