"""Run the derivations and rewrite selinf_sym/kernels/."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
KERNELS = HERE.parent / "selinf_sym" / "kernels"
SCRIPTS = sorted(path.stem for path in HERE.glob("[!_]*.py") if "\ndef derive(" in path.read_text("utf-8"))


def write_kernels(names: Sequence[str], folder: Path) -> None:
    """Run the named scripts, and write a module for each that declares kernels."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "__init__.py").write_text('"""Emitted code: one module for each script in derivations/."""\n')
    for name in names:
        page = import_module(f"derivations.{name}").derive()
        if page.formulas:
            page.write(folder / f"{name}.py", script=f"derivations/{name}.py")
        print(f"{name}: {', '.join(page.formulas) or 'checked'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m derivations", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(SCRIPTS)}; all by default")
    parser.add_argument("--into", type=Path, default=KERNELS, help="another folder to write to")
    options = parser.parse_args()
    if unknown := set(options.names) - set(SCRIPTS):
        parser.error(f"no script in derivations/ is named {unknown.pop()!r}")
    write_kernels(options.names or SCRIPTS, options.into)


if __name__ == "__main__":
    main()
