"""What outside scripts rely on, for good. Nothing here may go or move, and whatever is added must be listed."""

import dataclasses
import inspect

import pytest
import typer

import topicbtg
from topicbtg import Translator
from topicbtg.cli.main import app
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.reports.evaluation import Evaluation, SystemScores
from topicbtg.scoring.tuner import TunedWeights
from topicbtg.training.settings import TrainingSettings
from topicbtg.translation.forcing import Diagnosis
from topicbtg.tuning.loop import Trial
from topicbtg.tuning.significance import Estimate

NAMES = """Candidate Details InputError ModelError Node Phrase PhrasePair Reporter TopicBtgError Translation
    TranslationWarning Translator evaluate train tune"""

# `!` marks what is required, and what stands before `*` is taken by position.
CALLS = {
    topicbtg.train: """model! * source_lang! target_lang! source target corpus format docs window mono mono_docs
        alignments lm phrase_table system stop_words target_stop_words topic_shares pretokenized encoding
        settings device memory_limit cluster threads seed reporter""",
    topicbtg.tune: """model! * source references corpus format docs window system optimizer runs rounds nbest beam
        span_limit all_bracketings metric tokenize stop_words topic_shares resume features rescorers plot
        pretokenized encoding cluster threads seed reporter""",
    topicbtg.evaluate: """systems! references * corpus format target_lang docs lowercase metrics tokenize samples seed
        encoding html latex csv source""",
    Translator.load: """model! * system beam span_limit unknown pretokenized glossary memory corrections
        recall encoding
        all_bracketings stop_words features rescorers weights reporter""",
    Translator.translate: "lines! * topics details alternatives window mbr cluster threads",
    Translator.nbest: "lines! count! * topics details alternatives window mbr cluster threads",
    Translator.stream: "documents! * nbest features review topics details alternatives window mbr cluster threads",
    Translator.learn: "sources! targets! * contexts",
    Translator.forget: "ids! *",
    Translator.complete: "line! prefix! * document",
    Translator.force: "lines! references! * topics threads",
    Translator.topics: "lines! *",
    Translator.topic_words: "count *",
    Translator.candidates: "phrase! topics *",
    Translator.embed: "phrases! topics * side space",
    topicbtg.Reporter.task: "name! *",
    topicbtg.Reporter.notice: "message! *",
}

ATTRIBUTES = {
    Translator: """weights system source_language target_language load translate nbest stream topics topic_words
        candidates embed learn forget complete force""",
    topicbtg.Reporter: "task notice",
    topicbtg.Translation: "text score features details confidence warnings origin match",
    topicbtg.TranslationWarning: "kind words",
    topicbtg.Details: "source_tokens target_tokens links unknown topics from_memory word_topics phrases trees",
    topicbtg.Phrase: "source target source_span target_span source_token_span target_token_span alternatives",
    topicbtg.Node: "inverted children",
    topicbtg.Candidate: "text score features",
    topicbtg.PhrasePair: "source target topics",
    TunedWeights: "weights bleu start_bleu history metric score start_score signature",
    Trial: "run round bleu score candidates moved",
    Diagnosis: "verdict output forced missing_source missing_target",
    Evaluation: "systems signature signatures notices as_dict",
    SystemScores: "name bleu scores precisions brevity_penalty length_ratio",
    Estimate: "score ci p",
}

COMMANDS = {
    "demo": "--sample --dir --threads --seed",
    "train": """--model! --source-lang! --target-lang! --source --target --corpus --format --docs --window --mono
        --mono-docs --alignments --lm --phrase-table --topics --set --device --pretokenized --encoding --threads
        --seed --memory-limit --cluster --system --stop-words --target-stop-words --topic-shares""",
    "tune": """--model --source --reference --corpus --format --docs --window --system --optimizer --runs --rounds
        --nbest --resume --plot --beam --span-limit --pretokenized --encoding --threads --seed --cluster
        --metric --tokenize --nbest-input --output --topic-shares --stop-words --all-bracketings""",
    "rerank": "--weights! file --encoding",
    "translate": """--model! file --format --include --rename --docs --window --output --system --beam --span-limit
        --unknown --mbr --nbest --nbest-output --corrections --recall --line-by-line
        --glossary --memory --alignments-output --output-format
        --pretokenized --encoding --threads --cluster --all-bracketings --stop-words --topic-shares""",
    "explain": """--model! file --html --docs --document --lines --alternatives --system --beam --span-limit --unknown
        --corrections --recall
        --glossary --memory --pretokenized --encoding --threads --all-bracketings --stop-words --format
        --topic-shares --reference --forest --summary --json""",
    "serve": """--model! --host --port --api-key --max-bytes --max-queue --learn --system --beam --span-limit --unknown
        --corrections --recall
        --glossary --memory --pretokenized --encoding --threads --all-bracketings --stop-words""",
    "evaluate": """systems! --reference --corpus --format --target-lang --docs --lowercase --json --html --latex --csv
        --source --metric --tokenize --samples --encoding --seed""",
    "experiment": """--model! --source --reference --docs --test --dir --table --system --set --topic-count
        --dimension --search --grid --runs --optimizer --rounds --beam --span-limit --resample --report-only --device
        --encoding --threads --seed --memory-limit --cluster --metric --all-bracketings""",
    "learn": "--model! --corpus --source --target --list --export --forget --corrections --format --encoding",
    "info": "--model! --verify --json",
    "pack": "--model! --output! --system --keep-memory",
    "export": "--model! --output!",
    "tokenize": "--lang! file --encoding",
    "align": """files --source --target --source-lang --target-lang --pretokenized --gold --output --set --encoding
        --memory-limit --threads --seed""",
}


SETTINGS = {
    "text": "max_length",
    "alignment": "chains stem_length link_probability effort shard_pairs",
    "phrases": "longest options singleton_length least_use",
    "lm": "order minimum_counts compact",
    "topics": "topics alpha beta sweeps minimum_count token_limit",
    "reordering": """examples widest_block draws token_limit variance conjunction_variance conjoined_words
        iterations""",
    "forced": """token_limit beam span_limit direct inverse direct_lexical inverse_lexical phrase inversion""",
    "tbrae": """dimension vocabulary_limit objective target_context freeze reconstruction_weight mapping_weight
        word_topic_weight l2_weight noise_weight level_weight learning_rate batch_size passes min_steps
        max_steps""",
    "context": "width layers source_words target_words passes min_tokens max_tokens learning_rate",
    "target": "passes min_tokens",
}


def test_the_public_names_are_these_and_errors_are_one_family():
    assert topicbtg.__all__ == NAMES.split() == [name for name in dir(topicbtg) if name[0] != "_"]
    assert all(getattr(topicbtg, name).__name__ == name for name in topicbtg.__all__)
    assert issubclass(topicbtg.InputError, topicbtg.TopicBtgError)
    assert issubclass(topicbtg.ModelError, topicbtg.TopicBtgError)


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__qualname__)
def test_calls_keep_their_parameters(function):
    positional, keywords = (part.split() for part in CALLS[function].split("*"))
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    names = {each.name + "!" * (each.default is each.empty): each.kind for each in parameters}
    assert [name for name, kind in names.items() if kind != inspect.Parameter.KEYWORD_ONLY] == positional
    assert names.keys() == {*positional, *keywords}


@pytest.mark.parametrize("kind", ATTRIBUTES, ids=lambda kind: kind.__name__)
def test_results_keep_their_attributes(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    pinned, present = set(ATTRIBUTES[kind].split()), {*dir(kind), *(field.name for field in fields)}
    assert pinned <= present
    # The others are only returned, and what the manual does not name of them is internal.
    if kind.__name__ in topicbtg.__all__:
        assert {name for name in present if not name.startswith("_")} == pinned


def test_commands_keep_their_options():
    commands = typer.main.get_command(app).commands
    assert commands.keys() == COMMANDS.keys()
    for name, command in commands.items():
        options = [option + "!" * each.required for each in command.params for option in each.opts]
        assert set(options) == set(COMMANDS[name].split())


def test_settings_and_systems_keep_their_names():
    pinned = {f"{group}.{name}" for group, names in SETTINGS.items() for name in names.split()}
    assert TrainingSettings().by_name().keys() == pinned
    assert " ".join(SYSTEMS) == "baseline dt wt dt+wt brae tbrae-cont tbrae-ss tbrae-ts tbrae topics full"
