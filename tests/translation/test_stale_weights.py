"""Retraining on more or less text gives `full` the source-context features, or takes them away."""

import json

import pytest

import topicbtg

WITH_CONTEXT, WITHOUT_CONTEXT = ["context.min_tokens=1"], []


@pytest.mark.parametrize(
    ("before", "after"), [(WITH_CONTEXT, WITHOUT_CONTEXT), (WITHOUT_CONTEXT, WITH_CONTEXT)]
)
def test_weights_for_other_features_get_the_notice_and_the_defaults(
    cli, train, toy, old_model, before, after
):
    def tune(**options):
        files = {"source": toy["source"], "reference": toy["target"], "docs": toy["docs"]}
        cli("tune", model=old_model, rounds=1, threads=1, **files, **options).ok()

    def translate():
        return cli("translate", model=old_model, stdin="Le chat voit la pomme rouge.")

    train(before).ok()
    tune()
    tuned = topicbtg.Translator.load(old_model).weights
    train(after).ok()
    path = old_model / "weights" / "full.txt"
    written = path.read_text()
    path.unlink()
    defaults = topicbtg.Translator.load(old_model).weights
    assert defaults.keys() != tuned.keys()

    as_first_released = "".join(
        line for line in written.splitlines(True) if not line.startswith("# features")
    )
    for text in (written, as_first_released):
        path.write_text(text)
        result = translate()
        assert "tuned before the model was rebuilt" in result.notices
        assert "default weights" in result.notices
        assert result.lines == ["The cat sees the red apple."]
        full = json.loads(cli("info", model=old_model, json=True).ok().out)["systems"]["full"]
        assert full == {"state": "tuned before the model was rebuilt", "weights": defaults}
    tune(resume=True)
    assert translate().notices == ""
