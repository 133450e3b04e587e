"""Doob's decomposition: revealing the inputs of f one at a time writes f - E f as a sum of martingale differences.

The increment Vᵢ is the change in E[f | the inputs so far] at input i. Given the past it has mean zero, and a range of
at most cᵢ, which is what McDiarmid's inequality needs. Every coin of a weighted sum uses its whole range; a ball thrown
into bins does so only if it is the last.
"""

from simkit.claims import Always, Count, Quantities, Theorem, Vector
from simkit.errors import require
from simkit.models.bounded_differences import RunningCount
from simkit.models.one_pass import one_pass
from simkit.models.stream import Stream

AN_INPUT = {"i is at most the number of inputs": lambda f, i: i <= f.inputs}


@one_pass("each", "each")
def mean_and_range(stayed: Vector, moved: Vector, chance: Vector) -> tuple[Vector, ...]:
    """Of an increment, given the inputs before it."""
    return chance * moved + (1 - chance) * stayed, abs(moved - stayed) * ((chance > 0) & (chance < 1))


def simulate(stream: Stream, replicates: int, f: RunningCount, i: Count = 1) -> Quantities:
    require(i <= f.inputs, f"i is {i}, but {f} has only {f.inputs} inputs")
    counts = f.sample_counts(stream, replicates)
    chance, step = f.move(i, counts[i - 1])
    drift, reach = mean_and_range(*f.increments(i, counts[i - 1], step), chance)
    return {"total": f.sum_increments(counts), "deviation": counts[-1] - f.mean, "drift": drift, "reach": reach}


theorem = Theorem(
    title="Doob's decomposition",
    simulate=simulate,
    batch=lambda f: min(2**16, 2**19 / f.inputs),
    symbols={
        "total": r"\sum_i V_i",
        "deviation": r"f - \mathbb{E} f",
        "drift": r"\mathbb{E}[V_i \mid Z_{<i}]",
        "reach": r"\mathrm{range}(V_i \mid Z_{<i})",
    },
    claims={
        "doob-decomposition.sum": Always(
            "total",
            equals="deviation",
            scale=lambda f: f.high,
            assumes=AN_INPUT,
            statement=r"\sum_i V_i = f - \mathbb{E} f, \quad "
            r"V_i = \mathbb{E}[f \mid Z_{\leq i}] - \mathbb{E}[f \mid Z_{<i}]",
        ),
        "doob-decomposition.mean-zero": Always(
            "drift",
            equals=0,
            scale=lambda f: f.high,
            assumes=AN_INPUT,
            statement=r"\mathbb{E}[V_i \mid Z_{<i}] = 0",
        ),
        "doob-decomposition.range": Always(
            "reach",
            bound=lambda f, i: f.differences[i - 1],
            scale=lambda f: f.high,
            assumes=AN_INPUT,
            statement=r"\mathrm{range}(V_i \mid Z_{<i}) \leq c_i",
        ),
    },
)
