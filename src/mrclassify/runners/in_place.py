"""Naming remote files to Hadoop, which takes every name as a pattern."""

import math
import os
import re
from pathlib import Path

from mrclassify.runners.folder import PART_BYTES
from mrclassify.runners.paths import literal
from mrclassify.runners.storage import Storage

_MAX_NAME_CHARACTERS = 4000  # an EMR step's arguments may have 10,240 in all


def input_paths(uris: list[str], storage: Storage) -> list[str]:
    """The files; or, where they are many, the highest folders that hold nothing else for Hadoop to read."""
    top = os.path.commonprefix(uris).rpartition("/")[0]  # noqa: RUF071  (commonpath would spoil the //)
    if sum(map(len, uris)) <= _MAX_NAME_CHARACTERS or top.count("/") < 2 or top.endswith("/"):
        return list(map(literal, uris))

    def hidden(uri: str) -> bool:
        return bool(re.search("/[_.]", uri[len(top) :]))

    def folders_above(uri: str) -> list[str]:
        return [uri[:end] for end in range(len(top), len(uri)) if uri[end] == "/"]

    try:
        listed = storage.store(top).list(top)
    except OSError:  # such as someone else's folder beside the input
        listed = []
    seen_by_hadoop = {file.uri for file in listed if file.size and not hidden(file.uri)}
    mixed = {folder for uri in seen_by_hadoop ^ set(uris) for folder in folders_above(uri)}
    highest = (next((folder for folder in folders_above(uri) if folder not in mixed), uri) for uri in uris)
    return list(map(literal, dict.fromkeys(highest)))


def write_file_lists(folder: Path, uris: list[str], size: int) -> None:
    """For files that tasks fetch themselves. Each list becomes one task."""
    tasks = min(math.ceil(size / PART_BYTES), len(uris))
    for task in range(tasks):
        (folder / f"part-{task:05}").write_text(
            "".join(f"{literal(uri)}\n" for uri in uris[task::tasks]), "utf-8"
        )
