"""The start of every task's script: it unpacks the driver's code and cache, and reports failures.

This text is put in front of a job's own. It uses only the standard library, so that it can also
report a missing dependency.
"""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import zipfile
from typing import Any


def start_task(archive: str, report_command: "list[str]") -> None:
    """``archive`` is a path on the driver. ``report_command`` stores its input where the driver will look."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if __name__ == "__main__":  # on Spark this is a module, and Spark passes errors on itself
        sys.excepthook = lambda kind, error, trace: _fail(error, report_command)
        sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115  (buffered, whatever the environment says)
        logging.basicConfig(level=logging.INFO)
        threading.Thread(target=_report_progress, daemon=True).start()
    if sys.version_info < (3, 11):  # noqa: UP036
        raise RuntimeError(f"{sys.executable} is older than Python 3.11. Set python_bin, or use --bundle.")
    shipped = os.path.basename(archive)
    folder = _unpacked(os.path.abspath(shipped) if os.path.exists(shipped) else archive)
    sys.path.insert(0, folder)
    os.environ["MRCLASSIFY_CACHE"] = os.path.join(folder, "cache")


def _unpacked(archive: str) -> str:
    """A node's tasks share the folder, and so whatever one of them has had to compile for its CPU."""
    application_folder = os.environ.get("LOCAL_DIRS", "").split(",")[0]  # YARN's, private to the user
    root = os.environ.get("MRCLASSIFY_NODE_CACHE") or application_folder or os.path.dirname(archive)
    folder = os.path.join(root, os.path.basename(archive).removesuffix(".zip"))
    if not os.path.isdir(folder):
        os.makedirs(root, mode=0o700, exist_ok=True)
        draft = tempfile.mkdtemp(dir=root)
        with zipfile.ZipFile(archive) as content:
            content.extractall(draft)
        try:
            os.rename(draft, folder)
        except OSError:  # another task was quicker
            shutil.rmtree(draft)
    return folder


def _report_progress() -> None:
    """Hadoop ends a task that stays silent. One that has stopped computing should be ended."""
    seconds = min(int(os.environ.get("mapreduce_task_timeout", 0)) / 4000 or 60, 60)  # noqa: SIM112
    while True:
        before = time.process_time()
        time.sleep(seconds)
        if time.process_time() - before > seconds / 1000:
            os.write(2, b"reporter:status:computing\n")


def _fail(error: Any, report_command: "list[str]") -> None:
    text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    report = text.encode(errors="backslashreplace")
    try:
        os.write(2, report)
        if report_command:
            subprocess.run(report_command, input=report, stdout=2, timeout=120)
    finally:
        os._exit(2 if type(error).__name__ == "InputError" else 1)
