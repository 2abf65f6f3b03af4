"""Input and options that a careless runner would change on their way to a task."""

from pathlib import Path

from support import corpus

_ENDINGS = ["a\0b", "a\u2028b", "\ufeffa", "a\x85b\x0bc", "蓝莓酱饼很好吃", 'it\'s "so" \\t', ""]


def awkward_rows(rows, seed=0):
    return [
        (label.replace("c00", "财 '经\""), f"{text} {_ENDINGS[row % len(_ENDINGS)]}")
        for row, (label, text) in enumerate(corpus(rows, seed=seed))
    ]


def awkward_options():
    Path("my 词典's.txt").write_text("蓝莓酱饼 50\n", encoding="utf-8")
    return ["--user-dictionary", "my 词典's.txt"]


# Names a label with a space, both quotes and Chinese in it.
CLASS_PRIOR = ["--class-prior", "财 '经\"=5,c01=1,c02=1"]


def write_csv(path, pairs):
    """With a BOM, and with CR, LF and TAB inside quoted texts."""
    quoted = (
        ['"' + cell.replace('"', '""') + '"' for cell in (label, f"{text}\rx\ty\nz")] for label, text in pairs
    )
    Path(path).write_bytes(
        ("\ufefflabel,text\r\n" + "".join(",".join(row) + "\r\n" for row in quoted)).encode()
    )
    return path
