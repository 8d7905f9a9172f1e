"""The bundled sample: short model-written documents on software, cooking, travel and football.

Its vocabulary is small enough to learn from a few hundred lines. Six words translate by topic: 打开 (open,
turn on), 保存 (save, store), 窗口 (window, counter), 加入 (add, join), 记录 (log, record) and 位置 (location,
seat, position).
"""

from collections import defaultdict
from pathlib import Path

from topicbtg.data.demo.splits import DemoCorpus, Document, Pair, split_documents, write_corpus

# A row is a document's name (its topic, a hyphen and a number), a Chinese sentence and its translation.
_SAMPLE = Path(__file__).with_name("sample.tsv")
_HELD_OUT_LINES_PER_TOPIC = 20
_DESCRIPTION = (
    "A small model-written sample on software, cooking, travel and football, bundled with topicbtg under "
    "its MIT licence; its sentences are simple and much alike, so scores on it mean little."
)


def write_sample(folder: Path) -> DemoCorpus:
    """Writes the sample into `folder`. Dev and test hold whole documents of every topic."""
    corpus = DemoCorpus.in_folder(folder, "sample", _DESCRIPTION)
    write_corpus(corpus, split_documents(_documents_by_topic(), _HELD_OUT_LINES_PER_TOPIC))
    return corpus


def _documents_by_topic() -> list[list[Document]]:
    pairs: defaultdict[str, list[Pair]] = defaultdict(list)
    for row in _SAMPLE.read_text(encoding="utf-8").splitlines():
        name, source, target = row.split("\t")
        pairs[name].append(Pair(source, target))
    topics: defaultdict[str, list[Document]] = defaultdict(list)
    for name in pairs:
        topics[name.partition("-")[0]].append(Document(name, pairs[name]))
    return list(topics.values())
