"""The benchmarks' inputs: public corpora, and larger ones made from them on first use."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import ours, run_once

CHINESE = ("sogou", "fudan", "thucnews-titles")
TEXTS = ("r8", "20newsgroups", *CHINESE)
TABLES = ("skin", "shuttle", "magic")
TIMED = ("20newsgroups", "sogou")
EXAMPLES = Path(__file__).parent.parent / "examples"


class Data(NamedTuple):
    name: str
    train: Path
    test: Path
    chinese: bool = False


@dataclass(frozen=True)
class Workspace:
    public: Path
    scratch: Path

    @property
    def model(self) -> Path:
        return self.scratch / "model.mrc"

    def tiny(self) -> Data:
        return Data("tiny", EXAMPLES / "train.tsv", EXAMPLES / "test.tsv")

    def corpus(self, name: str, times: int = 1) -> Data:
        suffix = "csv.gz" if name in TABLES else "tsv.gz"
        paths = [self.public / name / f"{part}.{suffix}" for part in ("train", "test")]
        if not all(path.is_file() for path in paths):
            raise SystemExit(f"{paths[0]} and {paths[1].name} are needed; docs/benchmarks.md describes them.")
        if times > 1:
            paths = [
                self.made(f"{name}-x{times}-{path.stem}", "corpora", "times", path, times) for path in paths
            ]
        return Data(name + (f" x{times}" if times > 1 else ""), *paths, name in CHINESE)

    def mixture(self, rows: int, test_rows: int) -> Data:
        folder = self.scratch / f"mixture-{rows}"
        if not (folder / "test.csv").exists():
            run_once(["-m", "experiments.mixture", folder, "--train-rows", rows, "--test-rows", test_rows])
        return Data(f"mixture, {rows:,} rows", folder / "train.csv", folder / "test.csv")

    def made(self, name: str, module: str, *arguments: Any) -> Path:
        path = self.scratch / name
        if not path.exists():
            run_once(["-m", f"benchmarks.{module}", path, *arguments])
        return path

    def train(self, source: Path, *flags: Any) -> list[Any]:
        return ours("train", source, "--model", self.model, *flags)

    def train_and_test(self, data: Data, *flags: Any) -> list[Any]:
        return self.train(data.train, "--test", data.test, "--json", *flags)
