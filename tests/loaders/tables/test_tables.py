import csv
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hkgdb.core.errors import InputError
from hkgdb.loaders.tables import delimited
from hkgdb.loaders.tables.reading import has_columns, read_table
from hkgdb.storage.spreadsheet import write_table

CLEAN = [{"id": "007", "name": "NA"}, {"id": "250.00", "name": "a, b"}]


@pytest.fixture
def read(tmp_path):
    def run(content, required=("id", "name"), name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, required, **options)

    return run


@pytest.mark.parametrize(
    "content",
    [
        'id,name\n007,NA\n250.00,"a, b"\n',
        '\ufeffID, Name\r\n007, NA\r\n250.00, "a, b"',
        "name;id\rNA;007\ra, b;250.00\r",
        "Export of 2024\n\nid\tname\n\n007\tNA\t\n\t\n250.00\ta, b\n  \n",
        "sep=|\nid|name|note\n---|---|---\n007|NA\nid|name|note\n250.00|a, b|x\n",
    ],
)
def test_files_as_people_save_them_read_alike(read, content):
    assert read(content).frame.to_dict("records") == CLEAN


def test_other_containers_read_alike(read, tmp_path):
    text = pd.DataFrame(CLEAN).to_csv(index=False)
    assert read(gzip.compress(text.encode()), name="T.CSV.GZ").frame.to_dict("records") == CLEAN
    assert (
        read(pd.DataFrame(CLEAN).to_parquet(), name="t.parquet").frame.to_dict("records") == CLEAN
    )
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet()
    for row in (["Title"], [], ["Id", "Name"], ["007", "NA"], ["250.00", "a, b"], [3, None]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", ["id", "name"])
    assert table.frame.to_dict("records") == [*CLEAN, {"id": "3", "name": ""}]
    with pytest.raises(InputError, match="line 6: name is empty"):
        table.filled("name")
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("inner/t.csv", text)
    assert has_columns(zipfile.Path(tmp_path / "t.zip", "inner/t.csv"), ["name"])
    assert read_table(tmp_path / "t.zip", ["id", "name"]).frame.to_dict("records") == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("title\nid,label\n1,a\n", "line 2: no column named name"),
        ("id,name,Name\n1,a,b\n", "line 1: more than one column is named name"),
        ('id,name\n1,"a\nb"\n\n2,x,y\n', "line 5: this row has 3 cells"),
        ('id,name\n1,a\n2,"open\n3,c\n', "line 3: the quotes"),
        ('id,name\n1,"open\n2,"b"\n', "line 2: the quotes"),
        ("id,name\n1,a\n2,Ménière\n".encode("latin-1"), "line 3: this is not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_cut_off_archive_is_refused(read):
    with pytest.raises(InputError, match="cannot be unpacked"):
        read(gzip.compress(b"id,name\n" + b"1,a\n" * 1000)[:-12], name="t.csv.gz")


def test_a_line_past_the_limit_is_refused(read):
    bomb = gzip.compress(b"id,name\n1," + b"a" * (delimited.MAX_LINE_BYTES + 1), 1)
    with pytest.raises(InputError, match="line 2: this line is over 32 MB"):
        read(bomb, name="t.csv.gz")


@given(
    texts=st.lists(st.text('ab,"\n é', max_size=8), max_size=30),
    block=st.integers(12, 80),
    short_row=st.booleans(),
)
def test_rows_equal_the_csv_modules_wherever_blocks_end(read, monkeypatch, texts, block, short_row):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block)
    rows = [[str(i), text] for i, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file).writerows([["id", "text"], *rows, *[["last"]] * short_row])
    table = read(file.getvalue(), ["id", "text"])
    assert table.frame.to_numpy().tolist() == rows + [["last", ""]] * short_row


@pytest.mark.parametrize("last", ["", "5\n", '5, "x, y"\n'])
def test_a_note_keeps_its_first_spaces_whichever_reader_takes_it(read, last):
    content = 'text,id\n  a,1\n" b, c", 2\nd 5" tall,3\n ,4\n' + last
    assert read(content, ["id", "text"]).frame["text"].tolist()[:4] == [
        *("  a", " b, c", 'd 5" tall', " ")
    ]
    table = read('id;text\n1; a; \n2;  "b; c"\n', ["id", "text"])
    assert table.frame["text"].tolist() == [" a", "b; c"]


def column(read, cells):
    return read("id;value\n" + "".join(f"1;{cell}\n" for cell in cells), ["id", "value"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0.123456789012", "1e-3", "0", "+2"], [0.123456789012, 0.001, 0, 2]),
        (["0,5", "1,234", "1.234,5", "−1"], [0.5, 1.234, 1234.5, -1]),
        (["1,234.5", "1,234", "1 234"], [1234.5, 1234, 1234]),
    ],
)
def test_numbers(read, cells, expected):
    assert column(read, cells).numbers("value").tolist() == expected


@pytest.mark.parametrize("cell", ["1,234", "inf", "1e999", "high"])
def test_unclear_numbers_are_refused(read, cell):
    with pytest.raises(InputError, match="line 3: value is not a finite number"):
        column(read, ["1", cell]).numbers("value")


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-03-25"],
        ["2024/2/1", "20240325"],
        ["2024-02-01T23:30:00-05:00", "2024-03-25 00:10:00.123Z"],
        ["01/02/2024", "25/03/2024 10:00"],
        ["2/1/24", "3/25/24 1:00 PM"],
        ["01.02.2024", "25.3.2024"],
        ["1 Feb 2024", "March 25, 2024"],
        ["01-FEB-24", "25MAR2024"],
        ["45323", "45376,75"],
    ],
)
def test_dates(read, cells):
    dates = column(read, [*cells, "NA"]).dates("value")
    assert dates[:2].dt.strftime("%F").tolist() == ["2024-02-01", "2024-03-25"]
    assert dates.isna().tolist() == [False, False, True]


@pytest.mark.parametrize("cells", [["1/1/2024", "01/02/2024"], ["", "23406"], ["", "May"]])
def test_unclear_dates_are_refused(read, cells):
    with pytest.raises(InputError, match="line 3: value is not a date"):
        column(read, cells).dates("value")


def test_dates_in_both_orders_are_refused(read):
    with pytest.raises(InputError, match=r"line 2: value is not a date.*1 more"):
        column(read, ["3/25/2024", "25/3/2024"]).dates("value")


def test_times_as_sas_and_oracle_write_them(read):
    cells = ["31JAN2024:22:05:00", "31-JAN-24 10.05.00.000000 PM"]
    assert set(column(read, cells).dates("value").astype(str)) == {"2024-01-31 22:05:00"}


def test_ages_and_sexes(read):
    assert column(read, ["4", "90+", "> 89", "7 y"]).ages("value").tolist() == [4, 90, 90, 7]
    infants = column(read, ["6 months", "3 mo", "<1", "0 days old", "2 Years"]).ages("value")
    assert infants.tolist() == [0.5, 0.25, 0, 0, 2]
    sexes = column(read, ["F", "Male", "unknown"]).sexes("value")
    assert sexes.cat.codes.tolist() == [0, 1, -1]
    with pytest.raises(InputError, match="not an age"):
        column(read, ["-3"]).ages("value")
    with pytest.raises(InputError, match="must be one of: female"):
        column(read, ["1"]).sexes("value")


def test_typed_views_of_no_rows(read):
    table = column(read, [])
    for view in (table.numbers, table.dates, table.ages, table.sexes):
        assert len(view("value")) == 0


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.parquet"])
def test_our_own_tables_read_back(tmp_path, name):
    frame = pd.DataFrame({"name": ["=1+1", "-CP", 'a"b'], "score": [0.1 + 0.2, -1.0, 0.0]})
    write_table(frame, tmp_path / name)
    table = read_table(tmp_path / name, ["name", "score"])
    assert table.frame["name"].tolist() == frame["name"].tolist()
    assert table.numbers("score").tolist() == frame["score"].tolist()


def test_a_label_opens_as_text_in_a_spreadsheet(tmp_path):
    write_table(pd.DataFrame({"=name": ["=1+1", "@x", "ok"], "score": -1}), tmp_path / "t.csv")
    rows = list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))
    assert rows == [["'=name", "score"], ["'=1+1", "-1"], ["'@x", "-1"], ["ok", "-1"]]
