"""Where and how jobs run. None of it changes a result."""

from dataclasses import dataclass

from mrclassify.settings.option import option


@dataclass(frozen=True)
class RunOptions:
    runner: str | None = option(
        None, "default: every core of this machine", choices=("inline", "local", "hadoop", "emr", "spark")
    )
    workers: int | None = option(None, "tasks to run at once on this machine", between=(1, 4096), metavar="N")
    conf_path: tuple[str, ...] = option((), "an mrjob configuration file", metavar="FILE")
    jobconf: tuple[str, ...] = option((), "a Hadoop or Spark property", metavar="KEY=VALUE")
    work_dir: str | None = option(None, "keep finished jobs here, and resume from them", metavar="FOLDER")
    bundle: str | None = option(None, "run tasks in what `mrclassify bundle` wrote", metavar="FILE")
