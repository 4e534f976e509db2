import pytest
from flint import arb, arb_poly, ctx

from selinf_sym.quadrature.weights import zeros
from selinf_sym.quadrature.weights.recurrence import TooWide


def test_seeds_that_share_a_root_or_have_none_are_refused():
    for coefficients, seeds in ([2, -3, 1], [0.9, 1.1]), ([1, 0, 1], [-0.3, 0.4]):
        p = arb_poly(coefficients)
        with ctx.workprec(200), pytest.raises(TooWide):
            zeros._refine(p, p.derivative(), zeros.to_array(map(arb, seeds)), 40)
