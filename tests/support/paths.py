from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared(name):
    """A path in the optional folder of public test data beside the checkout."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the optional test data ../shared/{name} is absent")
    return path
