"""Positions past 2^32, in sparse files that take no room."""

import numpy as np

from support.corpora import letters, random_aligned
from support.table_reader import offset, read_table, saved_table
from support.workspaces import workspace
from topicbtg import Translator
from topicbtg.model_folder import ModelFolder
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.phrases.scoring import build_table
from topicbtg.models.phrases.table import PhraseSettings, PhraseTable, read_offsets, write_offsets
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows

FAR = 2**32 - 20
"""What starts here lies on both sides of 2^32."""


def far(path, array):
    moved = np.lib.format.open_memmap(path, "w+", array.dtype, (FAR + len(array),))
    moved[FAR:] = array
    return moved


def test_phrases_far_into_a_text_get_the_same_table(tmp_path):
    corpus, links, _ = random_aligned(0, sentences=60)
    near = AlignedText.save(tmp_path, corpus, links)
    sides = []
    for name, side in (("source", corpus.source), ("target", corpus.target)):
        far(tmp_path / name, side.words).flush()
        offsets = StoredArray.save(tmp_path / f"{name}-offsets", side.offsets + FAR)
        sides.append(StoredRows(StoredArray(tmp_path / name), offsets))
    tables = []
    for name, text in (("near", near), ("far", AlignedText(*sides, near.links, near.document_offsets))):
        (tmp_path / name).mkdir()
        build_table(tmp_path / name, text, (letters(6), letters(6)), PhraseSettings(), workspace(tmp_path))
        tables.append(
            {
                (source, rank): (
                    target,
                    offset(option["target"]) - FAR * (name == "far"),
                    option.tobytes()[5:],
                )
                for source, entries in read_table(
                    saved_table(tmp_path / name, text.target.values.map())
                ).items()
                for rank, (target, option) in enumerate(entries)
            }
        )
    assert len(tables[0]) > 100
    assert tables[0] == tables[1]


def test_a_table_with_far_nodes_options_and_words_translates_the_same(
    sample_model, sample, tmp_path, monkeypatch
):
    def translate():
        features = {"length": lambda pair: len(pair.target)}
        translator = Translator.load(sample_model, features=features, weights={"length": 0.2})
        lines = sample.test.source.read_text(encoding="utf-8").splitlines()[:10]
        return [(each.text, each.score, each.features) for each in translator.translate(lines)]

    def load_far(folder):
        table = load(folder)
        nodes, options = table.nodes.copy(), table.options.copy()
        for field in (nodes["children"], nodes["options"], options["target"]):
            write_offsets(field, read_offsets(field) + FAR)
        moved = [
            far(tmp_path / name, array)
            for name, array in (("nodes", nodes), ("options", options), ("text", table.target_text))
        ]
        # The words keep their places, and the node after them tells where the last one's children end.
        first_level = table.children(0).start + 1
        moved[0][:first_level] = nodes[:first_level]
        return PhraseTable(*map(np.asarray, moved))

    expected, load = translate(), ModelFolder.phrase_table
    monkeypatch.setattr(ModelFolder, "phrase_table", load_far)
    assert translate() == expected
    assert (tmp_path / "options").exists()
