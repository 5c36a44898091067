"""Data and programs from outside the project. A test that lacks one skips and says which."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def shared_file(relative):
    path = (ROOT / os.environ.get("SERENDIP_TEST_DATA", "../shared") / relative).resolve()
    if not path.exists():
        pytest.skip(f"{relative} is not in SERENDIP_TEST_DATA (default ../shared)")
    return path


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[0]} is not installed")


def rscript(*packages):
    path = program("Rscript")
    load = "; ".join(f"stopifnot(nzchar(system.file(package = '{name}')))" for name in packages)
    if packages and subprocess.run([path, "-e", load], capture_output=True).returncode:
        pytest.skip(f"R lacks one of the packages {', '.join(packages)}")
    return path


def run_serendip(*arguments, env=None, check=True, **options):
    """The real command in its own process."""
    command = [sys.executable, "-m", "serendip", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done
