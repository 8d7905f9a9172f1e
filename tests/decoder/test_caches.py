"""A searcher forgets its caches when they outgrow their limit, and no result may depend on that."""

import pytest

import topicbtg
from support.commands import lines_of
from topicbtg.decoder import _chart, search


@pytest.mark.parametrize("system", ["baseline", "topics", "full"])
def test_evicting_the_caches_changes_no_result(sample, sample_model, monkeypatch, system):
    lines, make_searcher = lines_of(sample.test.source)[:30], _chart.Searcher

    def translate(cache_bytes):
        searchers = []

        def watched(*arguments):
            searchers.append(make_searcher(*arguments))
            return searchers[-1]

        monkeypatch.setattr(search, "CACHE_BYTES", cache_bytes)
        monkeypatch.setattr(_chart, "Searcher", watched)
        translator = topicbtg.Translator.load(sample_model, system=system)
        # The long line has several sentences, whose derivations must outlive an eviction between them.
        lists = translator.nbest([*lines, " ".join(lines[:6])], 4, alternatives=2)
        return lists, sum(searcher.evictions for searcher in searchers)

    expected, evictions = translate(1 << 30)
    assert evictions == 0
    always, every_time = translate(0)
    assert every_time >= len(lines) - 1
    assert always == expected
    limits = (1 << bits for bits in range(12, 24))
    sometimes, now_and_then = next(run for run in map(translate, limits) if run[1] < every_time / 2)
    assert now_and_then > 0
    assert sometimes == expected
