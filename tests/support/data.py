"""Small simulated inputs for tests of the service."""

from typing import Any

import numpy as np


def quick_job(seed: int = 0, rows: int = 60, **fields: object) -> dict[str, Any]:
    """An inline request that takes some tens of milliseconds. Each seed has its own result."""
    rng = np.random.default_rng(seed)
    a = rng.uniform(size=rows)
    b = a**3 + rng.uniform(-0.05, 0.05, size=rows)
    return {"a": a.tolist(), "b": b.tolist(), "method": "mod_igci", **fields}


def slow_job(seed: int = 0) -> dict[str, Any]:
    """One that takes many seconds, for tests that interrupt it."""
    return quick_job(seed, rows=8000, method="mod_kcdc", options={"bootstraps": 500})


def chain_csv(rows: int = 200, columns: int = 4, seed: int = 0) -> bytes:
    """Columns x0, x1 and so on, each of which causes the next."""
    rng = np.random.default_rng(seed)
    values = [rng.uniform(-1, 1, rows)]
    while len(values) < columns:
        values.append(np.tanh(2 * values[-1]) + rng.uniform(-0.4, 0.4, rows))
    header = ",".join(f"x{index}" for index in range(columns))
    lines = (",".join(f"{value:.5f}" for value in row) for row in zip(*values, strict=True))
    return "\n".join([header, *lines]).encode()
