"""`tertium effect`."""

import json

import numpy as np
import pytest

from benchmarks.follow_up_simulations import cohort
from core.base import InputError
from tests.support.data import chain_csv
from tests.support.tables import as_csv


@pytest.fixture
def trial():
    rng = np.random.default_rng(0)
    arm = rng.choice(["low", "high", "placebo"], 300)
    columns = {
        "Arm": arm,
        "Status": rng.choice(["alive", "died", "transplant"], 300),
        "Days": rng.integers(1, 900, 300),
        "Sex": rng.choice(["f", "m"], 300),
        "Weight": rng.uniform(1, 2, 300).round(2),
    }
    return as_csv([list(columns), *zip(*columns.values(), strict=True)]).encode()


def test_effect_needs_its_assumption_stated(tertium):
    with pytest.raises(InputError, match=r"--adjust-for.*--randomised"):
        tertium("effect", "x1", "x2", content=chain_csv())
    printed = tertium("effect", "x1", "x2", "--adjust-for", "x0", content=chain_csv())
    assert printed.startswith("Effect: ")
    assert "Unadjusted" in printed


def test_follow_up_is_asked_about_in_the_commands_own_words(tertium, trial):
    arguments = ("effect", "arm", "status", "--randomised", "--event", "died")
    with pytest.raises(InputError, match=r"'Days' as --follow-up and a --horizon.*--equal-follow"):
        tertium(*arguments, content=trial)
    assert "Risk difference (" in tertium(*arguments, "--equal-follow-up", content=trial)
    with pytest.raises(InputError, match="both --follow-up and --horizon"):
        tertium(*arguments, "--horizon", "365", content=trial)


def test_follow_up_is_found_without_names_here_and_in_the_service(tertium, server):
    columns = cohort(np.random.default_rng(0), 3000, "entry over the first half", 0.3).values()
    content = as_csv([["V1", "V13", "V12"], *zip(*columns, strict=True)]).encode()
    with pytest.raises(InputError, match=r"Only their values.*'V12' as --follow-up"):
        tertium("effect", "V1", "V13", "--randomised", content=content)

    source = {"dataset": server.upload(content).json()["id"]}
    effect = source | {"kind": "effect", "treatment": "V1", "outcome": "V13", "randomised": True}
    problem = server.http.post("/v1/jobs", json=effect).json()
    assert (problem["code"], problem["time_column"]) == ("follow_up_needed", "V12")
    ignored, allowed = (
        server.run(effect | {"follow_up": stated})["result"]["effect"]["interval"]
        for stated in (None, {"time": "V12", "horizon": 1826})
    )
    assert ignored[1] < 0
    assert allowed[0] < 0 < allowed[1]

    pair = server.run(source | {"a": "V1", "b": "V13"})["result"]
    assert pair["reason"] == "unequal_follow_up"
    assert json.loads(tertium("detect", "V1", "V13", "--json", content=content)) == pair


def test_every_option_reaches_the_analysis(tertium, trial):
    options = (
        "--randomised --treated low --reference high --event died --estimand ato --follow-up days "
        "--horizon 365 --censored alive --censored transplant --subgroups sex --weights weight "
        "--rounding up"
    )
    result = json.loads(
        tertium("effect", "arm", "status", *options.split(), "--json", content=trial)
    )
    assert [arm["level"] for arm in result["arms"]] == ["high", "low"]
    assert result["follow_up"] == {
        "time": "Days",
        "horizon": 365,
        "unit": "days",
        "censored": ["alive", "transplant"],
        "competing": [],
        "is_rounded": True,
    }
    assert (result["estimand"], result["subgroups"][0]["column"]) == ("ato", "Sex")
    assert result["provenance"]["options"]["weights"] == "Weight"
