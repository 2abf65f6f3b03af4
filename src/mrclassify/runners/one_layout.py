"""Checking that remote files are laid out alike, since tasks read them all as the first is read."""

import codecs
import contextlib
import logging
import re
from dataclasses import replace
from typing import BinaryIO

from mrclassify.errors import InputError
from mrclassify.inputs.layout import Expectation
from mrclassify.inputs.opening import Inputs
from mrclassify.inputs.source import RemoteFile, RemoteFiles, Source
from mrclassify.parallel import available_cores, ordered_map
from mrclassify.settings.reading import ReadingOptions

log = logging.getLogger(__name__)

_MAX_READERS = 8  # on HDFS each is a JVM
_ALL_CHECKED = 16
_PART_NUMBER = re.compile(r"(?<=/)(part-([mr]-)?\d{5,}|\d{6}_\d+)(?=[^/]*$)")


def has_one_layout(source: Source, options: ReadingOptions, expect: Expectation, remote: RemoteFiles) -> bool:
    """Opens the head of each file as the driver would open it after the first."""
    uris, layout = source.uris, source.layout
    if layout.format == "packed":  # a folder's parts share its manifest
        uris = list({uri.rpartition("/")[0]: uri for uri in reversed(uris)}.values())[::-1]
    numbered = options.header is False and options.text_column
    if len(uris) < 2 or numbered or layout.format == "parquet":  # tasks find Parquet's columns by name
        return True

    def opened(*names: str) -> Inputs:
        return Inputs(names, options, expect, _Listed(remote))

    def has_rows(uri: str) -> bool:
        with contextlib.suppress(InputError):
            return opened(uri).first.in_place
        return False

    def is_alike(uri: str) -> bool:
        pair = opened(first, uri)
        for part in list(pair.parts())[1:]:
            known_top = set(part.layout.preamble) <= set(layout.preamble)
            return part.in_place and known_top and replace(part.layout, preamble=layout.preamble) == layout
        with pair.files[-1].open() as stream:  # it has no rows, but tasks would take a strange header for one
            lines = stream.read(1 << 20).removeprefix(codecs.BOM_UTF8).splitlines()
        return {line.decode(errors="replace") for line in lines if line.strip()} <= set(layout.preamble)

    first = next(filter(has_rows, uris), uris[0])
    others = [uri for uri in uris if uri != first]
    if len(others) > _ALL_CHECKED:  # one job wrote a folder's numbered parts, so the last stands for them
        others = list({_PART_NUMBER.sub("", uri): uri for uri in others}.values())
    log.info("Checking that the %s files of %s are laid out alike.", f"{len(uris):,}", source.name)
    verdicts = ordered_map(is_alike, others, min(available_cores(), _MAX_READERS))
    for uri, alike in zip(others, verdicts, strict=True):
        if not alike:
            log.warning(
                "%s is not laid out like %s, so all the input passes through this machine. "
                "`mrclassify pack` would do that once for all runs.",
                *(uri, first),
            )
            return False
    return True


class _Listed:
    """Files that are known to be there, which spares a listing for each."""

    def __init__(self, remote: RemoteFiles) -> None:
        self._remote = remote

    def list(self, uri: str) -> list[RemoteFile]:
        return [RemoteFile(uri, 1, 0)]

    def open(self, uri: str) -> BinaryIO:
        return self._remote.open(uri)
