"""A marker value goes through good and bad requests, and turns up only where it should."""

import base64
import json
import struct

import psycopg

from tests.support.data import quick_job
from tests.support.processes import wait_for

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


def assert_nothing_leaks(service):
    assert not has_marker(stored(service))
    inline = service.run(marked_job() | {"subject": [f"{MARKER}-{i}" for i in range(2000)]})
    assert has_marker(stored(service))
    service.http.delete(f"/v1/jobs/{inline['id']}")
    assert not has_marker(stored(service))

    dataset = service.upload(marked_csv(), name=f"{MARKER}.csv").json()
    copy = service.run({"dataset": dataset["id"], "a": "x", "b": "y", "method": "mod_igci"})
    assert inline["status"] == copy["status"] == "succeeded"
    assert not has_marker(json.dumps([inline, dataset, copy]).encode())
    for response in bad_requests(service, dataset["id"]):
        assert response.is_client_error
        assert not has_marker(response.content + str(response.headers).encode()), response.text

    assert has_marker(stored(service))
    service.http.delete(f"/v1/datasets/{dataset['id']}")
    assert not has_marker(stored(service))
    said = service.logs() + service.http.get("/metrics").text + service.command("audit").stdout
    assert copy["id"] in said
    assert not has_marker(said.encode())


def test_nothing_leaks_in_local_mode(start_server):
    assert_nothing_leaks(start_server(log_level="debug"))


def test_nothing_leaks_through_celery_or_redis(start_server):
    service = start_server("celery", log_level="debug")
    with service.redis.client.monitor() as monitor:
        assert_nothing_leaks(service)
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
