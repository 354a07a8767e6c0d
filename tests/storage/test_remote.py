"""Tables on fsspec stores: in memory, behind file://, and on a server that speaks S3."""

import io
import secrets
import subprocess
import sys
import threading
import traceback
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fsspec
import pandas as pd
import pytest

import hkgdb
from hkgdb.loaders.tables.reading import read_table
from hkgdb.storage.remote import location, without_secrets
from hkgdb.storage.spreadsheet import table_writer, write_table

NOTES = pd.DataFrame(
    {"note_id": ["1", "2", "3"], "text": ["Fever and cough.", "No fever.", "Asthma, wheezing."]}
)


@pytest.fixture(params=["memory", "file", "s3"])
def folder(request, tmp_path):
    if request.param == "s3":
        return request.getfixturevalue("bucket").url + "/año [1]"
    return f"memory://{secrets.token_hex(4)}" if request.param == "memory" else tmp_path.as_uri()


def put(url, content):
    store, path = fsspec.url_to_fs(url, **{"auto_mkdir": True} if url.startswith("file") else {})
    with store.open(path, "wb") as file:
        file.write(content)


def got(url):
    store, path = fsspec.url_to_fs(url)
    with store.open(path) as file:
        return file.read()


def names(url):
    store, path = fsspec.url_to_fs(url)
    store.invalidate_cache()
    return [name.rpartition("/")[2] for name in store.find(path)]


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "t.tsv.gz"])
def test_a_table_has_the_bytes_of_a_local_one_and_reads_back(folder, name, tmp_path_factory):
    local = tmp_path_factory.mktemp("local") / name
    write_table(NOTES, local)
    write_table(NOTES, f"{folder}/{name}")
    assert got(f"{folder}/{name}") == local.read_bytes()
    assert names(folder) == [name]
    assert read_table(f"{folder}/{name}", ["note_id", "text"]).frame.equals(NOTES)


def test_a_failed_write_leaves_the_old_file_and_no_draft(folder):
    write_table(NOTES, f"{folder}/t.csv")
    before = got(f"{folder}/t.csv")
    with pytest.raises(KeyboardInterrupt), table_writer(f"{folder}/t.csv") as write:
        write(NOTES.head(1))
        assert got(f"{folder}/t.csv") == before
        raise KeyboardInterrupt
    assert (names(folder), got(f"{folder}/t.csv")) == (["t.csv"], before)


def test_commands_read_a_folder_of_parts_and_write_to_the_store(folder, cli, tmp_path):
    put(f"{folder}/notes/part-0.parquet", NOTES[:2].to_parquet())
    put(f"{folder}/notes/year=2/part-1.parquet", NOTES[2:].to_parquet())
    put(f"{folder}/notes/_SUCCESS", b"")
    put(f"{folder}/notes/_temporary/part-9.parquet", b"half")
    NOTES.to_csv(tmp_path / "same.csv", index=False)
    out = f"{folder}/mentions.parquet"
    assert cli("extract", f"{folder}/notes/", "--out", out, "--json").json["notes"] == 3
    expected = hkgdb.extract(tmp_path / "same.csv").table
    assert pd.read_parquet(io.BytesIO(got(out))).astype(str).equals(expected.astype(str))
    assert cli("ingest", f"{folder}/notes", "--dataset", "d", "--json").json["records"] == 3
    assert hkgdb.get_dataset("d").symptom_names == ("cough", "fever", "wheezing")


def test_text_files_and_zips_on_a_store_keep_their_names(folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("b/2.txt", "Cough.")
    put(f"{folder}/notes/a/1.txt", b"Fever.")
    put(f"{folder}/notes/more.zip", packed.getvalue())
    assert list(hkgdb.extract(f"{folder}/notes").table["note_id"]) == ["a/1", "more.zip/b/2"]
    assert hkgdb.ingest(f"{folder}/notes", "d").records == 2


def test_a_file_changed_on_the_store_is_read_anew(bucket):
    import boto3

    name, other = bucket.url.removeprefix("s3://"), boto3.client("s3")
    for rows in (1, 3):
        other.put_object(Bucket=name, Key=f"n/{rows}.parquet", Body=NOTES[:rows].to_parquet())
        assert hkgdb.ingest(f"{bucket.url}/n", "d").records == rows


def test_a_writer_killed_during_its_upload_leaves_the_old_file(bucket):
    write_table(NOTES, url := f"{bucket.url}/t.csv")
    before = got(url)
    script = f"""if True:
        import pandas, psutil
        from hkgdb.storage.spreadsheet import table_writer
        with table_writer({url!r}) as write:
            write(pandas.DataFrame({{"text": ["x" * 1_000_000] * 60}}))
            psutil.Process().kill()
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode != 0
    assert bucket.files.list_multipart_uploads(bucket.url.removeprefix("s3://"))
    assert (names(bucket.url), got(url)) == (["t.csv"], before)


def test_a_missing_file_or_bucket_is_named(bucket, cli, tmp_path):
    missing = cli("ingest", f"{bucket.url}/none.parquet", "--dataset", "d")
    assert missing.code == 1 and "none.parquet: there is no such file" in missing.err
    NOTES.to_csv(tmp_path / "n.csv", index=False)
    unwritten = cli("extract", tmp_path / "n.csv", "--out", f"{bucket.url}-absent/m.csv")
    assert unwritten.code == 1 and "-absent/m.csv: the store failed or refused" in unwritten.err


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_secrets_in_a_url_reach_no_provenance_notice_or_error(web, tmp_path, cli, bucket):
    NOTES.assign(extra=1).to_csv(tmp_path / "n.csv", index=False)
    read = cli("ingest", f"http://me:hunter2@{web}/n.csv?token=hunter2", "--dataset", "d")
    provenance = hkgdb.get_dataset("d").provenance
    assert provenance.files[0].name == "n.csv" and "extra" in read.err
    assert "hunter2" not in f"{read}{provenance}"
    for url in (f"http://me:hunter2@{web}/no.csv", bucket.url.replace("//", "//me:hunter2/x@")):
        with pytest.raises(hkgdb.HkgdbError) as raised:
            hkgdb.ingest(url, "d")
        assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("url", "safe"),
    [
        ("s3://KEY:a/b+c@bucket/n.parquet", "s3://bucket/n.parquet"),
        ("https://token@host/n.csv", "https://host/n.csv"),
        ("sftp://me:p@ss@host:22/n.csv", "sftp://host:22/n.csv"),
        ("https://host/n.csv?X-Amz-Credential=a/b&sig=c", "https://host/n.csv"),
        ("abfs://box@account.dfs/n.csv", "abfs://box@account.dfs/n.csv"),
        ("http://host:80/a@b.csv", "http://host:80/a@b.csv"),
    ],
)
def test_urls_without_secrets(url, safe):
    assert without_secrets(url) == safe == str(location(url))


def test_a_missing_backend_names_its_package(monkeypatch, cli):
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    assert "gcsfs" in cli("ingest", "gs://bucket/notes", "--dataset", "d").err
    assert "no store called s4://" in cli("ingest", "s4://bucket/notes", "--dataset", "d").err


def test_a_url_made_into_a_path_is_not_taken_for_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(hkgdb.InputError, match="URL as text"):
        write_table(NOTES, Path("memory://bucket/t.csv"))
    assert not list(tmp_path.iterdir())


def test_index_reads_from_a_store_and_learn_writes_to_one(bucket, cli):
    notes = f"{bucket.url}/notes/"
    write_table(NOTES.assign(patient_id=["a", "b", "c"]), f"{notes}part-0.parquet")
    assert cli("cohort", "index", notes, "--index", "i", "--json").json["documents"] == 3
    texts = ["Asthma, wheezing.", "Pneumonia, cough."] * 150
    write_table(pd.DataFrame({"note_id": range(300), "text": texts}), f"{notes}part-0.parquet")
    hkgdb.ingest(notes, "d")
    out = f"{bucket.url}/edges.parquet"
    assert cli("learn", "--dataset", "d", "--model", "frequency", "--out", out).code == 0
    edges = pd.read_parquet(io.BytesIO(got(out)))
    assert ["asthma", "wheezing"] in edges[["disease", "symptom"]].to_numpy().tolist()


def test_two_readers_of_one_file_in_memory_keep_their_own_places():
    url, content = f"memory://{secrets.token_hex(4)}/long", secrets.token_bytes(9_000_000)
    fsspec.filesystem("memory").pipe(url, content)
    with location(url).open() as first:
        start = first.read(10)
        with location(url).open() as second:
            assert second.read() == content
        assert start + first.read() == content
    fsspec.filesystem("memory").rm(url)
