"""Written modules import without SymPy, hold users' text as text, and open in every later release."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import mpmath as mp
import pytest
import sympy as sp

import selinf_sym as ss
from selinf_sym.precision.stored import FORMAT, Arithmetic

HERE = Path(__file__).parent
FROZEN = run_path(HERE / "format_1.py")
x = sp.Symbol("x", real=True)

SAME_NAME = """sqrt exp expm1 log log1p sin cos tan sinh cosh tanh asin acos atan asinh atanh erf erfc erfi
    erfinv fresnels fresnelc ei si ci shi chi li gamma loggamma digamma airyai airybi lambertw zeta"""
# What each kernel of the frozen module means, at x = 3/8.
MEANINGS = {
    **{name: getattr(mp, name) for name in SAME_NAME.split()},
    **{
        name: lambda x, name=name: getattr(mp, name)(2, x)
        for name in ("besselj", "bessely", "besseli", "besselk")
    },
    **{
        name: lambda x, name=name: getattr(mp, name)(2, x)
        for name in ("expint", "polygamma", "polylog", "beta")
    },
    "acosh": lambda x: mp.acosh(1 + x),
    "erfcx": lambda x: mp.exp(x**2) * mp.erfc(x),
    "ndtr": mp.ncdf,
    "log_ndtr": lambda x: mp.log(mp.ncdf(x)),
    "erfcinv": lambda x: mp.erfinv(1 - x),
    "airyaiprime": lambda x: mp.airyai(x, 1),
    "airybiprime": lambda x: mp.airybi(x, 1),
    "elliptic_k": mp.ellipk,
    "elliptic_f": lambda x: mp.ellipf(1, x),
    "elliptic_e": lambda x: mp.ellipe(x) + 2 * mp.ellipe(1, x),
    "elliptic_pi": lambda x: mp.ellippi(x / 2, x) + 2 * mp.ellippi(x / 2, 1, x),
    "longer_forms": lambda x: mp.lambertw(-x / 2, -1) + mp.zeta(3, x),
    "power": lambda x: x ** (x + 1),
    "binomial": lambda x: mp.binomial(x + 1, x / 2),
    "rf": lambda x: mp.rf(x + 1, x),
    "gamma_p": lambda x: mp.gammainc(x + 2, 0, x, regularized=True),
    "gamma_q": lambda x: mp.gammainc(x + 2, x, regularized=True),
    "lowergamma": lambda x: mp.gammainc(x + 2, 0, x),
    "uppergamma": lambda x: mp.gammainc(x + 2, x),
    "ive": lambda x: mp.exp(-x) * mp.besseli(2, x),
    "beta_p": lambda x: mp.betainc(x + 2, 3, 0, x, regularized=True),
    "beta_q": lambda x: mp.betainc(x + 2, 3, x, 1, regularized=True),
    "lowerbeta": lambda x: mp.betainc(x + 2, 3, 0, x),
    "hyper": lambda x: mp.hyper([1, 2], [4], x),
    "constants": lambda x: mp.pi * x + mp.euler / 3,
    "complex_parts": lambda x: mp.cos(x) + 2 * mp.sin(x) + 3 * mp.expj(-x) + mp.hypot(x, 1),
    "order": lambda x: 1 + 2 * x + mp.floor(10 * x),
    "cases": lambda x: 3 * x,
    "series": lambda x: mp.sin(x / 10**6),
    "finite_sum": lambda x: x + x**2 / 2 + x**3 / 3,
    "integral": lambda x: mp.quad(lambda t: mp.exp(-x * t**2), [0, 1]) + 1 / x,
}


@pytest.mark.parametrize("name", MEANINGS)
def test_format_1_keeps_its_meaning(name):
    kernel = FROZEN[name]
    with mp.workdps(35):
        true = MEANINGS[name](mp.mpf(0.375))
        assert abs(kernel(0.375, digits=25) - true) < 1e-24 * abs(true)
    assert [kernel(0.375), kernel.value(0.375)] == pytest.approx([complex(true)] * 2, rel=1e-13, abs=0)


def test_format_1_keeps_its_outputs_and_its_domain():
    guarded = FROZEN["guarded"]
    assert guarded(3, -2, 5, 0.5, 1) == (6.5, 0.5)
    for place, value in [
        (0, 0),
        (0, 1.5),
        (1, -1),
        (1, 0),
        (2, 4),
        (3, 0),
        (3, -1),
        (3, 2),
        (4, 1j),
        (4, 0.25),
    ]:
        with pytest.raises(ValueError, match="proved only for"):
            guarded(*[value if i == place else given for i, given in enumerate((3, -2, 5, 0.5, 1))])
    with pytest.raises(ss.PrecisionError):
        FROZEN["cases"](-5)


def test_every_operation_is_frozen_and_documented():
    operations = {name for name in {*vars(Arithmetic), *Arithmetic.__annotations__} if name[0] != "_"}
    frozen = (HERE / f"format_{FORMAT}.py").read_text("utf-8")
    assert set(re.findall(r"\bar\.(\w+)", frozen)) == operations
    page = (HERE.parent.parent / "docs/reference/derivations.md").read_text("utf-8")
    assert set(re.findall(r"`(\w+)`", page.split("| Operations of `ar`")[1].split("\n\n")[0])) == operations


@pytest.fixture
def page():
    page = ss.Derivation("A test")
    page.emit("f", x, (1 - sp.cos(x)) / x**2, equals=2 * (sp.sin(x / 2) / x) ** 2)
    return page


def test_a_written_module_needs_no_sympy(page, tmp_path):
    page.write(tmp_path / "mine.py")
    code = f"""import sys
sys.modules["sympy"] = None
sys.path.append({str(tmp_path)!r})
import pickle
from mine import f
print(pickle.loads(pickle.dumps(f))(1e-100), float(f(1e-100, digits=30)))"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "0.5 0.5\n", done.stderr


def test_a_newer_format_is_refused(page, tmp_path):
    page.write(path := tmp_path / "mine.py")
    path.write_text(path.read_text().replace(f"require_format({FORMAT})", f"require_format({FORMAT + 1})"))
    with pytest.raises(ImportError, match=f"format {FORMAT + 1}.*upgrade selinf-sym"):
        run_path(path)


@pytest.mark.parametrize(
    "text", ['"""\nraise SystemExit\n"""', "ends in \\", 'ends in "', "\\N{\0\r\ud800 é"]
)
def test_text_stays_text(text, tmp_path):
    page, odd = ss.Derivation(text), sp.Symbol(text, real=True)
    page.emit("f", (odd, x), odd + x, cited=text, doc=text, assume=[odd < x, odd < 2])
    page.write(path := tmp_path / "mine.py", script=text)
    module = run_path(path)
    assert module["__doc__"].startswith(text) and module["f"].__doc__ == text and module["f"](1, 2) == 3
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(path.read_bytes())))


def test_a_failed_write_keeps_the_old_file(page, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "mine.py").write_text("old")
    with pytest.raises(ValueError, match="nothing to write"):
        ss.Derivation("Empty").write(path)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        page.write(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
