"""Formats other than separated values, written by their own libraries."""

import bz2
import gzip
import json
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs.reading import read
from sklearn.datasets import dump_svmlight_file
from support import SHARED

from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation

TEXTS = [[1, "两 行\n文字"], [2, "2024-01-01"], [1, None], [2, "the last one of them"]]
TEXT_ROWS = [(str(label), text or "") for label, text in TEXTS]
NUMBERS = [["a", 1, 0.1], ["b", 2, None], ["a", 3, 1e300], ["b", 4, -2.5]]


def save(name, header, rows):
    objects = [dict(zip(header, row, strict=False)) for row in rows]
    if name.endswith("jsonl"):
        Path(name).write_text("".join(json.dumps(one) + "\n" for one in objects))
    elif name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(objects), name, row_group_size=3)
    else:
        book = openpyxl.Workbook()
        for row in [header, *rows]:
            book.active.append(row)
        book.save(name)
    return name


@pytest.mark.parametrize("name", ["data.jsonl", "data.parquet", "data.xlsx"])
class TestTypedTables:
    @pytest.mark.parametrize("number", [int, float])
    def test_text_and_whole_numbers_as_labels(self, write, name, number):
        rows = [[number(label), text] for label, text in TEXTS]
        assert read(save(name, ["label", "text"], rows)).pairs == TEXT_ROWS

    def test_numbers_by_name(self, write, name):
        expect = Expectation(kind="numbers", attributes=["v", "u"], classes=["a", "b"])
        found = read(save(name, ["label", "u", "v"], NUMBERS), expect)
        assert found.pairs == [(label, [v, u]) for label, u, v in NUMBERS]

    def test_a_blank_label_is_refused_with_its_place(self, write, name):
        with pytest.raises(InputError, match=r"(jsonl, line 5|parquet, row 5|'Sheet', row 6): the label"):
            read(save(name, ["label", "text"], [*TEXTS, [None, "words"]]))

    def test_compressed(self, write, name):
        data = Path(save(name, ["label", "text"], TEXTS)).read_bytes()
        assert read(write(gzip.compress(data), name + ".gz")).pairs == TEXT_ROWS

    def test_ids_stored_as_floats_keep_their_digits(self, write, name):
        rows = [[12345678901.0, "a", "one two"], [2.5, "b", "three four"], [None, "b", "five six"]]
        assert read(save(name, ["id", "label", "text"], rows)).ids == ["12345678901", "2.5", ""]

    def test_a_file_cut_short_is_refused(self, write, name):
        data = Path(save(name, ["label", "text"], TEXTS)).read_bytes()
        with pytest.raises(InputError, match=name):
            read(write(data[:-30], name))


def test_parquet_types(write):
    columns = {
        "id": pa.array([2**62 + 1, 5]),
        "label": pa.array(["a", "b"]).dictionary_encode(),
        "u": pa.array([0.5, float("nan")], pa.float32()),
        "v": pa.array(["1.5", None]),
    }
    pq.write_table(pa.table(columns), "data.parquet")
    found = read("data.parquet")
    assert (found.pairs, found.ids) == ([("a", [0.5, 1.5]), ("b", [None, None])], [str(2**62 + 1), "5"])


def test_a_cell_right_of_a_sheets_table_is_not_dropped(write):
    with pytest.raises(InputError, match="row 602: a cell lies right of the table"):
        read(save("data.xlsx", ["label", "text"], [*TEXTS * 150, [1, "one", "two"]]))


def test_irregular_json_lines(write):
    content = '\ufeff{"label": 1, "text": "a b"}\r\n\r\n{"Text": "c d", "label": "x"}\r\n'
    content += '{"label": ["y"], "text": 7}'
    name = write(content, "data.jsonl")
    assert read(name, text_column=("text",)).pairs == [("1", "a b"), ("x", "c d"), ("y", "7")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"label": ["a", "b"], "text": "x"}', "several labels"),
        ("[1]", "JSON object"),
        ('{"label": "a"}', "no key"),
    ],
)
def test_a_bad_json_line_is_named(write, line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read(write('{"label": "a", "text": "x"}\n' + line + "\n", "data.jsonl"))


def test_a_workbook_with_several_sheets_needs_one_named(write):
    book = openpyxl.Workbook()
    book.active.append(["Read this first"])
    sheet = book.create_sheet("The Data")
    for row in [["Reviews"], [], [None, "Label", "Text"], *([None, *row] for row in TEXTS)]:
        sheet.append(row)
    book.save("data.xlsx")
    with pytest.raises(InputError, match="--sheet Sheet or --sheet 'The Data'"):
        read("data.xlsx")
    assert read("data.xlsx", sheet="the data").pairs == read("data.xlsx", sheet="2").pairs == TEXT_ROWS


@pytest.mark.parametrize("names", [("sepal\nlength", "sepal\nwidth"), ("length\n", "\r\nwidth\r")])
@pytest.mark.parametrize("name", ["data.xlsx", "data.csv"])
def test_a_header_with_wrapped_cells_costs_no_rows(write, name, names):
    if name.endswith("csv"):
        rows = "".join(f"{label},{first},{second or ''}\r\n" for label, first, second in NUMBERS)
        write('label,"{}","{}"\r\n'.format(*names) + rows, name)
    else:
        save(name, ["label", *names], NUMBERS)
    found = read(name)
    assert found.pairs == [(label, values) for label, *values in NUMBERS]
    assert "skipped" not in found.summary


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_as_scikit_learn_writes_it(write, zero_based):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(60, 5)) * (rng.random((60, 5)) < 0.4)).round(6)
    values[0] = 0
    labels = rng.integers(-1, 2, 60)
    dump_svmlight_file(values, labels, "data", zero_based=zero_based, comment="made here")
    assert read("data").pairs == list(zip(map(str, labels), values.tolist(), strict=True))


@pytest.mark.parametrize(
    "line", ["1 1:x", "1 2", "1 2:", "1 :2", "1 2:1 1:1", "1 1:2:3", "1,2 1:1", "1 3:1", "1:1"]
)
def test_a_bad_libsvm_line_is_named(write, line):
    expect = Expectation(kind="numbers", attributes=["attribute 1", "attribute 2"], classes=["1"])
    with pytest.raises(InputError, match="data, line 3: "):
        read(write(f"1 1:1 2:2\n\n{line}\n1 2:1\n", "data"), expect)


def test_a_folder_for_each_class(write):
    for name, text in [("猫/1.txt", "\ufeffone\ntwo"), ("猫/old/2.txt", ""), ("dog/3", "three")]:
        write(text, f"corpus/{name}")
    for junk in (".DS_Store", "dog/.DS_Store", "dog/Thumbs.db", "dog/._3", "README"):
        write(b"\xff", f"corpus/{junk}")
    found = read("corpus")
    assert found.pairs == [("dog", "three"), ("猫", "one\ntwo"), ("猫", "")]
    assert found.ids == ["dog/3", "猫/1.txt", "猫/old/2.txt"]
    assert found.summary.endswith("skipped 1 file outside the class folders, 4 hidden files.")
    assert read("corpus/dog", Expectation(labelled=False, kind="text")).ids == ["3"]


def test_class_folders_that_hold_only_folders_are_refused(write):
    for name in ("train/a/1", "train/b/1", "test/a/1"):
        write("text", f"corpus/{name}")
    with pytest.raises(InputError, match=r"holds only folders.*corpus/test or corpus/train"):
        read("corpus")


AS_SAVED = SHARED / "as-saved"
GBK = {"encoding": "gb18030", "encoding_errors": "replace"}


@pytest.mark.skipif(not AS_SAVED.exists(), reason="needs the sample files")
@pytest.mark.parametrize(
    ("name", "options", "sizes", "attributes"),
    [
        ("sogou-folders", GBK, [10] * 4, 0),
        ("fudan-folders", GBK, [8] * 3, 0),
        ("thucnews-text-tab-label.txt", {}, [105, 104, 113, 105, 82, 91, 104, 93, 97, 106], 0),
        ("SMSSpamCollection", {}, [1285, 215], 0),
        ("corona-tweets.csv", {}, [216, 157], 0),
        ("waimai.csv", {}, [600, 400], 0),
        ("banana.dat", {}, [2924, 2376], 2),
        ("iris.arff", {}, [50] * 3, 4),
        ("heart_scale", {}, [120, 150], 13),
        ("Skin_NonSkin.txt", {}, [509, 1942], 3),
    ],
)
def test_real_files(name, options, sizes, attributes):
    found = read(AS_SAVED / name, **options)
    assert [size for _, size in sorted(Counter(label for label, _ in found.pairs).items())] == sizes
    assert len(found.source.attributes) == attributes


@pytest.mark.skipif(not AS_SAVED.exists(), reason="needs the sample files")
def test_real_fasttext_lines_with_several_labels(write):
    with pytest.raises(InputError, match="line 1: the line has several labels"):
        read(AS_SAVED / "cooking-fasttext.txt")
    assert len(read(AS_SAVED / "cooking-fasttext.txt", max_bad_rows=746).pairs) == 254


def test_a_document_may_be_compressed_and_a_jobs_mark_is_none(write):
    write(gzip.compress(b"one " * 99), "corpus/1.gz")
    write(bz2.compress(b""), "corpus/2.bz2")
    write("", "corpus/_SUCCESS")
    assert read("corpus", Expectation(labelled=False, kind="text")).features == ["one " * 99, ""]


def test_class_folders_named_one_by_one_are_pointed_to_their_parent(write):
    for name in ("a/1.txt", "b/2.txt"):
        write("some words\n", f"corpus/{name}")
    with pytest.raises(InputError, match="Name the folder that holds a folder for each class"):
        read("corpus/*")
