"""The Johnson-Lindenstrauss lemma: a Gaussian map to k dimensions keeps all squared distances among m points.

The points are orthonormal, so their images are the map's columns, whatever the dimension that they come from. The
distortion is the largest relative change of a squared distance. The bound on its quantile is nearly attained; that on
the probability joins a Chernoff bound to a union bound, and is known to be loose: wherever it is below 1, the best
instance here, one pair with a large k, reaches under a quarter of it.
"""

import numpy as np

from simkit import Count, Inequality, Quantities, Quantity, Stream, Theorem


def simulate(stream: Stream, replicates: int, m: Count, k: Count) -> Quantities:
    images = stream.standard_normal((replicates, m, k))
    gram, (i, j) = images @ images.transpose(0, 2, 1) / k, np.triu_indices(m, 1)
    ratios = (gram[:, i, i] + gram[:, j, j] - 2 * gram[:, i, j]) / 2
    return {"distortion": abs(ratios - 1).max(axis=1)}


theorem = Theorem(
    title="The Johnson-Lindenstrauss lemma",
    simulate=simulate,
    quantities={"distortion": Quantity(scale=1, tex="D")},
    assumes="m >= 2",
    claims={
        "johnson-lindenstrauss": Inequality(
            "P(distortion >= eps) <= m * (m - 1) * exp(-k * (eps**2 / 4 - eps**3 / 6))",
            assumes="0 < eps < 1",
            source="Johnson and Lindenstrauss (1984), with the constants of Dasgupta and Gupta (2003)",
        ),
        "johnson-lindenstrauss.quantile": Inequality(
            "Quantile(distortion, 1 - m * (m - 1) * exp(-x)) <= 2 * sqrt(x / k) + 2 * x / k",
            assumes="x > log(m * (m - 1))",
            source="Laurent and Massart (2000), Lemma 1, for each pair",
        ),
    },
)
