"""What travels to the tasks beside the job: the driver's code, compiled kernels and dictionary."""

import hashlib
import importlib
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

from mrclassify.cache import cache_folder
from mrclassify.settings.tokenizer import TokenizerSettings

_PACKAGES = ("mrclassify", "mrclassify.conf", "mrclassify.jobs", "mrclassify.mappers", "mrclassify.reducers")


def code_files() -> dict[str, Path]:
    """By their names in a wheel. In a checkout the packages lie in several folders."""
    files = {}
    for package in _PACKAGES:
        folder = Path(importlib.import_module(package).__path__[0])
        for path in folder.rglob("*"):
            if path.suffix in (".py", ".toml", ".txt") and not path.name.startswith("."):
                files[f"{package.replace('.', '/')}/{path.relative_to(folder).as_posix()}"] = path
    return files


def digest_of(files: dict[str, Path]) -> str:
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def write_archive(folder: Path, tokenizer: TokenizerSettings | None) -> Path:
    """Named by its content. It holds the dictionary if the tasks will tokenize."""
    cached = _compiled_kernels()
    if tokenizer is not None:
        from mrclassify import lexicon_cache

        lexicon_cache.tokenizer_for(tokenizer)
        cached += cache_folder().glob(lexicon_cache.FILE_NAME)
    files = code_files() | {f"cache/{path.relative_to(cache_folder()).as_posix()}": path for path in cached}
    archive = folder / f"mrclassify-{digest_of(files)}.zip"
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as content:
        for name, path in files.items():
            content.write(path, name)
    return archive


def write_script(job_file: Path, archive: Path, report_command: Sequence[str]) -> Path:
    """The job's file, behind the lines that make it import the archive's code."""
    start = Path(__file__).with_name("task_start.py").read_bytes()
    call = f"\n\nstart_task({str(archive)!a}, {list(report_command)!a})\n\n"
    script = archive.with_name(job_file.name)
    script.write_bytes(start + call.encode() + job_file.read_bytes())
    return script


def _compiled_kernels() -> list[Path]:
    """Of the loaded modules as they are now: the cache may also hold those of other versions."""
    from numba.core.dispatcher import Dispatcher

    modules = [module for name, module in list(sys.modules.items()) if name.startswith("mrclassify.")]
    kernels = [
        value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)
    ]
    folders = {path for kernel in kernels if (path := kernel.stats.cache_path)}
    return [path for folder in folders for path in Path(folder).glob("*.nb[ic]")]
