"""The Rademacher complexity of the losses bounds the error of empirical risk minimisation.

The usual proof gives a factor of 4. A factor of 2 is enough, since the best hypothesis is fixed before the data, and
the memoriser shows that nothing smaller is. A bound with no δ in it cannot hold with every confidence.

So the bounds with a 4 are known to be loose, and the mean error never passes half of its bound. Failures are seen on
two opposite coins whose risks differ by just more than the radius. With δ near 1, they come about once in 500 samples
under the usual bound, and 43% of the time under the sharper one.
"""

import numpy as np

from simkit import Count, Coverage, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    CONFIDENCE,
    ESTIMATION_ERROR,
    OPTIMISM,
    FunctionClass,
    distances,
    expected_complexity,
    magnitude,
)

ERROR, RAD = ESTIMATION_ERROR.tex, r"\mathrm{Rad}(H)"


def simulate(stream: Stream, replicates: int, hypotheses: FunctionClass, n: Count) -> Quantities:
    samples = hypotheses.sample(stream, replicates, n)
    return {
        "error": samples.erm().estimation_error,
        "optimism": samples.deviations().optimism,
        "complexity": expected_complexity(hypotheses, replicates, n),
    }


def slack(hypotheses: FunctionClass, n: int, odds: float) -> float:
    return float(hypotheses.width * np.sqrt(2 * np.log(odds) / n))


theorem = Theorem(
    title="Excess risk and Rademacher complexity",
    simulate=simulate,
    source="Shalev-Shwartz and Ben-David (2014), Theorem 26.3 and its proof",
    quantities={"error": ESTIMATION_ERROR, "optimism": OPTIMISM, "complexity": Quantity(distances, magnitude, RAD)},
    claims={
        "rademacher-excess-risk": Coverage(
            "error",
            radius=lambda hypotheses, n, delta, complexity: 4 * complexity + slack(hypotheses, n, 2 / delta),
            assumes=CONFIDENCE,
            statement=rf"P\left({ERROR} > 4 \, {RAD} + L \sqrt{{2 \log(2/\delta)/n}}\right) \leq \delta",
            source="Bartlett and Mendelson (2002), applied to each side",
        ),
        "rademacher-excess-risk.sharper": Coverage(
            "error",
            radius=lambda hypotheses, n, delta, complexity: 2 * complexity + slack(hypotheses, n, 1 / delta),
            assumes=CONFIDENCE,
            statement=rf"P\left({ERROR} > 2 \, {RAD} + L \sqrt{{2 \log(1/\delta)/n}}\right) \leq \delta",
            source="McDiarmid (1989), with symmetrisation",
        ),
        "erm-expected-excess": "E(error) <= 4 * E(complexity)",
        "erm-expected-excess.sharper": "E(error) <= 2 * E(complexity)",
        "erm-expected-excess.optimism": "E(error) <= E(optimism)",
        "wrong-excess-log-size": Coverage(
            "error",
            radius=lambda hypotheses, n, complexity: complexity + slack(hypotheses, n, hypotheses.size),
            assumes=CONFIDENCE,
            statement=rf"P\left({ERROR} > {RAD} + L \sqrt{{2 \log(m)/n}}\right) \leq \delta",
            expect="violated",
            corrected_by="rademacher-excess-risk",
        ),
        "wrong-excess-factor-one": Coverage(
            "error",
            radius=lambda hypotheses, n, delta, complexity: complexity + slack(hypotheses, n, 2 / delta),
            assumes=CONFIDENCE,
            statement=rf"P\left({ERROR} > {RAD} + L \sqrt{{2 \log(2/\delta)/n}}\right) \leq \delta",
            expect="violated",
            corrected_by="rademacher-excess-risk.sharper",
        ),
    },
)
