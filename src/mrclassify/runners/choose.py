"""The runner that the user's options ask for."""

from mrclassify.runners.base import Progress, Runner, no_progress
from mrclassify.runners.threads import ThreadRunner
from mrclassify.settings.option import check
from mrclassify.settings.running import RunOptions


def open_runner(options: RunOptions, progress: Progress = no_progress) -> Runner:
    check(options)
    return ThreadRunner(options.workers, progress)
