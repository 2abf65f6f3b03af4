"""Running a whole process, and what it cost."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

_SHORT_SECONDS = 30
_TURNS = 7
# Every contestant keeps its compiled bytecode, as an installed program does.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Run(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory of its largest process
    output: str

    @property
    def accuracy(self) -> float:
        return self.figures["accuracy"]

    @property
    def figures(self) -> dict[str, Any]:
        return json.loads(self.output.splitlines()[-1])


def run_once(command: list[Any], **environment: str) -> Run:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        arguments = [sys.executable, *map(str, command)]
        process = subprocess.Popen(arguments, stdout=output, stderr=errors, env=_ENVIRONMENT | environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if status:
            errors.seek(0)
            raise SystemExit(f"{' '.join(arguments)} failed:\n{errors.read().decode()[-2000:]}")
        output.seek(max(output.seek(0, 2) - 2**22, 0))
        kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
        return Run(seconds, kilobytes / 1024, output.read().decode(errors="replace"))


def measure(command: list[Any]) -> Run:
    """The median of three runs, so a first one that fills the caches does not count. A long run goes once."""
    runs = [run_once(command)]
    if runs[0].seconds < _SHORT_SECONDS:
        runs += [run_once(command), run_once(command)]
    return sorted(runs)[len(runs) // 2]


def seconds_in_turns(*commands: list[Any]) -> list[float]:
    """Each one's median. Taking turns spreads a slow spell of the machine over all of them."""
    rounds = [[run_once(command).seconds for command in commands] for _ in range(_TURNS)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def ours(*arguments: Any) -> list[Any]:
    return ["-m", "mrclassify", *arguments]


def peer(name: str, train: Path, test: Path, chinese: bool = False) -> list[Any]:
    return ["-m", "benchmarks.peers", name, train, test, *(["--chinese"] if chinese else [])]
