"""What the tests of ``ingest`` share."""

import hkgdb


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def mentions(dataset="ed"):
    """The names of each stored record's diseases and symptoms, by record id."""
    records = hkgdb.get_dataset(dataset)
    found = {record: set() for record in records.details["record_id"]}
    assert len(found) == len(records)
    ids = list(found)
    for matrix, names in [
        (records.diseases, records.disease_names),
        (records.symptoms, records.symptom_names),
    ]:
        assert matrix.dtype == bool
        assert matrix.has_canonical_format
        for row, column in zip(*matrix.nonzero(), strict=True):
            found[ids[row]].add(names[column])
    return found


def details(dataset="ed"):
    return hkgdb.get_dataset(dataset).details.set_index("record_id")
