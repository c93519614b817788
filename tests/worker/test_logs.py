"""An exception's text can quote a patient's value, so no log may hold it."""

import json
import subprocess
import sys

SCRIPT = """
import logging, structlog
from worker.logs import configure_logs

configure_logs("debug")
try:
    float("8675" + "309 mmHg")
except ValueError:
    structlog.get_logger("app.api").exception("ours")
    logging.getLogger("library").exception("a library's")
logging.getLogger("library").info("chatter")
"""


def test_an_exception_is_logged_by_type_and_place_alone():
    logged = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True).stderr
    entries = [json.loads(line) for line in logged.splitlines()]
    assert [entry["exception"] for entry in entries] == ["ValueError\n<string>:7 in <module>"] * 2
    assert "8675309" not in logged
