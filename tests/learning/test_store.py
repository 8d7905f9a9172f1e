"""An acknowledged correction is never lost, whoever else is at work."""

import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.commands import disk_full_at, started
from support.corpora import write_lines
from topicbtg import ModelError, Translator
from topicbtg.learning.store import Analysis, CorrectionStore

LEARNER = """
import itertools, sys, topicbtg
translator = topicbtg.Translator.load(sys.argv[1])
for number in itertools.count():
    translator.learn([f"chat {sys.argv[2]}{number}"], [f"tomcat {sys.argv[2]}{number}"])
    print(number, flush=True)
"""


def stored(cli, model):
    return [line.split("\t")[2:4] for line in cli("learn", model=model, list=True).lines]


def test_processes_that_learn_at_once_and_are_killed_lose_nothing_acknowledged(cli, old_model):
    reader = Translator.load(old_model)
    with (
        started(old_model, "a", python=("-c", LEARNER)) as one,
        started(old_model, "b", python=("-c", LEARNER)) as two,
    ):
        for process, name in ((one, "a"), (two, "b")):
            for _ in range(15):
                number = int(process.stdout.readline())
                assert reader.translate([f"chat {name}{number}"])[0].text == f"tomcat {name}{number}"
        acknowledged = []
        for process, name in ((one, "a"), (two, "b")):
            process.send_signal(signal.SIGKILL)
            acknowledged += [f"chat {name}{int(number)}" for number in [*range(15), *process.stdout]]
    assert set(acknowledged) <= {source for source, _ in stored(cli, old_model)}


def test_threads_share_a_translator(cli, old_model):
    translator = Translator.load(old_model)

    def learn_and_translate(number):
        translator.learn([f"chat n{number}"], [f"tomcat n{number}"])
        return translator.translate([f"chat n{number}", "Le chat voit la poire."])[0].text

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(learn_and_translate, range(40))) == [f"tomcat n{each}" for each in range(40)]


def test_a_full_disk_refuses_the_new_pairs_and_keeps_the_old(cli, old_model):
    translator = Translator.load(old_model)
    translator.learn(["chat"], ["tomcat"])
    many = [f"Le chien voit la pomme {number}." for number in range(500)]
    size = (old_model / "corrections.sqlite").stat().st_size
    with disk_full_at(size), pytest.raises(ModelError, match="Nothing was changed"):
        translator.learn(many, many)
    assert stored(cli, old_model) == [["chat", "tomcat"]]
    assert translator.learn(["chien"], ["hound"]) == [2]


def test_a_translator_follows_a_file_that_is_replaced_or_deleted(old_model, tmp_path):
    translator, path = Translator.load(old_model), old_model / "corrections.sqlite"
    translator.learn(["xyzzy"], ["old"])
    shutil.copy(path, tmp_path / "backup")
    translator.learn(["xyzzy"], ["new"])
    assert translator.translate(["xyzzy !"])[0].text == "new!"
    (tmp_path / "backup").replace(path)
    assert translator.translate(["xyzzy !"])[0].text == "old!"
    path.unlink()
    assert translator.translate(["xyzzy !"])[0].text == "xyzzy!"


def test_pairs_analysed_under_other_rules_are_analysed_again(old_model):
    Translator.load(old_model).learn(["xyzzy"], ["gadget"])
    with closing(sqlite3.connect(old_model / "corrections.sqlite")) as connection, connection:
        connection.execute("UPDATE pairs SET rules = '1', words = 'nonsense'")
    assert Translator.load(old_model).translate(["xyzzy !"])[0].text == "gadget!"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 2", "newer topicbtg"),
        ("PRAGMA application_id = 7", "another program"),
        ("UPDATE about SET languages = 'de to en'", "from de to en"),
        ("DROP TABLE pairs", "cannot be used"),
        (None, "Restore it"),
    ],
)
def test_a_file_that_is_not_ours_is_named_and_left_alone(cli, old_model, damage, message):
    path = old_model / "corrections.sqlite"
    Translator.load(old_model).learn(["chat"], ["tomcat"])
    if damage:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(damage)
    else:
        path.write_text("not a database, though long enough to be taken for one" * 9)
    before = path.read_bytes()
    cli("translate", model=old_model, stdin="chat\n").assert_refused(path.name, message)
    with pytest.raises(ModelError, match=message):
        Translator.load(old_model).learn(["chien"], ["hound"])
    assert path.read_bytes() == before


def test_the_command_learns_lists_exports_and_forgets(cli, old_model, tmp_path):
    source = write_lines(tmp_path / "new.fr", ["chat", "", "chien <&>", "The cat sees the pear.", "roi"])
    target = write_lines(tmp_path / "new.en", ["tomcat", "", "hound\x1b <&>", "Le chat voit la poire.", ""])
    notices = cli("learn", model=old_model, source=source, target=target).notices
    assert all(part in notices for part in ("Learnt 2 pairs", "line 4", "swapped", "line 5", "empty"))
    both = [["chat", "tomcat"], ["chien <&>", "hound\\x1b <&>"]]
    assert stored(cli, old_model) == both

    cli("learn", model=old_model, export=tmp_path / "all.tmx").ok()
    cli("learn", model=old_model, forget=["1", "77"]).assert_refused("77")
    assert "1 pair" in cli("learn", model=old_model, forget="chat").notices
    assert stored(cli, old_model) == both[1:]
    cli("learn", model=old_model, forget="all").ok()
    assert b"tomcat" not in (old_model / "corrections.sqlite").read_bytes()
    cli("learn", model=old_model, corpus=tmp_path / "all.tmx").ok()
    assert stored(cli, old_model) == both


def test_swapped_files_and_unclear_commands_are_refused(cli, old_model, toy):
    cli("learn", model=old_model, source=toy["target"], target=toy["source"]).assert_refused("swapped")
    cli("learn", model=old_model).assert_refused("--corpus")
    cli("learn", model=old_model, source=toy["source"]).assert_refused("--target")
    cli("learn", model=old_model, export=old_model / "corrections.sqlite").assert_refused("--export")
    assert stored(cli, old_model) == []


def test_corrections_can_be_kept_outside_the_model(cli, old_model, tmp_path):
    pairs, path = write_lines(tmp_path / "pairs.tsv", ["chat\ttomcat"]), tmp_path / "mine.sqlite"
    cli("learn", model=old_model, corpus=pairs, corrections=path).ok()
    assert cli("translate", model=old_model, corrections=path, stdin="chat\n").lines == ["tomcat"]
    assert cli("translate", model=old_model, stdin="chat\n").lines == ["cat"]


def test_learning_the_same_pairs_again_adds_none_whatever_their_contexts(old_model):
    translator = Translator.load(old_model)
    first, again = (translator.learn(["clé"] * 2, ["wrench", "clef"], contexts=["a", "b"]) for _ in range(2))
    assert again == first


def test_a_backup_that_is_copied_over_the_file_and_taught_further_is_noticed(old_model):
    translator, path = Translator.load(old_model), old_model / "corrections.sqlite"
    translator.learn(["chien"], ["hound"])
    backup = path.read_bytes()
    translator.learn(["xyzzy"], ["gadget"])
    assert "gadget" in translator.translate(["Le chat voit la xyzzy rouge."])[0].text
    path.write_bytes(backup)
    other = Translator.load(old_model)
    other.learn(["plugh"], ["wombat"])
    other.learn(["xyzzy"], ["widget"])
    assert "wombat" in translator.translate(["Le chat voit la plugh rouge."])[0].text


@pytest.mark.parametrize("forgotten", [[], [1], [3], [5], [2, 3]])
def test_analyses_come_in_order_beside_their_ids_whatever_was_forgotten(tmp_path, forgotten):
    store = CorrectionStore(tmp_path / "c.sqlite", "fr", "en")
    # The sources sort the other way round, so an answer in the order of their index would show.
    store.add((f"{9 - n}", "t", "", Analysis("r", f"é{n}", f"f{n} F{n}" * (n % 2))) for n in range(1, 6))
    store.forget(forgotten)
    with store.reading() as snapshot:
        for after in range(4):
            kept = [n for n in range(after + 1, 6) if n not in forgotten]
            ids, words, forms = snapshot.analyses(after, "r")
            assert list(ids) == kept
            assert words.decode().split("\n") == [f"é{n}" for n in kept]
            assert forms == " ".join(f"f{n} F{n}" for n in kept if n % 2)
        assert snapshot.analyses(0, "other rules") is None
