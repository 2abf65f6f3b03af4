import logging

import pytest
from support import Command


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capfd)


@pytest.fixture(autouse=True)
def restore_logging():
    """The command line takes over the package's logger, which would hide later tests' messages."""
    yield
    logger = logging.getLogger("mrclassify")
    logger.handlers, logger.propagate = [], True
    logger.setLevel(logging.NOTSET)
