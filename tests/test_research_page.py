"""The commands of docs/research.md run, in order, and end in a table with p-values."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "research.md"


def test_the_page_leads_from_an_idea_to_a_table(sample, tmp_path):
    shutil.copytree(sample.train.source.parent, tmp_path, dirs_exist_ok=True)
    commands = re.findall(r"^```sh\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    programs = 'topicbtg() { "$PYTHON" -m topicbtg "$@"; }; python3() { "$PYTHON" "$@"; }\n'
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", programs + "".join(commands)],
        cwd=tmp_path,
        env=os.environ | {"PYTHON": sys.executable},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    plain, repeats = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert float(plain["bleu"]) > 20 and 0 < float(repeats["bleu_p"]) <= 1
    assert f"{float(repeats['bleu']):.2f}" in (tmp_path / "table.tex").read_text()
    assert "repeats=" in (tmp_path / "repeats.weights").read_text()
