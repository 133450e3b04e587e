"""Hypotheses whose 0-1 losses are independent of each other: the hardest case for a union bound."""

from functools import cached_property, partial

import numpy as np
from scipy import special

from simkit.errors import require
from simkit.inference.rounding import ROUNDING
from simkit.kernels.compile import Floats
from simkit.kernels.simd.fusion import fused
from simkit.models.arrays import by_replicate
from simkit.models.classes.draws import hypergeometrics, replayable
from simkit.models.classes.finite import FiniteFamily, FiniteSamples
from simkit.models.laws.finite import Payoff, binomials
from simkit.models.model import constructor
from simkit.models.streams.stream import Stream
from simkit.parameters import Count, Probability, Vector

MOST_COINS = 10**7
_MOST_TABLES = 16  # distinct risks that each get an alias table


class IndependentCoins(FiniteFamily):
    """Hypothesis j errs on each example with probability `risks[j]`, whatever the others do."""

    def __init__(self, risks: Floats) -> None:
        super().__init__(risks)
        self._distinct, self._copies = np.unique(risks, return_counts=True)

    def _sample(self, stream: Stream, replicates: int, n: int) -> FiniteSamples:
        return _Tosses(self, stream, replicates, n)

    def cost(self, n: int) -> int:
        return self.risks.size

    def draw_error_rates(self, stream: Stream, replicates: int, n: int) -> Floats:
        if self._distinct.size > _MOST_TABLES:
            return stream.generator.binomial(n, self.risks, (replicates, self.risks.size)) / n
        draw, commonest = partial(binomials, stream, n=n, payoff=Payoff(unit=n)), self._distinct[self._copies.argmax()]
        rates = by_replicate(partial(draw, p=commonest), replicates, self.risks.size)
        for risk in self._distinct[self._distinct != commonest]:
            rates[:, self.risks == risk] = draw((replicates, np.sum(self.risks == risk)), p=risk)
        return rates

    def deviation_tail(self, n: int, t: float, *, two_sided: bool = False, strict: bool = False) -> float:
        t += ROUNDING if strict else -ROUNDING
        each = _at_most(np.floor(n * (self._distinct - t)), n, self._distinct)
        if two_sided:
            each = np.minimum(1, each + _at_most(np.floor(n * (1 - self._distinct - t)), n, 1 - self._distinct))
        return float(-np.expm1(special.xlog1py(self._copies, -each).sum()))

    def mean_optimism(self, n: int) -> float | None:
        if self._distinct.size > 1 or n > 10**6:
            return None
        all_above = np.exp(special.xlog1py(self.size, -_at_most(np.arange(n, dtype=float), n, self._distinct)))
        return float(self.best_risk - all_above.sum() / n)


def _at_most(k: Floats, n: int, p: Floats) -> Floats:
    """The binomial distribution function."""
    inside = k.clip(0, n - 1)
    return np.where(k < 0, 0.0, np.where(k >= n, 1.0, special.betaincc(inside + 1, n - inside, p)))


@fused("each")
def _whole_multiples(rate: float, n: float) -> float:
    return float(np.rint(rate * n))


@fused("each")
def _redrawn(rate: float, risk: float, old: float, new: float, n: float) -> float:
    """The error rate when one example is replaced, given a uniform draw for it and for its successor."""
    return (float(np.rint(rate * n)) - (old < rate) + (new < risk)) / n


class _Tosses(FiniteSamples):
    """Only the number of errors is drawn at first. Where they fall is replayed from a seed when it matters."""

    def __init__(self, coins: IndependentCoins, stream: Stream, replicates: int, n: int) -> None:
        super().__init__(replicates, n)
        self.risks, self.empirical_risks = coins.risks, coins.draw_error_rates(stream, replicates, n)
        self._replay = replayable(stream)

    @cached_property
    def _errors(self) -> Floats:
        return _whole_multiples(self.empirical_risks, self.n)

    def supremum(self, weights: Floats) -> Floats:
        replay, unplaced, sums = self._replay("places"), self._errors.copy(), np.zeros(self._errors.shape)
        for example in range(self.n):
            errs = replay.uniform(0, self.n - example, sums.shape) < unplaced
            unplaced -= errs
            sums += errs * weights[:, example, None]
        return np.asarray(sums.max(axis=1))

    def signed_sums(self, stream: Stream, positive: Floats | None = None) -> Floats:
        """One draw of signs needs only how many of each coin's errors meet a positive sign."""
        positive = binomials(stream, self.replicates, self.n, 0.5) if positive is None else positive
        return 2 * hypergeometrics(stream, self.n, self.n, self._errors, positive[:, None]) - self._errors

    def neighbours(self, stream: Stream) -> Floats:
        old, new = (by_replicate(stream.random, self.replicates, self.risks.size) for _ in range(2))
        return _redrawn(self.empirical_risks, self.risks, old, new, self.n)


def _coins(m: int, risk: float, first: float) -> IndependentCoins:
    require(m <= MOST_COINS, f"there cannot be more than {MOST_COINS:,} coins")
    return IndependentCoins(np.append(first, np.full(m - 1, risk)))


@constructor
def independent_coins(risks: Vector) -> IndependentCoins:
    """Hypotheses that err independently of each other, each with its own probability."""
    require(risks.ndim == 1 and risks.size, "independent_coins: give a list of one or more risks")
    require(((risks >= 0) & (risks <= 1)).all(), "independent_coins: each risk must be between 0 and 1")
    return IndependentCoins(risks)


@constructor
def fair_coins(m: Count, *, edge: Probability = 0.0) -> IndependentCoins:
    """m hypotheses that err independently with probability 1/2, or 1/2 - edge for the first."""
    require(edge <= 0.5, f"fair_coins: edge cannot be above 0.5, but it is {edge:g}")
    return _coins(m, 0.5, 0.5 - edge)


@constructor
def independent_errors(m: Count, p: Probability) -> IndependentCoins:
    """One hypothesis that never errs, and m that err independently with probability p."""
    return _coins(m + 1, p, 0.0)
