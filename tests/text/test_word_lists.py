import pytest

from mrclassify.errors import InputError
from mrclassify.inputs.word_lists import read_stop_words, read_user_dictionary
from mrclassify.text.entries import parse_entry


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_files_read_alike_however_they_were_saved(tmp_path, bom, end):
    path = tmp_path / "words.txt"
    path.write_bytes(f"{bom}蓝莓酱饼\t50 {end}{end} 星云  X1{end}".encode())
    assert read_user_dictionary(path) == ("蓝莓酱饼 50", "星云 X1")
    assert read_stop_words(path) == ("星云 X1", "蓝莓酱饼 50")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("云计算", ("云计算", None)),
        ("云计算 5", ("云计算", 5)),
        ("云计算 tech", ("云计算", None)),
        ("云计算 5 tech", ("云计算", 5)),
        ("C++ 3 nz", ("C++", 3)),
        ("Edu Trust认证 2000", ("Edu Trust认证", 2000)),
        ("삼성 galaxy", ("삼성 galaxy", None)),
        ("new york", ("new york", None)),
        ("new york 9 ns", ("new york", 9)),
        ("iphone 15 pro", ("iphone 15 pro", None)),
        ("windows 10 1", ("windows 10", 1)),
        ("web 2.0", ("web 2.0", None)),
        ("2008", ("2008", None)),
    ],
)
def test_entries(line, expected):
    assert parse_entry(line) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("青柠汽水 n 50".encode(), "tag before its frequency"),
        ("青柠汽水 -5".encode(), "whole number"),
        ("青柠汽水 0.5 n".encode(), "whole number"),
        (b"a " + b"9" * 30, "15 digits"),
        (b"x" * 201, "201 characters"),
        (b"Lead:word", "derived term"),
        ("青柠汽水".encode("gb18030"), "not UTF-8"),
        ("word".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, line, cause):
    path = tmp_path / "words.txt"
    path.write_bytes(b"good\r\n\r\n" + line)
    with pytest.raises(InputError, match=f"words.txt, line 3: .*{cause}"):
        read_user_dictionary(path)


def test_a_misspelt_list_name_is_explained():
    with pytest.raises(InputError, match=r"englsh: .*chinese, english"):
        read_stop_words("englsh")
