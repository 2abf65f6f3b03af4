import logging
import signal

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


def pytest_sessionstart():
    # A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
