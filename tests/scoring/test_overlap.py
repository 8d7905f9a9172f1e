from support.commands import lines_of
from topicbtg.model_folder import ModelFolder
from topicbtg.scoring.overlap import Overlap, count_overlap
from topicbtg.scoring.set_files import TextSet


def test_copies_count_whatever_their_case_and_spacing_and_near_copies_do_not(toy, toy_model):
    source, target = lines_of(toy["source"])[0], lines_of(toy["target"])[5]
    reordered, cut = " ".join(reversed(source.split())), source.rpartition(" ")[0]
    sources = [source, f"  {source.upper()}", reordered, cut, "", "Jamais vu.", "Tout autre."]
    references = [["", "x", "x", "x", "", "x", target], ["x", "x", target.lower(), "x", "", "x", target]]
    tuning = TextSet(["jamais  vu .", ""], [["x", "x"]], [0])
    overlap = count_overlap(ModelFolder.open(toy_model), TextSet(sources, references, [0]), tuning)
    assert overlap == Overlap(lines=7, in_training=2, references_in_training=2, in_tuning=1)


def test_a_few_shared_lines_are_counted_and_many_get_a_warning():
    assert Overlap(100, 0, 0, 0).notice("it") is None
    assert Overlap(100, 2, 0).notice("it").endswith("2 (2.0%) in the training text.")
    assert "inflated" in Overlap(100, 0, 0, 6).notice("it")


def test_tuning_on_training_lines_gets_the_warning(cli, toy, old_model):
    result = cli("tune", model=old_model, source=toy["source"], reference=toy["target"], rounds=1, nbest=2)
    assert "48 (100.0%) in the training text" in result.notices
