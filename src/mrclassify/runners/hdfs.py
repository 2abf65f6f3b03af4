"""HDFS, or any other file system that ``hadoop fs`` knows. Each call starts a JVM, so there are few."""

import contextlib
import errno
import functools
import io
import logging
import re
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from mrclassify.inputs.limits import BATCH_BYTES
from mrclassify.inputs.source import RemoteFile
from mrclassify.runners.configuration import hadoop_command
from mrclassify.runners.paths import as_uri, hidden_beside, literal
from mrclassify.runners.processes import running
from mrclassify.runners.store import RenamingStore, stream_of
from mrclassify.settings.running import RunOptions

log = logging.getLogger(__name__)

_FILE = re.compile(r"^-\S+ .*? (\d+) (\d{4}-\d\d-\d\d \d\d:\d\d) (.*)$", re.MULTILINE)
_HEAD_BYTES = BATCH_BYTES + (1 << 20)
_ERRORS = {"No such file or directory": errno.ENOENT, "File exists": errno.EEXIST}


class Hdfs(RenamingStore):
    def __init__(self, options: RunOptions) -> None:
        self._hadoop = hadoop_command(options)
        self._needs_exact_times = options.work_dir is not None
        # A file is opened several times while its layout is settled, and several files at once.
        self._head = functools.lru_cache(12)(self._read_head)

    def list(self, path: str) -> Sequence[RemoteFile]:
        return self._listing(literal(path))

    def matching(self, pattern: str) -> Sequence[RemoteFile]:
        files = self._listing(pattern)
        if not self._needs_exact_times:
            return files
        # A listing's times are in minutes, within which a file could be replaced by another of its size.
        names = [literal(file.uri) for file in files]
        batches = (self._text("-stat", "%Y", *names[at : at + 500]) for at in range(0, len(names), 500))
        times = re.findall(r"^\d+$", "".join(batches), re.MULTILINE)
        return [file._replace(modified=time) for file, time in zip(files, times, strict=True)]

    def is_folder(self, path: str) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return self._text("-stat", "%F", literal(path)).strip().endswith("directory")
        return False

    def open(self, path: str) -> BinaryIO:
        return stream_of(self._content(path))

    def lines(self, folder: str) -> Iterator[bytes]:
        with stream_of(self._output("-cat", f"{literal(folder)}/part-*")) as stream:
            yield from stream

    def put(self, local: Path, path: str) -> None:
        put = functools.partial(self._text, "-put", "-f", as_uri(str(local)), path)
        try:
            put()
        except FileNotFoundError:
            self._text("-mkdir", "-p", path.rpartition("/")[0])
            put()

    def replace_file(self, local: Path, path: str) -> None:
        """``-mv`` does not overwrite, and ``-put -f`` deletes first, so the old file is moved aside."""
        draft, previous = hidden_beside(path), _previous(path)
        try:
            self.put(local, draft)
            try:
                self._swap(draft, path, previous)
            except FileExistsError:  # so ``path`` is whole, and ``previous`` is left from another run
                self.remove(previous)
                self._swap(draft, path, previous)
        except BaseException:
            with contextlib.suppress(OSError):
                self.remove(draft)
            raise

    def get(self, path: str, local: Path) -> None:
        def fetch(name: str) -> None:
            with open(local, "wb") as copy:
                copy.writelines(self._output("-cat", literal(name)))

        with contextlib.suppress(FileNotFoundError):
            return fetch(path)
        with contextlib.suppress(FileNotFoundError):
            fetch(_previous(path))
            return log.warning("%s is being replaced, or that was cut off. Using %s.", path, _previous(path))
        return fetch(path)  # a replacement may have ended between the two

    def remove(self, *paths: str) -> None:
        self._text("-rm", "-R", "-f", "-skipTrash", *map(literal, paths))

    def rename(self, path: str, new_path: str) -> None:
        self._text("-mv", literal(path), new_path)

    def _listing(self, pattern: str) -> Sequence[RemoteFile]:
        listing = io.BytesIO()
        with contextlib.suppress(FileNotFoundError):
            listing.writelines(self._output("-ls", "-R", pattern))
        found = _FILE.findall(listing.getvalue().decode(errors="replace"))
        return sorted(RemoteFile(uri, int(size), time) for size, time, uri in found)

    def _read_head(self, path: str) -> bytes:
        with stream_of(self._output("-cat", literal(path))) as stream:
            return stream.read(_HEAD_BYTES)

    def _content(self, path: str) -> Generator[bytes, None, None]:
        yield (head := self._head(path))
        if len(head) == _HEAD_BYTES:
            with stream_of(self._output("-cat", literal(path))) as stream:
                stream.read(_HEAD_BYTES)
                yield from iter(functools.partial(stream.read, 1 << 20), b"")

    def _text(self, *arguments: str) -> str:
        return b"".join(self._output(*arguments)).decode(errors="replace")

    def _output(self, *arguments: str) -> Generator[bytes, None, None]:
        command = [*self._hadoop, "fs", *arguments]
        with tempfile.TemporaryFile() as err, running(command, stdout=subprocess.PIPE, stderr=err) as process:
            assert process.stdout is not None
            yield from iter(functools.partial(process.stdout.read, 1 << 20), b"")
            if process.wait():
                err.seek(0)
                said = err.read().decode(errors="replace").strip()
                reason = re.search(rf"^-?{arguments[0][1:]}: (.*)", said, re.MULTILINE)
                cause = reason[1] if reason else said.rpartition("\n")[2]
                number = next((_ERRORS[words] for words in _ERRORS if words in cause), errno.EIO)
                raise OSError(number, f"hadoop fs {arguments[0]}: {cause}")


def _previous(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return f"{folder}/_{name}.previous"
