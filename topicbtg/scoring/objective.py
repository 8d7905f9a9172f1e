"""What tuning tries to improve: a metric on the references, ignoring case."""

from collections.abc import Sequence

from topicbtg.data.progress import Reporter
from topicbtg.reports.text import METRIC_TITLES
from topicbtg.tuning.metrics import ReferenceBleu, References, metric_name, prepare_metric


class Objective:
    """`metric` and `tokenize` mean what they do for `evaluate`, so both give the same score."""

    def __init__(
        self,
        references: References,
        metric: str = "bleu",
        tokenize: str | None = None,
        reporter: Reporter | None = None,
    ) -> None:
        name, self._bleu = metric_name(metric), ReferenceBleu(references, True, tokenize)
        self.metric = self._bleu if name == "bleu" else prepare_metric(name, references, True, tokenize)
        self.is_default = name == "bleu" and tokenize is None
        if reporter and tokenize and name != "bleu" and (name, tokenize) != ("ter", "none"):
            reporter.notice(
                f"{METRIC_TITLES[name]} splits text in its own way, so --tokenize {tokenize} changes only the BLEU "
                "that is shown beside it."
            )

    def scores(self, translations: Sequence[str]) -> tuple[float, float]:
        """BLEU, which is always reported, and the score of the metric."""
        bleu = self._bleu.score(translations)
        return bleu, bleu if self.metric is self._bleu else self.metric.score(translations)
