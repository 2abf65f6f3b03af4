"""What the commands share: their parsed flags turned into sources, settings, models and a runner."""

import argparse
import dataclasses
import json
import os
from collections.abc import Sequence
from typing import Any

from mrclassify.cli.clashes import refuse_clashes, written_by
from mrclassify.cli.progress import show_progress
from mrclassify.errors import InputError
from mrclassify.inputs.finding import find_files
from mrclassify.inputs.source import Expectation, Source, open_source
from mrclassify.runners.base import Runner
from mrclassify.runners.choose import open_runner
from mrclassify.runners.one_layout import has_one_layout
from mrclassify.runners.paths import is_uri
from mrclassify.runners.storage import Storage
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
        check(self.running)
        self.storage = Storage(self.running)
        refuse_clashes(arguments, self.storage)
        self._check_writable()

    def runner(self) -> Runner:
        return open_runner(self.running, show_progress)

    def source(self, expect: Expectation, inputs: Sequence[str] | None = None, **reading: Any) -> Source:
        options = dataclasses.replace(self.reading, **reading)
        source = open_source(inputs or self.arguments.inputs, options, expect, self.storage)
        on_cluster = self.running.runner in ("hadoop", "emr", "spark")
        if on_cluster and not has_one_layout(source, options, expect, self.storage):
            source.uris = []  # the driver reads each file by its own layout
        return source

    def training_input(self, **defaults: Any) -> tuple[Source, Settings]:
        """The method decides what kind of input to expect, or else the input decides the method."""
        preset = self.arguments.preset
        options = {**({} if preset else defaults), **given(self.arguments, Settings)}
        source = self.source(Expectation(kind=required_kind(options, preset)))
        return source, resolve(options, preset, source.kind)

    def try_opening(self, tests: Sequence[str], training: Source, settings: Settings) -> None:
        """Test input is opened once there is a model, but a wrong path or layout must not cost a training."""
        rereadable = [path for path in tests if not _is_stream(path)]
        if not tests or rereadable != list(tests) or any(map(is_uri, [*tests, *self.arguments.inputs])):
            for path in rereadable:  # looking into remote files is slow
                find_files(path, self.storage)
            return
        expect = Expectation(True, settings.kind, training.attributes or None)
        try:
            self.source(expect, tests)
        except InputError:  # which the classes may settle; the first batch's stand in for them
            labels = next((load().labels for load in training.batches()), None)
            self.source(dataclasses.replace(expect, classes=labels.names if labels else None), tests)

    def _check_writable(self) -> None:
        for flag, path in written_by(self.arguments):
            if flag == "--output" and self.arguments.command != "update":
                continue  # the command knows whether it is a file or a folder
            if is_uri(path) and flag not in ("--model", "--output"):
                raise InputError(f"{flag} takes a path on this machine, not a URI.")
            if flag != "--stages":  # whose folder is made when it is needed
                self.storage.check_writable(path, flag)


def _is_stream(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)))


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))
