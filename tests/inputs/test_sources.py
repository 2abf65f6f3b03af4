"""Passes over a source, remote input, cluster tasks and packing."""

import gzip
import io
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs.reading import Store, pairs_of, read

from mrclassify import records, wire
from mrclassify.errors import InputError
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.lines import rows_from_lines
from mrclassify.inputs.packing import pack
from mrclassify.inputs.source import Expectation, MemorySource, open_source
from mrclassify.jobs.base import BlockJob
from mrclassify.rows import Labels, Rows
from mrclassify.settings.reading import ReadingOptions
from mrclassify.strings import Strings

ROWS = [("ab"[number % 2], f"the words of row {number}") for number in range(30_000)]
PLAIN = "".join(f"{label}\t{text}\n" for label, text in ROWS)
TABLE = "label,u,v\na,1,2\nb,3,4\n"


def shipped(layout):
    return records.decode(bytearray().join(records.encode(layout)))


def test_standard_input_can_be_passed_over_twice_by_several_threads(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PLAIN.encode())))
    source = open_source(["-"], ReadingOptions(), Expectation())
    for _ in range(2):
        with ThreadPoolExecutor(3) as pool:
            batches = list(pool.map(lambda batch: batch(), source.batches()))
        assert [rows.sequence for rows in batches] == list(range(len(batches)))
        assert len(batches) > 3
        assert pairs_of(batches) == ROWS


def test_the_fingerprint_follows_the_file_and_the_options(write):
    name = write(PLAIN)
    first = read(name).source.fingerprint()
    assert read(name).source.fingerprint() == first
    assert read(name, classes=("a",)).source.fingerprint() != first
    os.utime(name, ns=(1, 1))
    assert read(name).source.fingerprint() != first


def test_a_pattern_and_several_inputs_are_read_in_order(write):
    for name in ("in/2.tsv", "in/1.tsv", "more.csv", "in/_SUCCESS"):
        write(f"a\t{name} x\nb\ty z\n".replace("\t", "," if "csv" in name else "\t"), name)
    assert read(["in/*", "more.csv"]).features[::2] == ["in/1.tsv x", "in/2.tsv x", "more.csv x"]


def test_rows_in_memory_come_back_in_batches():
    labels, texts = zip(*ROWS, strict=True)
    source = MemorySource(Rows(texts=Strings.of(texts), labels=Labels.of(labels)))
    batches = [batch() for batch in source.batches()]
    assert (source.kind, pairs_of(batches)) == ("text", ROWS)
    assert len(batches) > 3
    with pytest.raises(InputError, match="Row 2: 'v' is infinite"):
        MemorySource(Rows(values=np.array([[1, 2], [3, np.inf]])), attributes=["u", "v"])


def test_a_partitioned_hive_table_is_read_in_place_from_the_head_of_one_file():
    files = {
        "hdfs:///t/day=1/000000_0": b"a\x01one two\nb\x01\\N\n",
        "hdfs:///t/day=2/000000_0.gz": gzip.compress(b"b\x01three\tfour\n"),
    }
    store = Store(
        files | {"hdfs:///t/_SUCCESS": b"", "hdfs:///t/_temporary/0/x": b"x", "hdfs:///t/.x.crc": b"x"}
    )
    source = open_source(["hdfs:///t"], ReadingOptions(), Expectation(), store)
    assert (source.uris, set(store.opened)) == (list(files), {"hdfs:///t/day=1/000000_0"})
    rows = [("a", "one two"), ("b", ""), ("b", "three\tfour")]
    assert pairs_of(batch() for batch in source.batches()) == rows
    lines = [b"a\x01one two", b"b\x01\\N", b"b\x01three\tfour"]
    assert pairs_of(rows_from_lines(lines, shipped(source.layout))) == rows


def test_a_remote_folder_holds_lines_and_not_documents():
    store = Store({"hdfs:///t/may/1.txt": b"a\tone\nb\ttwo\n"})
    assert read("hdfs:///t", remote=store).pairs == [("a", "one"), ("b", "two")]


def test_a_label_that_is_only_in_a_partitions_name_is_refused():
    with pytest.raises(InputError, match="partition's name"):
        read("s3://b/t", remote=Store({"s3://b/t/label=a/part-0": b"1.5,1\n2.5,1\n"}))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b'label,text\na,"one\ntwo"\n', {}),
        (b'label,text\na,"one\n"', {}),
        (gzip.compress(b"label,text\na,one\n", mtime=0), {}),
        (b"label,text\na,one\n", {"encoding": "gb18030"}),
        (b"label,text\na,one\n", {"max_bad_rows": 1}),
    ],
)
def test_what_tasks_cannot_read_in_place_is_streamed(content, options):
    found = read("s3://b/t.csv", remote=Store({"s3://b/t.csv": content}), **options)
    assert (found.source.uris, len(found.pairs)) == ([], 1)


def test_a_task_passes_over_titles_and_headers_anywhere_and_quotes_a_bad_line(write):
    layout = shipped(read(write("My table\n" + TABLE, "data.csv")).source.layout)
    lines = ["b,3,4", "\ufeffMy table", "label,u,v", "a,1,2", "LABEL,U,V"]
    assert pairs_of(rows_from_lines(map(str.encode, lines), layout)) == [("b", [3, 4]), ("a", [1, 2])]
    with pytest.raises(InputError, match="In the line 'a,x,2': column 'u' holds 'x'"):
        list(rows_from_lines([b"a,x,2"], layout))
    with pytest.raises(InputError, match="columns in another order"):
        list(rows_from_lines([b"label,v,u", b"a,1,2"], layout))


@pytest.mark.parametrize(
    ("options", "kind", "labelled", "lines", "rows"),
    [
        ({}, "text", True, "a\tx\ty|label\ttext", [("a", "x\ty")]),
        ({}, "text", False, "a\tx||label", [(None, "a\tx"), (None, ""), (None, "label")]),
        ({"label_column": "2"}, "text", True, "x\ta", [("a", "x")]),
        ({"text_column": ("2", "4")}, "text", True, "a\tx\turl\ty", [("a", "x y")]),
        ({"format": "fasttext"}, "text", True, "__label__a x y", [("a", "x y")]),
        ({}, "numbers", True, "a,1,2|label,u,v|b,,NA", [("a", [1, 2]), ("b", [None, None])]),
        ({"label_column": "3"}, "numbers", True, "u,v,class|1,2,3", [("3", [1, 2])]),
        ({"id_column": "1"}, "numbers", False, "id,u,v|7,1,2", [(None, [1, 2])]),
    ],
)
def test_a_job_run_alone(options, kind, labelled, lines, rows):
    layout = shipped(Layout.for_job(ReadingOptions(**options), kind, labelled))
    assert pairs_of(rows_from_lines(lines.encode().split(b"|"), layout)) == rows


def test_a_job_run_alone_refuses_a_header_that_puts_the_label_elsewhere():
    with pytest.raises(InputError, match="--label-column 3"):
        list(rows_from_lines([b"u,v,label", b"1,2,3"], Layout.for_job(ReadingOptions(), "numbers", True)))


def test_a_task_reads_a_parquet_file_by_column_names(write):
    def saved(**columns):
        stream = io.BytesIO()
        pq.write_table(pa.table(columns), stream)
        return stream.getvalue()

    store = Store({"hdfs:///t/part-0.parquet": saved(label=["a"], u=[1], v=[2])})
    source = read("hdfs:///t", remote=store).source
    assert source.uris == list(store.files)
    write(saved(v=[4], label=["b"], u=[3]), "other")
    job = BlockJob.in_process({"context": [{"layout": shipped(source.layout), "fetch_command": ["cat"]}]})
    assert pairs_of(job.parsed([b"other"])) == [("b", [3, 4])]


def test_packed_rows_come_back_here_remotely_and_in_tasks(write):
    parts = pack(read(write(PLAIN)).source, Path("packed"), 300_000)
    assert len(parts) > 3
    assert max(part.stat().st_size for part in parts) < 600_000
    store = Store({f"s3://b/{path}": path.read_bytes() for path in Path("packed").iterdir()})
    for found in (read("packed"), read("packed/part-*"), read("s3://b/packed", remote=store)):
        assert (found.pairs, found.ids) == (ROWS, [str(row + 1) for row in range(len(ROWS))])
    assert found.source.uris == [f"s3://b/{part}" for part in parts]
    assert (
        pairs_of(wire.read_line(line)[1] for part in parts for line in part.read_bytes().splitlines()) == ROWS
    )
    with pytest.raises(InputError, match="already holds part files"):
        pack(found.source, Path("packed"), 300_000)


def test_packed_numbers_are_matched_by_name(write):
    pack(read(write(TABLE, "data.csv")).source, Path("packed"), 1000)
    assert read("packed").source.attributes == ["u", "v"]
    expect = Expectation(kind="numbers", attributes=["v", "u"], classes=["a", "b"])
    assert read("packed", expect, classes=("b",)).pairs == [("b", [4, 3])]


def test_a_failed_pack_leaves_no_parts_and_a_damaged_one_is_refused(write):
    with pytest.raises(InputError, match="no TAB"):
        pack(open_source([write(PLAIN + "oops\n")], ReadingOptions(), Expectation()), Path("packed"), 100_000)
    assert not list(Path("packed").iterdir())
    parts = pack(read(write(PLAIN)).source, Path("packed"), 300_000)
    parts[1].write_bytes(parts[1].read_bytes()[:-1001])
    with pytest.raises(InputError, match=r"part-00001, line \d+: is cut short"):
        read("packed")


def test_what_a_pattern_catches_and_leaves_out_is_counted(write):
    for name in ("in/1.tsv", "in/_old.tsv", "in/~$1.tsv"):
        write("a\tone\nb\ttwo\n", name)
    found = read("in/*.tsv")
    assert (len(found.pairs), found.summary.split("; ")[-1]) == (2, "skipped 2 hidden files.")
