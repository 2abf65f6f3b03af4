"""Separated text as people save it."""

import bz2
import csv
import gzip
import io
import lzma

import pytest
from inputs.reading import read

from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation

ROWS = [
    ("体育", "主队 赢了 这场 比赛"),
    ("NA", "the bank raised its rate"),
    ("体育", "a late goal won it"),
    ("NA", "shares fell again today"),
] * 2
MODEL = Expectation(labelled=False, kind="text", classes=["体育", "NA"])


def lines(form, rows=ROWS):
    return "".join(form.format(*row, number) for number, row in enumerate(rows))


PLAIN = lines("{}\t{}\n")
MANY = [("ab"[number % 2], f"row {number} has some more words") for number in range(40)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.tsv", PLAIN),
        ("data.tsv", PLAIN.rstrip()),
        ("data", "\ufeff" + lines("{}\t{}\r\n")),
        ("data.txt", lines("{}\t{}\r")),
        ("data.tsv", "\n \n" + lines(" {}\u3000\t{}\t\n\t\n\n")),
        ("data.tsv", lines("{1}\t{0}\n")),
        ("data.tsv", "label\ttext\n" + PLAIN),
        ("data.tsv", lines("{}\t{}\n", [*ROWS[:3], ("label", "text"), *ROWS[3:]])),
        ("data.tsv", "Quarterly export\n\n Review Text \tCATEGORY\n" + lines("{1}\t{0}\n")),
        ("data.tsv", '"label"\t"text"\n' + lines('"{}"\t"{}"\n')),
        ("data.tsv", "\tlabel\ttext\n" + lines("{2}\t{0}\t{1}\n")),
        ("data.tsv", "label\ttext\n" + lines("{2}\t{0}\t{1}\n")),
        ("data.tsv", "id\t类别\t内容\n" + lines("x{2}\t{0}\t{1}\n")),
        ("data.csv", lines("{},{}\n")),
        ("data.txt", lines("{}|{}\n")),
        ("data.csv", PLAIN),
        ("data.csv", "sep=;\nlabel;text;;\n" + lines("{};{};;\n;;;\n")),
        ("data.csv", "Export of May, by team\nlabel,text\n" + lines("{},{}\n")),
        (
            "data.csv",
            "\ufefflabel,text\n"
            + lines("{},{}\n", ROWS[:4])
            + "\ufeffLabel,Text\n"
            + lines("{},{}\n", ROWS[4:]),
        ),
        ("000000_0", lines("{}\x01{}\n")),
        ("data.txt", lines("__label__{} {}\n")),
        ("data.txt", lines("__label__{}\t{}\n")),
        ("data.txt", lines("__label__{}\u3000{}\n")),
        ("data.tsv.gz", gzip.compress(PLAIN.encode()[:50]) + gzip.compress(PLAIN.encode()[50:])),
        ("data.tsv.bz2", bz2.compress(PLAIN.encode()[:50]) + bz2.compress(PLAIN.encode()[50:])),
        ("data.tsv.xz", lzma.compress(PLAIN.encode())),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_every_form_gives_the_same_rows(write, name, content):
    assert read(write(content, name)).pairs == ROWS


@pytest.mark.parametrize("separator", ["_!_", "，", "::"])
def test_any_separator_can_be_given(write, separator):
    assert read(write(lines("{}" + separator + "{}\n")), separator=separator).pairs == ROWS


def test_plain_text_may_hold_anything_but_a_line_end(write):
    texts = ['"open', "a\tb\t\tc", 'shut"', "nul\0", "a\u2028b\x85c\x0bd\x0ce", "", '"all"', "\\N", "1,2"]
    rows = [("ab"[number % 2], text) for number, text in enumerate(texts)]
    assert read(write(lines("{}\t{}\n", rows))).pairs == rows


def test_tabs_in_the_text_are_kept_when_the_label_comes_last(write):
    rows = [*ROWS, ("NA", "one\ttwo\tthree")]
    assert read(write(lines("{1}\t{0}\n", rows))).pairs == rows


@pytest.mark.parametrize(("name", "separator"), [("data.csv", ","), ("data.tsv", "\t")])
def test_quoted_values_may_hold_line_ends(write, name, separator):
    rows = [*ROWS, ("NA", 'she said "no",\r\n\tand left')]
    stream = io.StringIO(newline="")
    csv.writer(stream, delimiter=separator).writerows([("label", "text"), *rows])
    assert read(write(stream.getvalue(), name)).pairs == rows


@pytest.mark.parametrize(
    "rows",
    [
        [("label", "text"), ("label", "it peeled off the jar"), *MANY],
        [("category", "title"), *MANY, ("category", "one more")],
        [("label", "The sticker on the jar came off."), *MANY],
        [("rare", "ok then"), *MANY],
        [("A", "x"), ("B", "y")],
        [("A", "text"), ("B", "good review")],
        [("sports", "x"), ("finance", "x")],
        [("1", "good"), ("0", "bad")],
        [("1", "5 stars"), ("0", "10")],
    ],
)
def test_a_first_row_that_only_looks_like_a_header_is_kept(write, rows):
    found = read(write(lines("{}\t{}\n", rows))).pairs
    assert found == rows


@pytest.mark.parametrize(
    ("name", "header"), [("data.tsv", "label\tfoo"), ("data.tsv", "Topic\tBody"), ("data.csv", "v1,v2")]
)
def test_a_header_is_not_trained_on(write, name, header):
    form = "{}\t{}\n" if "\t" in header else "{},{}\n"
    assert read(write(header + "\n" + lines(form, MANY), name)).pairs == MANY


def test_an_unclear_first_row_is_asked_about(write):
    name = write("v1\tv2\n" + lines("{}\t{}\n", MANY))
    with pytest.raises(InputError, match="--header or --no-header"):
        read(name)
    assert read(name, header=True).pairs == MANY
    assert read(name, header=False).pairs == [("v1", "v2"), *MANY]


def test_a_wider_table_needs_its_text_columns_named_and_says_how(write):
    name = write(lines("{0}\ttitle {2}\thttp://example.org/{2}\t{1}\n", MANY))
    with pytest.raises(InputError, match=r"Add --text-column 2 --text-column 4\."):
        read(name)
    found = read(name, text_column=("2", "4"))
    assert found.pairs == [(label, f"title {number} {text}") for number, (label, text) in enumerate(MANY)]
    assert "label in column 1, text in column 2 and column 4, 1 column not used" in found.summary


def test_columns_are_chosen_by_name_whatever_the_case_and_ids_stay_as_typed(write):
    name = write("Key,Shop Name,Stars,Says\n" + lines(" 00{2},s{2},{0},{1}\n"), "data.csv")
    options = {"label_column": "stars", "text_column": ("SAYS",), "id_column": "key"}
    found = read(name, **options, keep_columns=("shop_name,3",))
    assert (found.pairs, found.ids[:2], found.kept[1]) == (ROWS, [" 000", " 001"], ("s1", "NA"))
    assert found.source.kept_columns == ["Shop Name", "Stars"]
    with pytest.raises(InputError, match="--label-column score names no column: the columns are 1 'Key'"):
        read(name, label_column="score")


def test_the_models_classes_settle_the_column_order(write):
    expect = Expectation(kind="text", classes=["sports", "finance"])
    assert read(write("x\tsports\ny\tfinance\n"), expect).pairs == [("sports", "x"), ("finance", "y")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.txt", lines("{1}\n")),
        ("data.tsv", PLAIN),
        ("data.tsv", lines("{1}\t{0}\n")),
        ("data.tsv", "label\ttext\n" + lines("\t{1}\n")),
        ("data.csv", "text\n" + lines("{1}\n")),
        ("data.tsv", "text\r\n" + lines("{1}\r\n")),
        ("data.csv", lines("{1}\n")),
        ("data.csv", ",text\n" + lines("{2},{1}\n")),
        ("data.csv", "id,text\n" + lines("{2},{1}\n")),
    ],
)
def test_prediction_takes_bare_text_or_the_training_layout(write, name, content):
    assert read(write(content, name), MODEL).pairs == [(None, text) for _, text in ROWS]


@pytest.mark.parametrize(
    "texts",
    [
        ["", "one, two", "", "a\tb", " three, four", "five, six", ""],
        ["text", "label"],
        ["well, yes"],
        ["", ""],
    ],
)
def test_every_line_of_bare_text_is_a_row(write, texts):
    name = write("".join(text + "\n" for text in texts), "data.txt")
    assert read(name, MODEL).features == texts
    assert read(name, Expectation(labelled=False), format="lines").features == texts


def test_prediction_asks_about_a_column_that_holds_no_labels(write):
    name = write(lines("r{2}\t{1}\n"))
    with pytest.raises(InputError, match=r"--id-column 1.*--format lines"):
        read(name, MODEL)
    assert read(name, MODEL, id_column="1").ids == [f"r{number}" for number in range(8)]


def test_prediction_drops_fasttext_labels_and_no_word(write):
    found = read(write("__label__a __label__b one two\nthree four\n__label__a\xa0five\n"), MODEL)
    assert [text.split() for text in found.features] == [["one", "two"], ["three", "four"], ["five"]]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-8-sig"])
def test_a_declared_encoding_gives_the_same_rows(write, encoding):
    rows = [*ROWS, ("体育", "𠮷田进球")] * 3000
    assert read(write(lines("{}\t{}\n", rows).encode(encoding)), encoding=encoding).pairs == rows


def test_the_summary_says_how_the_file_was_read(write):
    found = read(
        write("Title\nlabel;text\n" + lines("{};{}\n") + "\n\nother;x\n", "data.csv"), classes=("体育,NA",)
    )
    assert found.summary == (
        "Read 8 rows of 2 classes from data.csv as CSV parted by ';' with a header; label in column 'label', "
        "text in column 'text'; skipped 2 blank rows, 1 row of other classes, 1 title line."
    )


@pytest.mark.parametrize("form", ["{}\t\n", "{},\n"])
@pytest.mark.parametrize("expect", [Expectation(), MODEL])
def test_texts_that_are_all_empty_are_still_the_texts(write, form, expect):
    found = read(write(lines(form), "data.csv"), expect)
    assert found.pairs == [(label if expect.labelled else None, "") for label, _ in ROWS]


def test_a_padded_title_above_no_header_is_asked_about_and_an_empty_document_is_not(write):
    name = write("Report\t\n" + lines("{}\t{}\n", MANY))
    with pytest.raises(InputError, match=r"line 1: 'Report' is alone on its line.*--no-header"):
        read(name)
    assert read(name, header=False).pairs == [("Report", ""), *MANY]
    assert read(write("a\t\nlabel\ttext\n" + lines("{}\t{}\n", MANY))).pairs == [("a", ""), *MANY]


@pytest.mark.parametrize("labels", ["ab", "01"])
def test_a_header_of_questions_is_asked_about(write, labels):
    rows = [(labels[number % 2], text) for number, (_, text) in enumerate(MANY)]
    name = write("Which team?,What did they say?\n" + lines("{},{}\n", rows), "data.csv")
    with pytest.raises(InputError, match="--header or --no-header"):
        read(name)
    assert read(name, header=True).pairs == rows


@pytest.mark.parametrize("expect", [Expectation(), MODEL])
def test_labels_without_texts_are_not_taken_for_texts(write, expect):
    with pytest.raises(InputError, match="has nothing but labels"):
        read(write("id,label\n" + lines("{2},{0}\n"), "data.csv"), expect)


def test_a_text_that_spells_a_class_does_not_make_its_column_the_label(write):
    rows = [*MANY, ("a", "sports")]
    assert read(write(lines("{}\t{}\n", rows)), Expectation(kind="text", classes=["sports"])).pairs == rows


def test_a_later_file_is_not_forced_into_the_first_ones_layout(write):
    first = write("label\ttext\n" + lines("{}\t{}\n", MANY), "1.tsv")
    assert read([first, write(lines("{1}\t{0}\n", MANY), "2.tsv")]).pairs == MANY * 2
    with pytest.raises(InputError, match=r"2\.tsv: cannot tell which column is the text"):
        read([first, write("category\ttitle\tbody\na\tone two\tthree four\n", "2.tsv")])
    with pytest.raises(InputError, match=r"2\.tsv: cannot tell whether"):
        read([write(PLAIN, "1.tsv"), write("v1\tv2\n" + lines("{}\t{}\n", MANY), "2.tsv")])


@pytest.mark.parametrize(
    ("name", "content"), [("in/part-0", ""), ("in/_SUCCESS", ""), ("in/1.csv", "id,text\n")]
)
def test_a_model_takes_empty_input_as_no_rows(write, name, content):
    write(content, name)
    found = read("in", MODEL, **({"keep_columns": ("id,2",)} if content else {}))
    assert (found.pairs, found.source.kept_columns) == ([], ["id", "column_2"] if content else [])
    assert found.summary.startswith("Read 0 rows from in, which is empty")
