import shutil
from contextlib import contextmanager

import pytest

from topicbtg.data.demo import apt, libreoffice
from topicbtg.data.demo.libreoffice import fetch_libreoffice_help
from topicbtg.data.demo.sample import write_sample
from topicbtg.data.demo.splits import CorpusUnavailable
from topicbtg.data.progress import Reporter

# Like a machine with stale lists and no root: it downloads only after an update of private lists.
APT_GET = """
while [ "$1" = -c ] || [ "$1" = -o ]; do
    case $2 in Dir::State::lists=*) lists=${{2#*=}};; Dir::Cache=*) cache=${{2#*=}};; esac
    shift 2
done
[ -d "$lists/partial" ] && [ -d "$cache" ] || {{ echo "E: Permission denied" >&2; exit 100; }}
if [ "$1" = update ]; then {update}; exit; fi
shift
for package; do
    [ -f "$lists/Packages" ] || {{ echo "E: Unable to locate package $package" >&2; exit 100; }}
    echo "$package" > "$package.deb"
done
"""
GOOD_UPDATE = ': > "$lists/Packages"'


class Machine:
    """A search path of stand-in programs. A package is a folder, and its .deb holds that folder's name."""

    def __init__(self, folder):
        self.programs, self.packages = folder / "bin", folder / "packages"
        self.programs.mkdir()
        for program in ("cp", "sleep"):
            (self.programs / program).symlink_to(shutil.which(program))
        self.set_update(GOOD_UPDATE)
        self.install("dpkg-deb", f'read name < "$2"; cp -R "{self.packages}/$name/." "$3"')

    def install(self, program, script):
        (self.programs / program).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / program).chmod(0o755)

    def set_update(self, script):
        self.install("apt-get", APT_GET.format(update=script))

    def publish(self, language, word, pages):
        text = (
            self.packages / f"libreoffice-help-{language.lower()}/usr/share/libreoffice/help/{language}/text"
        )
        shutil.rmtree(text, ignore_errors=True)
        text.mkdir(parents=True)
        for page in range(pages):
            body = "".join(f'<p id="par{n}">{word} {page}.{n}</p>' for n in range(6))
            html = f'<div id="DisplayArea">{body}<p id="boilerplate">{word}</p></div>'
            (text / f"{page}.html").write_text(html, "utf-8")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    machine.publish("zh-CN", "段落", pages=10)
    machine.publish("en-US", "Paragraph", pages=10)
    monkeypatch.setenv("PATH", str(machine.programs))
    monkeypatch.setattr(libreoffice, "HELD_OUT_LINES", 12)
    return machine


@pytest.fixture
def fetch(machine, tmp_path):
    return lambda: fetch_libreoffice_help(tmp_path / "我的 corpus", Reporter())


def contents(corpus):
    return [path.read_text("utf-8") for path in corpus.files]


def test_pages_become_three_parallel_sets_with_boilerplate_only_in_train(fetch):
    corpus = fetch()
    for split, length in [(corpus.train, 6 * 7), (corpus.dev, 12), (corpus.test, 12)]:
        targets = split.target.read_text("utf-8").splitlines()
        assert len(targets) == length
        assert split.source.read_text("utf-8").replace("段落", "Paragraph").splitlines() == targets
        assert ("Paragraph" in targets) == (split == corpus.train)
        for name, target in zip(split.docs.read_text("utf-8").splitlines(), targets, strict=True):
            assert target == "Paragraph" or target.startswith(f"Paragraph {name}.")
    assert "MPL-2.0" in corpus.description


def test_each_task_reports_all_of_its_progress(machine, tmp_path):
    totals = []

    class Recorder(Reporter):
        @contextmanager
        def task(self, name):
            shares = []
            yield shares.append
            totals.append(sum(shares))

    fetch_libreoffice_help(tmp_path / "corpus", Recorder())
    assert totals == pytest.approx([1, 1])


def test_a_second_run_needs_no_apt(machine, fetch):
    first = fetch()
    (machine.programs / "apt-get").unlink()
    assert fetch() == first


@pytest.mark.parametrize(
    "damage",
    [lambda path: path.unlink(), lambda path: path.write_text("cut"), lambda path: write_sample(path.parent)],
    ids=["missing", "truncated", "replaced by the sample"],
)
def test_damaged_files_are_made_again(fetch, damage):
    corpus = fetch()
    whole = contents(corpus)
    damage(corpus.dev.target)
    assert contents(fetch()) == whole


def test_a_dead_unrelated_source_does_no_harm(machine, fetch):
    machine.set_update(f'{GOOD_UPDATE}; echo "E: Some repository has no Release file" >&2; exit 100')
    assert all(contents(fetch()))


@pytest.mark.parametrize("program", ["apt-get", "dpkg-deb"])
def test_a_missing_program_is_named(machine, fetch, program):
    (machine.programs / program).unlink()
    with pytest.raises(CorpusUnavailable, match=f"has no {program}"):
        fetch()


@pytest.mark.parametrize(
    ("update", "reason"),
    [
        ('echo "W: Temporary failure resolving" >&2', "Temporary failure resolving"),
        ("true", "Unable to locate package libreoffice-help-zh-cn"),
    ],
    ids=["no network", "no such package"],
)
def test_apts_complaint_is_the_reason_and_nothing_is_written(machine, tmp_path, update, reason):
    machine.set_update(update)
    with pytest.raises(CorpusUnavailable, match=reason):
        fetch_libreoffice_help(tmp_path / "corpus", Reporter())
    assert not (tmp_path / "corpus").exists()


def test_a_hanging_apt_is_given_up(machine, fetch, monkeypatch):
    machine.set_update("exec sleep 60")
    monkeypatch.setattr(apt, "COMMAND_TIMEOUT_SECONDS", 0.2)
    with pytest.raises(CorpusUnavailable, match="apt-get did not finish"):
        fetch()


def test_a_damaged_package_is_named(machine, fetch):
    machine.install("dpkg-deb", 'echo "unexpected end of file" >&2; exit 2')
    with pytest.raises(CorpusUnavailable, match=r"en-us\.deb could not be unpacked \(unexpected end"):
        fetch()


def test_packages_without_html_pages_are_refused(machine, fetch):
    machine.publish("zh-CN", "段落", pages=0)
    with pytest.raises(CorpusUnavailable, match=r"too few translated HTML pages \(0\)"):
        fetch()
