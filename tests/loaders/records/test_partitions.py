import pandas as pd
import pytest

import hkgdb
from tests.ingesting import details, mentions, write

ROWS = pd.DataFrame(
    {
        "record_id": ["1", "1", "2"],
        "kind": ["disease", "symptom", "symptom"],
        "concept": ["asthma", "fever", "cough"],
        "assertion": ["present", "negated", "present"],
        "mrn": ["a/b", "a/b", None],
        "year": [2023, 2023, 2024],
    }
)


def test_columns_that_became_folders_are_read(tmp_path):
    folder = tmp_path / "sex=F" / "mentions"
    ROWS.to_parquet(folder, partition_cols=["year", "mrn", "assertion", "kind"])
    hkgdb.ingest(folder, "ed")
    assert mentions() == {"1": {"asthma"}, "2": {"cough"}}
    assert details()["patient_id"].dropna().to_dict() == {"1": "a/b"}
    assert details()["sex"].isna().all()


def test_a_files_own_column_counts_before_a_folder(tmp_path):
    rows = ROWS.assign(charttime="2020-05-01", date="2024-12-31")
    rows.to_parquet(tmp_path / "lake", partition_cols=["date"])
    hkgdb.ingest(tmp_path / "lake", "ed")
    assert set(details()["date"]) == {pd.Timestamp("2020-05-01")}


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/v1.metadata.json"])
def test_a_table_that_keeps_deleted_rows_is_refused(tmp_path, log):
    write(tmp_path / "lake" / log, "{}")
    ROWS.to_parquet(tmp_path / "lake" / "part-0.parquet")
    with pytest.raises(hkgdb.InputError, match="Delta or Iceberg"):
        hkgdb.ingest(tmp_path / "lake", "ed")
