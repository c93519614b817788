"""False effects in published cohorts, under the names that their authors gave the columns.

    python -m benchmarks.follow_up_real FOLDER

FOLDER holds the Rdatasets collection as PACKAGE/ITEM.csv. A coin decides who is "exposed", which
only ends their follow-up sooner. So any effect that is answered without `follow_up` is false.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from app.tables import ReadOptions, read_dataset
from benchmarks.follow_up import is_significant

COHORTS = {
    "asaur/ashkenazi": [("brcancer", "age")],
    "asaur/ChanningHouse": [("cens", "time")],
    "asaur/hepatoCellular": [("Death", "OS"), ("Recurrence", "RFS")],
    "asaur/pharmacoSmoking": [("relapse", "ttr")],
    "asaur/prostateSurvival": [("status", "survTime")],
    "boot/melanoma": [("status", "time")],
    "carData/Rossi": [("arrest", "week")],
    "Ecdat/UnempDur": [("censor1", "spell")],
    "KMsurv/baboon": [("observed", "time")],
    "KMsurv/bfeed": [("delta", "duration")],
    "KMsurv/bmt": [("d1", "t1"), ("da", "ta")],
    "KMsurv/burn": [("D2", "T2")],
    "KMsurv/pneumon": [("hospital", "chldage")],
    "KMsurv/rats": [("tumor", "time")],
    "KMsurv/std": [("rinfct", "time")],
    "MASS/VA": [("status", "stime")],
    "medicaldata/blood_storage": [("Recurrence", "TimeToRecurrence")],
    "medicaldata/cytomegalovirus": [("cmv", "time.to.cmv"), ("agvhd", "time.to.agvhd")],
    "mstate/aidssi2": [("si.stat", "si.time")],
    "mstate/ebmt1": [("srvstat", "srv"), ("relstat", "rel")],
    "mstate/ebmt3": [("prstat", "prtime"), ("rfsstat", "rfstime")],
    "mstate/ebmt4": [("rec.s", "rec"), ("ae.s", "ae"), ("recae.s", "recae"), ("srv.s", "srv")],
    "openintro/heart_transplant": [("survived", "survtime")],
    "rpart/stagec": [("pgstat", "pgtime")],
    "survival/bladder": [("event", "stop")],
    "survival/cancer": [("status", "time")],
    "survival/gbsg": [("status", "rfstime")],
    "survival/genfan": [("status", "hours")],
    "survival/mgus2": [("pstat", "ptime"), ("death", "futime")],
    "survival/nwtco": [("rel", "edrel")],
    "survival/rats2": [("status", "time2")],
}
"""Each table's statuses with their times."""


def with_a_null_exposure(table: pd.DataFrame, status: str, time: str, seed: int) -> pd.DataFrame:
    rng, table = np.random.default_rng(seed), table.dropna(subset=[status, time]).copy()
    no_event = max(table[status].unique(), key=lambda s: table[time][table[status] == s].mean())
    table["exposed"] = rng.integers(2, size=len(table))
    leaves = rng.exponential(table[time].median() * rng.choice([1, 2]), len(table))
    leaves = np.ceil(leaves) if (table[time] % 1 == 0).all() else leaves.round(3)
    leaves = np.where(table["exposed"], leaves, np.inf)
    table.loc[leaves < table[time], status] = no_event
    table[time] = np.fmin(table[time], leaves)
    return table


def score(table: pd.DataFrame, status: str, time: str, seeds: range, path: Path) -> Counter[str]:
    counts = Counter[str]()
    for seed in seeds:
        with_a_null_exposure(table, status, time, seed).to_csv(path, index=False)
        dataset = read_dataset(path, ReadOptions())
        for role, outcome in {"status": status, "time": time}.items():
            counts["jobs"] += 1
            if is_significant(dataset, "exposed", outcome, follow_up=None):
                counts["never asking"] += 1
                counts[role] += is_significant(dataset, "exposed", outcome)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=10)
    options = parser.parse_args()
    seeds, total = range(100, 100 + options.repeats), Counter[str]()

    def show(title: str, counts: Counter[str]) -> None:
        cells = (str(counts[key]) for key in ("jobs", "never asking", "status", "time"))
        print(f"| {title} | {' | '.join(cells)} |", flush=True)

    print("| False effects | Jobs | Never asking | Tertium, on the status | On the time |")
    print(f"{'|---' * 5}|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, pairs in COHORTS.items():
            table = pd.read_csv(options.folder / f"{name}.csv").iloc[:, 1:]  # Without row names.
            for status, time in pairs:
                counts = score(table, status, time, seeds, Path(scratch, "cohort.csv"))
                show(f"{name}: {status}, {time}", counts)
                total += counts
    show("All", total)


if __name__ == "__main__":
    main()
