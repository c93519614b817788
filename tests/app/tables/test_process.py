"""The subprocess, and the limits on what it reads."""

import gzip
import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from app.tables import MAX_FILE_BYTES, limits, read_dataset
from core.base import InputError
from tests.support.tables import as_csv, clean_rows, read, values

CLEAN = as_csv(clean_rows())


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


def zip_of(name, content, **others):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, text in {name: content, **others}.items():
            archive.writestr(member, text)
    return packed.getvalue()


def test_it_runs_beside_a_users_own_modules_and_writes_no_file(tmp_path, monkeypatch):
    for name in ("app.py", "core.py", "csv.py"):
        (tmp_path / name).write_text("raise SystemExit(9)")
    (tmp_path / "table.csv").write_text(CLEAN + "1,male,<1,lost\n", encoding="utf-8")
    before = set(tmp_path.iterdir())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    dataset = read_dataset(tmp_path / "table.csv")
    expected = read((tmp_path / "table.csv").read_bytes())
    assert dataset.notes == expected.notes
    assert list(map(values, dataset.columns)) == list(map(values, expected.columns))
    assert dataset.columns[2].gaps.tolist() == expected.columns[2].gaps.tolist()
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "content",
    [parquet(name=["secret"] * 9)[:-20], gzip.compress(b"secret,1\n" * 99)[:-12]],
    ids=["parquet", "gzip"],
)
def test_a_damaged_file_is_refused_without_quoting_it(content, tmp_path, capfd):
    (tmp_path / "table").write_bytes(content)
    with pytest.raises(InputError, match="damaged") as error:
        read_dataset(tmp_path / "table")
    assert "secret" not in str(error.value)
    assert capfd.readouterr() == ("", "")


def test_a_small_file_that_needs_much_memory_is_stopped(tmp_path):
    # One long text, stored once and referred to by every row: 40 GB when spelled out.
    cells = pa.DictionaryArray.from_arrays(pa.array([0] * 40_000), pa.array(["x" * 10**6]))
    (tmp_path / "table").write_bytes(parquet(text=cells))
    with pytest.raises(InputError, match=r"memory|expands"):
        read_dataset(tmp_path / "table")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "table").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than 256 MiB"):
        read_dataset(tmp_path / "table")


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CLEAN.encode()),
        zip_of("table.csv", CLEAN),
        zip_of("[Content_Types].xml", "", sheet=CLEAN),
        parquet(x=list(range(999))),
    ],
    ids=["gzip", "zip", "xlsx", "parquet"],
)
def test_what_a_file_expands_to_is_limited(content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 1000)
    with pytest.raises(InputError, match="expands to more than"):
        read(content)


@pytest.mark.parametrize("content", [CLEAN, parquet(**dict.fromkeys("abcd", range(90)))], ids=len)
@pytest.mark.parametrize(("limit", "value"), [("MAX_CELLS", 359), ("MAX_COLUMNS", 3)])
def test_cells_and_columns_are_limited(content, limit, value, monkeypatch):
    monkeypatch.setattr(limits, limit, value + 1)
    assert read(content).notes.rows == 90
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"more than {value} "):
        read(content)
