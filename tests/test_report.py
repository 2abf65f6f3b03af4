import os
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from support import corpus, write_tsv

SCRIPT, IMAGE, QUOTE = (
    "<script>document.title='ran'</script>",
    "</td><img src=x onerror=f()>",
    '" onclick="{{ 7*7 }}',
)
HOSTILE = [(SCRIPT, "足球 比赛"), (QUOTE, "股票 银行"), ("财经", "利率 央行")]


class Page(HTMLParser):
    """The tags, the attribute names, and each section's table rows as text."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.rows, self.text, self._cell = set(), set(), {}, "", None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(dict(attributes))
        if tag == "section":
            self._section = self.rows[dict(attributes)["id"]] = []
        elif tag == "tr":
            self._section.append([])
        elif tag in ("td", "th"):
            self._cell = ""

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self._section[-1].append(self._cell.strip())
            self._cell = None

    def handle_data(self, data):
        self.text += data
        if self._cell is not None:
            self._cell += data


@pytest.fixture
def report(cli, tmp_path):
    def write(train, test):
        cli("train", write_tsv(tmp_path / "train.tsv", train), "--model", "m.mrc", "--method", "nb")
        cli("evaluate", write_tsv(tmp_path / "test.tsv", test), "--model", "m.mrc", "--report", "r.html")
        return (tmp_path / "r.html").read_text("utf-8")

    return write


@pytest.fixture
def hostile(report):
    return report(HOSTILE * 3, [*HOSTILE, ("财经", f"足球 比赛 {IMAGE}")])


def check_inert(page):
    assert not page.tags & {"script", "img", "link", "iframe", "a"}
    assert not page.attributes & {"src", "href", "onclick", "onerror"}
    assert [row[:2] + row[3:] for row in page.rows["mistakes"][1:]] == [
        ["财经", SCRIPT, f"足球 比赛 {IMAGE}"]
    ]
    assert page.rows["matrix"][0] == ["", QUOTE, SCRIPT, "财经"]


def test_worked_example(report):
    page = Page(
        report([("A", "red fox"), ("B", "blue jay")] * 2, [("A", "red fox")] * 3 + [("B", "red hen")])
    )
    assert "Accuracy75.0%" in page.text
    assert "Macro F142.9%" in page.text
    assert page.rows["matrix"] == [["", "A", "B"], ["A", "3", ""], ["B", "1", ""]]
    assert page.rows["classes"][1] == ["A", "3", "75.0%", "100.0%", "100.0%", "85.7%"]
    assert page.rows["mistakes"][1:] == [["B", "A", "75.0%", "red hen"]]
    assert [sorted(terms.split()) for _, terms in page.rows["terms"]] == [["fox", "red"], ["blue", "jay"]]
    assert "circle" in page.tags


def test_users_text_stays_text(hostile):
    check_inert(Page(hostile))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_reads_the_same_page(hostile, tmp_path):
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", (tmp_path / "r.html").as_uri()]
    dom = subprocess.run(["chromium", *flags], capture_output=True, check=True, timeout=120).stdout.decode()
    assert "<title>Evaluation of nb" in dom
    check_inert(Page(dom))


def test_a_thousand_classes_show_the_confused_ones(report):
    rows = [(f"c{n}", f"word{n} and more") for n in range(1000)]
    html = report(rows * 2, [*rows, ("c7", "word900"), ("c7", "word900"), ("c5", "word7")])
    page = Page(html)
    assert page.rows["matrix"][0] == ["", "c5", "c7", "c900"]
    assert page.rows["confusions"][1:] == [["c7", "c900", "2"], ["c5", "c7", "1"]]
    assert (len(page.rows["classes"]), page.rows["classes"][1][0]) == (1001, "c7")
    assert len(html) < 2_000_000


def test_no_mistakes_and_unseen_labels(report):
    rows = corpus(60)
    assert "not trained on" in report(rows, [*rows, ("new", "w1 w2")])
    rows = [("A", "red fox"), ("B", "blue jay")] * 2
    assert "Every test row was classified correctly" in report(rows, rows[:1] * 2)


def test_a_grid_has_no_best_terms(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "label,x,y\n" + "".join(f"{'AB'[n > 49]},{n},{n % 7}\n" for n in range(100))
    )
    (tmp_path / "b.csv").write_text("label,x,y\nA,3,3\nB,90,6\nA,95,4\n")
    cli("train", "a.csv", "--test", "b.csv", "--model", "m.mrc", "--report", "r.html")
    page = Page((tmp_path / "r.html").read_text("utf-8"))
    assert "terms" not in page.rows
    assert [row[3] for row in page.rows["mistakes"]] == ["x, y", "95, 4"]
