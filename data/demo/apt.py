"""Unpacks Debian packages from the machine's own apt sources, without root and without installing them."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from topicbtg.data.demo.splits import CorpusUnavailable
from topicbtg.data.progress import Advance

COMMAND_TIMEOUT_SECONDS = 90

# The Post-Invoke hooks are cleared because they refresh system-wide caches, which a private update must not touch.
_APT_SETTINGS = """\
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Acquire::Languages "none";
Acquire::Retries "0";
Acquire::http::Timeout "10";
Acquire::https::Timeout "10";
"""


def unpack_packages(packages: Sequence[str], scratch: Path, advance: Advance) -> Path:
    """Download and unpack the packages, and return the folder under `scratch` that holds their files.

    `scratch` must be an empty folder with an absolute path. Raises `CorpusUnavailable` if any step fails.
    """
    for program in ("apt-get", "dpkg-deb"):
        if shutil.which(program) is None:
            raise CorpusUnavailable(f"this machine has no {program}")
    apt_get = _private_apt_get(scratch)

    # The status of `update` tells nothing: it is 0 with no network, and 100 if one unrelated source is dead.
    update = _run([*apt_get, "update"], scratch)
    advance(0.5)
    download = _run([*apt_get, "download", *packages], scratch)
    if download.returncode != 0:
        reason = f"apt-get could not download {' and '.join(packages)} ({_complaint(download)})"
        if update.stderr.strip():
            reason += f" after a fault in updating the package lists ({_complaint(update)})"
        raise CorpusUnavailable(reason)
    advance(0.3)

    root = scratch / "root"
    for archive in sorted(scratch.glob("*.deb")):
        unpacking = _run(["dpkg-deb", "--extract", archive.name, root.name], scratch)
        if unpacking.returncode != 0:
            raise CorpusUnavailable(f"{archive.name} could not be unpacked ({_complaint(unpacking)})")
    advance(0.2)
    return root


def _private_apt_get(scratch: Path) -> list[str]:
    """Return an apt-get command that keeps its package lists in `scratch`.

    The system's lists may be stale, and only root can update them.
    """
    scratch.chmod(0o755)  # Started by root, apt fetches the lists as the user _apt.
    lists, cache, settings = scratch / "lists", scratch / "cache", scratch / "apt.conf"
    (lists / "partial").mkdir(parents=True)
    cache.mkdir()
    settings.write_text(_APT_SETTINGS, encoding="utf-8")
    return ["apt-get", "-c", str(settings), "-o", f"Dir::State::lists={lists}", "-o", f"Dir::Cache={cache}"]


def _run(command: Sequence[str], folder: Path) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CorpusUnavailable(f"{command[0]} did not finish in {COMMAND_TIMEOUT_SECONDS} seconds") from None


def _complaint(process: subprocess.CompletedProcess[str]) -> str:
    """Return the first error that a program printed, or else its first warning, or else its exit status."""
    lines = [" ".join(line.split()) for line in process.stderr.splitlines() if line.strip()]
    errors = [line for line in lines if line.startswith("E:")]
    return next(iter(errors or lines), f"exit status {process.returncode}")
