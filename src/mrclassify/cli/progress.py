"""Progress: a bar on a terminal, plain lines anywhere else."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator

log = logging.getLogger(__name__)

_LINE_SECONDS = 30


@contextlib.contextmanager
def show_progress(title: str, size: int) -> Iterator[Callable[[int], object]]:
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        from tqdm import tqdm

        with tqdm(
            desc=title, total=size, leave=False, bar_format="{l_bar}{bar}| {elapsed}<{remaining}"
        ) as bar:
            yield lambda amount: bar.update(min(amount, size - bar.n))
        return

    started = reported = time.monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, reported
        done += amount
        if time.monotonic() - reported > _LINE_SECONDS:
            reported = time.monotonic()
            log.info("%s: %d%%", title, min(100 * done // max(size, 1), 99))

    yield advance
    log.info("%s: done in %.2f s", title, time.monotonic() - started)
