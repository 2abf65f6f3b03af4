"""The kernels against Python's own csv, float and splitlines."""

import csv
import io
import random
import re

import numpy as np
import pytest

from mrclassify.inputs.blocks import blocks, parse_lines
from mrclassify.inputs.delimited import count_lines, split
from mrclassify.inputs.distinct import distinct
from mrclassify.inputs.layout import Layout
from mrclassify.inputs.numeric import read_numbers, to_number
from mrclassify.inputs.source import row_numbers
from mrclassify.inputs.table import Table

PIECES = ["a", "中", "𠮷", " ", ",", '"', "\n", "\r", "\r\n", "\t", "\0", "\u2028", "\x85", "\x0c", "x" * 150]


def text_of(rng, pieces):
    return "".join(rng.choices(pieces, k=rng.randrange(8)))


def parse_in_blocks(data, layout, size):
    cut = list(blocks(io.BytesIO(data).read, layout, size, str))
    assert b"".join(block for _, block in cut) == data
    parsed = [parse_lines(block, layout, lambda line, first=first: first + line) for first, block in cut]
    pairs = [zip(one.rows.labels.tolist(), one.rows.texts.tolist(), strict=True) for one in parsed]
    return [pair for some in pairs for pair in some], [row[0] for one in parsed for row in one.bad]


@pytest.mark.parametrize("seed", range(30))
def test_csv_comes_back_as_the_csv_module_wrote_it_wherever_blocks_are_cut(seed):
    rng = random.Random(seed)
    rows = [(rng.choice(["a", "b,c", 'd"']), text_of(rng, PIECES)) for _ in range(40)]
    stream = io.StringIO(newline="")
    csv.writer(stream, quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])).writerows(rows)
    layout = Layout("csv", separator=",", quote='"', label=0, features=[1])
    assert parse_in_blocks(stream.getvalue().encode(), layout, rng.choice([1, 7, 100, 10**6])) == (rows, [])


@pytest.mark.parametrize("seed", range(30))
def test_plain_rows_and_bad_line_numbers_match_splitlines(seed):
    rng = random.Random(seed)
    data = "".join(text_of(rng, PIECES) + rng.choice("\t\n") for _ in range(60)).encode()
    good, bad = [], []
    for number, line in enumerate(data.splitlines()):
        label, tab, text = line.decode().partition("\t")
        if tab and label.strip():
            good.append((label.strip(), text.rstrip(" \t")))
        elif line.strip(b" \t"):
            bad.append(number)
    pairs, places = parse_in_blocks(data, Layout(label=0, features=[1]), rng.choice([1, 7, 100, 10**6]))
    assert ([(label, text.rstrip(" \t")) for label, text in pairs], places) == (good, bad)
    assert count_lines(data) == len(re.findall(b"\r\n|\r|\n", data))


@pytest.mark.parametrize("seed", range(20))
def test_any_bytes_give_cells_inside_the_block_and_valid_text(seed):
    rng = random.Random(seed)
    data = "".join(rng.choices([*PIECES, "::", ":", "\ufeff"], k=300)).encode()
    for separator in (",", "::", " ", "，", ""):
        for greedy in (-1, 0, 1):
            table = split(data, separator, '"', 2, greedy).table
            for start, end in table.bounds.reshape(-1, 2).tolist():
                assert 0 <= start <= end <= len(data) + 1
                table.data[start:end].tobytes().decode()


def test_numbers_are_bit_for_bit_what_float_gives():
    rng = random.Random(1)
    forms = ["{!r}", "{:.3f}", "{:.15g}", "{:.18e}", "{:+.2E}", " {:.0f}. ", "{:.30f}"]
    cells = [rng.choice(forms).format(rng.gauss(0, 1) * 10 ** rng.randint(-30, 30)) for _ in range(20_000)]
    cells += ["9007199254740993", "18446744073709551617", "1e-400", "5e-324", "-0", ".5", "1e22", "1e23"]
    cells += [f"{rng.randrange(10**19)}e-{rng.randrange(24)}" for _ in range(20_000)]
    # Exactly halfway between two doubles, and one unit to either side.
    halves = [
        (2 * rng.randrange(2**52, 2**53) + 1) * 5**places for places in (0, 1, 2, 3) for _ in range(500)
    ]
    cells += [f"{half + step}e-{at // 500}" for at, half in enumerate(halves) for step in (-1, 0, 1)]
    values = read_numbers(Table.of([[cell] for cell in cells], 1), [0], ".", "")
    assert values.tobytes() == np.array([float(cell) for cell in cells]).tobytes()


@pytest.mark.parametrize("marks", [".", ",", ".,"])
def test_the_kernel_and_the_rule_for_one_cell_agree_on_any_cell(marks):
    rng = random.Random(2)
    cells = ["".join(rng.choices("0123456789.,eE+- x", k=rng.randrange(7))) for _ in range(20_000)]
    values = read_numbers(Table.of([[cell] for cell in cells], 1), [0], marks, "")[:, 0]
    np.testing.assert_array_equal(values, [to_number(cell, marks) for cell in cells])


def test_distinct_cells_come_in_order_of_appearance():
    rng = random.Random(3)
    cells = ["".join(rng.choices("ab\0中", k=rng.randrange(7))) for _ in range(5000)]
    table = Table.of([[cell] for cell in cells], 1)
    names, codes = distinct(table.data, table.bounds[:, 0])
    assert names == list(dict.fromkeys(cells))
    assert [names[code] for code in codes] == cells


def test_row_numbers_are_written_in_decimal():
    numbers = [1, 9, 10, 101, 12_000_000_000]
    assert row_numbers(np.array(numbers)).tolist() == list(map(str, numbers))
