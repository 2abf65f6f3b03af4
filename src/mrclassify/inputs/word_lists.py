"""Reading user dictionaries and stop-word lists."""

from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from mrclassify.errors import InputError
from mrclassify.text.entries import parse_entry

BUILT_IN_STOP_WORDS = ("chinese", "english")


def read_user_dictionary(path: str | Path) -> tuple[str, ...]:
    """The entries in order, each as ``word [frequency] [tag]`` with single spaces."""
    entries = []
    for number, line in _lines(path):
        try:
            parse_entry(line)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        entries.append(line)
    return tuple(entries)


def read_stop_words(name_or_path: str | Path) -> tuple[str, ...]:
    """The distinct words of a built-in list or a file, sorted."""
    if name_or_path in BUILT_IN_STOP_WORDS:
        listed = resources.files("mrclassify.conf") / f"stop_words_{name_or_path}.txt"
        lines = listed.read_text("utf-8").splitlines()
    else:
        advice = f", or name a built-in list: {', '.join(BUILT_IN_STOP_WORDS)}"
        lines = [line for _, line in _lines(name_or_path, advice)]
    return tuple(sorted({line for line in lines if not line.startswith("# ")}))


def _lines(path: str | Path, advice: str = "") -> Iterator[tuple[int, str]]:
    """The numbered lines that are not blank, with single spaces."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path{advice}.") from None
    for number, raw in enumerate(content.splitlines(), 1):
        try:
            line = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            line = None
        if line is None or "\0" in line:  # UTF-16 can pass for UTF-8, but for its NULs
            raise InputError(f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
        if fields := line.split():
            yield number, " ".join(fields)
