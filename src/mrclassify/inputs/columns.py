"""Settling, from a table's first rows, which row is its header and what each column is for."""

import shlex
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mrclassify.column_names import are_numbered, columns_named, first_names, numbered_attributes
from mrclassify.errors import InputError
from mrclassify.inputs import names
from mrclassify.inputs.convert import shown
from mrclassify.inputs.layout import Expectation, Layout, comma_separated
from mrclassify.inputs.limits import MAX_COLUMNS
from mrclassify.inputs.sample import Column, number_marks
from mrclassify.settings.reading import ReadingOptions


@dataclass
class Roles:
    """Hands out the columns of one table."""

    file: str
    header: list[str]
    columns: list[Column]
    options: ReadingOptions
    expect: Expectation

    def settle(self, layout: Layout, declared: Sequence[str] = ()) -> Layout:
        """Fill in a layout. ``declared`` names the features, where the file itself does."""
        options, expect = self.options, self.expect
        if len(self.columns) > MAX_COLUMNS:
            raise self.error(
                f"has more than the limit of {MAX_COLUMNS:,} columns. Keep only those that matter"
            )
        layout = replace(layout, names=self.header, width=len(self.columns))
        texts = self.find_all(options.text_column, "--text-column")
        kept = self.find_all(options.keep_columns, "--keep-columns")
        label = self.find(options.label_column, "--label-column") if options.label_column else layout.label
        row_id = self.find(options.id_column, "--id-column") if options.id_column else None
        if label is not None and label in texts:
            raise self.error(f"{layout.name_of(label)} cannot be both the label and the text")
        if texts and expect.kind == "numbers":
            raise self.error("--text-column was given, but this method or model takes numbers")
        features = texts or self.named_attributes()
        features = features or [
            at for name in declared for at in columns_named(name, self.header) if at not in (label, row_id)
        ]
        free = [at for at in range(layout.width) if at not in (label, row_id, *features)]
        filled = [at for at in free if self.columns[at].cells or (self.header and self.header[at])]
        # An empty column is a spreadsheet's padding, unless it is the text of a row of labels.
        if filled and not (len(filled) == 1 and not features and self.holds_labels(filled[0])):
            free = filled
        ids = self.id_columns(free)[: max(len(free) + len(features) - 1, 0)]
        free = [at for at in free if at not in ids]
        if row_id is None:
            row_id = next((at for at in ids if names.is_id(self.header[at])), None)
        candidates = features or [at for at in free if at not in kept]
        kind = expect.kind or ("text" if texts or not self.are_numbers(candidates, label) else "numbers")
        present = [self.columns[at] for at in candidates if self.columns[at].present]
        if kind == "numbers" and present and not features and not any(one.number_share for one in present):
            raise self.error("holds text, but this method, model or format takes numbers")
        if label is None:
            label = self.label(free, kind, bool(features))
        if not features:
            rest = [at for at in free if at != label]
            # A column that is copied to the predictions is a feature only if nothing else could be.
            features = [at for at in rest if at not in kept] or rest
            if kind == "numbers" and len(rest) == len(expect.attributes or ()):
                features = rest
            self.check_features(features, label, kind)
        layout = replace(layout, kind=kind, label=label, features=features, id=row_id, kept=kept)
        if kind == "text":
            return layout
        decimal, thousands = number_marks(self.file, [self.columns[at] for at in features], layout.separator)
        return replace(
            layout, attributes=self.attributes(features), decimal_marks=decimal, thousands_mark=thousands
        )

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.file}: {cause}.")

    def flag(self, flag: str, column: int) -> str:
        name = self.header[column] if self.header else ""
        usable = name and self.header.count(name) == 1 and not name.startswith("-")
        return f"{flag} {shlex.quote(name) if usable else column + 1}"

    def listing(self) -> str:
        firsts = self.header or [column.cells[0] if column.cells else "" for column in self.columns]
        listed = ", ".join(f"{at} {shown(cell, 25)}" for at, cell in enumerate(firsts[:12], 1))
        return f"the columns are {listed}{', ...' if len(firsts) > 12 else ''}"

    def find(self, name: str, flag: str) -> int:
        found = columns_named(name, self.header)
        if len(found) == 1:
            return found[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.columns):
            return int(name) - 1
        problem = "names several columns; give a number" if found else "names no column"
        raise self.error(f"{flag} {name} {problem}: {self.listing()}")

    def find_all(self, given: Sequence[str], flag: str) -> list[int]:
        return [self.find(name, flag) for name in comma_separated(given, self.header)]

    def holds_labels(self, at: int) -> bool:
        return self.expect.labelled or self.columns[at].share_in(self.expect.classes or ()) > 0.5

    def id_columns(self, free: list[int]) -> list[int]:
        """The columns that identify rows and so are never features, a plain ``id`` first."""
        named = sorted((at for at in free if self.header), key=lambda at: len(self.header[at]))
        return [
            at
            for at in named
            if names.is_id(self.header[at])
            or (names.is_row_number(self.header[at]) and self.columns[at].is_serial)
        ]

    def named_attributes(self) -> list[int]:
        """The columns of the model's attributes, where both the model and the table name theirs."""
        wanted = list(self.expect.attributes or ())
        if not self.header or are_numbered(wanted):
            return []
        found = [columns_named(name, self.header) for name in wanted]
        if wrong := [name for name, columns in zip(wanted, found, strict=True) if len(columns) != 1]:
            raise self.error(
                f"the model needs one column each named {first_names(wrong)}, but {self.listing()}"
            )
        return [columns[0] for columns in found]

    def attributes(self, features: list[int]) -> list[str]:
        if self.expect.attributes:
            return list(self.expect.attributes)
        if not self.header:
            return numbered_attributes(len(features))
        attributes = [self.header[at] for at in features]
        if "" in attributes:
            unnamed = features[attributes.index("")] + 1
            raise self.error(f"column {unnamed} has no name. Name it, or add --id-column {unnamed}")
        for name, count in Counter(attributes).most_common(1):
            if count > 1:
                raise self.error(f"{count} columns are named {name!r}. Give each its own name")
        return attributes

    def are_numbers(self, columns: list[int], label: int | None) -> bool:
        """Whether the features are meant as numbers, so that a word among them is an error and not text."""
        found = [self.columns[at] for at in columns]
        if label is None and self.expect.labelled and found:
            named = self.named_label(columns)
            wordiest = min(found, key=lambda column: (column.number_share, not column.repeats_or_is_small))
            if not named and len(found) == 2 and wordiest.number_share < 1:
                other = found[wordiest is found[0]]
                fewer = len(other.counts) < len(wordiest.counts)
                if other.could_be_label and (fewer or other is found[0]):
                    return False  # a numbered class and a text
            if not named and wordiest.is_prose:
                return False
            found.remove(self.columns[named[0]] if named else wordiest)
        shares = [column.number_share for column in found if column.present]
        if any(column.is_prose for column in found) or not shares:
            return False
        return statistics.fmean(shares) >= (0.5 if len(shares) > 1 else 0.9)

    def named_label(self, free: list[int]) -> list[int]:
        header = {at: self.header[at] for at in free if self.header}
        if found := names.label_columns(header, ranks=3):
            return found
        possible = [at for at in header if self.columns[at].could_be_label]
        found = names.label_columns({at: header[at] for at in possible})
        found = found or [at for at in possible if names.suggests_label(header[at])]
        if found and len(free) > 2 and self.columns[found[0]].number_share == 1:
            # A `y` may be a coordinate, if another column holds words that repeat.
            words = [at for at in possible if self.columns[at].number_share == 0]
            found += [
                at for at in words if not (self.columns[at].is_wordy or names.suggests_text(header[at]))
            ]
        return found

    def label(self, free: list[int], kind: str, features_known: bool) -> int | None:
        expect = self.expect
        needed = 0 if features_known else len(expect.attributes or "1")
        if len(free) <= needed:
            if len(free) == 1 and needed == 1 and self.named_label(free) and self.holds_labels(free[0]):
                return free[0]
            if expect.labelled or self.options.classes:
                raise self.error(
                    f"has no column of labels: {self.listing()}. Check --label-column and --separator"
                )
            return None
        found = self.named_label(free)
        if len(found) != 1 and expect.classes:
            found = self.holding_classes(free, kind, features_known) or found
        if len(found) == 1:
            return found[0]
        if not expect.labelled and not self.options.classes:
            return None
        found = found or (free if len(free) == 1 else self.likely_labels(free, kind, features_known))
        if len(found) != 1:
            flags = " or ".join(self.flag("--label-column", at) for at in found[:4] or (free[0], free[-1]))
            raise self.error(f"cannot tell which column is the label: {self.listing()}. Add {flags}")
        return found[0]

    def holding_classes(self, free: list[int], kind: str, features_known: bool) -> list[int]:
        """The columns whose values are the model's classes: several if that does not settle it."""
        columns = self.columns
        shares = {at: columns[at].share_in(self.expect.classes or ()) for at in free}
        # Rows of mostly new classes may still match a few, but a chance match in a feature must not count.
        matching = [
            at
            for at in free
            if shares[at] >= 0.5 or (shares[at] and self.expect.labelled and columns[at].could_be_label)
        ]
        best = max((shares[at] for at in matching), default=0)
        found = [at for at in matching if shares[at] == best]
        if kind == "text":
            return found[:1] if len(free) == 2 else found
        if features_known or not found or any(columns[at].number_share < 1 for at in found):
            return found
        # Features may hold the same numbers as the classes. As in training, only an end column is trusted.
        ends = [free[0], free[-1]]
        at_ends = [at for at in ends if at in found or self.may_be_the_label_instead(columns[at], shares[at])]
        if not at_ends:
            return found + ends
        most = max(len(self.expect.classes or ()), *(len(columns[at].counts) for at in at_ends))
        return at_ends + [at for at in found if at not in ends and 1 < len(columns[at].counts) <= most]

    def may_be_the_label_instead(self, column: Column, share: float) -> bool:
        """Beside numbers that match the classes better: new classes, or `?` for labels yet to come."""
        if column.number_share < 0.5:
            return True
        if not self.expect.labelled:
            return column.could_be_label and share > 0.5
        return column.could_be_label and (share > 0 or len(column.counts) <= len(self.expect.classes or ()))

    def likely_labels(self, free: list[int], kind: str, features_known: bool) -> list[int]:
        """The columns that could be the label, going by their values alone."""
        columns = self.columns
        if kind == "text" and len(free) == 2 and not features_known:
            if (
                self.header
                and len(named := [at for at in free if not names.suggests_text(self.header[at])]) == 1
            ):
                return named
            return [free[1] if columns[free[1]].is_label_beside(columns[free[0]]) else free[0]]
        if kind == "text":
            found = [at for at in free if columns[at].could_be_label and not columns[at].is_prose]
            return (
                found[:1] if found[:1] == [0] and not self.header and columns[0].number_share < 1 else found
            )
        if words := [at for at in free if columns[at].present and columns[at].number_share < 0.5]:
            return [at for at in words if columns[at].could_be_label] or words
        found = [at for at in free if columns[at].could_be_label]
        ends = [at for at in found if at in (free[0], free[-1])]
        if len(ends) != 1:
            return ends or found * 2
        most = len(columns[ends[0]].counts)
        return ends + [at for at in found if at != ends[0] and 1 < len(columns[at].counts) <= most]

    def check_features(self, features: list[int], label: int | None, kind: str) -> None:
        expect = self.expect
        if not features:
            raise self.error(f"has nothing but labels: {self.listing()}. Check --separator and --format")
        if kind == "numbers":
            if not self.header and features[0] == 0 and len(features) > 1 and self.columns[0].counts_rows:
                raise self.error(
                    "column 1 counts the rows. Add --id-column 1, or a header if it is an attribute"
                )
            if expect.attributes and len(features) != len(expect.attributes):
                raise self.error(
                    f"has {len(features)} columns of features, and the model takes {len(expect.attributes)}: "
                    f"{self.listing()}. Add a header, or name the others with --id-column and --label-column"
                )
        elif len(features) > 1:
            longest = max(features, key=lambda at: self.columns[at].mean_bytes)
            named = [at for at in features if self.header and names.suggests_text(self.header[at])]
            texts = named or [at for at in features if self.columns[at].is_prose or at == longest]
            flags = " ".join(self.flag("--text-column", at) for at in texts)
            if not expect.labelled and label is None and len(features) == 2:
                other = next(at for at in features if at != longest)
                raise self.error(
                    f"no column holds the model's labels: {self.listing()}. If one is an id, add "
                    f"{self.flag('--id-column', other)}; if each line is all text, add --format lines"
                )
            if all(self.columns[at].number_share > 0.9 for at in features):
                raise self.error("is a table of numbers, but this method or model takes text")
            raise self.error(f"cannot tell which column is the text: {self.listing()}. Add {flags}")
