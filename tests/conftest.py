"""Fixtures that start the real service."""

import itertools
from contextlib import ExitStack

import pytest

from tests.support.needs import require
from tests.support.processes import Postgres, Redis
from tests.support.service import Service


def _service(folder, mode="local", workers=1, **settings):
    if mode == "celery":
        require(Redis.program, "Redis")
        require(Postgres.programs, "PostgreSQL")
    return Service(folder, mode, workers, **settings)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """SQLite and local workers. Tests share it, so it must stay without a key."""
    with _service(tmp_path_factory.mktemp("local"), "local", workers=2) as service:
        yield service


@pytest.fixture(scope="session")
def celery_server(tmp_path_factory):
    """PostgreSQL, Redis and a Celery worker."""
    with _service(tmp_path_factory.mktemp("celery"), "celery", workers=2) as service:
        yield service


@pytest.fixture(params=["local", "celery"])
def any_server(request):
    """Runs a test in both modes."""
    return request.getfixturevalue("server" if request.param == "local" else "celery_server")


@pytest.fixture
def start_server(tmp_path):
    """Starts a service that the test has to itself."""
    numbers = itertools.count()
    with ExitStack() as running:

        def start(mode="local", workers=1, folder=None, **settings):
            folder = folder or tmp_path / f"service-{next(numbers)}"
            return running.enter_context(_service(folder, mode, workers, **settings))

        yield start
