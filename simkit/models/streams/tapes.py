"""Streams that watch or alter what a simulation draws, to learn how its results depend on those draws."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simkit.kernels.sampling import draws, gamma, gaussian, sums
from simkit.models.streams.stream import Size, Stream

_CONTINUOUS_KERNELS = {
    *(draws.uniforms, draws.exponentials, draws.cut_exponentials, draws.paretos, draws.students),
    *(gaussian.gaussians, gamma.gammas, gamma.betas, sums.uniform_sums),
}
_DISCRETE_METHODS = [
    "binomial",
    "choice",
    "geometric",
    "hypergeometric",
    "integers",
    "logseries",
    "multinomial",
    "multivariate_hypergeometric",
    "negative_binomial",
    "permutation",
    "permuted",
    "poisson",
    "shuffle",
    "zipf",
]
METHODS = [
    name for name in dir(np.random.Generator) if name[0] != "_" and name not in ("bit_generator", "bytes", "spawn")
]
_MOST_RECORDED = 2**24  # values
Again = Callable[[Stream], Any]  # the same call, on another stream


class _Generator(np.random.Generator):
    """A real generator, so that scipy takes it, whose draws pass through a tape."""

    tape: "Tape"


def _passed_on(name: str) -> Callable[..., Any]:
    def method(self: _Generator, *arguments: Any, **keywords: Any) -> Any:
        def again(other: Stream) -> Any:
            plain = [None if argument is values else argument for argument in arguments]  # less any `out`
            return getattr(other.generator, name)(*plain, **{k: v for k, v in keywords.items() if v is not values})

        values = getattr(np.random.Generator, name)(self, *arguments, **keywords)
        passed = self.tape.drawn(values, None if name in _DISCRETE_METHODS else again)
        if isinstance(values, np.ndarray):
            values[...] = passed
            return values
        return passed

    return method


for _name in METHODS:
    setattr(_Generator, _name, _passed_on(_name))


class Tape(Stream):
    """Draws that compiled models make for themselves do not pass through it."""

    def drawn(self, values: Any, again: Again | None) -> Any:
        """What to hand out in place of these. `again` is None unless they have a density."""
        raise NotImplementedError

    @cached_property
    def generator(self) -> np.random.Generator:
        generator = _Generator(np.random.SFC64(self._generator_seed))
        generator.tape = self
        return generator

    def fill(self, kernel: Any, size: Size | None, *parameters: Any, dtype: Any = np.float64) -> NDArray[Any]:
        values = super().fill(kernel, size, *parameters, dtype=dtype)
        again = (lambda other: other.fill(kernel, size, *parameters)) if kernel in _CONTINUOUS_KERNELS else None
        passed: NDArray[Any] = self.drawn(values, again)
        return passed


class NudgedStream(Tape):
    """Moves each continuous draw a share of the way to an independent one, which keeps it inside its support."""

    def __init__(self, seed: str, share: float, number: int) -> None:
        super().__init__(seed)
        self._share, self._other = share, Stream(f"{seed}|nudge {number}")
        self.has_continuous_draws = False

    def drawn(self, values: Any, again: Again | None) -> Any:
        self.has_continuous_draws |= again is not None
        return values + self._share * (again(self._other) - values) if again and self._share else values


class RecordingStream(Tape):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.record: list[NDArray[Any] | None] = []
        self._room = _MOST_RECORDED

    def drawn(self, values: Any, again: Again | None) -> Any:
        self._room -= np.size(values)
        self.record.append(np.array(values) if self._room >= 0 else None)
        return values


class ReplayingStream(Tape):
    """Hands a smaller batch the draws of the `kept` replicates of a recorded batch of so many.

    A draw belongs to the replicates if one of its axes shrinks with them. Any other is drawn afresh.
    """

    def __init__(self, seed: str, record: list[NDArray[Any] | None], replicates: int, kept: range) -> None:
        super().__init__(seed)
        self._record, self._replicates, self._kept = record, replicates, kept
        self.calls = self.replayed = self.shared = 0

    def drawn(self, values: Any, again: Again | None) -> Any:
        before, shape = self._record[self.calls] if self.calls < len(self._record) else None, np.shape(values)
        self.calls += 1
        if before is None or before.ndim != len(shape):
            return values
        axes = [axis for axis, size in enumerate(shape) if size != before.shape[axis]]
        self.shared += not axes
        if len(axes) != 1 or shape[axes[0]] * self._replicates != before.shape[axes[0]] * len(self._kept):
            return values
        self.replayed += 1
        each = shape[axes[0]] // len(self._kept)
        return before.take(range(each * self._kept.start, each * self._kept.stop), axes[0])
