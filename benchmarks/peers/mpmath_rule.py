"""Time a Gauss rule of mpmath or SymPy. It runs in an environment that has gmpy2."""

import json
import sys
import time

import mpmath
import sympy
from sympy.integrals.quadrature import gauss_jacobi


def main() -> None:
    library, n, alpha, beta, digits = json.load(sys.stdin)
    if mpmath.libmp.BACKEND != "gmpy":
        sys.exit("mpmath does not use gmpy2")
    mpmath.mp.dps = digits
    start = time.perf_counter()
    if library == "mpmath":
        rule = mpmath.gauss_quadrature(n, "jacobi", mpmath.mpf(alpha), mpmath.mpf(beta))
    elif library in ("hermite", "laguerre"):
        rule = mpmath.gauss_quadrature(n, library)
    else:
        rule = gauss_jacobi(n, sympy.Rational(alpha), sympy.Rational(beta), digits)
    seconds = time.perf_counter() - start
    result = [[mpmath.nstr(mpmath.mpf(value), digits + 5) for value in column] for column in rule]
    print(json.dumps({"seconds": seconds, "result": result}))


if __name__ == "__main__":
    main()
