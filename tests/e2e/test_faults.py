"""No accepted job is lost. `python -m benchmarks.faults` is the long form of the first tests."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.data import chain_csv, quick_job, slow_job
from tests.support.faults import FAULTS, count_audit, drill
from tests.support.processes import wait_for

# The first takes long enough to be in hand when the fault strikes.
BODIES = [quick_job(rows=3000, options={"bootstraps": 150}), *map(quick_job, range(1, 8))]


def running(service, job_id):
    wait_for(lambda: service.job(job_id)["progress"] > 0, "the job to be under way")


@pytest.mark.parametrize("mode", FAULTS)
def test_every_job_ends_once_with_its_undisturbed_result(start_server, mode):
    service = start_server(mode, lease_seconds=3)
    undisturbed = [service.run(body) for body in BODIES]
    ids = [job["id"] for job in undisturbed]
    cut_short = 0
    for fault in FAULTS[mode]:
        outcome = drill(service, fault, BODIES)
        jobs, cut_short = outcome.jobs, cut_short + outcome.cut_short
        assert [job["result"] for job in jobs] == [job["result"] for job in undisturbed], fault
        ids += [job["id"] for job in jobs]
    assert cut_short >= 2
    once_each = dict.fromkeys(ids, 1)
    assert count_audit(service, "job.submit") == count_audit(service, "job.succeeded") == once_each


def test_outages_are_told_truthfully(start_server):
    service = start_server("celery")

    def readiness():
        return service.http.get("/readyz").json()

    service.redis.signal(signal.SIGSTOP)
    assert service.run(quick_job())["status"] == "succeeded"
    wait_for(lambda: readiness()["broker"] == "unreachable", "/readyz to notice")
    assert readiness()["status"] == "degraded"

    service.postgres.crash()
    refused = service.http.post("/v1/jobs", json=quick_job())
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    assert readiness()["status"] == 503
    assert service.http.get("/healthz").status_code == 200
    assert "tertium_database_up 0" in service.http.get("/metrics").text

    service.postgres.start()
    service.redis.signal(signal.SIGCONT)
    wait_for(lambda: readiness()["status"] == "ready", "/readyz to recover")
    assert service.run(quick_job())["status"] == "succeeded"


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason(start_server):
    service = start_server()
    job_id = service.submit(slow_job())
    for death in range(1, 4):
        running(service, job_id)
        service.engines()[0].kill()
        wait_for(lambda: service.logs().count("worker lost") == death, "the death")  # noqa: B023
    assert service.finished(job_id)["error"]["code"] == "worker_died"
    assert service.run(quick_job())["status"] == "succeeded"


def test_a_deadline_holds_even_if_the_analysis_never_yields(start_server):
    service = start_server(deadline_seconds=5)
    job_id = service.submit(slow_job())
    wait_for(lambda: service.job(job_id)["status"] == "running", "the job to start")
    service.engines()[0].suspend()
    assert service.finished(job_id)["error"]["code"] == "deadline_exceeded"
    assert "worker lost" not in service.logs()


@pytest.mark.parametrize("mode", FAULTS)
def test_sigterm_hands_work_back_at_once(start_server, mode):
    service = start_server(mode, lease_seconds=3600)
    owner = service.api if mode == "local" else service.celery_workers[0]
    job_id = service.submit(slow_job())
    running(service, job_id)
    assert owner.end(signal.SIGTERM) == 0
    assert "task handed back" in service.logs()
    assert service.command("worker", "--check").returncode == 1

    owner.start()
    service.wait_until_up()
    running(service, job_id)
    assert service.command("worker", "--check").returncode == 0
    assert "worker lost" not in service.logs()


def test_sigterm_answers_long_polls(start_server):
    service = start_server(workers=0)
    job_id = service.submit(quick_job())
    api = psutil.Process(service.api.pid)
    with ThreadPoolExecutor(1) as pool:
        before = len(api.net_connections())
        poll = pool.submit(
            service.client().get, f"/v1/jobs/{job_id}", headers={"Prefer": "wait=60"}
        )
        wait_for(lambda: len(api.net_connections()) > before, "the poll to connect")
        service.job(job_id, wait=1)
        service.api.end(signal.SIGTERM)
        assert poll.result().json()["status"] == "queued"


def test_a_killed_worker_costs_a_screen_only_the_task_in_hand(start_server):
    service = start_server(workers=2)
    body = {"kind": "screen", "dataset": service.upload(chain_csv(100, 8)).json()["id"]}

    def tasks_started(job):
        return sum(
            job["id"] in line and "task started" in line for line in service.logs().split("\n")
        )

    undisturbed = service.run(body)
    job_id = service.submit(body)
    wait_for(lambda: service.job(job_id)["progress"] > 0.2, "some tasks to be done")
    service.engines()[0].kill()
    job = service.finished(job_id)
    assert job["result"] == undisturbed["result"]
    assert tasks_started(job) <= tasks_started(undisturbed) + 1
