import io
import math
import re

import numpy as np
import pytest

import selinf_sym as ss
from selinf_sym.reading.files import sheet

CLEAN = "label,estimate,se\nZürich,-0.25,0.5\n007,1234.5,1.25\nNA,3,2\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.partition("\n")[2]
COUNTS = "arm,visitors,conversions\nA,12000,600\nB,10000,1500\n"
ESTIMATES = "term,estimate\na,1\nb,2\nc,3\n"
COV = [[4, 1, 0.5], [1, 9, -2], [0.5, -2, 16]]


@pytest.fixture
def read(tmp_path):
    def read(text, cov=None, **options):
        (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        if cov is not None:
            (tmp_path / "cov.csv").write_text(cov)
        return ss.read(tmp_path / "data.csv", cov=cov and tmp_path / "cov.csv", **options)

    return read


def assert_clean(data):
    assert data.labels.tolist() == ["Zürich", "007", "NA"]
    assert data.x.tolist() == [-0.25, 1234.5, 3]
    assert data.se.tolist() == [0.5, 1.25, 2]


SAME = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r").rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal comma": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,\n  \n"),
    "spaces": CLEAN.replace(",", " , ").replace("NA ", ' "NA"'),
    "trailing separators": "label,estimate,se\n" + BODY.replace("\n", ",\n"),
    "title": 'Estimate\n"Trial 7, 2024";;\n\n' + CLEAN,
    "fence and remark": "```csv\n" + CLEAN + "# the end\n```\n",
    "footer": CLEAN + "\nSource: a survey,,\nof 2024\n",
    "capitals": "LABEL,Estimate,SE\n" + BODY,
    "r summary": '"","Estimate","Std. Error"\n' + BODY,
    "statsmodels": ",coef,std err\n" + BODY,
    "stata": "parm,Coef.,Std. Err.\n" + BODY,
    "esttab": '="",="b",="se"\n="Zürich",="-0.25",="0.5"\n="007",="1234.5",="1.25"\n="NA",="3",="2"\n',
    "units": "Site,Estimate (kg),SE (kg)\n" + BODY,
    "wrapped heading": 'Site,Estimate,"Standard\nerror"\n' + BODY,
    "percent": "label,estimate,se\nZürich,-0.25%,0.5%\n007,1234.5%,1.25%\nNA,3%,2%\n",
    "cox": ",coef,exp(coef),se(coef)\nZürich,-0.25,1,0.5\n007,1234.5,1,1.25\nNA,3,1,2\n",
    "broom": '"",term,estimate,std.error\n1,Zürich,-0.25,0.5\n2,007,1234.5,1.25\n3,NA,3,2\n',
    "repeating group": "group,site,mean,beta,se\nu,Zürich,0,-0.25,0.5\nu,007,0,1234.5,1.25\nv,NA,0,3,2\n",
    "spaces alone": CLEAN.replace(",", "   ").replace("\n", " \n "),
    "r table": '"Estimate" "Std. Error"\n"Zürich" -0.25 0.5\n"007" 1234.5 1.25\n"NA" 3 2\n',
    "r table without quotes": "Estimate\tStd. Error\n" + BODY.replace(",", "\t"),
    "one unit for both": "Site,Estimate (kg),SE\n" + BODY,
    "headings that share a name": "site,mean_weight,se_weight\n" + BODY,
    "remarks left off": "label,estimate,se,why\nZürich,-0.25,0.5,ok\n007,1234.5,1.25\nNA,3,2\n",
}


@pytest.mark.parametrize("name", SAME)
def test_reads_like_the_clean_file(read, name):
    assert_clean(read(SAME[name]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    assert_clean(read(CLEAN.encode(encoding), encoding=encoding))
    with pytest.raises(ValueError, match=r"row [12]: this is not utf-8 .*encoding="):
        read(CLEAN.encode(encoding))


def test_an_undecodable_byte_is_located_in_a_long_file(read):
    with pytest.raises(ValueError, match="row 3002:"):
        read(("label,estimate,se\n" + "a,1,2\n" * 3000 + "é,1,2\n").encode("cp1252"))


def test_statsmodels_exports(read):
    import statsmodels.api as sm

    generator = np.random.default_rng(0)
    fit = sm.OLS(generator.normal(size=30), sm.add_constant(generator.normal(size=(30, 3)))).fit()
    for text in fit.summary().as_csv(), fit.summary2().tables[1].to_csv():
        data = read(text)
        assert data.labels.tolist() == ["x1", "x2", "x3"]
        np.testing.assert_allclose([data.x, data.se], [fit.params[1:], fit.bse[1:]], atol=5e-4)


def test_named_columns(read):
    text = "estimate,where,y,u\n9,Zürich,-0.25,0.5\n8,007,1234.5,1.25\n7,NA,3,2\n"
    assert_clean(read(text, label_column="Where", estimate_column="y", se_column="U"))
    assert read(CLEAN, label_column="none").labels.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    "text",
    [
        "year,estimate,se,p\n2001,1,1,<0.001\n2002,2,1,0.04\n",
        "year,estimate,se,sig,note\n2001,1,1,***,wet\n2002,2,1,,dry\n",
        ",year,estimate,se\n0,2001,1,1\n1,2002,2,1\n",
        ",,year,estimate,se\n,,2001,1,1\n,,2002,2,1\n,,Note: a sheet with a margin,,\n",
        ",baseMean,log2FoldChange,lfcSE\n2001,5.5,1,1\n2002,7.5,2,1\n",
    ],
)
def test_numbers_may_be_the_labels(read, text):
    assert read(text).labels.tolist() == ["2001", "2002"]


def test_one_column_with_a_common_error(read):
    data = read("estimate\n1.5\n2\n", se=3.0)
    assert (data.labels.tolist(), data.x.tolist(), data.se.tolist()) == (["1", "2"], [1.5, 2], [3, 3])


REFUSED = {
    "": "the file is empty",
    "label,estimate,se\n": "no rows below the header",
    BODY: "Add a header",
    "label|estimate|se\na|1|2\n": "Separate the cells",
    "site name estimate se p\na 1 2 0.5\n": "a heading of several words",
    "label estimate se\nArm 1 2 3\n": "Put quotes around a cell",
    CLEAN + "Constant,1,2\n": "row 5: 'Constant' may be an intercept",
    CLEAN + "OECD average,300,0.4\n": "row 5: 'OECD average' looks like a summary",
    CLEAN + "Mean,412.4,1.25\n": "row 5: 'Mean' looks like a summary",
    COUNTS + "All,22500,2150\nC,500,50\n": "row 4: 'All' looks like a summary",
    "label,estimate,sd\na,1,2\n": "row 1: found no se column among 'label', 'estimate', 'sd'",
    "label,B,Beta,se\na,1,2,3\n": "'B' and 'Beta' could both",
    "label,estimate (%),se\na,1,2\n": "different units",
    "label,estimate (kg),se (g)\na,1,2\n": "different units",
    "label,gain,mean_age,se\na,1,40,2\n": "found no estimate column",
    "label,estimate,age_mean,age_sd,n\na,1,40,2,9\n": "found no se column",
    "gene,log2FoldChange,lfcSE,svalue\na,1,2,0.1\n": "are shrunken",
    "a,1,2\n" + CLEAN: "row 1: these numbers lie above the header",
    CLEAN + CLEAN: "row 6: the label 'Zürich' repeats row 2",
    CLEAN + "\nb,,1\n": "row 6: 'estimate' of 'b' is empty",
    CLEAN + "b,NaN,1\n": "row 5: 'estimate' of 'b' is 'NaN'",
    CLEAN + "b,1_0,1\n": "is '1_0'",
    CLEAN + "b,1,1e999\n": "is '1e999'",
    CLEAN + "b,1,0\n": "row 5: 'se' of 'b' is '0' but must be positive",
    CLEAN + "b,5%,0.01\n": "is '5%'",
    CLEAN + 'b,"1,5",1\n': "'1,5' but must be a finite number, such as 2 or -1.5 (see decimal=)",
    CLEAN + "b,1,5,2\n": "row 5: 'b,1,5,2' has 4 cell(s) under a header of 3",
    CLEAN + "withdrawn\n": "row 5: 'withdrawn' has 1 cell",
    CLEAN + ",1,2\n": "row 5: the label is empty",
    CLEAN + "Grand Total,1,2\n": "row 5: 'Grand Total' looks like a summary",
    CLEAN + "Yhteensä,1237.25,3.75\n": "row 5: 'Yhteensä' is the sum of the other rows",
    CLEAN + '"b,1,2\nc,1,2\n': "row 5: a quotation mark is out of place",
    CLEAN + '"b,1,2\nc",1,2\n': "row 5: a quotation mark opens a cell that runs over other rows",
    'label,estimate,se,why\na,1,2,"\nb,3,4,"\n': "row 2: a quotation mark opens",
    "label,estimate,se,n\na,1,2,50\nb,2,50\n": "row 3: 'b,2,50' has 3 cell(s)",
    "gene\tbeta\tse\na\t1\t2\t0.5\n": "give every column a name",
    "label;estimate;se\na;1,234;2\n": "may be 1234 (decimal='point') or 1.234 (decimal='comma')",
    "label;estimate;se\na;1.234;2\n": "may be 1.234 (decimal='point') or 1234 (decimal='comma')",
    COUNTS + "C,10,11\n": "row 4: 'conversions' of 'C' is '11'",
    COUNTS + "C,10,0.5\n": "a whole number",
    COUNTS + "C,0,0\n": "'visitors' of 'C' is '0'",
    COUNTS + "both,22000,2100\n": "is the sum of the other rows",
    CLEAN + "x" * 10**6: "limit of 1000000 characters",
}


@pytest.mark.parametrize(("text", "message"), REFUSED.items(), ids=REFUSED.values())
def test_a_doubtful_file_gets_a_message(read, text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(text)


def test_the_limit_on_rows(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ITEMS", 2)
    with pytest.raises(ValueError, match="limit of 2 rows"):
        read(CLEAN)


@pytest.mark.parametrize(("mark", "value"), [(".", 1234), (",", 1.234)])
def test_the_decimal_option_settles_a_doubt(read, mark, value):
    assert read("label;estimate;se\na;1,234;2\n", decimal=mark).x.tolist() == [value]


def test_rows_left_out_are_reported(read):
    data = read(CLEAN + "_cons,9,1\nTotal,n/a,\n", exclude={"Total"})
    assert_clean(data)
    assert "'_cons' is an intercept" in data.notes[0]
    assert "3 of its 5 rows" in data.notes[-1]


@pytest.mark.parametrize("label", ["mean", "ALL", "Combined", "Moving average", "sum", "# 1", "Source: ad"])
def test_an_item_may_be_named_like_a_summary_or_a_remark(read, label):
    assert read(f"method,estimate,se\na,1,1\nb,2,1\n{label},2.5,1\nc,7,1\n").labels[2] == label
    assert read(f"arm,users,conversions\na,900,50\nb,910,70\n{label},905,66\n").labels[2] == label


def test_repeated_labels_may_be_different_items(read):
    data = read(CLEAN + "007,5,1\n", repeats=True)
    assert data.labels.tolist() == ["Zürich", "007 (row 3)", "NA", "007 (row 5)"]
    assert "'name' repeats" in read("name,site,estimate,se\na,u,1,1\na,v,2,1\n").notes[0]


def test_rows_keep_their_numbers_in_a_long_file(read):
    text = "label,estimate,se\n" + "".join(f"g{i},{i},1\n" + "\n" * (i % 200 == 0) for i in range(1000))
    assert read(text + "Note: all\n" + "is well\n" * 200).x.tolist() == list(range(1000))
    for fault in "z,1,0\n", '"z"z,1,1\n', "z,1\n":
        with pytest.raises(ValueError, match="row 1007:"):
            read(text + fault)


@pytest.mark.parametrize(
    "cov",
    [
        "4,1,0.5\n1,9,-2\n0.5,-2,16\n",
        "4;1;0,5\n1;9;-2\n0,5;-2;16\n",
        "# vcov\n4.0e+00 1.0e+00 5.0e-01\n1.0e+00 9.0e+00 -2.0e+00\n5.0e-01 -2.0e+00 1.6e+01\n",
        ",0,1,2\n0,4,1,0.5\n1,1,9,-2\n2,0.5,-2,16\n",
        "0,1,2\n4,1,0.5\n1,9,-2\n0.5,-2,16\n",
        '"","V1","V2","V3"\n"1",4,1,0.5\n"2",1,9,-2\n"3",0.5,-2,16\n',
        '"V1" "V2" "V3"\n"1" 4 1 0.5\n"2" 1 9 -2\n"3" 0.5 -2 16\n',
    ],
)
def test_a_covariance_without_labels_is_in_the_order_of_the_rows(read, cov):
    data = read(ESTIMATES, cov=cov)
    assert data.noise.cov.tolist() == COV and "order of the estimates" in data.notes[-1]
    assert read(ESTIMATES.replace("\na", "\nconst"), cov=cov).noise.cov.tolist() == [[9, -2], [-2, 16]]
    assert read("estimate\n5\n6\n7\n", cov=cov, exclude={"3"}).noise.cov.tolist() == [[4, 1], [1, 9]]


def test_numbered_items_are_matched_by_number(read):
    data = read("term,estimate\nconst,0\n2,5\n1,6\n", cov=",1,2\n1,1,0\n2,0,4\n")
    assert data.se.tolist() == [2, 1]


def test_a_first_row_that_spells_the_labels_is_still_data(read):
    assert read("estimate\n5\n6\n", cov="2,1\n1,2\n").noise.cov.tolist() == [[2, 1], [1, 2]]


def test_named_rows_compete(read):
    text = CLEAN + "const,9,1\nTotal,4,1\n"
    assert read(text, include={"const", "Total"}).labels[3:].tolist() == ["const", "Total"]
    assert read(text, items={"const", "NA"}).labels.tolist() == ["NA", "const"]
    with pytest.raises(ValueError, match="no row has the label '7'"):
        read(text, exclude={"7"})


@pytest.mark.parametrize(
    "text",
    [
        COUNTS,
        'Variant,Users,Conversions,Rate\nA,"12,000",600,5%\nB,"10,000","1,500",15%\n',
        "arm;n;successes\nA;12.000;600\nB;10.000;1.500\n",
        "arm,n,successes\nA,12000.0,600.0\nB,10000.0,1500.0\n",
    ],
)
def test_counts(read, text):
    data = read(text)
    assert data.x.tolist() == [0.05, 0.15] and "%" not in "".join(data.notes)
    np.testing.assert_allclose(data.se, [math.sqrt(0.05 * 0.95 / 12000), math.sqrt(0.15 * 0.85 / 10000)])


def test_no_or_all_conversions_keep_an_error_near_the_exact_limit(read):
    data = read("arm,visitors,conversions\nA,1000,0\nB,1000,1000\n")
    assert data.x.tolist() == [0, 1]
    np.testing.assert_allclose(1.96 * data.se, 1 - 0.05 ** (1 / 1000), rtol=0.1)


@pytest.mark.parametrize(
    "cov",
    [
        ",a,b,c\na,4,1,0.5\nb,1,9,-2\nc,0.5,-2,16\n",
        "term,c,a,b\nb,-2,1,9\nc,16,0.5,-2\na,0.5,4,1\n",
        "C,B,A,\n0.5,1,4,a\n-2,9,1,b\n16,-2,0.5,c\n",
        '"c" "b" "a"\n"c" 16 -2 0.5\n"b" -2 9 1\n"a" 0.5 1 4\n',
        "c\tb\ta\nc\t16\t-2\t0.5\nb\t-2\t9\t1\na\t0.5\t1\t4\n",
        "c,b,a\n16,-2,0.5\n-2,9,1\n0.5,1,4\n",
        "const,c,b,a\n7,0,0,0\n0,16,-2,0.5\n0,-2,9,1\n0,0.5,1,4\n",
        "e(V)\n;a;b;c;_cons;\na;4\nb;1;9\nc;0,5;-2;16\n_cons;0;0;0;1\n",
    ],
)
def test_a_covariance_is_aligned_by_label(read, cov):
    assert read(ESTIMATES, cov=cov).noise.cov.tolist() == COV


@pytest.mark.parametrize(
    ("cov", "message"),
    [
        (",a,b\na,1,0\nb,0,1\n", "no column is headed 'c'"),
        ("1,0\n0,1\n", "no labels and 2 columns, for 3 estimates"),
        ("1,0,0\n0,1,0\n", "no row for 'c'"),
        ("7,8,9\n1,0,0\n0,1,0\n0,0,1\n", "more rows than columns"),
        (",a,b,c\na,1,0,0\nb,0,1,0\n", "no row for 'c'"),
        (",a,b,c\na,1,0,0\nb,0,1,0\nb,0,0,1\n", "row 4: the label 'b' repeats row 3"),
        (",a,b,c,a\na,1,0,0,1\n", "two columns are headed 'a'"),
        (",a,b,c\na,1,0\nb,0,1,0\nc,,0,1\n", "row 2: the entry under 'c' is empty"),
        (",a,b,c\na,1,0,x\n", "row 2: the entry under 'c' is 'x'"),
        ("a,b,c\n1,0,0,0\n", "has 4 cell(s) under a header of 3"),
        ("z,a,b,c\n1,0,0,0\n0,1,0,0\n0,0,1,0\n", "no row for 'c'"),
    ],
)
def test_a_doubtful_covariance_gets_a_message(read, cov, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(ESTIMATES, cov=cov)


@pytest.mark.parametrize("corner", ["", "id"])
def test_a_covariance_with_numbers_for_labels(read, corner):
    data = read("estimate\n5\n6\n", cov=f"{corner},2,1\n1,0.5,1\n2,2,0.5\n")
    assert data.noise.cov.tolist() == [[1, 0.5], [0.5, 2]]


def test_a_correlation_matrix_is_not_taken_for_the_covariance(read):
    with pytest.raises(ValueError, match="root of its variance"):
        read("term,estimate,se\na,1,2\nb,2,3\n", cov=",a,b\na,1,0.5\nb,0.5,1\n")


def test_long_cells_survive_a_long_file(read):
    x = np.random.default_rng(0).normal(size=3000)
    names = [f"é{i}" * (1 + i % 90) + "!" for i in range(3000)]
    rows = (f"{name};{value!r};1".replace(".", ",") for name, value in zip(names, x.tolist(), strict=True))
    data = read("\n".join(["label;estimate;se", "const;1;1", *rows]))
    assert (data.labels.tolist(), data.x.tolist()) == (names, x.tolist())


@pytest.mark.parametrize("edge", ["|", ""])
def test_a_markdown_table(edge):
    rows = "model | score | se", ":--- | ---: | ---", "a, large | 1.5 | 0.25", "b | -2 | 0.5"
    data = ss.read(io.StringIO("".join(f"{edge}{row}{edge}\n" for row in rows)))
    assert (data.labels.tolist(), data.x.tolist(), data.se.tolist()) == (
        ["a, large", "b"],
        [1.5, -2],
        [0.25, 0.5],
    )
