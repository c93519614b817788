"""Programs that some tests need."""

import os

import pytest


def require(present: object, what: str) -> None:
    """Skip the test if something is absent; in CI, where nothing should be, fail it."""
    if present:
        return
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed, and CI must run this test")
    pytest.skip(f"{what} is not installed")
