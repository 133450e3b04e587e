"""The singular values of an n by d standard Gaussian matrix lie between about √n - √d and √n + √d.

The bounds on the means become equalities, in ratio, as the matrix grows. Those on the tails are known to be loose: they
allow for fluctuations of order 1, and the true ones shrink like d^(-1/6) about a point inside the interval. The best
instances here, with t near 0, reach about a tenth of them.
"""

import numpy as np

from simkit import Count, Inequality, Quantities, Quantity, Stream, Theorem


def simulate(stream: Stream, replicates: int, n: Count, d: Count) -> Quantities:
    values = np.linalg.svd(stream.standard_normal((replicates, n, d)), compute_uv=False)
    return {"largest": values[:, 0], "smallest": values[:, -1]}


theorem = Theorem(
    title="The singular values of a Gaussian matrix",
    simulate=simulate,
    quantities={
        "largest": Quantity(range=(0, np.inf), tex=r"s_{\max}"),
        "smallest": Quantity(range=(0, np.inf), tex=r"s_{\min}"),
    },
    assumes="n >= d",
    source="Davidson and Szarek (2001), Theorem II.13",
    claims={
        "largest-singular-value.mean": "E(largest) <= sqrt(n) + sqrt(d)",
        "smallest-singular-value.mean": "E(smallest) >= sqrt(n) - sqrt(d)",
        "largest-singular-value.tail": Inequality(
            "P(largest >= sqrt(n) + sqrt(d) + t) <= exp(-t**2 / 2)", assumes="t >= 0"
        ),
        "smallest-singular-value.tail": Inequality(
            "P(smallest <= sqrt(n) - sqrt(d) - t) <= exp(-t**2 / 2)", assumes="t >= 0"
        ),
    },
)
