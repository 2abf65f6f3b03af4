"""What all jobs share: the wire protocol, side inputs, and steps that see a task's whole input."""

import functools
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self, TypeVar

from mrjob.job import MRJob

from mrclassify import wire
from mrclassify.errors import InputError, JobError
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.lines import rows_from_lines
from mrclassify.jobs.launching import runner_arguments
from mrclassify.models.file import load_model
from mrclassify.settings.option import add_flags, flag_of, given
from mrclassify.settings.reading import ReadingOptions
from mrclassify.settings.resolve import PRESETS, resolve
from mrclassify.settings.training import Settings
from mrclassify.stats import subsets  # noqa: F401  (registers the records that a context may hold)

T = TypeVar("T")
Pair = tuple[str, Any]
Groups = Iterator[tuple[str, Iterator[Any]]]

_PHASES = {"mapper": "map", "combiner": "combine", "reducer": "reduce"}


class WireProtocol:
    """Reads wire lines and users' raw lines alike; writes records as wire lines and bytes as they are."""

    def read(self, line: bytes) -> tuple[str | None, Any]:
        return wire.read_line(line)

    def write(self, key: str, value: Any) -> bytes:
        return value if isinstance(value, bytes) else wire.write_line(key, value)


class BlockJob(MRJob):
    """A job whose mappers take an iterator of values, and whose reducers an iterator of (key, values).

    Seeing a task's whole input lets a step batch and aggregate without state on the job, so one job
    object can serve many threads.
    """

    INPUT_PROTOCOL = INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = WireProtocol

    TITLE: ClassVar[str]  # names the job in progress lines and errors
    SIDE_INPUTS: ClassVar[Mapping[str, str]] = {}  # name -> help; each is a file flag
    DEFAULTS: ClassVar[Mapping[str, Any]] = {}  # of the job when run alone
    OPTION_GROUPS: ClassVar[tuple[type, ...]] = (Settings, ReadingOptions)

    threads = 1  # that one task may use

    def __init__(self, args: list[str] | None = None) -> None:
        self._side: dict[str, Any] = {}
        super().__init__(args)

    @classmethod
    def in_process(cls, side: Mapping[str, Any], threads: int = 1) -> Self:
        """A job to call directly, with its side inputs (``settings`` too) as objects in place of files."""
        job = cls.__new__(cls)  # skips building mrjob's parser, which costs more than a small job
        job._side, job.threads, job.options = dict(side), threads, None
        return job

    @property
    def is_in_process(self) -> bool:
        return self.options is None

    @classmethod
    def run(cls) -> None:
        job = cls()
        try:
            job.execute()
        except (InputError, JobError) as error:
            if job.is_task():
                raise
            print(f"mrclassify: error: {error}", file=sys.stderr)
            sys.exit(2 if isinstance(error, InputError) else 1)

    def configure_args(self) -> None:
        super().configure_args()
        self.add_file_arg("--context", help="settings and layout as the driver resolved them")
        for name, help in self.SIDE_INPUTS.items():
            self.add_file_arg(flag_of(name), help=help)
        self.arg_parser.add_argument("--preset", choices=PRESETS, help="a paper's settings")
        for group in self.OPTION_GROUPS:
            add_flags(self.arg_parser.add_argument, group)

    def side_input(self, name: str) -> Any:
        """The model for ``model``; else a list of records, such as a job's output; None if absent."""
        if name not in self._side:
            path = getattr(self.options, name, None)
            self._side[name] = path and (load_model(path) if name == "model" else wire.read_file(path))
        return self._side[name]

    def required_side_input(self, name: str) -> Any:
        if not self.side_input(name):
            raise InputError(f"This job needs {flag_of(name)} FILE: {self.SIDE_INPUTS[name]}.")
        return self.side_input(name)

    def side_records(self, name: str, kind: type[T]) -> list[T]:
        found = [value for value in self.required_side_input(name) if isinstance(value, kind)]
        if not found:
            raise InputError(f"{flag_of(name)} has the wrong file: it takes {self.SIDE_INPUTS[name]}.")
        return found

    @functools.cached_property
    def context(self) -> dict[str, Any]:
        """``settings``, the ``layout`` of raw lines, and whatever else the job's options resolve to."""
        return (self.side_input("context") or [self.context_from_flags()])[0]

    @property
    def settings(self) -> Settings:
        return self.context["settings"]

    def context_from_flags(self) -> dict[str, Any]:
        defaults = {} if self.options.preset else self.DEFAULTS
        settings = resolve({**defaults, **given(self.options, Settings)}, self.options.preset)
        return {"settings": settings, "layout": self.layout_from_flags(settings, labelled=True)}

    def layout_from_flags(self, settings: Settings, labelled: bool) -> Layout:
        return Layout.for_job(ReadingOptions(**given(self.options, ReadingOptions)), settings.kind, labelled)

    def parsed(self, values: Iterable[Any]) -> Iterator[Any]:
        """The values, with raw lines read into ``Rows``, and cut to the context's ``subset``, if any."""
        for is_raw, run in itertools.groupby(values, lambda value: isinstance(value, bytes)):
            batches = self._rows(run) if is_raw else run  # noqa: B031
            subset = self.context.get("subset")
            yield from batches if subset is None else map(subset.apply, batches)

    def _rows(self, lines: Iterable[bytes]) -> Iterator[Any]:
        layout = self.context["layout"]
        if layout.format != "parquet":
            yield from rows_from_lines(lines, layout)
            return
        from mrclassify.inputs.parquet import rows_from_parquet

        for uri in lines:  # Parquet cannot be streamed, so each line names a file
            with tempfile.TemporaryFile(dir=".") as copy:
                subprocess.run([*self.context["fetch_command"], uri], stdout=copy, check=True)
                yield from rows_from_parquet(uri.decode(), copy, layout)

    def map_pairs(self, pairs: Iterable[Pair], step_num: int = 0) -> Iterator[Pair]:
        return self._task("mapper", step_num, self.parsed(value for _, value in pairs))

    def combine_pairs(self, pairs: Iterable[Pair], step_num: int = 0) -> Iterator[Pair]:
        return self._task("combiner", step_num, _grouped(pairs))

    def reduce_pairs(self, pairs: Iterable[Pair], step_num: int = 0) -> Iterator[Pair]:
        return self._task("reducer", step_num, _grouped(pairs))

    def _task(self, role: str, step_num: int, values: Iterator[Any]) -> Iterator[Pair]:
        try:
            yield from self.steps()[step_num][role](values)
        except Exception as error:
            if isinstance(error, InputError) or self.is_in_process:  # the default runner names the step
                raise
            step = f"{self.TITLE}, step {step_num + 1} ({_PHASES[role]})"
            raise JobError(f"{step} failed: {type(error).__name__}: {error}") from error

    def _runner_kwargs(self) -> dict[str, Any]:
        return runner_arguments(self, self.context, super()._runner_kwargs())


def _grouped(pairs: Iterable[Pair]) -> Groups:
    for key, group in itertools.groupby(pairs, lambda pair: pair[0]):
        yield key, (value for _, value in group)
