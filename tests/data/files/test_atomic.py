import os
import stat
from pathlib import Path

import pytest

from support.commands import disk_full_at
from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing


@pytest.fixture
def old(tmp_path):
    (tmp_path / "file").write_text("old")
    return tmp_path / "file"


def test_the_new_text_appears_only_at_the_end(old):
    with replacing(old) as file:
        file.write("新\n")
        file.flush()
        assert old.read_text() == "old"
    assert old.read_bytes() == "新\n".encode()
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt, BrokenPipeError])
def test_an_error_passes_through_and_leaves_the_old_file_alone(old, error):
    with pytest.raises(error), replacing(old) as file:
        file.write("new")
        raise error
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("size", [100, 100_000])
def test_a_full_disk_is_named_and_leaves_the_old_file_alone(old, size):
    with pytest.raises(InputError, match="file cannot be written"), disk_full_at(10), replacing(old) as file:
        file.write("x" * size)
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_a_link_stays_a_link_and_a_private_file_stays_private(old):
    link = old.with_name("link")
    link.symlink_to(old)
    old.chmod(0o600)
    with replacing(link) as file:
        file.write("new")
    assert link.is_symlink()
    assert old.read_text() == "new"
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


def test_a_pipe_is_written_in_place(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(pipe) as file:
            file.write("new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", [".", "absent/file"])
def test_a_path_that_cannot_be_a_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot be written"), replacing(tmp_path / name):
        pass


@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"])
@pytest.mark.parametrize("through_a_link", [False, True])
def test_an_open_descriptor_is_written_where_it_stands_and_stays_open(old, folder, through_a_link):
    if not Path(folder).is_dir():
        pytest.skip(f"this system has no {folder}")
    with old.open("a") as log:
        path = Path(folder, str(log.fileno()))
        if through_a_link:
            old.with_name("link").symlink_to(path)
            path = old.with_name("link")
        with replacing(path) as first, replacing(path) as second:
            for file, line in ((first, "1\n"), (second, "2\n"), (first, "3\n")):
                file.write(line)
        log.write("end")
    assert old.read_text() == "old1\n2\n3\nend"


def test_a_descriptor_that_is_closed_or_only_for_reading_is_refused(old):
    with old.open() as reader:
        for number in (reader.fileno(), 987):
            with (
                pytest.raises(InputError, match="not open for writing"),
                replacing(Path(f"/dev/fd/{number}")),
            ):
                pass
    assert old.read_text() == "old"


def test_the_longest_name_that_a_file_can_have_is_written(tmp_path):
    with replacing(tmp_path / ("文" * 85)) as file:
        file.write("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]
