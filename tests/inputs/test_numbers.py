"""Tables of numbers."""

import pytest
from inputs.reading import read

from mrclassify.errors import InputError
from mrclassify.inputs.source import Expectation

ROWS = [("ab"[number % 2], [number + 0.5, -1000.25 * (number + 1)]) for number in range(12)]
MODEL = Expectation(kind="numbers", attributes=["width", "mass"], classes=["a", "b"])
PREDICTING = Expectation(labelled=False, kind="numbers", attributes=["width", "mass"], classes=["a", "b"])
ARFF = (
    "% note\n@RELATION r\n@attribute 'width' real\n@attribute mass numeric\n@attribute kind {a,b}\n\n@data\n"
)
KEEL = (
    "@relation r\n@attribute c{a,b}\n@attribute w real\n@attribute m real\n@inputs w, m\n@outputs c\n@data\n"
)


def lines(form):
    return "".join(form.format(label, *values, number) for number, (label, values) in enumerate(ROWS))


@pytest.mark.parametrize(
    "content",
    [
        "label,width,mass\n" + lines("{},{},{}\n"),
        "Width, Mass, Class\n" + lines("{1}, {2}, {0}\n"),
        "width,what,mass\n" + lines("{1},{0},{2}\n"),
        ",id,label,width,mass,\n" + lines("{3},{3},{0},{1},{2},\n"),
        '"label","width","mass"\n' + lines('"{}","{}","{:,}"\n'),
        "Survey;;\nMade on;Monday;\n\nlabel;width;mass\n" + lines("{};{};{}\n").replace(".", ","),
        "label;width;mass\n" + lines("{};{};{:_}\n").replace(".", ",").replace("_", "."),
        "label,width,mass\n" + lines("{},{:e},{}\n").replace(",-", ",−"),
        lines("{},{},{}\n"),
        lines("{};{};{}\n").replace(".", ","),
        lines("{1}\t{2}\t{0}\n"),
        lines("  {1:8}  {2:10} {0} \n"),
        lines("{}\x01{}\x01{}\n"),
        ARFF + lines("{1},{2},'{0}'\n% note\n"),
        ARFF + lines("{1},{2},{0} % it's a note\n"),
        KEEL + lines("{}, {}, {}\n"),
    ],
    ids=lambda content: ascii(content[:30]),
)
def test_every_form_gives_the_same_rows(write, content):
    found = read(write(content, "data"))
    assert (found.source.kind, found.pairs) == ("numbers", ROWS)


@pytest.mark.parametrize("missing", ["", " ", "?", "NA", "n/a", "NaN", "null", "\\N", "#N/A"])
def test_missing_values(write, missing):
    found = read(write(f"a,{missing},1\n" + lines("{},{},{}\n") + f"b,2,{missing}\n", "data.csv"))
    assert found.pairs == [("a", [None, 1]), *ROWS, ("b", [2, None])]


@pytest.mark.parametrize("cell", ["tall", "inf", "-Infinity", "1e999", "1_000", "0x10", "1.2.3", "5%", "-"])
@pytest.mark.parametrize("first", [True, False])
def test_a_word_or_an_infinity_is_named_with_its_line_and_column(write, cell, first):
    body, bad = lines("{},{},{}\n"), f"a,1,{cell}\n"
    name = write("label,width,mass\n" + (bad + body if first else body + bad), "data.csv")
    with pytest.raises(
        InputError, match=f"data.csv, line {2 if first else 14}: column 'mass' holds '{cell}'"
    ):
        read(name)


@pytest.mark.parametrize("row", ["a,1", "a,1,2,3", "a,1,,2"])
def test_a_row_of_another_width_is_refused(write, row):
    with pytest.raises(InputError, match=r"line 14: the row has \d of 3 columns"):
        read(write("label,width,mass\n" + lines("{},{},{}\n") + row, "data.csv"))


def test_a_comma_that_could_be_either_mark_is_refused(write):
    with pytest.raises(InputError, match="'1,234' may hold a decimal comma or a thousands mark"):
        read(write("label\tx\ty\na\t1,234\t1\nb\t5,678\t2\n"))


@pytest.mark.parametrize("expect", [MODEL, PREDICTING])
@pytest.mark.parametrize(
    "content",
    [" MASS ,note,label,Width\n" + lines("{2},x,{0},{1}\n"), lines("{},{},{}\n"), lines("{1},{2},{0}\n")],
)
def test_columns_are_matched_by_name_or_else_by_position(write, content, expect):
    found = read(write(content, "data.csv"), expect)
    assert (found.features, found.source.attributes) == ([values for _, values in ROWS], ["width", "mass"])


@pytest.mark.parametrize("content", ["mass,width\n" + lines("{2},{1}\n"), lines("{1},{2}\n")])
def test_prediction_takes_bare_numbers(write, content):
    assert read(write(content, "data.csv"), PREDICTING).pairs == [(None, values) for _, values in ROWS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("width,weight\n1,2\n", "needs one column each named 'mass'"),
        ("7,1,2\n8,3,4\n", "3 columns of features, and the model takes 2"),
    ],
)
def test_prediction_refuses_other_columns(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write(content, "data.csv"), PREDICTING)


def test_a_numeric_label_is_found_only_where_no_other_column_could_be_it(write):
    clear = read(write("".join(f"{row / 7},{row},{row % 2}\n" for row in range(50)), "data.csv"))
    assert clear.pairs[3] == ("1", [3 / 7, 3])
    name = write("".join(f"{row % 3},{row / 7},{row % 2}\n" for row in range(50)), "data.csv")
    with pytest.raises(InputError, match="--label-column 1 or --label-column 3"):
        read(name)
    assert read(name, label_column="1").pairs[2] == ("2", [2 / 7, 0])


def test_ids_are_never_attributes(write):
    found = read(write("No.,SampleId,label,width,grid\n" + lines("{3},9{3},{0},{1},{2}\n"), "data.csv"))
    assert (found.pairs, found.ids[:2], found.source.attributes) == (ROWS, ["90", "91"], ["width", "grid"])
    with pytest.raises(InputError, match="Add --id-column 1"):
        read(write("".join(f"{row},{row / 7},{'ab'[row % 2]}\n" for row in range(50)), "data.csv"))


def test_an_attribute_named_y_is_not_taken_for_the_label(write):
    assert read(write("kind,x,y\n" + lines("{},{},{}\n"), "data.csv")).pairs == ROWS
    grid = "kind,x,y\n" + "".join(f"{'ab'[row % 2]},{row % 5},{row % 3}\n" for row in range(40))
    with pytest.raises(InputError, match="--label-column y or --label-column kind"):
        read(write(grid, "data.csv"))


def test_files_with_their_columns_in_other_orders_are_each_read_by_name(write):
    write("label,width,mass\n", "parts/part-0.csv")
    write("label,width,mass\n" + lines("{},{},{}\n"), "parts/part-1.csv")
    write("mass,label,width\n" + lines("{2},{0},{1}\n"), "parts/part-2.csv")
    write("a,1,2\n", "parts/part-3.csv")
    assert read("parts").pairs == [*ROWS, *ROWS, ("a", [1, 2])]


def test_the_wrong_kind_of_table_is_refused(write):
    with pytest.raises(InputError, match="table of numbers, but this method or model takes text"):
        read(write("label,width,mass\n" + lines("{},{},{}\n"), "data.csv"), Expectation(kind="text"))
    with pytest.raises(InputError, match=r"holds text, but .* takes numbers"):
        read(write("a\tsome words\nb\tother words\n"), Expectation(kind="numbers"))


def test_too_many_columns_are_refused(write):
    with pytest.raises(InputError, match="limit of 1,000 columns"):
        read(write(("a" + ",1" * 5000 + "\n") * 3, "data.csv"))


def test_a_point_between_semicolons_marks_thousands_only_beside_decimal_commas(write):
    assert read(write("label;u;v\na;1,5;2.500\nb;3;400\n", "data.csv")).features == [[1.5, 2500], [3, 400]]
    assert read(write("label;u;v\na;1;2.500\nb;3;4.125\n", "data.csv")).features == [[1, 2.5], [3, 4.125]]
    with pytest.raises(InputError, match=r"'2\.500' may hold a decimal point or a thousands mark"):
        read(write("label;u;v\na;1;2.500\nb;3;400\n", "data.csv"))


def test_columns_named_for_years_are_asked_about(write):
    name = write("kind,2019,2020\n" + lines("{},{},{}\n") * 2, "data.csv")
    with pytest.raises(InputError, match="--header or --no-header"):
        read(name)
    assert read(name, header=True).pairs == ROWS * 2


def test_arffs_unknown_label_is_no_class(write):
    with pytest.raises(InputError, match=r"line 20: the label .* is blank"):
        read(write(ARFF + lines("{1},{2},{0}\n") + "1,2,?\n", "data.arff"))


CODED = {"kind": "numbers", "attributes": ["a", "b", "c"], "classes": ["0", "1"]}


@pytest.mark.parametrize("labels", ["01", "012", "0", "0001"])
def test_a_constant_feature_is_not_taken_for_numbered_classes(write, labels):
    rows = [(labels[n % len(labels)], [n + 0.5, 0, n / 7]) for n in range(40)]
    content = "".join("{1},{2},{3},{0}\n".format(label, *values) for label, values in rows)
    assert read(write(content, "data.csv"), Expectation(**CODED)).pairs == rows


@pytest.mark.parametrize(
    ("labelled", "form"),
    [
        (False, "{n}.5,{bit},{n}.25,?"),
        (False, "{bit},{n}.5,{n}.25,?"),
        (True, "{bit},{n}.5,{n}.25,2"),
        (True, "{bit},{n}.5,{n}.25,{fifth}"),
        (False, "{n}7,{n}.5,{bit},{n}.25"),
        (True, "{n}.5,{bit},{n}.25,{third}"),
        (True, "{bit},{n}.5,{n}.25,{third}"),
    ],
)
def test_a_feature_coded_like_the_classes_is_asked_about(write, labelled, form):
    content = "".join(form.format(n=n, bit=n % 2, third=n % 3, fifth=n % 5) + "\n" for n in range(40))
    with pytest.raises(InputError, match="--label-column"):
        read(write(content, "data.csv"), Expectation(labelled, **CODED))


def test_labels_yet_to_come_are_passed_over(write):
    found = read(write("1.5,0,2.5,?\n3.5,0,4.5,?\n", "data.csv"), Expectation(False, **CODED))
    assert found.features == [[1.5, 0, 2.5], [3.5, 0, 4.5]]


def test_attributes_numbered_from_zero_go_by_position(write):
    expect = Expectation(False, "numbers", ["attribute 0", "attribute 1"], ["a", "b"])
    assert read(write("u,v\n1.5,2\n3,4\n", "data.csv"), expect).features == [[1.5, 2], [3, 4]]
