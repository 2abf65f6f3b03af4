"""Tokenizers, over a lexicon that is built from jieba's files once and then kept in the cache folder."""

import contextlib
import dataclasses
import functools
import importlib.util
import logging
import mmap
import operator
import runpy
import threading
import unicodedata
from pathlib import Path
from typing import Any

from isal.isal_zlib import crc32

from mrclassify import records
from mrclassify.cache import cache_folder
from mrclassify.errors import InputError
from mrclassify.files import atomic_write
from mrclassify.settings.tokenizer import TokenizerSettings
from mrclassify.text.lexicon import Lexicon, build_lexicon
from mrclassify.text.tokenizer import Tokenizer

log = logging.getLogger(__name__)

# Raise the number whenever a table changes, or the pinned version of jieba.
FILE_NAME = f"lexicon-2-unicode-{unicodedata.unidata_version}.bin"

_CHECKSUM_SIZE = 4
_fields_of = operator.attrgetter(*(field.name for field in dataclasses.fields(TokenizerSettings)))
_lock = threading.Lock()


def tokenizer_for(settings: TokenizerSettings) -> Tokenizer:
    """The tokenizer for these settings, shared by all callers. A subclass's further fields are ignored."""
    with _lock:
        return _tokenizer(_fields_of(settings))


@functools.lru_cache(maxsize=16)
def _tokenizer(fields: tuple[Any, ...]) -> Tokenizer:
    return Tokenizer(TokenizerSettings(*fields), _lexicon())


@functools.cache
def _lexicon() -> Lexicon:
    return load_lexicon(cache_folder() / FILE_NAME)


def load_lexicon(path: Path) -> Lexicon:
    """Read the stored lexicon. If it is missing or damaged, build it, and store it if that is possible."""
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as stream:
        # A private mapping is writable, as kernels need, yet shares its pages between processes.
        stored = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY))
        content = stored[:-_CHECKSUM_SIZE]
        if len(content) and stored[-_CHECKSUM_SIZE:] == _checksum(content):
            return records.decode(content)
    log.info("Building the dictionary; later runs reuse it.")
    lexicon = _build()
    with contextlib.suppress(OSError), atomic_write(path) as output:
        encoded = b"".join(records.encode(lexicon))
        output.writelines((encoded, _checksum(encoded)))
    return lexicon


def _checksum(content: bytes | memoryview) -> bytes:
    return crc32(content).to_bytes(_CHECKSUM_SIZE, "little")


def _build() -> Lexicon:
    # Only jieba's data is wanted: importing it is slow and adds a log handler.
    spec = importlib.util.find_spec("jieba")
    if spec is None or spec.origin is None:
        raise InputError("The tokenizer takes its dictionary from jieba. Run: pip install jieba==0.42.1")
    folder = Path(spec.origin).parent
    lines = map(str.split, (folder / "dict.txt").read_text("utf-8").splitlines())
    model = (runpy.run_path(f"{folder}/finalseg/prob_{name}.py")["P"] for name in ("start", "trans", "emit"))
    return build_lexicon(((word, int(frequency)) for word, frequency, _ in lines), *model)
