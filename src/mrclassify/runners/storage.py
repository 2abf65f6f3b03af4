"""Models and outputs at a path or a URI."""

import os
from collections.abc import Iterable
from pathlib import Path

from mrclassify.errors import InputError
from mrclassify.inputs.source import RemoteFiles
from mrclassify.models.base import Model
from mrclassify.models.file import load_model, save_model
from mrclassify.settings.running import RunOptions


class Storage:
    def __init__(self, options: RunOptions) -> None:
        self.remote: RemoteFiles | None = None

    def load_model(self, path: str) -> Model:
        return load_model(path)

    def save_model(self, model: Model, path: str) -> None:
        save_model(model, path)

    def check_writable(self, path: str, flag: str, inputs: Iterable[str]) -> None:
        """Refuse now what would fail after the work is done, or would destroy one of the run's own inputs."""
        target = Path(path)
        if target.is_dir():
            raise InputError(f"{flag} {path} is a folder; give a file name.")
        if target.exists() and not target.is_file():
            return
        if not target.resolve().parent.is_dir() or not os.access(target.resolve().parent, os.W_OK):
            raise InputError(
                f"{flag} {path}: its folder is missing or not writable. Create it, or choose another."
            )
        if target.exists() and any(os.path.exists(each) and target.samefile(each) for each in inputs):
            raise InputError(
                f"{flag} {path} is also an input of this run, which writing would destroy. Rename one."
            )
