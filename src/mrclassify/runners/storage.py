"""Inputs, models and outputs at a path or a URI."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from mrclassify.errors import InputError
from mrclassify.inputs.source import RemoteFile, RemoteFiles
from mrclassify.models.base import Model
from mrclassify.models.file import load_model, save_model
from mrclassify.runners.store import Disk, Store, hidden_beside, is_uri
from mrclassify.settings.running import RunOptions

log = logging.getLogger(__name__)


def absolute(path: str) -> str:
    return path.rstrip("/") if is_uri(path) else os.path.realpath(path)


class Storage:
    """``s3://`` is reached with boto3, and any other URI with ``hadoop fs``."""

    def __init__(self, options: RunOptions) -> None:
        self.remote: RemoteFiles = self
        self._options = options
        self._stores: dict[bool, Store] = {}

    def store(self, path: str) -> Store:
        if not is_uri(path):
            return Disk()
        on_s3 = path.startswith("s3://")
        if on_s3 not in self._stores:
            from mrclassify.runners.hdfs import Hdfs
            from mrclassify.runners.s3 import S3

            self._stores[on_s3] = S3(self._options) if on_s3 else Hdfs(self._options)
        return self._stores[on_s3]

    def list(self, uri: str) -> Sequence[RemoteFile]:
        try:
            return self.store(uri).matching(uri)
        except OSError as error:
            raise InputError(f"{uri}: cannot be listed: {error.strerror}. Check the path.") from None

    def open(self, uri: str) -> BinaryIO:
        return self.store(uri).open(uri)

    def discard(self, *paths: str) -> None:
        """Remove scratch data, without hiding the error that may have ended the run."""
        try:
            self.store(paths[0]).remove(*paths)
        except InputError:  # the store's client is missing, so nothing was written
            pass
        except OSError as error:
            log.warning("%s could not be removed: %s", paths[0], error)

    def load_model(self, path: str) -> Model:
        if not is_uri(path):
            return load_model(path)
        with tempfile.TemporaryDirectory(prefix="mrclassify-") as folder:
            try:
                self.store(path).get(path, copy := Path(folder, "model"))
            except OSError as error:
                raise InputError(
                    f"{path}: cannot read the model: {error.strerror}. Check the path."
                ) from None
            return load_model(copy, path)

    def save_model(self, model: Model, path: str) -> None:
        if not is_uri(path):
            return save_model(model, path)
        with tempfile.TemporaryDirectory(prefix="mrclassify-") as folder:
            save_model(model, copy := Path(folder, "model"))
            return self.store(path).put(copy, path)

    def check_writable(self, path: str, flag: str, inputs: Iterable[str]) -> None:
        """Refuse now what would fail after the work is done, or would destroy one of the run's own inputs."""
        if is_uri(path):
            return self._check_remote_file(path, flag, inputs)
        target = Path(path)
        if target.is_dir():
            raise InputError(f"{flag} {path} is a folder; give a file name.")
        if target.exists() and not target.is_file():
            return None
        if not target.resolve().parent.is_dir() or not os.access(target.resolve().parent, os.W_OK):
            raise InputError(
                f"{flag} {path}: its folder is missing or not writable. Create it, or choose another."
            )
        if target.exists() and any(os.path.exists(each) and target.samefile(each) for each in inputs):
            raise _also_input(flag, path)
        return None

    @contextlib.contextmanager
    def replacing(self, output: str, overwrite: bool, inputs: Iterable[str]) -> Iterator[str]:
        """Yield the name of a folder to create, which takes the place of ``output`` if all goes well."""
        folder, store = absolute(output), self.store(output)
        if not _path_of(folder).strip("/") or (not is_uri(folder) and not Path(folder).parent.is_dir()):
            raise InputError(f"--output {output}: name a folder inside one that exists.")
        if any(f"{_path_of(absolute(each))}/".startswith(f"{_path_of(folder)}/") for each in inputs):
            raise _also_input("--output", output)
        old = [_path_of(file.uri).removeprefix(_path_of(folder)) for file in store.list(folder)]
        if others := [name for name in old if not name.startswith(("/part-", "/_", "/.")) and name != "/"]:
            raise InputError(
                f"--output {output} must be a folder of part files, and {folder}{others[0]} is "
                "something else. Name a new folder."
            )
        if old and not overwrite:
            raise InputError(
                f"--output {output} exists. Add --overwrite to replace it, or name a new folder."
            )
        draft = hidden_beside(folder)
        try:
            yield draft
            store.replace_folder(draft, folder)
        except BaseException:
            self.discard(draft)
            raise

    def _check_remote_file(self, uri: str, flag: str, inputs: Iterable[str]) -> None:
        if flag == "--report":
            raise InputError(f"{flag} {uri}: give a file on this machine.")
        if _path_of(uri) in map(_path_of, filter(is_uri, inputs)):
            raise _also_input(flag, uri)
        store, probe = self.store(uri), hidden_beside(uri)
        try:
            if uri.endswith("/") or store.is_folder(uri):
                raise InputError(f"{flag} {uri} is a folder; give a file name.")
            with tempfile.NamedTemporaryFile(prefix="mrclassify-") as empty:
                store.put(Path(empty.name), probe)
        except OSError as error:
            raise InputError(f"{flag} {uri} cannot be written: {error.strerror}. Choose another.") from None
        self.discard(probe)


def _path_of(path: str) -> str:
    """Without a cluster's host name, which the same place may be named with or without."""
    return "/" + "/".join(path.split("/")[3:]) if is_uri(path) else path


def _also_input(flag: str, path: str) -> InputError:
    return InputError(f"{flag} {path} is also an input of this run, which writing would destroy. Rename one.")
