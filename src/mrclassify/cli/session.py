"""What the commands share: their parsed flags turned into sources, settings, models and a runner."""

import argparse
import dataclasses
import glob
import json
import os
from collections.abc import Sequence
from typing import Any

from mrclassify.cli.progress import show_progress
from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation, Source, open_source
from mrclassify.runners.base import Runner
from mrclassify.runners.choose import open_runner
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
        check(self.reading)
        check(self.running)
        self.storage = Storage(self.running)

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

    def check_exist(self, inputs: Sequence[str]) -> None:
        """For input that can be opened only once there is a model: a wrong path must not cost a training."""
        for path in inputs:
            if (
                path != "-"
                and "://" not in path
                and not os.path.exists(path)
                and not glob.glob(path, recursive=True)
            ):
                raise InputError(f"{path}: no such file or folder. Check the path.")

    def check_writable(self, path: str | None, flag: str, *also_read: str) -> None:
        if path is not None:
            read = [*self.arguments.inputs, *(getattr(self.arguments, "test", None) or []), *also_read]
            self.storage.check_writable(path, flag, read)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))
