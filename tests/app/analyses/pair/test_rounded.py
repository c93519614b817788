"""A result with a small cell reads with no more digits than it has."""

import re

import numpy as np
import pytest

from app.commands.terminal import describe
from app.web.report import render_report
from core.analyses.pair.spec import PairSpec
from core.jobs import run_job
from tests.core.analyses.pair.test_rounding import PAIR, SCREEN, people
from tests.support.reports import Document


@pytest.mark.parametrize(
    "spec",
    [PAIR, PairSpec(candidates="all"), PairSpec(adjust_for=("age",)), SCREEN],
    ids=["pair", "candidates", "adjusted", "screen"],
)
def test_the_report_and_the_terminal_show_tenths_and_bounds(spec):
    age = np.random.default_rng(0).uniform(20, 80, 160)
    result = run_job(spec, people([[77, 3], [64, 16]], age=age))
    for text in (Document(render_report(result)).text, " ".join(describe(result).split())):
        assert "< 0.01" in text
        assert "rounded" in text
        assert set(re.findall(r"\b0\.\d\d+", text)) <= {"0.001", "0.01", "0.05"}
        assert not re.search(r"\b[pq] =", text)
