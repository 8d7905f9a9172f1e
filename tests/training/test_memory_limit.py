import pytest

from topicbtg import InputError
from topicbtg.training import memory
from topicbtg.training.memory import memory_bytes


@pytest.mark.parametrize(
    ("given", "size"),
    [
        ("8G", 8 * 10**9),
        (" 8 gb ", 8 * 10**9),
        ("1.5GiB", 3 << 29),
        ("1500M", 15 * 10**8),
        ("2t", 2 * 10**12),
        ("3000000000", 3 * 10**9),
        (10**9, 10**9),
    ],
)
def test_a_size_is_read_as_people_type_it(given, size):
    assert memory_bytes(given) == size


@pytest.mark.parametrize(
    "given", ["", "8", "999M", "-8G", "8,5G", "half", "9" * 400 + "G", "9" * 5000, 8, 2e9]
)
def test_any_other_limit_is_refused_with_an_example(given):
    with pytest.raises(InputError, match="such as 8G"):
        memory_bytes(given)


def test_the_default_is_half_of_the_container_if_that_is_smaller(tmp_path, monkeypatch):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [limit])
    monkeypatch.setattr(memory.os, "sysconf", {"SC_PAGE_SIZE": 4000, "SC_PHYS_PAGES": 4 * 10**6}.get)
    assert memory_bytes(None) == 8 * 10**9
    for text, expected in (("max\n", 8 * 10**9), ("6000000000\n", 3 * 10**9), ("1000000\n", 10**9)):
        limit.write_text(text)
        assert memory_bytes(None) == expected
