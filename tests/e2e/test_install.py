"""The installed program runs anywhere, also beside files that share its packages' names."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.data import chain_csv
from tests.support.needs import require

CHECKOUT = Path(__file__).parents[2]


def pip(*words):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *words, *options], check=True)


@pytest.mark.parametrize(("source", "mode"), [("wheel", "celery"), ("git", "local")])
def test_an_installed_copy_runs_a_job(start_server, tmp_path, source, mode):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    # It borrows the dependencies. The .pth file that points to the checkout is not followed.
    (packages,) = environment.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    if source == "wheel":
        pip("wheel", CHECKOUT, "--wheel-dir", tmp_path)
        (package,) = tmp_path.glob("tertium-*.whl")
    else:
        require((CHECKOUT / ".git").exists(), "A git checkout")
        package = f"git+{CHECKOUT.as_uri()}"
    pip("--python", environment / "bin/python", "install", "--ignore-installed", package)

    folder = tmp_path / "analyst"
    folder.mkdir()
    for name in ("app", "core", "worker"):
        (folder / f"{name}.py").write_text(f"raise SystemExit('the wrong {name} was imported')")
    service = start_server(mode, folder=folder, program=environment / "bin/tertium")
    dataset = service.upload(chain_csv()).json()["id"]
    job = service.run({"dataset": dataset, "a": "x0", "b": "x1"})
    assert job["status"] == "succeeded"
    for path in ("/", "/docs", f"/v1/jobs/{job['id']}/report"):
        assert service.http.get(path).status_code == 200
