import dataclasses
import os
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from mrclassify import lexicon_cache
from mrclassify.lexicon_cache import load_lexicon, tokenizer_for
from mrclassify.settings.tokenizer import TokenizerSettings


@pytest.fixture
def build(monkeypatch):
    build = Mock(return_value=lexicon_cache._lexicon())
    monkeypatch.setattr(lexicon_cache, "_build", build)
    return build


def test_tokenizers_are_shared_by_their_own_fields():
    wider = dataclasses.make_dataclass("Wider", [("alpha", int, 0)], bases=(TokenizerSettings,), frozen=True)
    assert tokenizer_for(wider(alpha=1)) is tokenizer_for(TokenizerSettings())
    assert tokenizer_for(wider(lead_words=1)) is not tokenizer_for(TokenizerSettings())


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: bytes(4),
        lambda data: data[:-999],
        lambda data: data[:99] + b"?" + data[100:],
    ],
)
def test_the_lexicon_is_built_once_and_again_if_damaged(tmp_path, build, damage):
    path = tmp_path / "lexicon"
    load_lexicon(path)
    whole = path.read_bytes()
    assert np.array_equal(load_lexicon(path).trie, build.return_value.trie)
    assert build.call_count == 1
    path.write_bytes(damage(whole))
    load_lexicon(path)
    assert build.call_count == 2
    assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, build):
    (tmp_path / "file").touch()
    assert load_lexicon(tmp_path / "file" / "lexicon") is build.return_value


def test_jieba_and_its_shared_cache_are_left_alone(tmp_path):
    (tmp_path / "jieba.cache").write_text("junk")
    script = """
import sys
from mrclassify.lexicon_cache import TokenizerSettings, tokenizer_for
from mrclassify.strings import Strings
print(tokenizer_for(TokenizerSettings()).words(Strings.of(["今天下雨"]))[0], "jieba" in sys.modules)
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path), "PYTHONUTF8": "1"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, encoding="utf-8")
    assert output == "今天 下雨 False\n"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["junk"]
