"""mrjob's configuration files, for the few values that are needed before a job exists."""

import logging
from typing import Any

import yaml
from mrjob.conf import combine_opts, load_opts_from_mrjob_confs
from mrjob.fs.hadoop import HadoopFilesystem
from mrjob.options import _RUNNER_OPTS, _combiners

from mrclassify.errors import InputError
from mrclassify.jobs.launching import conf_paths_for
from mrclassify.settings.running import RunOptions

logging.getLogger("mrjob").addHandler(logging.NullHandler())


def configuration(options: RunOptions, *runners: str) -> dict[str, Any]:
    """The options in these runners' sections, a later one overriding an earlier."""
    sections = []
    for runner in runners:
        try:
            sections += load_opts_from_mrjob_confs(runner, conf_paths_for(runner, options.conf_path or None))
        except (OSError, AttributeError, ValueError, yaml.YAMLError) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"The mrjob configuration cannot be read: {cause}. Check --conf-path.") from None
    for path, section in sections:
        if unknown := sorted(set(section) - set(_RUNNER_OPTS)):
            raise InputError(f"{path}: mrjob has no option {unknown[0]!r}. Check its spelling.")
    return combine_opts(_combiners(set(_RUNNER_OPTS)), *(section for _, section in sections))


def hadoop_command(options: RunOptions) -> list[str]:
    config = configuration(options, "hadoop", options.runner or "hadoop")
    return HadoopFilesystem(config.get("hadoop_bin")).get_hadoop_bin()


def properties(options: RunOptions) -> dict[str, str]:
    """What -D sets."""
    for setting in options.jobconf:
        if "=" not in setting[1:]:
            raise InputError(f"-D is {setting!r}; give KEY=VALUE.")
    return dict(setting.split("=", 1) for setting in options.jobconf)
