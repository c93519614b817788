import numpy as np
import pytest

from app.labelled_pairs import LabelledPair
from benchmarks.scoring import Outcome, score

FORWARD, BACKWARD, COMMON = "a_causes_b", "b_causes_a", "common_cause"


def labelled(truth, weight):
    return LabelledPair("", truth, weight, "", np.empty(0), np.empty(0))


def test_measures_match_a_worked_example():
    pairs = [labelled(FORWARD, 3), labelled(BACKWARD, 1), labelled(COMMON, 1), labelled(COMMON, 1)]
    outcomes = [
        Outcome(verdict=FORWARD, forced=FORWARD, direction=FORWARD, confidence=0.95),
        Outcome(verdict="independent"),
        Outcome(verdict=BACKWARD, forced=BACKWARD, direction=BACKWARD, confidence=0.95),
        Outcome(verdict="undetermined", forced=COMMON, direction=FORWARD, confidence=0.5),
    ]
    assert {name: found.value for name, found in score(pairs, outcomes).items()} == pytest.approx(
        {
            "three-way": (3 + 1 / 3 + 1) / 6,
            "direction": 3.5 / 4,
            "answered": 4 / 6,
            "answers right": 3 / 4,
            "confounded called directed": 1 / 2,
            "calibration error": (abs(3 - 4 * 0.95) + 0.5) / 5,
        }
    )


def test_a_few_right_answers_leave_a_wide_interval():
    scores = score([labelled(FORWARD, 1)] * 5, [Outcome(verdict=FORWARD)] * 5)
    assert scores["answers right"] == pytest.approx((1, 0.478, 1), abs=1e-3)
    assert scores["confounded called directed"] is None
