import numpy as np
import pytest
from scipy.special import erfc

from selinf_sym.bounds.weights import Weights


@pytest.mark.parametrize("farthest", [0.01, 3, 40])
@pytest.mark.parametrize(("c", "top"), [(-0.49, 0), (-0.45, 30), (0, 1), (2, 200), (1e5, 1e7)])
def test_the_interpolated_weight_above_is_the_complex_erfc(c, top, farthest):
    s = c + 1j * np.linspace(0, top, 17) if top else np.array([c, 0, 40])
    q, sizes = np.sqrt(1 + 2 * s), np.geomspace(1e-6, farthest, 200)
    d = np.r_[-sizes, 0, sizes]
    with np.errstate(under="ignore"):
        _, above, _ = Weights(s, farthest)(d)
    x = q * d[:, None] / np.sqrt(2)
    expected = erfc(x) / (2 * q)
    # Rounding x moves either side by a multiple of its square.
    assert (abs(above - expected) <= abs(expected) * (1e-13 + 2e-15 * abs(x) ** 2) + 1e-300).all()
