"""Inputs, models and outputs at a path or a URI."""

import contextlib
import logging
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from mrclassify.errors import InputError
from mrclassify.inputs.source import RemoteFile
from mrclassify.models.base import Model
from mrclassify.models.file import load_model, save_model
from mrclassify.runners.paths import absolute, hidden_beside, is_uri, place
from mrclassify.runners.store import Disk, Store
from mrclassify.settings.running import RunOptions

log = logging.getLogger(__name__)

# What jobs, their committers and pack leave in a folder. S3 may also hold an object for the folder itself.
_JOB_OUTPUT = re.compile(
    r"/(\.?(part-([mr]-)?\d{5}[^/]*"
    r"|_(SUCCESS|packed\.json|(common_)?metadata|(started|committed)_\w+)(\.crc)?)"
    r"|\.DS_Store|_(temporary|logs|mrclassify-\w+)(/.*|_\$folder\$)?)?"
)


class Storage:
    """``s3://`` is reached with boto3, and any other URI with ``hadoop fs``."""

    def __init__(self, options: RunOptions) -> None:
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
            return self.store(path).replace_file(copy, path)

    def check_writable(self, path: str, flag: str) -> None:
        """Refuse now a file that could not be written once the work is done."""
        store = self.store(path)
        try:
            if path.endswith("/") or store.is_folder(path):
                raise InputError(f"{flag} {path} is a folder; give a file name.")
            if is_uri(path):
                with tempfile.NamedTemporaryFile(prefix="mrclassify-") as empty:
                    store.put(Path(empty.name), probe := hidden_beside(path))
                self.discard(probe)
            elif os.path.isfile(path) or not os.path.exists(path):  # a device or a pipe is written in place
                folder = os.path.dirname(absolute(path))
                if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
                    raise InputError(
                        f"{flag} {path}: its folder is missing or not writable. Create it, or choose another."
                    )
        except OSError as error:
            raise InputError(f"{flag} {path} cannot be written: {error.strerror}. Choose another.") from None

    @contextlib.contextmanager
    def replacing(self, output: str, overwrite: bool) -> Iterator[str]:
        """Yield the name of a folder to create, which takes the place of ``output`` if all goes well."""
        folder = absolute(output)
        has_parent = (
            folder.count("/") > 2 if is_uri(folder) else folder != "/" and Path(folder).parent.is_dir()
        )
        if not has_parent:
            raise InputError(f"--output {output}: name a folder inside one that exists.")
        self._check_replaceable(output, overwrite)
        draft = hidden_beside(folder)
        try:
            yield draft
            self._check_replaceable(output, overwrite)  # another run may have written there since
            self.store(folder).replace_folder(draft, folder)
        except BaseException:
            self.discard(draft)
            raise

    def _check_replaceable(self, output: str, overwrite: bool) -> None:
        files = self.store(output).list(absolute(output))
        for file in files:
            name = place(file.uri) if is_uri(output) else file.uri
            inner = name.removeprefix(place(output)) + "/" * file.uri.endswith("/")
            if not _JOB_OUTPUT.fullmatch(inner):
                raise InputError(
                    f"--output {output} must be a folder of part files, and {file.uri} is "
                    "something else. Name a new folder."
                )
        if files and not overwrite:
            raise InputError(
                f"--output {output} exists. Add --overwrite to replace it, or name a new folder."
            )
