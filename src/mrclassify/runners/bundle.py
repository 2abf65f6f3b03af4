"""An archive of what tasks import, copied from this installation so that no package index is needed.

Its ``python`` script starts an interpreter that sees only the archive's packages.
"""

import importlib.metadata
import io
import platform
import re
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

from isal import igzip
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mrclassify.errors import InputError
from mrclassify.files import atomic_write

# With all that they require. The last two are extras, taken if they are installed.
TASK_PACKAGES = (
    *("isal", "jieba", "mrjob", "numba", "numpy", "platformdirs", "pyarrow", "pybase64"),
    *("standard-distutils", "standard-pipes", "opencc", "PyStemmer"),
)
_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_UNUSED = re.compile(
    r"(^|/)(tests?|idlelib|lib2to3|ensurepip|config-\d[^/]*)/|^(site|dist)-packages/|\.opt-\d\.pyc$"
)
_SPARED = {"..", "tests", "include", "analyse", "lac_small", "posseg"}  # scripts, headers, most of jieba
_GLIBC = re.compile(r"lib(c|m|dl|rt|util|pthread|resolv)\.so|ld-")


def write_bundle(path: str, with_python: bool) -> str:
    """Returns what a node must have for the bundle to run there."""
    if sys.platform != "linux":
        raise InputError("A bundle copies this machine's binaries. Build it on Linux, as the nodes run.")
    files = _packages() | (_interpreter() if with_python else {})
    script = '#!/bin/sh\nhere=$(cd "$(dirname "$0")" && pwd)\n'
    script += 'export PYTHONPATH="$here/packages${PYTHONPATH:+:$PYTHONPATH}"\n'
    if with_python:
        script += (
            f'export PYTHONHOME="$here" LD_LIBRARY_PATH="$here/shared"\nexec "$here/bin/{_PYTHON}" -S "$@"\n'
        )
    else:
        script += f'exec {_PYTHON} -S "$@"\n'
    with (
        atomic_write(path) as stream,
        igzip.open(stream, "wb") as compressed,
        tarfile.open(fileobj=compressed, mode="w|", dereference=True) as archive,
    ):
        entry = tarfile.TarInfo("python")
        entry.size, entry.mode = len(script), 0o755
        archive.addfile(entry, io.BytesIO(script.encode()))
        for name, file in files.items():
            if file.is_file():
                archive.add(file, name)
    system = f"Linux on {platform.machine()} with {' '.join(platform.libc_ver())} or later"
    return system if with_python else f"{system}, and {_PYTHON} on the PATH"


def _packages() -> dict[str, Path]:
    files: dict[str, Path] = {}
    seen, wanted = set(), list(TASK_PACKAGES)
    while wanted:
        name = canonicalize_name(wanted.pop())
        if name in seen:
            continue
        seen.add(name)
        for package in list(importlib.metadata.distributions(name=name))[:1]:
            needs = map(Requirement, package.requires or [])
            wanted += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
            inside = (file for file in package.files or [] if _SPARED.isdisjoint(file.parts))
            files |= {f"packages/{file}": Path(file.locate()) for file in inside}
    return files


def _interpreter() -> dict[str, Path]:
    library, binary = Path(sysconfig.get_path("stdlib")), Path(sys.executable).resolve()
    names = (path.relative_to(library).as_posix() for path in library.rglob("*"))
    files = {
        f"{sys.platlibdir}/{_PYTHON}/{name}": library / name for name in names if not _UNUSED.search(name)
    }
    linked = subprocess.run(
        ["ldd", binary, *library.glob("lib-dynload/*.so")], capture_output=True, text=True
    )
    shared = re.findall(r"(\S+) => (/.*) \(0x", linked.stdout)
    files |= {f"shared/{name}": Path(path) for name, path in shared if not _GLIBC.match(name)}
    return files | {f"bin/{_PYTHON}": binary}
