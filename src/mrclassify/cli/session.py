"""What the commands share: their parsed flags turned into sources, settings, models and a runner."""

import argparse
import dataclasses
import json
import os
from collections.abc import Sequence
from typing import Any

from mrclassify.cli.clashes import refuse_clashes
from mrclassify.cli.progress import show_progress
from mrclassify.inputs.source import Expectation, Source, open_source
from mrclassify.runners.base import Runner
from mrclassify.runners.choose import open_runner
from mrclassify.runners.storage import Storage
from mrclassify.runners.store import is_uri
from mrclassify.settings.option import check, given
from mrclassify.settings.reading import ReadingOptions
from mrclassify.settings.resolve import required_kind, resolve
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings


class Session:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.reading = ReadingOptions(**given(arguments, ReadingOptions))
        self.running = RunOptions(**given(arguments, RunOptions))
        check(self.reading)
        check(self.running)
        refuse_clashes(arguments)
        self.storage = Storage(self.running)
        self.check_writable(self.reading.bad_rows_file, "--bad-rows-file")

    def runner(self) -> Runner:
        return open_runner(self.running, show_progress)

    def source(self, expect: Expectation, inputs: Sequence[str] | None = None, **reading: Any) -> Source:
        options = dataclasses.replace(self.reading, **reading)
        return open_source(inputs or self.arguments.inputs, options, expect, self.storage.remote)

    def training_input(self, **defaults: Any) -> tuple[Source, Settings]:
        """The method decides what kind of input to expect, or else the input decides the method."""
        preset = self.arguments.preset
        options = {**({} if preset else defaults), **given(self.arguments, Settings)}
        source = self.source(Expectation(kind=required_kind(options, preset)))
        return source, resolve(options, preset, source.kind)

    def try_opening(self, tests: Sequence[str], training: Source, settings: Settings) -> None:
        """Test input is opened once there is a model, but a wrong path or layout must not cost a training."""
        # A stream can be read only once, and looking at remote files is slow.
        streams = [
            path
            for path in tests
            if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
        ]
        if tests and not (streams or "-" in tests or any(map(is_uri, [*tests, *self.arguments.inputs]))):
            labels = next((load().labels for load in training.batches()), None)
            classes = labels.names if labels else None
            self.source(Expectation(True, settings.kind, training.attributes or None, classes), tests)

    def check_writable(self, path: str | None, flag: str, *also_read: str) -> None:
        if path is not None:
            read = [*self.arguments.inputs, *(getattr(self.arguments, "test", None) or []), *also_read]
            self.storage.check_writable(path, flag, read)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))
