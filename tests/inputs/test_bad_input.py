"""Bad input gets one message, and nothing is dropped uncounted."""

import bz2
import csv
import gzip
from collections import Counter
from pathlib import Path

import pytest
from inputs.reading import read

from mrclassify.errors import InputError
from mrclassify.inputs import blocks
from mrclassify.inputs.source import Expectation, check_labels, open_source
from mrclassify.settings.reading import ReadingOptions

GOOD = "a\tsome words here\nb\tother words there\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "data.tsv: is empty"),
        ("\ufeff\n\n", "data.tsv: is empty"),
        ("label\ttext\n", "data.tsv: is empty"),
        ("just a sentence, and more\nand one more\n", "data.tsv, line 1: there is no TAB"),
        (GOOD * 30_000 + "\r\r\nno label\n", "data.tsv, line 60003: there is no TAB"),
        (GOOD + " \twords\n", "data.tsv, line 3: the label .* is blank"),
        (GOOD + "\\N\twords\n", "data.tsv, line 3: the label .* is blank"),
        (
            (GOOD + "体育\t𠮷田进球\n").encode("gb18030"),
            "line 3: .*--encoding gb18030.*--encoding-errors replace",
        ),
        (("类别\t内容\n" + GOOD).encode("gb18030"), "line 1: the bytes are not valid UTF-8"),
        (GOOD.encode("utf-16"), "--encoding utf-16"),
        ("a\tone two\nb\tthree\n".encode("utf-16-le"), "--encoding utf-16"),
        ("a\tone two\nb\tthree\n".encode("utf-16-be"), "--encoding utf-16"),
        (gzip.compress(GOOD.encode() * 99_999)[:-500], "data.tsv: is cut short"),
        (gzip.compress(GOOD.encode())[:-8] + bytes(8), "data.tsv: is cut short or damaged"),
        (bz2.compress(GOOD.encode())[:-9], "data.tsv: is cut short"),
        (b"\x28\xb5\x2f\xfd\0\0", "zstd"),
        ("__label__a one\n__label__a two __label__b\n", "line 2: the line has several labels"),
        ("__label__a one\ntwo three\n", "line 2: the line starts with no __label__"),
        ("__label__a one\ntwo three\n__label__a __label__b x\n", "line 2: "),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_the_message_names_the_place_and_the_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write(content))


@pytest.mark.parametrize("name", ["absent.tsv", "absent/*.tsv"])
def test_no_such_file(write, name):
    with pytest.raises(InputError, match="no such file"):
        read(name)


@pytest.mark.parametrize("later", ["", 'b,she said "no" to it\n', 'b,"fine"\n'])
def test_an_open_quote_never_swallows_rows(write, later):
    name = write('label,text\na,one\nb,"two\na,three\n' + later + "a,four\n", "data.csv")
    with pytest.raises(InputError, match="line 3: a quoted value is not closed"):
        read(name, max_bad_rows=10)


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_broken_bytes_stop_the_run_or_are_replaced_or_skipped(write, encoding):
    name = write(GOOD.encode() + "a\t中".encode(encoding) + b"\xff\n" + GOOD.encode())
    with pytest.raises(InputError, match=f"line 3: the bytes are not valid {encoding.upper()}"):
        read(name, encoding=encoding)
    assert read(name, encoding=encoding, encoding_errors="replace").pairs[2] == ("a", "中\ufffd")
    assert len(read(name, encoding=encoding, max_bad_rows=1).pairs) == 4


def test_bad_rows_are_counted_and_listed_and_replace_no_file(write, caplog):
    name = write(GOOD + "=1+1\n" + GOOD + "\tno label\n")
    write("mine", "bad-rows.tsv")
    with pytest.raises(InputError, match=r"line 6: .*more bad rows than --max-bad-rows 1"):
        read(name, max_bad_rows=1)
    found = read(name, max_bad_rows=2)
    assert len(found.pairs) == 4
    assert found.summary.endswith("skipped 2 bad rows.")
    assert "Skipped 2 bad rows, listed in bad-rows-2.tsv" in caplog.text
    listed = list(csv.reader(Path("bad-rows-2.tsv").read_text().splitlines(), delimiter="\t"))[1:]
    assert [(row[0], row[2]) for row in listed] == [
        ("data.tsv, line 3", "'=1+1"),
        ("data.tsv, line 6", "'\tno label"),
    ]
    assert Path("bad-rows.tsv").read_text() == "mine"


def test_training_and_test_rows_share_a_named_list_of_bad_rows(write):
    options = {"max_bad_rows": 1, "bad_rows_file": "bad.tsv"}
    found = [read(write(GOOD + "oops\n", name), **options) for name in ("train.tsv", "test.tsv")]
    places = [line.split("\t")[0] for line in Path("bad.tsv").read_text().splitlines()[1:]]
    assert places == [f'"{one.source.name}, line 3"' for one in found]


def test_skipping_a_row_does_not_shift_the_numbers_of_the_rest(write):
    expect = Expectation(labelled=False, kind="numbers", attributes=["u", "v"], classes=["a"])
    found = read(write("u,v\n1,2\nx,4\n5,6\n", "data.csv"), expect, max_bad_rows=1)
    assert (found.ids, found.features) == (["1", "3"], [[1, 2], [5, 6]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tone\na\ttwo\n", "every row has the label 'a'"),
        (
            "".join(f"row{row}\tthe text of row {row}\n" for row in range(60)),
            "60 of 60 labels occur only once",
        ),
        ("label,u,v\na,1,2\nb,3,4\nTotal,4,6\n", "row of totals"),
    ],
)
def test_labels_that_cannot_be_classes(write, content, message):
    found = read(write(content, "data"))
    with pytest.raises(InputError, match=message):
        check_labels(found.source, Counter(label for label, _ in found.pairs))


def test_a_tail_of_rare_classes_is_accepted(write):
    found = read(write(GOOD * 500 + "".join(f"rare{row}\twords\n" for row in range(20))))
    sizes = Counter(label for label, _ in found.pairs)
    check_labels(found.source, sizes)
    assert len(sizes) == 22


@pytest.mark.parametrize(
    ("form", "message"), [("{0}\tx y {0}\n", "occur only once"), ("{0}\tx\n{0}\ty\n", "limit of 10,000")]
)
def test_a_misread_large_file_fails_in_its_first_batch(write, form, message):
    name = write("".join(form.format(row) for row in range(200_000)))
    source = open_source([name], ReadingOptions(label_column="1"), Expectation())
    with pytest.raises(InputError, match=message):
        next(source.batches())()


def test_a_long_document_is_read_and_one_past_the_limit_refused(write, monkeypatch):
    name = write(GOOD + "a\t" + "字" * 7_000_000 + "\n" + GOOD)
    assert [len(text) for text in read(name).features] == [15, 17, 7_000_000, 15, 17]
    monkeypatch.setattr(blocks, "MAX_DOCUMENT_BYTES", 1 << 20)
    with pytest.raises(InputError, match="line 3: a row or document is longer than the limit"):
        read(name)


@pytest.mark.parametrize(
    "options", [{"encoding": "klingon"}, {"encoding": "hex"}, {"separator": ""}, {"max_bad_rows": -1}]
)
def test_wrong_options(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", "-")):
        ReadingOptions(**options)
