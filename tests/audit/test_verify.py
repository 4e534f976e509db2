import json
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

from selinf_sym.audit import verification, verify
from selinf_sym.audit.checks import CHECKS
from selinf_sym.audit.printed import load
from selinf_sym.kernels import coverage_closed

PAGE = Path(__file__).parents[2] / "docs" / "methods" / "errata.md"
SOURCES = load()


@pytest.fixture(scope="module")
def report():
    return verify()


@pytest.fixture
def retyped(monkeypatch):
    """Verify one item with some of its fields or printed parts changed."""

    def run(name, parts, **fields):
        item = replace(SOURCES[name], printed=SOURCES[name].printed | parts, **fields)
        monkeypatch.setattr(verification, "load", lambda: {name: item})
        return verify()

    return run


def test_every_verdict_is_the_recorded_one(report):
    assert [entry.id for entry in report if entry.verdict != entry.recorded] == []
    assert report.ok and len(report) == len(SOURCES)
    assert {item.check for item in SOURCES.values()} - {""} == set(CHECKS)


def test_the_errata_of_the_rules_are_found():
    rules = verify(*(f"3.{n}" for n in (14, 16, 25, 26, 36, 50, 51, *range(53, 62))), "table-3.11")
    assert {entry.id: entry.verdict for entry in rules if entry.verdict != "holds"} == {
        "3.56b": "erratum",
        "3.58": "scan",
        "3.61a": "scan",
        "table-3.11-m1-nu3": "erratum",
        "table-3.11-labels": "scan",
    }
    assert "4 times" in rules["3.56b"].evidence


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("1.4", ["0.949375"]),
        ("2.31", ["0.0664", "1.37885"]),
        ("2.32", ["0.4430"]),
        ("2.35", ["0.01323", "0.11403", "-0.295"]),
        ("2.40-preceding", ["4.885", "1.11477"]),
        ("2.40b", ["0.37240", "0.35949"]),
        ("2.41", ["0.208", "2.48112"]),
        ("3.43", ["0.9368", "0.9314", "0.9242", "0.9100"]),
        ("proposition-3", ["0.876", "0.32", "0.65", "0.065"]),
        ("table-3.8", ["5.998"]),
        ("theorem-5", ["0.57", "0.862", "0.776"]),
        ("4.19a", ["1.62584"]),
    ],
)
def test_the_evidence_matches_independent_figures(report, name, figures):
    assert [figure for figure in figures if figure not in report[name].evidence] == []


@pytest.mark.parametrize(
    "name", [name for name, item in SOURCES.items() if item.verdict in ("holds", "scan")]
)
def test_a_disturbed_transcription_no_longer_agrees(retyped, name):
    item = SOURCES[name]
    key, text = [*(item.restored or item.printed).items()][-1]
    changed = {key: str(float(text) + 0.02) if item.check == "table_radii" else f"{text} + 1/1000"}
    if item.check == "angular_labels":
        changed = {key: "1, 2, 3, 4, 5, 7"}
    result = retyped(name, {}, restored=changed) if item.restored else retyped(name, changed)
    assert result[0].verdict == "erratum" and not result.ok
    assert f"Not as recorded: {name}." in result.to_text()


CORRECTIONS = {
    "1.4": {"tail": "1 - (1 - alpha/2)**(1/p)"},
    "2.31": {"delta": "x_i - N/D"},
    "2.32": {"delta": SOURCES["2.32"].printed["delta"].replace("J", "J/sqrt(2*pi)")},
    "2.33": {"D": "(2*pi)**(p/2)*" + SOURCES["2.33"].printed["D"]},
    "2.36": {"delta": "x_i - N/D"},
    "2.40-preceding": {"delta": SOURCES["2.40-preceding"].printed["delta"].replace("(-w/", "(w/")},
    "2.40b": {
        "delta": SOURCES["2.40b"].printed["delta"].replace("x**2/2, 1 - 1/tau**2", "1 - 1/tau**2, x**2/2")
    },
    "2.41": {"mean": "t + (phi(c - t) - phi(c + t))/(Phi(-c - t) + 1 - Phi(c - t))"},
    "section-2.4": {"claim": "Abs(harmonic - james_stein) < naive/20"},
    "3.56b": {"c": SOURCES["3.56b"].printed["c"].replace("9", "36")},
    "3.62-following": {"k": "2"},
    "table-3.11-m1-nu3": {"b1": "6/5/(5 + sqrt(7))", "b2": "6/5/(5 - sqrt(7))"},
    "proposition-2": {"weight": "(h/sqrt(2))**k*a*b*c"},
    "3.43": {"claim": "coverage >= 1 - 2*alpha"},
    "3.44": {"coverage": "binomial(p, k)*disc"},
    "3.45": {"coverage": SOURCES["3.45"].printed["coverage"].replace("*h**2/2", "")},
    "3.52": {
        "coverage": "binomial(p, 2)*h**2*sqrt(pi)/(4*sqrt(2))*phi(h/sqrt(2))"
        "*Sum(Phi(h/sqrt(2)*Min(sin(pi*g/2), cos(pi*g/2)))**(p - 2), (g, 1, 4))"
    },
    "table-3.8": {"h_crude": "6.0"},
    "4.3": {"B": "1/(1 + tau**2)"},
    "theorem-5": {"claim": "naive < rival"},
    "section-4.3.1a": {"radius2": "M*(h**2 - log(M))"},
    "section-4.3.1b": {"claim": "v <= h"},
    "4.15": {"factor": "1 - a/S"},
    "4.18a": {"distance": "Sum(e(j)**2, (j, 1, k))"},
    "4.18b": {"radius2": "M*(h**2 - k*log(M))"},
    "4.20": {"term": SOURCES["4.20"].printed["term"].replace("rf(b, m)", "rf(b, n)")},
    "4.21": {"density": "exp(-e**2/(2*V))/sqrt(2*pi*V)"},
    "slides-mean": {"mean": "tau**2/(tau**2 + sigma**2)*x"},
}


@pytest.mark.parametrize("name", CORRECTIONS)
def test_a_corrected_transcription_holds(retyped, name):
    assert retyped(name, CORRECTIONS[name])[0].verdict == "holds"


def test_the_evidence_comes_from_the_kernels(monkeypatch):
    formula = coverage_closed.cube_tails.formula
    monkeypatch.setattr(coverage_closed.cube_tails, "formula", lambda *a: tuple(v * v for v in formula(*a)))
    assert not verify("3.9").ok


def test_an_id_selects_its_own_lines():
    assert [entry.id for entry in verify("3.56b", "3.56", "Table 3.1", "3.4")] == [
        "3.56a",
        "3.56b",
        "3.4",
        "table-3.1",
    ]
    with pytest.raises(ValueError, match=r"no entry has the id '3\.5'"):
        verify("3.5")
    with pytest.raises(ValueError, match="try theorem-5"):
        verify("theorum-5")
    with pytest.raises(TypeError, match="must be a string"):
        verify(3.5)


def test_json_has_the_stated_schema(report):
    rows = json.loads(report.to_json())
    assert {tuple(row) for row in rows} == {("id", "verdict", "printed", "derived", "evidence")}
    assert {row["verdict"] for row in rows} == {"holds", "erratum", "scan", "unchecked"}
    assert all(all(row.values()) for row in rows if row["verdict"] != "unchecked")


def test_the_errata_page_is_current(report):
    # The page is the output of verify().to_markdown(brief=True).
    assert PAGE.read_text("utf-8") == report.to_markdown(brief=True)


def test_the_html_page_keeps_formulas_as_text(report):
    parser, text = HTMLParser(), []
    parser.handle_data = text.append
    parser.feed(report.to_html())
    assert "The admissibility proofs are not checked." in "".join(text)
    assert report["3.56b"].printed in text and "Abs(skewness) < 1/1000" in text
