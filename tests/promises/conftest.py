import importlib
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
sys.path += [str(TESTS), str(TESTS / "cli")]  # for test_docs and model64


@pytest.fixture(scope="session")
def twistate(build_dir):
    sys.path.insert(0, str(build_dir / "python"))
    return importlib.import_module("twistate")
