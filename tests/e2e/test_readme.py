import json
import re
from pathlib import Path

import pytest

README = (Path(__file__).parents[2] / "README.md").read_text("utf-8")


def assert_abridges(shown, actual):
    if isinstance(shown, dict):
        for key, value in shown.items():
            assert_abridges(value, actual[key])
    else:
        assert actual == pytest.approx(shown, abs=0.01)


def test_the_first_request_gives_the_result_that_is_shown(any_server):
    request = any_server.http.get(re.search(r"/examples/\S+\.json", README).group()).json()
    shown = json.loads(re.search(r"```json\n(.*?)```", README, re.S).group(1))
    assert_abridges(shown, any_server.run(request)["result"])
