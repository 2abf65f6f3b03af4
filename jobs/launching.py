"""What mrjob's runner is given, so that a job's tasks start with all that they need."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mrjob.conf import find_mrjob_conf
from mrjob.job import MRJob
from mrjob.setup import parse_legacy_hash_path

from mrclassify import conf, wire


def runner_arguments(job: MRJob, context: dict[str, Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """mrjob's own arguments, completed in place. The files that they name last as long as the job."""
    folder = Path(tempfile.mkdtemp(prefix="mrclassify-", dir=job.options.local_tmp_dir)).absolute()
    weakref.finalize(job, shutil.rmtree, folder, ignore_errors=True)
    runner, task_arguments = job.options.runner or "inline", kwargs["extra_args"]
    kwargs["conf_paths"] = conf_paths_for(runner, kwargs["conf_paths"])
    for at, argument in enumerate(task_arguments):
        if isinstance(argument, dict) and os.path.isfile(argument["path"]):
            argument["path"] = _plainly_named(argument["path"], folder / task_arguments[at - 1].lstrip("-"))
    if not job.options.context:
        # Options reach tasks in a file: Hadoop mangles quotes, spaces and empty values in arguments.
        wire.write_file(path := folder / "context", [context])
        task_arguments += ["--context", parse_legacy_hash_path("file", str(path))]
    if runner != "inline":
        from mrclassify.jobs.shipping import write_archive, write_script

        tokenizes = "layout" in context and context["layout"].kind == "text"
        archive = write_archive(folder, context["settings"] if tokenizes else None)
        script = write_script(Path(job.mr_job_script()), archive, context.get("report_command", []))
        kwargs.update(mr_job_script=str(script), bootstrap_mrjob=False)
        kwargs["upload_files"] += [str(archive)]
    if runner == "spark":
        # mrjob would silently skip steps whose jobconf differs, and combine two values at a time.
        for step in kwargs["steps"]:
            step.pop("jobconf", None)
            step.pop("combiner", None)
        kwargs["python_bin"] = kwargs["python_bin"] or [sys.executable]
    return kwargs


def conf_paths_for(runner: str, given: Iterable[str] | None) -> list[str]:
    """This package's configuration, then the user's: the given files, or else the one that mrjob finds."""
    ours = Path(conf.__file__).parent.glob(f"{runner}.conf")
    return [*map(str, ours), *(filter(None, [find_mrjob_conf()]) if given is None else given)]


def _plainly_named(path: str, link: Path) -> str:
    """Hadoop reads a shipped file's name as a URI, in which a space or a Chinese letter is an error."""
    if os.path.basename(path) == link.name:
        return path
    if not link.exists():
        link.symlink_to(os.path.abspath(path))
    return str(link)
