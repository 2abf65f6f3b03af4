"""The entry point: set up the process, run one command, and turn failures into a message and a status."""

import atexit
import gc
import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from mrclassify.allocator import share_one_arena
from mrclassify.errors import InputError, JobError


def main() -> NoReturn:
    _tune_process()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        status = run(sys.argv[1:])
    except SystemExit as exit:
        status = int(exit.code or 0)
    # Tearing down the interpreter takes longer than some commands, and would wait for interrupted kernels.
    atexit._run_exitfuncs()
    try:
        sys.stdout.flush()
    finally:
        os._exit(status)


def run(arguments: Sequence[str]) -> int:
    from mrclassify.cli.parser import parse

    logger = logging.getLogger("mrclassify")
    logger.handlers, logger.propagate = [_Messages()], False
    try:
        parsed = parse(list(arguments))
        logger.setLevel(logging.WARNING if parsed.quiet else logging.INFO)
        importlib.import_module(f"mrclassify.cli.{parsed.command}_command").run(parsed)
        sys.stdout.flush()
    except InputError as error:
        logger.error("%s", error)
        return 2
    except BrokenPipeError:
        return 128 + 13
    except (JobError, OSError, MemoryError) as error:
        logger.error("%s", str(error) or "out of memory")
        return 1
    except KeyboardInterrupt:
        logger.error("interrupted")
        return 128 + signal.SIGINT
    return 0


def _tune_process() -> None:
    # Tasks are the unit of parallelism; BLAS threads would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # mrjob needs two names from distutils; setuptools' stand-in for it takes a tenth of a second to load.
    sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__module__ != "_distutils_hack"]
    gc.set_threshold(300_000)  # more objects than the imports create: they leave almost no garbage
    share_one_arena()


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"mrclassify: {record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        clear_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        print(clear_bar + prefix + record.getMessage(), file=sys.stderr, flush=True)
