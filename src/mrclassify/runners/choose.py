"""The runner that the user's options ask for."""

import importlib

from mrclassify.errors import InputError
from mrclassify.runners.base import Progress, Runner, no_progress
from mrclassify.runners.threads import ThreadRunner
from mrclassify.settings.option import check
from mrclassify.settings.running import RunOptions


def open_runner(options: RunOptions, progress: Progress = no_progress) -> Runner:
    check(options)
    runner: Runner
    if options.bundle and options.runner == "inline":
        raise InputError("-r inline runs its tasks in this process, so it takes no --bundle. Drop one.")
    if options.runner:
        module = "local" if options.runner == "inline" else options.runner
        runners = importlib.import_module(f"mrclassify.runners.{module}")
        runner = getattr(runners, f"{options.runner.title()}Runner")(options, progress)
    elif options.jobconf or options.bundle:
        raise InputError(
            "-D and --bundle are for a cluster. Add -r hadoop, -r spark or -r emr, or drop them."
        )
    else:
        runner = ThreadRunner(options.workers, progress)
    if options.work_dir is None:
        return runner
    from mrclassify.runners.resume import ResumingRunner

    return ResumingRunner(runner, options)
