"""A marker value goes through good and bad requests, and turns up only where it should.

So do people who stand out, and the secrets of callers and of callbacks.
"""

import base64
import json
import struct

import psycopg
import pytest

from app.analyses import KINDS, exports
from tests.support.data import quick_job
from tests.support.disclosure import (
    LONE_VALUE,
    LOYAL_LEVEL,
    RARE_LEVEL,
    individuals_in,
    small_cells,
    study_csv,
)
from tests.support.loopback import Answer, Issuer, Receiver
from tests.support.processes import wait_for
from tests.support.questions import request_about

DIGITS = "8675309"
MARKER = float(f"0.{DIGITS}")
FORMS = [DIGITS.encode(), struct.pack("<d", MARKER), struct.pack("<d", MARKER).hex().encode()]


def has_marker(content):
    return any(form in content for form in FORMS)


def marked_job():
    body = quick_job(rows=2000)
    body["a"][100:2000:400] = [MARKER] * 5
    return body


def marked_csv():
    body = marked_job()
    rows = (f"{a},{b}" for a, b in zip(body["a"], body["b"], strict=True))
    return "\n".join(["x,y", *rows]).encode()


def stored(service):
    """The data directory's bytes, and PostgreSQL's rows."""
    content = [path.read_bytes() for path in service.data_dir.rglob("*") if path.is_file()]
    if service.mode == "celery":
        with psycopg.connect(service.env["TERTIUM_DATABASE_URL"]) as database:
            tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            for (table,) in tables.fetchall():
                rows = database.execute(f"SELECT t::text FROM {table} t")
                content += [row.encode() for (row,) in rows]
    return b"".join(content)


def bad_requests(service, dataset):
    client, body, text = service.http, marked_job(), f"value {MARKER}"
    on_dataset = {"dataset": dataset, "a": "x", "b": "y"}
    for content in (
        body | {"b": body["b"][1:]},
        body | {"b": [MARKER] * 2000},
        body | {"b": [text] * 2000},
        body | {"b": [[MARKER]] * 2000},
        body | {"subject": [{"id": text}] * 2000},
        *(body | {field: text} for field in ("method", "kind", "seed", "options", "unknown")),
        body | {"options": {"thresholds": {"mod_igci": text}}},
        {"a": body["a"]},
        body["a"],
        on_dataset | {"where": {"x": {"min": MARKER, "max": MARKER}}},
        on_dataset | {"where": {"x": {"in": [text]}}},
        on_dataset | {"dataset": text},
    ):
        yield client.post("/v1/jobs", json=content)
    cut_short = json.dumps(body)[:-20]
    yield client.post("/v1/jobs", content=cut_short, headers={"Content-Type": "application/json"})
    yield client.post("/v1/jobs", content=cut_short)
    yield client.get(f"/v1/jobs/{MARKER}")
    yield client.get(f"/{MARKER}")
    yield client.get("/v1/jobs", params={"cursor": MARKER, "status": MARKER})
    yield client.get("/v1/jobs", headers={"Authorization": f"Bearer {MARKER}"})
    yield service.upload(marked_csv() + f'\n"{MARKER},1,2,3,{MARKER}\n1,2,3,4,5'.encode())
    yield service.upload(b"PAR1\x15\0" + marked_csv() + b"\0PAR1", name=f"{MARKER}.parquet")
    yield service.upload(marked_csv(), decimal=text)
    yield client.post(
        "/v1/datasets",
        content=f"{MARKER}\r\n".encode() + marked_csv(),
        headers={"Content-Type": "multipart/form-data; boundary=x"},
    )


def assert_no_value_leaks(service):
    assert not has_marker(stored(service))
    inline = service.run(marked_job() | {"subject": [f"{MARKER}-{i}" for i in range(2000)]})
    assert has_marker(stored(service))
    service.http.delete(f"/v1/jobs/{inline['id']}")
    assert not has_marker(stored(service))

    dataset = service.upload(marked_csv(), name=f"{MARKER}.csv").json()
    copy = service.run({"dataset": dataset["id"], "a": "x", "b": "y", "method": "mod_igci"})
    assert inline["status"] == copy["status"] == "succeeded"
    # The file's name is shown with the dataset, and must go with it.
    unnamed = dataset | {"name": None, "files": None}
    assert not has_marker(json.dumps([inline, unnamed, copy]).encode())
    for response in bad_requests(service, dataset["id"]):
        assert response.is_client_error
        assert not has_marker(response.content + str(response.headers).encode()), response.text

    assert has_marker(stored(service))
    service.http.delete(f"/v1/datasets/{dataset['id']}")
    assert not has_marker(stored(service))


def assert_no_individual_outlives_the_samples(service):
    dataset = service.upload(study_csv()).json()["id"]
    common = {"dataset": dataset, "subject": "id", "real_spikes": ["titre"]}
    common["missing_values"] = {"diagnosis": [LOYAL_LEVEL], "titre": [LONE_VALUE]}
    common["where"] = {"diagnosis": {"in": ["asthma", "copd", RARE_LEVEL]}}
    asked = [common | request_about(kind, "arm", "titre", "diagnosis") for kind in KINDS]
    jobs = [service.run(body) for body in asked]
    assert jobs[0]["request"]["where"]["diagnosis"]["in"] == common["where"]["diagnosis"]["in"]

    def downloads(job):
        names = ["report", *(export.name for export in exports(job["kind"]))]
        files = (service.http.get(f"/v1/jobs/{job['id']}/{name}") for name in names)
        return "\n".join(file.raise_for_status().text for file in files)

    for job in jobs:
        assert individuals_in(downloads(job)) == [], job["kind"]
    service.http.delete(f"/v1/datasets/{dataset}")
    for job in (service.job(job["id"]) for job in jobs):
        assert [*individuals_in(json.dumps(job)), *small_cells(job["result"])] == [], job["kind"]
        assert job["request"]["where"]["diagnosis"]["in"][:2] == ["asthma", "copd"]
    left = stored(service)
    assert (RARE_LEVEL.encode() in left, LOYAL_LEVEL.encode() in left) == (False, False)


@pytest.fixture
def issuer():
    with Issuer() as issuer:
        yield issuer


def start_with_sign_on(start_server, mode, issuer):
    sign_on = {"oidc_issuer": issuer.url, "oidc_audience": issuer.AUDIENCE}
    return start_server(mode, log_level="debug", **sign_on)


def assert_nothing_leaks(service, issuer):
    tokens = [issuer.token(email=DIGITS), issuer.token(aud=DIGITS), issuer.token({"kid": DIGITS})]
    refusals = [service.client(token).get("/v1/jobs") for token in tokens[1:]]
    assert [refusal.status_code for refusal in refusals] == [401, 401]
    service.use_key(tokens[0])
    with Receiver(Answer(500, body=DIGITS)) as receiver:
        address = f"{receiver.url}/?code=in-the-address"
        secret = service.command("callbacks", "set", "user-1", address).stdout.strip()
        assert_no_value_leaks(service)
        assert_no_individual_outlives_the_samples(service)
        wait_for(lambda: "callbacks_waiting 0.0" in service.http.get("/metrics").text, "callbacks")
    messages = [json.loads(request.body) for request in receiver.received]
    assert len({message["data"]["id"] for message in messages}) == 2 + len(KINDS)
    assert {(*message, *message["data"]) for message in messages} == {
        ("type", "timestamp", "data", "id", "status")
    }

    said = service.logs() + service.http.get("/metrics").text + service.command("audit").stdout
    said += "".join(refusal.text for refusal in refusals)
    assert messages[0]["data"]["id"] in said
    assert not has_marker(said.encode())
    assert not any(word in said for word in (RARE_LEVEL, LOYAL_LEVEL, secret, "in-the-address"))
    everywhere = said.encode() + str(receiver.received).encode() + stored(service)
    assert not any(part.encode() in everywhere for token in tokens for part in token.split("."))


def test_nothing_leaks_in_local_mode(start_server, issuer):
    assert_nothing_leaks(start_with_sign_on(start_server, "local", issuer), issuer)


def test_the_owners_token_is_printed_once_and_never_logged(server):
    server.http.get(server.page_url).raise_for_status()
    server.http.get("/v1/jobs").raise_for_status()
    assert server.logs().count(server.token) == 1


def test_nothing_leaks_through_celery_or_redis(start_server, issuer):
    service = start_with_sign_on(start_server, "celery", issuer)
    with service.redis.client.monitor() as monitor:
        assert_nothing_leaks(service, issuer)
        service.redis.client.echo("the end")
        commands = []
        while "the end" not in (command := monitor.next_command()["command"]):
            commands.append(command)
    assert not has_marker("".join(commands).encode())
    # A message's body is in Base64, where a search for the marker would miss it.
    messages = [json.loads(c[c.index("{") :]) for c in commands if c.startswith("LPUSH")]
    assert messages
    for message in messages:
        assert json.loads(base64.b64decode(message["body"]))[:2] == [[], {}]


def test_samples_expire_and_then_results(start_server):
    service = start_server(sample_hours=1e-6, result_days=10 / 86_400)
    path = f"/v1/jobs/{service.run(marked_job())['id']}"
    wait_for(lambda: not has_marker(stored(service)), "the samples to be erased")
    wait_for(lambda: service.http.get(path).status_code == 404, "the result to be erased")
    actions = [json.loads(line)["action"] for line in service.command("audit").stdout.splitlines()]
    assert {"job.succeeded", "job.expire_samples", "job.expire"} <= set(actions)


def test_only_a_trial_keeps_a_small_count_of_events(server):
    dataset = server.upload(study_csv()).json()["id"]
    question = request_about("effect", "arm", "rash", "age") | {"dataset": dataset, "subject": "id"}
    cohort, trial = (server.run(question | {"randomised": each}) for each in (False, True))
    server.http.delete(f"/v1/datasets/{dataset}")
    assert [*small_cells(server.job(cohort["id"])["result"])] == []
    assert "1 to 4" in server.http.get(f"/v1/jobs/{cohort['id']}/report").text
    placebo, active = server.job(trial["id"])["result"]["arms"]
    assert (active["events"], placebo["missing_outcomes"]) == (3, 0)


def test_a_rare_status_that_the_request_names_goes_with_the_samples(server):
    statuses = [RARE_LEVEL] * 2 + ["alive", "dead"] * 100
    rows = (f"{n // 2 % 2},{status},{1 + n * 7 % 90}" for n, status in enumerate(statuses))
    dataset = server.upload("\n".join(["arm,status,days", *rows]).encode()).json()["id"]
    follow_up = {"time": "days", "horizon": 30, "censored": ["alive", RARE_LEVEL]}
    question = {"kind": "effect", "treatment": "arm", "outcome": "status", "randomised": True}
    job = server.run(question | {"dataset": dataset, "follow_up": follow_up})
    assert job["status"] == "succeeded"
    assert job["request"]["follow_up"] == follow_up | {"rounding": None}
    assert RARE_LEVEL not in server.http.get(f"/v1/jobs/{job['id']}/report").text
    server.http.delete(f"/v1/datasets/{dataset}")
    assert server.job(job["id"])["request"]["follow_up"]["censored"] == ["alive", "(withheld)"]
    assert RARE_LEVEL.encode() not in stored(server)
