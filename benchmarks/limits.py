"""Every kind at its stated limits, on a worker that is capped at 1 GB. Linux only.

python -m benchmarks.limits [--only WORD...] [--all-pairs]
"""

import argparse
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil

from benchmarks.effect_simulations import sum_of_leaves
from core.analyses import ANALYSES
from core.data.sample import MAX_ROWS
from tests.support.data import quick_job
from tests.support.processes import wait_for
from tests.support.service import Json, Service
from worker.settings import MEGABYTE

WORKER_MB = 1000
IDLE_API_MB = 500

Shape = tuple[int, int]
TALL: Shape = (MAX_ROWS, 30)
TENTH: Shape = (MAX_ROWS // 10, 30)
LARGE: Shape = (500_000, 100)
WIDE: Shape = (59_000, 1001)


def numbered(first: int, count: int) -> list[str]:
    return [f"x{index}" for index in range(first, first + count)]


CATEGORIES = {"site": 50, "ward": 30, "region": 50, "team": 50, "unit": 50}
# Twenty covariates, whose levels come to the hundred terms that a model may have.
COVARIATES = [*numbered(2, 18), "site", "ward"]
PAIR: Json = {"kind": "pair", "a": "x0", "b": "x1"}
EFFECT: Json = {"kind": "effect", "outcome": "x1", "adjust_for": COVARIATES, "follow_up": None}
SURVIVAL: Json = {"outcome": "died", "follow_up": {"time": "days", "horizon": 1000}}
GRAPH: Json = {"kind": "graph", "columns": numbered(0, 20), "options": {"subsamples": 5}}
GROWING: dict[str, Json] = {
    "Pair": PAIR,
    "Pair, 20 covariates": PAIR | {"adjust_for": COVARIATES},
    "Effect of an arm, 20 covariates": EFFECT | {"treatment": "arm"},
    "Effect of a dose, 20 covariates": EFFECT | {"treatment": "x0"},
    "Effect on survival, 20 covariates": EFFECT | {"treatment": "arm", **SURVIVAL},
    "Graph of 20, nonlinear": GRAPH,
    "Graph of 20, Gaussian": GRAPH | {"test": "gaussian"},
    "Screen of 4": {"kind": "screen", "columns": numbered(0, 4)},
}
MOST_ROWS: Json = {"where": {"x2": {"min": -3}}}
WIDEST: Json = EFFECT | {"treatment": "arm", "adjust_for": numbered(2, 200)}
MOST_TERMS = [*numbered(2, 170), *CATEGORIES]
WITH_GAPS: Json = {"missing_values": {"x3": [round(0.01 * code, 2) for code in range(20)]}}
BY_DIAGRAM: Json = {"kind": "effect", "treatment": "x2", "outcome": "x1"}
EFFECTS: dict[str, Json] = {
    "200 covariates": WIDEST,
    "200 covariates, survival": WIDEST | SURVIVAL,
    "12 arms, 400 terms": WIDEST | {"treatment": "drug", "adjust_for": MOST_TERMS},
    "12 arms, survival": EFFECT | {"treatment": "drug", **SURVIVAL},
    "imputation, subgroups": EFFECT | {"treatment": "arm", "subgroups": ["drug"], **WITH_GAPS},
    "instrument, 200 covariates": WIDEST | {"instrument": "x2", "adjust_for": numbered(3, 200)},
    "front door": BY_DIAGRAM | {"follow_up": None, "diagram": "x2 -> x0 -> x1  x2 <-> x1"},
}
CASES: list[tuple[str, Shape, Json]] = [
    *((name, shape, body) for shape in (TALL, TENTH) for name, body in GROWING.items()),
    ("Screen against a target", LARGE, {"kind": "screen", "target": "x0"} | MOST_ROWS),
    ("Pair, every candidate", LARGE, PAIR | {"candidates": "all"}),
    ("Screen against a target", WIDE, {"kind": "screen", "target": "x0"}),
    *((f"Effect: {name}", WIDE, body) for name, body in EFFECTS.items()),
]
ALL_PAIRS = ("Screen of all pairs", LARGE, {"kind": "screen"})


@dataclass(frozen=True)
class Cost:
    status: str
    seconds: float
    """Of CPU, in the API and the worker together."""
    worker_mb: float
    api_mb: float
    idle_api_mb: float


def write_table(path: Path, shape: Shape) -> None:
    """x2 drives x0, x1 and the arm; from there, every other column follows the one before."""
    rows, width = shape
    rng = np.random.default_rng(0)
    x = rng.standard_normal((width - 4 - len(CATEGORIES), rows), dtype=np.float32)
    arm = x[2] + 2 * rng.standard_normal(rows) > 0
    x[0] += np.tanh(x[2])
    x[1] += np.tanh(x[0]) + x[2] / 2 + arm
    x[3::2] += np.tanh(x[2:-1:2])
    columns: dict[str, object] = dict(
        zip(numbered(0, len(x)), x.astype(float).round(2), strict=True)
    )
    columns["arm"] = pd.Categorical.from_codes(arm.astype(int), pd.Index(["control", "treated"]))
    # More rules than a model has room for, which is when its search is largest.
    rules = sum_of_leaves(rng, x[2:12].T.astype(float), 70)
    rules = (rules - rules.mean()) / rules.std()
    days = rng.exponential(1000 * np.exp(arm / 2 - x[2] / 2 + rules))
    last_seen = rng.uniform(200, 3000, rows)
    columns |= {"days": np.ceil(np.minimum(days, last_seen)), "died": (days < last_seen) * 1}
    for name, levels in (CATEGORIES | {"drug": 12}).items():
        labels = pd.Index([f"{name} {level}" for level in range(levels)])
        columns[name] = pd.Categorical.from_codes(rng.integers(levels, size=rows), labels)
    pd.DataFrame(columns).to_parquet(path)


def measure(service: Service, body: Json) -> Cost:
    processes = wait_for(service.engines, "the worker")[0], psutil.Process(service.api.pid)
    for process in processes:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # resets the peak
    before = _cpu_seconds(*processes)
    answer = service.http.post("/v1/jobs", json=body)
    if answer.is_error:
        return Cost(answer.json()["detail"], 0, 0, 0, 0)
    # A long poll would be charged to the API, which looks a hundred times a second.
    while not (job := service.job(answer.json()["id"]))["finished_at"]:
        time.sleep(1)
    if job["error"]:
        return Cost(job["error"]["detail"], 0, 0, 0, 0)
    worker_mb, api_mb = map(_peak_mb, processes)
    idle_mb = processes[1].memory_info().rss / MEGABYTE
    cost = Cost(job["status"], _cpu_seconds(*processes) - before, worker_mb, api_mb, idle_mb)
    service.http.delete(f"/v1/jobs/{job['id']}")
    return cost


def _cpu_seconds(*processes: psutil.Process) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in processes))


def _peak_mb(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024 / MEGABYTE


def run_cases(
    service: Service, cases: list[tuple[str, Shape, Json]]
) -> dict[tuple[str, Shape], Cost]:
    print("| Job | Table | Outcome | CPU s | Worker's peak MB | API's peak MB | API afterwards |")
    print("|---" * 7 + "|")
    costs = {}
    datasets: dict[Shape, str] = {}
    for name, shape, body in cases:
        if shape not in datasets:
            write_table(service.folder / "table.parquet", shape)
            answer = service.upload(service.folder / "table.parquet")
            assert answer.is_success, answer.text
            datasets[shape] = answer.json()["id"]
        cost = costs[name, shape] = measure(service, body | {"dataset": datasets[shape]})
        print(
            f"| {name} | {shape[0]:,} × {shape[1]:,} | {cost.status} | {cost.seconds:.1f} "
            f"| {cost.worker_mb:.0f} | {cost.api_mb:.0f} | {cost.idle_api_mb:.0f} |",
            flush=True,
        )
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[""], help="Words of the jobs' names.")
    parser.add_argument("--all-pairs", action="store_true", help="Add the 4,753 pairs' screen.")
    arguments = parser.parse_args()
    assert {body["kind"] for *_, body in CASES} == set(ANALYSES), "a kind has no case"
    cases = [*CASES, ALL_PAIRS] if arguments.all_pairs else CASES
    chosen = [case for case in cases if any(word in case[0] for word in arguments.only)]
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(Path(folder), workers=1, worker_memory_mb=WORKER_MB) as service,
    ):
        service.http.timeout = httpx.Timeout(None)
        # A worker keeps heap from earlier jobs, so growth is counted from its smallest job.
        least_mb = measure(service, quick_job()).worker_mb
        print(f"A new worker takes {least_mb:.0f} MB for 60 rows.")
        costs = run_cases(service, chosen)
    sound = all(c.status == "succeeded" and c.idle_api_mb < IDLE_API_MB for c in costs.values())
    for name in GROWING:
        tall, tenth = costs.get((name, TALL)), costs.get((name, TENTH))
        if tall and tenth and tall.status == tenth.status == "succeeded":
            slower, larger = tall.seconds / tenth.seconds, tall.worker_mb / least_mb
            print(f"{name}, ten times the rows: time × {slower:.1f}, memory × {larger:.1f} at most")
            sound &= max(slower, larger) <= 10
    sys.exit(0 if sound else 1)


if __name__ == "__main__":
    main()
