"""Tables for people."""

import pyarrow as pa
import pytest

from hkgdb.storage.spreadsheet import write_table


@pytest.mark.parametrize("chunks", [[[], ["a"]], [["a"], []], [[]], []])
def test_an_empty_chunk_writes_nothing(tmp_path, chunks):
    write_table(pa.table({"x": pa.chunked_array(chunks, pa.string())}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == b"x\n" + b'"a"\n' * (["a"] in chunks)


@pytest.mark.parametrize("encode", [pa.array, lambda texts: pa.array(texts).dictionary_encode()])
@pytest.mark.parametrize("formula", ["=1", "+1", "-1", "@a", "\tb", "'=1"])
def test_a_formula_among_plain_texts_stays_text(tmp_path, encode, formula):
    write_table(pa.table({"=x": encode(["", None, "é", formula])}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8") == f"""'=x\n""\n\n"é"\n"'{formula}"\n"""
