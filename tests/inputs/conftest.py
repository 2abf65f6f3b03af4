import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in a working folder of the test's own, and return its name."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="data.tsv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write
