"""A batch of input rows: what every format is read into and every first mapper receives."""

from collections.abc import Iterable, Sequence
from dataclasses import field

import numpy as np

from mrclassify.arrays import Float64s, Int32s, Int64s
from mrclassify.records import record
from mrclassify.strings import Strings


@record
class Labels:
    """Row ``i`` has the label ``names[codes[i]]``. Names are distinct, in any order, and may be unused."""

    names: list[str]
    codes: Int32s

    @staticmethod
    def of(labels: Iterable[str]) -> "Labels":
        index: dict[str, int] = {}
        codes = [index.setdefault(label, len(index)) for label in labels]
        return Labels(list(index), np.array(codes, np.int32))

    def codes_in(self, classes: Sequence[str]) -> Int32s:
        """Each row's position in ``classes``, or -1."""
        position = {name: code for code, name in enumerate(classes)}
        return np.array([position.get(name, -1) for name in self.names], np.int32)[self.codes]

    def take(self, indices: Int64s) -> "Labels":
        return Labels(self.names, self.codes[indices])

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


@record
class Rows:
    """Either ``texts`` or ``values`` is set."""

    texts: Strings | None = None
    values: Float64s | None = None  # rows by attributes, C order; NaN is a missing value
    labels: Labels | None = None
    ids: Strings | None = None  # None: the row's number serves
    kept: list[Strings] = field(default_factory=list)  # columns copied to the predictions
    sequence: int = 0  # the batch's place in local input

    def __len__(self) -> int:
        features = self.values if self.texts is None else self.texts
        return 0 if features is None else len(features)

    def excerpt(self, row: int, length: int) -> str:
        """The start of a row's text, or of its values, with a blank for a missing one."""
        if self.texts is not None:
            return self.texts[row][:length]
        assert self.values is not None
        return ", ".join("" if np.isnan(each) else f"{each + 0.0:.15g}" for each in self.values[row])[:length]

    def take(self, indices: Int64s) -> "Rows":
        return Rows(
            None if self.texts is None else self.texts.take(indices),
            None if self.values is None else self.values[indices],
            None if self.labels is None else self.labels.take(indices),
            None if self.ids is None else self.ids.take(indices),
            [column.take(indices) for column in self.kept],
            self.sequence,
        )
