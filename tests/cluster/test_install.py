"""The package as users install it, run outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cluster.support import ROOT
from support import corpus, write_tsv


def find_python(version):
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for python in [shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")]:
        if python and not subprocess.run([python, "-c", "import ensurepip"], capture_output=True).returncode:
            return python
    return pytest.skip(f"Python {version} is not installed")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """The last commit, as a wheel and as a git address."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(["git", "clone", "-q", ROOT, folder / "clone"], check=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, folder / "clone"], check=True
    )
    return [*folder.glob("*.whl"), f"git+{ROOT.as_uri()}"]


@pytest.mark.parametrize("version", ["3.11", "3.13"])
def test_the_wheel_and_a_git_install_run_the_main_job(cli, packages, version):
    subprocess.run([find_python(version), "-m", "venv", "venv"], check=True)
    write_tsv(Path("train.tsv"), [*corpus(300), ("财经", "股票上涨")])
    train = ["train", "train.tsv", "--test", "train.tsv", "--model", "m", "--json"]
    expected = json.loads(cli(*train))["confusion"]
    for package, runner in zip(packages, (["-r", "local", "--workers", "1"], []), strict=True):
        subprocess.run(["venv/bin/pip", "install", "-q", "--no-compile", package], check=True)
        assert (
            json.loads(subprocess.check_output(["venv/bin/mrclassify", *train, *runner]))["confusion"]
            == expected
        )
        alone = subprocess.check_output(
            ["venv/bin/python", "-m", "mrclassify.jobs.chi_square_job", "train.tsv", "-q"]
        )
        assert b"vocabulary\t" in alone
        assert not list(Path("venv").glob("lib/*/site-packages/jobs"))
        subprocess.run(["venv/bin/pip", "uninstall", "-qy", "mrclassify"], check=True)


def test_a_bundle_needs_nothing_from_this_installation(cli):
    cli("bundle", "--output", "bundle.tar.gz", "--with-python")
    subprocess.run(["tar", "xf", "bundle.tar.gz", "--one-top-level=moved"], check=True)
    script = "import numba, pyarrow.parquet, mrjob.job; print(open('/proc/self/maps').read())"
    loaded = subprocess.check_output(["moved/python", "-c", script], env={"PATH": os.defpath}, text=True)
    outside = {word for word in loaded.split() if word.startswith("/") and "/moved/" not in word}
    assert "/moved/bin/python" in loaded and not [path for path in outside if "python" in path]
