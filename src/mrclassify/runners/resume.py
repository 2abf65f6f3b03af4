"""Keeping finished jobs in a work folder, so that a rerun skips them."""

import hashlib
import itertools
import logging
import secrets
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mrclassify import records, wire
from mrclassify.errors import InputError
from mrclassify.inputs.source import Source
from mrclassify.jobs.base import BlockJob
from mrclassify.jobs.shipping import code_files, digest_of
from mrclassify.runners.base import Dataset, Runner
from mrclassify.runners.folder import Folder, new_folder, write_parts
from mrclassify.runners.paths import absolute, is_uri
from mrclassify.runners.storage import Storage
from mrclassify.runners.store import SUCCESS
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings

log = logging.getLogger(__name__)


class ResumingRunner(Runner):
    """A result's folder is named by a digest of all that decides it, and then a random ending.

    So two runs never write to one folder, and no lock or rename is needed, which S3 does not have.
    """

    def __init__(self, runner: Runner, options: RunOptions) -> None:
        assert options.work_dir is not None
        self._runner, self.workers = runner, runner.workers
        self._storage, self._root = Storage(options), absolute(options.work_dir)
        self._store = self._storage.store(self._root)
        self._code = [digest_of(code_files()), sys.version, np.__version__]
        try:
            if not is_uri(self._root):
                Path(self._root).mkdir(parents=True, exist_ok=True)
            files = self._store.list(self._root)
        except OSError as error:
            raise InputError(f"--work-dir {options.work_dir}: {error.strerror}. Choose another.") from None
        finished = (file.uri.split("/")[-2] for file in files if file.uri.endswith(f"/{SUCCESS}"))
        self._finished = {name.partition(".")[0]: name for name in finished}

    def __exit__(self, *exception: object) -> None:
        self._runner.__exit__(*exception)

    def writing_to(self, folder: str) -> Runner | None:
        return self._runner.writing_to(folder)

    def run(
        self,
        job_class: type[BlockJob],
        data: Source | Dataset,
        settings: Settings,
        context: Mapping[str, Any] | None = None,
        **side_inputs: Any,
    ) -> Dataset:
        assert isinstance(data, Source | Folder)
        origin = data.fingerprint() if isinstance(data, Source) else data.path.rpartition("/")[2]
        digest = _digest([self._code, origin, settings, dict(context or {})], side_inputs)
        key = f"{job_class.__name__}-{digest}"
        if key in self._finished:
            log.info("%s: taken from %s", job_class.TITLE, self._root)
            if isinstance(data, Source) and not data.uris:
                for load in data.batches():  # only reading tells what was skipped, which every run reports
                    load()
            return Folder(self._store, f"{self._root}/{self._finished[key]}", data.size)
        name = f"{key}.{secrets.token_hex(4)}"
        path = f"{self._root}/{name}"
        writer = self._runner.writing_to(path)
        try:
            output = (writer or self._runner).run(job_class, data, settings, context, **side_inputs)
            if writer is None:
                with new_folder(self._store, path) as folder:
                    write_parts(folder, itertools.starmap(wire.write_line, output.pairs()))
        except BaseException:
            self._storage.discard(path)
            raise
        self._finished[key] = name
        # Read back from the folder, so that later jobs get their side inputs in the same order as in a rerun.
        return Folder(self._store, path, data.size)


def _digest(description: Any, side_inputs: Mapping[str, Any]) -> str:
    side_inputs = dict(side_inputs)
    parts = ()
    if model := side_inputs.get("model"):
        side_inputs["model"], parts = replace(model, parts=()), model.parts
    digest = hashlib.sha256()
    for value in itertools.chain([description, side_inputs], parts):
        for piece in records.encode(value):
            digest.update(piece)
    return digest.hexdigest()[:32]
