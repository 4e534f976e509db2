"""Every way to store a table gives the same estimates, or the same refusal."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import selinf_sym as ss
from selinf_sym.reading.files import opening as files

CASES = Path(__file__).parent / "cases"
TEXT = "term,estimate,se\nIntercept,9,1\nZürich,0.25,0.5\nb,-1e-7,2\n"


def forms(text, folder):
    """Yield one table as each kind of source."""
    frame = pd.read_csv(io.StringIO(text), sep="\t" if "\t" in text else ",")
    (folder / "t.csv").write_text(text, "utf-8")
    frame.to_parquet(folder / "t.parquet")
    frame.to_excel(folder / "t.xlsx", index=False)
    yield from (folder / "t.csv", io.StringIO(text), io.BytesIO(text.encode()), str(folder / "t.parquet"))
    yield from (
        folder / "t.xlsx",
        frame,
        frame.convert_dtypes(dtype_backend="pyarrow"),
        frame.convert_dtypes(),
    )
    yield from (pl.from_pandas(frame), pl.from_pandas(frame).lazy(), pa.Table.from_pandas(frame))


def assert_items(data, labels, x, se):
    assert data.labels.tolist() == labels
    np.testing.assert_allclose([data.x, data.se], [x, se], rtol=1e-12)


Z = 1.959963984540054


@pytest.mark.parametrize(
    ("name", "options", "labels", "x", "se"),
    [
        ("limma_toptable_with_se.csv", {}, ["g1", "g2", "g3"], [0.4, 2.5, -0.1], [0.0333, 0.625, 0.25]),
        (
            "limma_toptable_with_se.csv",
            {"ignore_columns": "SE"},
            ["g1", "g2", "g3"],
            [0.4, 2.5, -0.1],
            [0.4 / 12, 0.625, 0.25],
        ),
        ("metafor_intrcpt.csv", {}, ["doseLow", "doseHigh"], [0.3, 0.7], [0.25, 0.25]),
        ("plink2_logistic.tsv", {}, ["v1", "v2", "v3"], np.log([0.8, 1.1, 0.9]), [0.2] * 3),
        (
            "plink2_logistic.tsv",
            {"estimate_column": "OR", "se_column": "LOG(OR)_SE"},
            ["v1", "v2", "v3"],
            np.log([0.8, 1.1, 0.9]),
            [0.2] * 3,
        ),
        ("deseq2_unexpressed.csv", {}, ["g1", "g3"], [1.2, -0.4], [0.3, 0.4]),
        ("metafor_yi_vi.csv", {}, ["s1", "s2", "s3"], [0.5, 0.1, -0.2], [0.2, 0.3, 0.1]),
        ("leaderboard_ci.csv", {}, ["m1", "m2", "m3"], [80, 79, 60], [2 / Z, 2 / Z, 3 / Z]),
        ("arm_b.csv", {"se": 0.5}, ["A", "B", "C"], [9.1, 5.2, 4], [0.5] * 3),
    ],
)
def test_the_output_of_other_tools_in_every_form(tmp_path, name, options, labels, x, se):
    for source in forms((CASES / name).read_text(), tmp_path):
        data = ss.read(source, **options)
        assert_items(data, labels, x, se)
        assert data.scale.ratio == name.startswith("plink")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT + "Total,3,1\n", "'Total' looks like a summary"),
        (TEXT + "b,3,1\n", "the label 'b' repeats"),
        (TEXT + ",3,1\n", "the label is empty"),
        (TEXT + "c,3,\n", "'se' of 'c' is"),
        ("arm,OR,se\na,2,0.3\nb,1,0.3\n", "may be the error of its logarithm"),
    ],
)
def test_every_form_gets_the_same_refusal(tmp_path, text, message):
    for source in forms(text, tmp_path):
        with pytest.raises(ValueError, match=message):
            ss.infer(source)


def zipped(data, *names):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in names or ("t.csv", "__MACOSX/._t.csv"):
            archive.writestr(name, data)
    return file.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "BZ2": bz2.compress,
    "xz": lzma.compress,
    "zst": import_module(files.ZSTD).compress,
    "zip": zipped,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files(tmp_path, suffix):
    path = tmp_path / f"t.csv.{suffix}"
    path.write_bytes(PACKERS[suffix](TEXT.encode()))
    assert ss.read(path).x.tolist() == [0.25, -1e-7]
    if suffix != "zip":  # bgzip and pzstd write many members
        path.write_bytes(PACKERS[suffix](TEXT.encode()) + PACKERS[suffix](b"c,5,1\n"))
        assert len(ss.read(path)) == 3


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_download_that_was_cut_short_loses_no_rows_in_silence(tmp_path, suffix):
    packed = PACKERS[suffix]((TEXT + "".join(f"g{i},{i * 7919 % 1009},1\n" for i in range(30000))).encode())
    (path := tmp_path / f"t.{suffix}").write_bytes(packed[:-200])
    with pytest.raises(ValueError, match="damaged"):
        ss.read(path)


@pytest.mark.parametrize("suffix", [*PACKERS, "xlsx", "parquet"])
def test_a_wrong_suffix(tmp_path, suffix):
    (path := tmp_path / f"t.{suffix}").write_text(TEXT, "utf-8")
    with pytest.raises(ValueError, match="not what its suffix says"):
        ss.read(path)


def test_an_archive_of_two_files(tmp_path):
    (path := tmp_path / "t.zip").write_bytes(zipped(TEXT, "a.csv", "b.csv"))
    with pytest.raises(ValueError, match=re.escape("holds 'a.csv', 'b.csv'")):
        ss.read(path)


def test_a_workbook_with_a_title_and_several_sheets(tmp_path):
    rows = [["Trial 7"], [], ["year", "Estimate", "SE"], [2001, 1.234, 1], [2002, 3, 0.5], [], ["Source: us"]]
    rows = [row + [None] * (3 - len(row)) for row in rows]
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame(rows).to_excel(book, sheet_name="good", header=False, index=False)
        pd.DataFrame([*rows[:5], [2003, 1, 0]]).to_excel(
            book, sheet_name="bad", header=False, index=False, startrow=2
        )
    assert_items(ss.read(path, sheet="good"), ["2001", "2002"], [1.234, 3], [1, 0.5])
    with pytest.raises(ValueError, match="row 8: 'SE' of '2003'"):
        ss.read(path, sheet="bad")
    with pytest.raises(ValueError, match="one of the sheets 'good', 'bad'"):
        ss.read(path)


@pytest.mark.parametrize(("suffix", "extra"), [("xlsx", "excel"), ("parquet", "parquet"), ("zst", "zstd")])
def test_a_missing_reader_names_its_extra(tmp_path, monkeypatch, suffix, extra):
    for reader in files.EXTRAS:
        monkeypatch.setitem(sys.modules, reader, None)
    (path := tmp_path / f"t.{suffix}").touch()
    with pytest.raises(ImportError, match=re.escape(f"selinf-sym[{extra}]")):
        ss.read(path)


def test_closed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(ValueError, match="standard input is closed"):
        ss.read("-")


def test_a_huge_cell_is_told_from_an_open_quote():
    with pytest.raises(ValueError, match="row 5: a cell is past the limit of 131072 characters"):
        ss.read(io.StringIO(TEXT + "x" * 140_000 + ",1,1\n"))
    with pytest.raises(ValueError, match="row 5: a quotation mark opens a cell that never ends"):
        ss.read(io.StringIO(TEXT + '"' + "x,1,1\n" * 30_000))


COV = pd.DataFrame([[4, 1, 0.5], [1, 9, -2], [0.5, -2, 16]], list("abc"), list("abc"))


@pytest.mark.parametrize("rows", ["abc", "cab"])
@pytest.mark.parametrize("labelled", [False, True])
def test_a_covariance_is_matched_by_label_in_every_form(tmp_path, rows, labelled):
    matrix = COV.loc[list(rows), list("cab")].rename_axis("term").reset_index(drop=not labelled)
    for cov in forms(matrix.to_csv(index=False), tmp_path):
        x = pl.DataFrame({"term": ["const", *"abc"], "estimate": [0, 1, 2, 3]})
        np.testing.assert_array_equal(ss.read(x, cov=cov).noise.cov, COV)


def test_columns_of_polars_and_arrow_as_arguments():
    for column in pl.Series, pa.array:
        data = ss.read(column([1.0, 2.0, 3.0]), column([1, 2, 3]), labels=column(["const", "a", "b"]))
        assert_items(data, ["a", "b"], [2, 3], [2, 3])


def test_a_workbooks_dates_have_no_time(tmp_path):
    days = pd.to_datetime(["2026-01-05 00:00", "2026-01-06 09:30"])
    pd.DataFrame({"day": days, "estimate": [1, 2], "se": 1}).to_excel(
        path := tmp_path / "t.xlsx", index=False
    )
    assert ss.read(path).labels.tolist() == ["2026-01-05", "2026-01-06 09:30:00"]
