"""Leases, fairness and expiry, with the clock in the test's hands."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from core.data.table import Column, Table
from tests.support.store import ME, TABLE, abandon_leases, finish, new_client, submit
from worker.errors import NotFoundError, QuotaError, UnavailableError
from worker.messages import Failure
from worker.store import audit, datasets, expiry, jobs, samples, schema, stats, tasks
from worker.store.database import SQLITE_FILE
from worker.store.samples import Samples

DAY = 86_400


def test_a_table_comes_back_as_it_went_in(store):
    values = np.array([0.0, np.nan, 1.0])
    sex = Column("sex\0é", values, "category", ("m", "f"), np.array([0, 2, 0], np.uint8), True)
    facts = {"excluded": {"where": 2}, "undecided": {"a": 1}, "derived": {"a": ("b",)}}
    table = Table((sex, *TABLE.columns), np.array([5.0, 5, np.nan]), **facts)
    job_id = submit(store, table=table)
    loaded = samples.outline(store, job_id).as_table(partial(samples.read_column, store, job_id))
    assert repr(replace(loaded, columns=tuple(loaded.columns))) == repr(table)


def test_racing_workers_run_each_task_once_and_combine_once(store):
    job_id = submit(store, task_count=40)

    def work(_):
        claimed = []
        while lease := tasks.claim(store):
            claimed.append(lease.index)
            finish(store, lease)
        return claimed

    with ThreadPoolExecutor(6) as pool:
        assert sorted(i for claimed in pool.map(work, range(6)) for i in claimed) == [*range(40)]
    assert jobs.get(store, ME, job_id).result == str([*range(40)]).replace(" ", "")
    assert [entry["action"] for entry in audit.export(store)] == ["job.submit", "job.succeeded"]


def test_progress_adds_up_finished_and_running_tasks(store):
    job_id = submit(store, task_count=4)
    finish(store, tasks.claim(store))
    tasks.renew(store, tasks.claim(store), 0.5)
    assert jobs.get(store, ME, job_id).progress == 1.5 / 4


def test_a_worker_that_lost_its_lease_can_change_nothing(store, let_pass):
    job_id = submit(store)
    stale = tasks.claim(store)
    abandon_leases(store, let_pass)
    fresh = tasks.claim(store)

    assert not tasks.renew(store, stale, 0.5)
    tasks.succeed(store, stale, '"stale"')
    tasks.fail(store, stale, Failure("internal_error", "stale"))
    tasks.hand_back(store, stale)
    tasks.report_death(store, stale)
    assert tasks.claim(store) is None
    tasks.succeed(store, fresh, '"fresh"')
    assert jobs.get(store, ME, job_id).result == '"fresh"'


def test_a_death_while_combining_repeats_only_the_last_task(store):
    job_id = submit(store, task_count=2)
    first, second = tasks.claim(store), tasks.claim(store)
    finish(store, second)
    assert tasks.record_part(store, first, "0") == ["0", "1"]
    tasks.report_death(store, first)
    finish(store, tasks.claim(store))
    assert jobs.get(store, ME, job_id).result == "[0,1]"


def test_the_third_dead_attempt_fails_the_job_and_hand_backs_are_free(store, let_pass):
    job_id = submit(store, task_count=2)
    for _ in range(5):
        tasks.hand_back(store, tasks.claim(store))
    for _ in range(3):
        assert tasks.claim(store).index == 0
        abandon_leases(store, let_pass)
    assert jobs.get(store, ME, job_id).error_code == "worker_died"
    assert tasks.claim(store) is None


def test_a_lease_survives_an_outage_of_any_length(store, let_pass):
    submit(store)
    lease = tasks.claim(store)
    for _ in range(4):
        let_pass(DAY)
        tasks.reclaim_abandoned(store)
        tasks.reclaim_abandoned(store)
        assert tasks.renew(store, lease, 0)


def test_a_canceled_job_takes_no_result(store):
    job_id = submit(store, task_count=2)
    lease = tasks.claim(store)
    jobs.cancel(store, ME, job_id)
    assert tasks.claim(store) is None
    assert tasks.record_part(store, lease, "0") is None
    tasks.succeed(store, lease, "{}")
    assert jobs.get(store, ME, job_id).status == "canceled"


def test_clients_take_turns_whatever_their_backlog(store):
    busy, light = new_client(store, "busy"), new_client(store, "light")
    backlog = [submit(store, busy) for _ in range(10)]
    finish(store, tasks.claim(store))
    late = [submit(store, light) for _ in range(2)]
    order = []
    for _ in range(4):
        order.append((lease := tasks.claim(store)).job_id)
        finish(store, lease)
    assert order == [late[0], backlog[1], late[1], backlog[2]]


def test_a_client_with_long_jobs_does_not_gather_all_the_workers(store):
    slow, quick = new_client(store, "slow"), new_client(store, "quick")
    for _ in range(3):
        submit(store, slow)
    tasks.claim(store)
    for job_id in [submit(store, quick) for _ in range(3)]:
        lease = tasks.claim(store)
        assert lease.job_id == job_id
        finish(store, lease)


def test_a_pair_does_not_wait_for_the_same_clients_screen(store):
    submit(store, task_count=100)
    tasks.claim(store)
    pair = submit(store)
    assert pair in (tasks.claim(store).job_id, tasks.claim(store).job_id)


def test_racing_submissions_do_not_pass_the_limit(store):
    store.settings = store.settings.model_copy(update={"max_unfinished_jobs": 3})
    with ThreadPoolExecutor(8) as pool:
        outcomes = [pool.submit(submit, store) for _ in range(8)]
    assert [type(outcome.exception()) for outcome in outcomes].count(QuotaError) == 5


def test_nothing_expires_until_the_job_that_needs_it_has_ended(store, let_pass):
    dataset = datasets.create(store, ME, Samples(TABLE.columns, {})).id
    job_id = submit(store, dataset_id=dataset)
    let_pass(100 * DAY)
    assert expiry.expire(store) == 0
    with pytest.raises(NotFoundError, match="expired"):
        submit(store, dataset_id=dataset)

    finish(store, tasks.claim(store))
    expiry.expire(store)
    assert datasets.list_all(store, ME) == []
    job = jobs.get(store, ME, job_id)
    assert (job.result, job.samples_expire_at) == ("[0]", None)

    let_pass(29 * DAY)
    assert expiry.expire(store) == 0
    let_pass(2 * DAY)
    expiry.expire(store)
    with pytest.raises(NotFoundError):
        jobs.get(store, ME, job_id)
    assert stats.snapshot(store).stored_bytes == 0


def test_no_copy_is_made_of_a_dataset_that_was_just_deleted(store):
    dataset = datasets.create(store, ME, Samples(TABLE.columns, {})).id
    datasets.delete(store, ME, dataset)
    with pytest.raises(NotFoundError):
        submit(store, dataset_id=dataset)
    with store.read() as connection:
        assert connection.execute(schema.sample_columns.select()).all() == []


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_backup_delays_erasure_but_not_the_queue(store, settings):
    marked = Table((Column("a", np.full(9, 8675.309)),))

    def on_disk():
        files = (path.read_bytes() for path in settings.data_dir.iterdir())
        return any(marked.columns[0].values.tobytes() in content for content in files)

    job_id = submit(store, table=marked)
    with closing(sqlite3.connect(settings.data_dir / SQLITE_FILE)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM jobs").fetchall()
        with store.write() as (connection, _):
            jobs.erase(connection, job_id)
        with pytest.raises(UnavailableError, match="backup"):
            store.scrub(patience=0)
        submit(store)
        assert store.needs_scrub
    assert on_disk()
    store.scrub(patience=0)
    assert not on_disk()


@pytest.mark.parametrize(("key", "kept"), [(None, ""), ("key", "digest")])
def test_a_digest_of_the_request_is_kept_only_to_know_a_repeat(store, key, kept):
    job = jobs.NewJob("pair", "{}", "{}", TABLE, 1)
    jobs.submit(store, ME, job, jobs.Fingerprint("digest", key))
    with store.read() as connection:
        assert connection.execute(schema.jobs.select()).one().request_sha256 == kept
