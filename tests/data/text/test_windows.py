import pytest

from topicbtg.data.errors import InputError
from topicbtg.data.text.windows import require_window, windows


@pytest.mark.parametrize("lines", [0, 1, 7, 50])
@pytest.mark.parametrize("reach", [1, 2, 5, 100])
def test_the_runs_cover_the_text_once_and_each_line_sees_its_neighbours(lines, reach):
    found = list(windows(lines, reach))
    assert [line for run, _ in found for line in run] == list(range(lines))
    for run, window in found:
        for line in run:
            assert {near for near in range(lines) if abs(near - line) <= reach} <= set(window)
        assert set(window) <= set(range(lines))


@pytest.mark.parametrize("reach", [1, 10, 1000])
def test_no_line_is_read_more_than_six_times(reach):
    assert sum(len(window) for _, window in windows(10_000, reach)) <= 6 * 10_000


@pytest.mark.parametrize(("window", "has_docs"), [(0, False), (-1, False), (10_001, False), (5, True)])
def test_a_bad_window_is_refused(window, has_docs):
    with pytest.raises(InputError, match="--window"):
        require_window(window, has_docs)
