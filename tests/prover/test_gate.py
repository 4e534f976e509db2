"""Only the gate says "proved", and never against a witness."""

import ast
from pathlib import Path

import pytest
import sympy as sp
from sympy import Derivative, Integral, Limit, Rational, Sum, exp, hyper, oo, sin

import selinf_sym as ss
from benchmarks import bogus_proofs
from benchmarks.further_claims import TRAP_INEQUALITIES, TRAPS
from benchmarks.identities import FALSE, FALSE_INEQUALITIES
from selinf_sym import check_identity, check_inequality
from selinf_sym.derive.derivation import StepFailed
from selinf_sym.prover import gate
from selinf_sym.prover.claim import Claim
from selinf_sym.prover.witness.search import WitnessSearch

x, y, z, t, a, b = sp.symbols("x y z t a b", real=True)
c = sp.Symbol("c", positive=True)
n, k = sp.symbols("n k", integer=True, nonnegative=True)
KUMMER = hyper([a], [b], z), exp(z) * hyper([b - a], [b], -z)

# Each corrupt stage finds a proof of one of these.
FOOLING = [(sp.Abs(x), x, x < 1), (sp.erf(c) + 1 > 2 * c,)]
REFUTABLE = [
    *FOOLING,
    KUMMER,
    *list(FALSE.values())[::12],
    *list(FALSE_INEQUALITIES.values())[::4],
    *(TRAPS[name] for name in ("limit at one value", "limit at the edge")),
    *(TRAP_INEQUALITIES[name] for name in ("touches far away", "strict means", "narrow dip")),
]


@pytest.mark.parametrize("stage", bogus_proofs.STAGES)
def test_a_bogus_proof_does_not_pass_a_witness(stage):
    claims = list(map(bogus_proofs.parts, REFUTABLE))
    counts = bogus_proofs.outcomes(stage, claims, claims[: len(FOOLING)], seconds=300)
    assert counts["fooled"] and not counts["proved"]
    # The value of a limit is needed to refute a claim about it, so a bogus one leaves a doubt.
    assert counts["refuted"] >= len(claims) - (stage == "the value of a part")


def test_a_proof_is_dropped_if_the_search_is_cut_short(monkeypatch):
    def broken(*_):
        raise OverflowError

    claim = sin(x) ** 2, 1 - sp.cos(x) ** 2, "==", sp.true
    assert list(gate.findings(Claim(*claim)))[-1].verdict == "proved"
    monkeypatch.setattr(WitnessSearch, "_by_enclosures", broken)
    last = list(gate.findings(Claim(*claim)))[-1]
    assert last.verdict == "undecided" and "cut short by OverflowError" in last.evidence


def test_a_proof_is_dropped_on_a_disagreement_that_is_not_confirmed(monkeypatch):
    monkeypatch.setattr(*bogus_proofs.STAGES["the ledger"][0])
    claim = Integral(exp(sin(t * y)), (y, 0, 1), (t, 0, 1)), sp.S.One, "==", sp.true
    assert any(bogus_proofs.has_proof(*claim))
    last = list(gate.findings(Claim(*claim)))[-1]
    assert last.verdict == "undecided" and "lhs - rhs to be 0.298852, but no second" in last.evidence


def test_nothing_but_the_gate_makes_a_verdict():
    package = Path(ss.__file__).parent
    makers = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Verdict", "Finding")
    }
    assert {path for path in makers if not path.startswith("audit/")} == {"prover/gate.py"}


def test_kummers_transformation_is_proved_only_off_its_exceptional_parameters():
    result = check_identity(*KUMMER)
    assert result == "refuted" and (result.witness[a], result.witness[b]) == (-1, -2)
    at_one = check_identity(*KUMMER, assume=sp.Eq(z, 1))
    assert "The left side is 1.50000 and the right side 1.35914" in at_one.evidence
    assert check_identity(*KUMMER, assume=b > 0) == "proved"
    assert check_identity(*KUMMER, assume=b < -1000) == "undecided"
    with pytest.raises(StepFailed, match="refuted"):
        ss.Derivation("Kummer").emit("f", (a, b, z), KUMMER[1], equals=KUMMER[0])


def test_an_integral_to_a_complex_end_is_not_refuted():
    v = sp.Symbol("v")
    assert check_identity(Integral(sp.sinc(v), (v, 0, 2 * sp.I)), sp.Si(2 * sp.I)) == "proved"


def test_a_point_mass_is_sifted():
    integral = Integral(sp.DiracDelta(t) * exp(-((z - t) ** 2)), (t, -oo, oo))
    assert check_identity(integral, exp(-(z**2))) == "proved"
    assert check_identity(integral, 0) == "refuted"


def test_a_claim_that_sympy_guessed_by_quadrature_is_refused():
    integral = Integral(exp(-((t - 100) ** 2)) / (1 + exp(-t)), (t, -oo, oo))
    with pytest.raises(TypeError, match=r"already True.*as text.*evaluate=False"):
        check_inequality(integral < 1)
    for claim in f"{integral} < 1", sp.Lt(integral, 1, evaluate=False):
        result = check_inequality(claim)
        assert result == "refuted" and abs(result.difference - 0.77245) < 1e-5


def test_a_late_bump_in_a_series_is_not_lost_in_its_tail():
    series = Sum(exp(-k) + exp(-((k - 300) ** 2)), (k, 0, oo))
    assert check_inequality(c * series > 2 * c) == "proved"
    assert "3.35461" in check_inequality(sp.Lt(series, 3, evaluate=False)).evidence


def test_a_polynomial_is_reflected_only_at_a_degree_from_zero_up():
    j = sp.Symbol("j", integer=True)
    result = check_identity(sp.legendre(j, -x), (-1) ** j * sp.legendre(j, x))
    assert result == "undecided" and "degree of legendre" in result.evidence
    assert check_identity(sp.legendre(n, -x), (-1) ** n * sp.legendre(n, x)) == "proved"


def test_a_limit_may_be_a_factor():
    assert check_identity(2 * Limit(sin(x) / x, x, 0), 2) == "proved"


def test_a_derivative_of_symbolic_order_gets_a_verdict():
    slope = sp.Subs(Derivative(exp(2 * x), (x, n)), x, 0)
    assert "The sides agree at 9 points" in check_identity(slope, 2**n).evidence
    assert check_identity(slope, 2**n + n) == "refuted"


def test_a_strict_inequality_is_refuted_at_a_tie():
    result = check_inequality(x**2 + y**2 > 2 * x * y)
    assert result == "refuted" and result.witness[x] == result.witness[y]


@pytest.mark.parametrize(
    ("part", "name"),
    [
        (sp.mathieuc(1, 2, x), "mathieuc"),
        (sp.DiracDelta(x), "DiracDelta"),
        (Integral(x, x), "Integral without both limits"),
        (sp.Symbol("A", commutative=False), "the operator A"),
    ],
)
def test_what_has_no_meaning_is_named_and_never_taken_for_zero(part, name):
    for other in 0, part:
        result = check_identity(part + Rational(1, 3), other + Rational(1, 3))
        assert result == "undecided" and f"holds {name}," in result.evidence


def test_a_claim_with_a_value_nowhere_is_not_proved():
    u = sp.Symbol("u", real=True)
    kink = sp.Subs(sp.Derivative(abs(u), u), u, 0)
    result = ss.check_identity(kink * sp.Subs(u, u, 0), 0, timeout=120)
    assert result == "undecided" and "may be nowhere" in result.evidence
