"""Imports point one way, and a float64 call loads no heavy library."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import selinf_sym as ss

PACKAGE = Path(ss.__file__).parent
# A package may import only from the lines below its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"audit"},
    {"tables", "simulation"},
    {"inference"},
    {"selection"},
    {"reading"},
    {"model"},
    {"estimators", "bounds"},
    {"numerics"},
    {"quadrature"},
    {"kernels", "derive"},
    {"symbolic"},
    {"prover"},
    {"expressions"},
    {"precision"},
    {"render", "_contexts", "_kinds", "numerics.roots"},
    {"_validate"},
    {"errors", "__version__"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
# `Estimates.from_counts` and its kin are the public face of a module that reads.
CONSTRUCTORS = "estimates.py", ["reading", "constructors"]


def imported_modules(path):
    """Yield the dotted name of everything that a file imports, at any level of indentation."""
    package = path.relative_to(PACKAGE.parent).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            yield from ([*base, *filter(None, (node.module or "").split(".")), a.name] for a in node.names)


def test_imports_point_one_way():
    upward = []
    for path in sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, *rest in imported_modules(path):
            inside = top == "selinf_sym" and rest[:1] != [own]
            depth = DEPTH.get(".".join(rest[:2]), DEPTH.get("".join(rest[:1]), -1))
            if (path.name, rest[:2]) == CONSTRUCTORS:
                continue
            if top == "derivations" or (inside and depth <= DEPTH[own]):
                upward.append(f"{path.relative_to(PACKAGE)} imports {'.'.join([top, *rest])}")
    assert upward == []


def test_no_imports_run_in_a_circle():
    files = {path.relative_to(PACKAGE.parent).with_suffix("").parts: path for path in PACKAGE.rglob("*.py")}
    modules = {name[:-1] if name[-1] == "__init__" else name: path for name, path in files.items()}

    def home(name):
        return tuple(name) if not name or tuple(name) in modules else home(name[:-1])

    graph = {
        name: {home(it) for it in imported_modules(path) if (path.name, it[1:3]) != CONSTRUCTORS}
        - {name, (), ("selinf_sym",)}
        for name, path in modules.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(modules)


@pytest.mark.parametrize(
    "code",
    [
        "ss.gauss_jacobi(20, 0, 1); ss.radius(50, 5); ss.coverage([0, 1, 2], 2, 2.5); x = [1.0, 2.5, 4.0]; "
        "ss.harmonic_estimate(x); ss.horseshoe_posterior(x); ss.infer(x, 1); ss.confidence_set(x, 1)",
        "import selinf_sym.cli; sys.argv = ['selinf-sym', '--help']\ntry: selinf_sym.cli.main()\n"
        "except SystemExit: pass",
    ],
    ids=["float64", "help"],
)
def test_heavy_libraries_load_only_when_needed(code):
    script = f"import sys, selinf_sym as ss\n{code}\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"sympy", "pandas", "matplotlib", "scipy.stats"} & set(loaded.split()) == set()


def test_every_public_name_resolves():
    assert all(callable(getattr(ss, name)) for name in ss.__all__)
    with pytest.raises(AttributeError, match="nothing"):
        ss.nothing  # noqa: B018


def raw_calls(source):
    """Return the calls of SymPy's `subs` and `diff`. A `Poly` is differentiated with no variable."""
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call) and node.args)
    names = (ast.unparse(call.func) for call in calls)
    return [name for name in names if name.rpartition(".")[2] in ("subs", "diff") and name != "np.diff"]


def test_users_expressions_never_meet_sympys_subs_or_diff():
    assert raw_calls("[f.subs(x, 1), sp.diff(f, x), np.diff(a), p.diff()]") == ["f.subs", "sp.diff"]
    folders = ("expressions", "prover", "derive", "quadrature")
    paths = [
        PACKAGE / "symbolic/any_weight.py",
        *(p for name in folders for p in (PACKAGE / name).rglob("*.py")),
    ]
    assert {path.name: calls for path in paths if (calls := raw_calls(path.read_text("utf-8")))} == {}
