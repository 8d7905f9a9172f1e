"""A weight that no feature reads would be tuned and stored to no effect, so it is an error."""

from dataclasses import replace

import pytest

import topicbtg
from topicbtg.decoder.systems import SYSTEMS


@pytest.mark.parametrize("system", ["baseline", "topics", "full"])
@pytest.mark.parametrize("name", ["wrods", "LM", "target_cosines"])
def test_a_weight_that_no_feature_claims_is_an_error(sample_model, monkeypatch, system, name):
    weights = {**SYSTEMS[system].default_weights, name: 1.0}
    monkeypatch.setitem(SYSTEMS, system, replace(SYSTEMS[system], default_weights=weights))
    with pytest.raises(ValueError, match=f"no feature claims the weight {name}$"):
        topicbtg.Translator.load(sample_model, system=system)
