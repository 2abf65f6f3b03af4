"""Names of files, here or on a cluster."""

import os
import posixpath
import re
import secrets
from pathlib import Path


def is_uri(path: str) -> bool:
    return "://" in path


def absolute(path: str) -> str:
    return path.rstrip("/") if is_uri(path) else os.path.realpath(path)


def as_uri(path: str) -> str:
    return path if is_uri(path) else Path(path).absolute().as_uri()


def place(path: str) -> str:
    """One spelling for comparing paths. It has no cluster's host name, which users may give or leave out."""
    if not is_uri(path) or path.startswith("s3://"):
        return absolute(path)
    scheme, _, rest = path.partition("://")
    return f"{scheme}://" + posixpath.normpath("/" + rest.partition("/")[2].lstrip("/")).rstrip("/")


def literal(path: str) -> str:
    """The Hadoop pattern that matches only this path. Outside braces, a comma would part two paths."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path).replace(",", r"{\,}")


def hidden_beside(path: str) -> str:
    """A new name in the same folder, which Hadoop and Hive pass over."""
    return f"{path.rpartition('/')[0]}/_mrclassify-{secrets.token_hex(6)}"
