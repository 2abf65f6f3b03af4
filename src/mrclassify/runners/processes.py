"""Running another program so that it never outlives the run, and reading a failure from its output."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

from mrclassify.errors import InputError, JobError

ONE_TEXT: dict[str, Any] = {
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "encoding": "utf-8",
    "errors": "replace",
}
# A Python traceback's last line; else what YARN, Hadoop or Java gave as the reason.
_OTHER_ERRORS = (
    r"^\w+Error\b.*",
    r"is running \S+ beyond the .*?\.(?= Killing)",
    r"Timed out after \d+ secs",
    r"(?:Error Launching job|Error:|Caused by:) .*",
    r"\S*(?:Exception|Error): .*",
    r"Job job_\w+ failed with state .*",
    r"\S.*",
)


@contextlib.contextmanager
def running(command: Sequence[str], **streams: Any) -> Iterator["subprocess.Popen[Any]"]:
    """In a process group of its own: Ctrl-C reaches only the driver, which then ends the whole group."""
    try:
        process = subprocess.Popen(command, **{"stdin": subprocess.DEVNULL, **streams}, process_group=0)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(
            f"{command[0]} cannot be run: {error.strerror}. Put it on the PATH, or in a --conf-path file."
        ) from None
    with process, contextlib.ExitStack() as on_exit:
        try:
            on_exit.enter_context(_watched(process.pid))
            yield process
        finally:
            stop(process)


@contextlib.contextmanager
def _watched(group: int) -> Iterator[None]:
    """A shell ends the group when its input closes, which happens even if the driver is killed outright."""
    command = ["/bin/sh", "-c", f"read line; kill -s TERM -- -{group}"]
    streams: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0, **streams) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def stop(process: "subprocess.Popen[Any]", patience: float = 20) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(patience)


def failure(step: str, output: str) -> Exception:
    """The error that a task raised, from its traceback; or else the likeliest reason in the output."""
    for kind in (InputError, JobError):
        if ours := re.search(rf"^mrclassify\.errors\.{kind.__name__}: (.*)", output, re.MULTILINE):
            return kind(ours[1].strip())
    reasons = (found[-1] for pattern in _OTHER_ERRORS if (found := re.findall(pattern, output, re.MULTILINE)))
    return JobError(f"{step} failed: {next(reasons, 'it gave no reason').strip()}")
