"""Jobs on one of mrjob's runners, with their input and output in folders that its tasks can reach."""

import abc
import contextlib
import copy
import itertools
import logging
import math
import os
import secrets
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from mrclassify import wire
from mrclassify.errors import InputError
from mrclassify.inputs.packing import pack
from mrclassify.inputs.source import Source
from mrclassify.jobs.base import BlockJob
from mrclassify.models.file import save_model
from mrclassify.runners.base import Dataset, Progress, Runner
from mrclassify.runners.configuration import configuration, hadoop_command, properties
from mrclassify.runners.folder import PART_BYTES, Folder, new_folder, write_parts
from mrclassify.runners.in_place import input_paths, write_file_lists
from mrclassify.runners.paths import is_uri
from mrclassify.runners.rehearsal import Rehearsal
from mrclassify.runners.storage import Storage
from mrclassify.settings.option import flag_of
from mrclassify.settings.running import RunOptions
from mrclassify.settings.training import Settings

log = logging.getLogger(__name__)

BYTES_PER_REDUCER = 512 << 20  # of a job's input; its shuffle is far smaller


class Launch(NamedTuple):
    """One job, ready to start."""

    name: str  # in the scratch folder
    title: str
    keywords: dict[str, Any]  # for mrjob's runner
    reads_users_files: bool  # as opposed to wire lines, which are ASCII
    input_bytes: int
    reducers: int
    side_bytes: int
    report: Callable[[float], object]  # takes the share that is done


class MrjobRunner(Runner):
    NAME: ClassVar[str]

    def __init__(self, options: RunOptions, progress: Progress) -> None:
        self.options, self._progress = options, progress
        self.workers = options.workers or 1
        self.properties = properties(options)
        self.config = configuration(options, self.NAME)
        self.storage = Storage(options)
        if options.bundle and not is_uri(options.bundle) and not os.path.isfile(options.bundle):
            raise InputError(f"--bundle {options.bundle}: no such file. Write it with `mrclassify bundle`.")
        root = self.scratch_root()
        self.on_exit = contextlib.ExitStack()
        self.local = Path(self.on_exit.enter_context(tempfile.TemporaryDirectory(prefix="mrclassify-")))
        self.scratch = f"{root.rstrip('/')}/mrclassify-{secrets.token_hex(6)}" if root else str(self.local)
        self.store = self.storage.store(self.scratch)
        self.on_exit.callback(self.storage.discard, self.scratch)
        self._numbers = itertools.count()
        self._uploads: dict[Any, str] = {}
        self._rehearsal = Rehearsal()
        self._destination: str | None = None

    def __exit__(self, *exception: object) -> None:
        self.on_exit.close()

    def scratch_root(self) -> str | None:
        """A folder that all tasks can reach; None if they run on this machine."""
        return None

    def reaches(self, path: str) -> bool:
        """Whether tasks can read and write there. Only Amazon's Hadoop knows ``s3://``."""
        if path.startswith("s3://"):
            return self.scratch.startswith("s3://")
        return is_uri(path) == is_uri(self.scratch)

    def hadoop_on_nodes(self) -> list[str]:
        return hadoop_command(self.options)

    def task_context(self, name: str) -> dict[str, Any]:
        """What a job's tasks need to know of the cluster."""
        return {"fetch_command": [*self.hadoop_on_nodes(), "fs", "-cat"]} if is_uri(self.scratch) else {}

    @abc.abstractmethod
    def launch(self, job: Launch) -> None:
        """Run a job to its end, or stop it and raise."""

    def writing_to(self, folder: str) -> Runner | None:
        writer = copy.copy(self)
        writer._destination = folder
        return writer if self.reaches(folder) else None

    def run(
        self,
        job_class: type[BlockJob],
        data: Source | Dataset,
        settings: Settings,
        context: Mapping[str, Any] | None = None,
        **side_inputs: Any,
    ) -> Folder:
        name = f"job-{next(self._numbers)}"
        path = self._destination or f"{self.scratch}/{name}"
        output = Folder(self.storage.store(path), path, data.size)  # its size is a guess that costs no JVM
        context = {"settings": settings, **(context or {})}
        if isinstance(data, Source):
            context["layout"] = data.layout
        with self._progress(job_class.TITLE, data.size) as advance:
            if self.NAME != "inline":
                self._rehearsal.run(job_class, data, context, side_inputs, output.path)
            # Only the driver can number rows, which predictions that come back to it are ordered by.
            inputs = self._inputs(data, in_order=context.get("emit") == "predictions")
            with tempfile.TemporaryDirectory(dir=self.local) as files:
                side_inputs["context"] = [context | self.task_context(name)]
                flags = _write_side_inputs(Path(files), side_inputs)
                side_bytes = sum(path.stat().st_size for path in Path(files).iterdir())
                flags += [f"--conf-path={path}" for path in self.options.conf_path]
                job = job_class(["-r", self.NAME, "--local-tmp-dir", files, *flags])
                keywords = job._runner_kwargs() | {
                    "input_paths": inputs,
                    "check_input_paths": False,
                    "output_dir": output.path,
                    "step_output_dir": f"{self.scratch}/{name}-steps",
                    "jobconf": self.properties,
                    "read_logs": False,
                }
                reducers = min(math.ceil(data.size / BYTES_PER_REDUCER), settings.term_shards) or 1
                raw = isinstance(data, Source) and not inputs[0].startswith(f"{self.scratch}/")
                report = _by_share(advance, data.size)
                self.launch(Launch(name, job.TITLE, keywords, raw, data.size, reducers, side_bytes, report))
        return output

    def shared_bundle(self) -> str | None:
        """Uploaded once, so that each node fetches and unpacks it once."""
        bundle = self.options.bundle
        if bundle is None or is_uri(bundle) or not is_uri(self.scratch):
            return bundle
        if bundle not in self._uploads:
            self._uploads[bundle] = f"{self.scratch}/bundle.tar.gz"
            self.store.put(Path(bundle), self._uploads[bundle])
        return self._uploads[bundle]

    def _inputs(self, data: Source | Dataset, in_order: bool) -> list[str]:
        if isinstance(data, Folder) and self.reaches(data.path):
            return [data.path]
        uris = data.uris if isinstance(data, Source) and not in_order else []
        in_place = bool(uris) and all(map(self.reaches, uris))
        if isinstance(data, Source) and in_place and data.layout.format != "parquet":
            return input_paths(uris, self.storage)
        if (data, in_place) not in self._uploads:
            path = f"{self.scratch}/input-{next(self._numbers)}"
            with new_folder(self.store, path, mark=False) as folder:
                if not isinstance(data, Source):
                    write_parts(folder, itertools.starmap(wire.write_line, data.pairs()))
                elif in_place:
                    write_file_lists(folder, uris, data.size)
                elif not pack(data, folder, PART_BYTES, number_rows=not data.layout.labelled):
                    write_parts(folder, [])
            self._uploads[data, in_place] = path
        return [self._uploads[data, in_place]]


def _write_side_inputs(folder: Path, side_inputs: Mapping[str, Any]) -> list[str]:
    flags = []
    for name, value in side_inputs.items():
        if value is None:
            continue
        if name == "model":
            save_model(value, folder / name)
        else:
            wire.write_file(folder / name, value)
        flags += [flag_of(name), str(folder / name)]
    return flags


def _by_share(advance: Callable[[int], object], size: int) -> Callable[[float], None]:
    done = 0

    def report(share: float) -> None:
        nonlocal done
        step = max(int(share * size) - done, 0)
        done += step
        advance(step)

    return report
