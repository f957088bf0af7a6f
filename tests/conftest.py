"""Where the pytest suites find the build and the fixtures."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build_dir():
    return (ROOT / os.environ.get("TWISTATE_BUILD", "build")).resolve()


@pytest.fixture(scope="session")
def cli_path(build_dir):
    return build_dir / "tools" / "cli" / "twistate"


@pytest.fixture(scope="session")
def fixtures_dir():
    return ROOT / "tests" / "fixtures"
