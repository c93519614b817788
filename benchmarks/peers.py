"""Runs other causal discovery libraries on one pair a line: JSON in, JSON out.

They hold back SciPy, so this file runs by itself in an environment of their own:
    python -m venv .venv-peers && .venv-peers/bin/pip install lingam causal-learn
"""

import json
import sys
import time
import warnings
from contextlib import redirect_stdout
from typing import Any

import numpy as np

MAX_ROWS = 1000  # Their time grows with the cube of the rows.
ANM_LEVEL = 0.05


def _lingam(model: Any, values: Any) -> dict[str, str | None]:
    matrix = model.fit(values).adjacency_matrix_
    if np.isnan(matrix[0, 1]):
        return {"verdict": "common_cause", "forced": "common_cause", "direction": None}
    if matrix[1, 0] == matrix[0, 1] == 0:
        return {"verdict": "independent", "forced": None, "direction": None}
    direction = "a_causes_b" if matrix[1, 0] else "b_causes_a"
    return {"verdict": direction, "forced": direction, "direction": direction}


def _anm(model: Any, values: Any) -> dict[str, str | None]:
    forward, backward = model.cause_or_effect(values[:, :1], values[:, 1:])
    direction = "a_causes_b" if forward > backward else "b_causes_a" if backward > forward else None
    forced = "common_cause" if max(forward, backward) < ANM_LEVEL else direction
    verdict = "undetermined" if min(forward, backward) >= ANM_LEVEL else forced
    return {"verdict": verdict, "forced": forced, "direction": direction}


def main() -> None:
    from causallearn.search.FCMBased.ANM.ANM import ANM
    from lingam import CAMUV, RCD

    warnings.simplefilter("ignore")
    peers = {"rcd": (_lingam, RCD), "cam_uv": (_lingam, CAMUV), "anm": (_anm, ANM)}
    for line in sys.stdin:
        request = json.loads(line)
        values = np.random.default_rng(0).permutation(np.array(request["rows"]))[:MAX_ROWS]
        values = (values - values.mean(axis=0)) / values.std(axis=0)
        read, model = peers[request["method"]]
        started = time.process_time()
        try:
            with redirect_stdout(sys.stderr):
                outcome = read(model(), values)
        except (ArithmeticError, ValueError):
            outcome = {"verdict": "undetermined", "forced": None, "direction": None}
        print(json.dumps({**outcome, "seconds": time.process_time() - started}), flush=True)


if __name__ == "__main__":
    main()
