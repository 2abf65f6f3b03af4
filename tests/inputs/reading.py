"""Reading a whole input into plain lists, for the tests of this folder."""

import io
import math
from dataclasses import dataclass

from mrclassify.inputs.source import Expectation, RemoteFile, Source, open_source
from mrclassify.settings.reading import ReadingOptions

LABELLED = Expectation()


@dataclass
class Read:
    source: Source
    pairs: list  # (label, text or numbers), where None is a missing number
    ids: list
    kept: list

    @property
    def features(self):
        return [features for _, features in self.pairs]

    @property
    def summary(self):
        return self.source.summary(len(self.pairs), len({label for label, _ in self.pairs} - {None}))


def pairs_of(batches):
    pairs = []
    for rows in batches:
        if rows.texts is not None:
            features = rows.texts.tolist()
        else:
            features = [
                [None if math.isnan(value) else value for value in row] for row in rows.values.tolist()
            ]
        pairs += zip(rows.labels.tolist() if rows.labels else [None] * len(rows), features, strict=True)
    return pairs


def read(inputs, expect=LABELLED, remote=None, **options):
    inputs = inputs if isinstance(inputs, list) else [inputs]
    source = open_source([str(name) for name in inputs], ReadingOptions(**options), expect, remote)
    batches = [batch() for batch in source.batches()]
    source.finish()
    ids = [name for rows in batches if rows.ids is not None for name in rows.ids.tolist()]
    kept = [cells for rows in batches for cells in zip(*(cells.tolist() for cells in rows.kept), strict=True)]
    return Read(source, pairs_of(batches), ids, kept)


class Store:
    """Remote files in a dictionary, which cannot seek."""

    def __init__(self, files):
        self.files, self.opened = files, []

    def list(self, uri):
        under = [name for name in self.files if name == uri or name.startswith(uri.rstrip("/") + "/")]
        return [RemoteFile(name, len(self.files[name]), 0) for name in under]

    def open(self, uri):
        self.opened.append(uri)
        return Stream(self.files[uri])


class Stream(io.BytesIO):
    def seekable(self):
        return False

    def seek(self, *_):
        raise io.UnsupportedOperation
