"""A shrunken estimate, and the radius that covers the five best of fifty."""

import selinf_sym as ss

print("Harmonic estimate at x = (2, 1, 0, 0):", ss.harmonic_estimate([2, 1, 0, 0]))
print("95% radius for the 5 best of 50:")
for method, options in (("naive", {}), ("cubature", {"m": 8}), ("proved", {}), ("cube", {})):
    h = ss.radius(50, 5, method=method, **options)
    print(f"  {method:<9} {h:.6f}   covers {ss.coverage([0] * 50, 5, h):.4f} at equal means")
