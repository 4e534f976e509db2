import math
import shutil
import subprocess

import pytest

import selinf_sym as ss
from selinf_sym.render import Number, Table

AWKWARD = "a */ \"b\" 'c' ??/ \\ & ! " * 9 + "\\"
TABLE = Table(
    {
        "label": [AWKWARD, "é\n"],
        "rows": [1, -(2**40)],
        "x y": [0.1, None],
        "X-Y": [-math.inf, 2],
        "tiny": [Number("1." + "3" * 300 + "e-700"), None],
    },
    AWKWARD,
    ["/* ends ??/", "$omp parallel\n#error"],
)
C = r"""
#include <stdio.h>
#include "rule.h"
#include "odd.h"
int main(void) {
    long double sum = 0;
    for (int i = 0; i < rule_rows; i++) sum += rule_weight[i] * rule_node[i] * rule_node[i] * rule_node[i];
    printf("%.17Lg\n%s\n%lld\n", sum, odd_label[0], odd_rows_2[1]);
    return !(isnan(odd_x_y[1]) && odd_x_y[0] == 0.1 && odd_x_y_2[0] < -1e308 && odd_tiny[0] > 0);
}
"""
FORTRAN = """
program main
  use rule
  use odd
  print '(f20.17)', sum(rule_weight * rule_node**3)
  print '(a)', trim(odd_label(1))
  print '(i0)', odd_rows_2(2)
  if (odd_x_y(2) == odd_x_y(2) .or. odd_x_y(1) /= 0.1d0) error stop
  if (odd_x_y_2(1) > -1d308 .or. odd_tiny(1) <= 0) error stop
end program
"""


@pytest.mark.parametrize("language", ["c", "fortran"])
def test_arrays_compile_and_hold_the_values(tmp_path, language):
    compiler, standard, suffix, main = (
        ("gcc", "c99", "h", "main.c") if language == "c" else ("gfortran", "f2008", "f90", "main.f90")
    )
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    rule = ss.table("gauss", n=20, weight="exp(-x**2/2)", limits="0,oo", digits=50)
    for name, table in ("rule", rule), ("odd", TABLE):
        getattr(table, f"to_{language}")(tmp_path / f"{name}.{suffix}", name=name)
    (tmp_path / main).write_text(C if language == "c" else FORTRAN)
    sources = [main] if language == "c" else ["rule.f90", "odd.f90", main]
    subprocess.run(
        [compiler, f"-std={standard}", "-pedantic", "-Werror", *sources, "-o", "main"],
        cwd=tmp_path,
        check=True,
    )
    moment, text, whole = subprocess.check_output([tmp_path / "main"], text=True).splitlines()
    assert (float(moment), text, int(whole)) == (2, AWKWARD, -(2**40))


def test_what_cannot_be_written():
    with pytest.raises(ValueError, match="name must be"):
        TABLE.to_c(name="a; b")
    with pytest.raises(ValueError, match="beyond the range"):
        Table({"x": [Number("1e5000")]}).to_fortran()
