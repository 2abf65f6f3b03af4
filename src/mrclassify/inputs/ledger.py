"""The account of one pass over the input: what was skipped, and why."""

import csv
import io
import itertools
import logging
import threading
from collections import Counter
from pathlib import Path
from weakref import WeakKeyDictionary

from mrclassify.errors import InputError
from mrclassify.files import atomic_write
from mrclassify.inputs.convert import BadRow, Parsed, shown
from mrclassify.settings.reading import ReadingOptions
from mrclassify.spreadsheets import as_text

log = logging.getLogger(__name__)

# Inputs that are read with the same options, such as training and test rows, share the named file.
_LISTED: WeakKeyDictionary[ReadingOptions, list[BadRow]] = WeakKeyDictionary()


class Ledger:
    """Shared by the threads that parse."""

    def __init__(self, options: ReadingOptions) -> None:
        self.rows = 0
        self.skipped: Counter[str] = Counter()
        self.labels: set[str] = set()
        self._options = options
        self._bad: dict[int, list[BadRow]] = {}
        self._lock = threading.Lock()

    def enter(self, sequence: int, parsed: Parsed) -> None:
        """Count a batch, and raise if it brings one bad row too many."""
        limit = self._options.max_bad_rows
        with self._lock:
            self.rows += len(parsed.rows)
            self.skipped += parsed.skipped + Counter({"bad rows": len(parsed.bad)})
            self.labels.update(parsed.rows.labels.names if parsed.rows.labels else ())
            if not parsed.bad:
                return
            self._bad[sequence] = parsed.bad
            if self.skipped["bad rows"] <= limit:
                return
            place, content, cause = self._in_order()[limit]
        found = f" It reads {shown(content)}." if content and "\ufffd" not in content else ""
        if limit:
            raise InputError(f"{place}: {cause}.{found} That is more bad rows than --max-bad-rows {limit}.")
        raise InputError(f"{place}: {cause}.{found} To skip such rows, add --max-bad-rows N.")

    def write_bad_rows(self) -> None:
        """List the skipped rows in the file that the user named, or else in one that replaces none."""
        if not (bad := self._in_order()):
            return
        listed = bad
        if self._options.bad_rows_file:
            listed = _LISTED[self._options] = list(dict.fromkeys(_LISTED.get(self._options, []) + bad))
        names = (Path(f"bad-rows{f'-{number}' if number > 1 else ''}.tsv") for number in itertools.count(1))
        path = self._options.bad_rows_file or next(name for name in names if not name.exists())
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow(("place", "cause", "row"))
        writer.writerows(map(as_text, (row.place, row.cause, row.content)) for row in listed)
        try:
            with atomic_write(path) as stream:
                stream.write(text.getvalue().encode(errors="replace"))
        except OSError as error:
            raise InputError(
                f"{str(error).rstrip('.')}. To list the bad rows elsewhere, give a --bad-rows-file."
            ) from None
        log.warning(
            "Skipped %s bad %s, listed in %s.", f"{len(bad):,}", "rows" if len(bad) > 1 else "row", path
        )

    def _in_order(self) -> list[BadRow]:
        return [row for sequence in sorted(self._bad) for row in self._bad[sequence]]
