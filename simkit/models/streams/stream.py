"""The source of all randomness in a simulation."""

import hashlib
import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from simkit.kernels.compile import Floats, Integers, Words, aligned
from simkit.kernels.sampling import draws, gaussian, generator

Size = int | tuple[int, ...]


def _is_plain(dtype: Any, out: Any) -> bool:
    return out is None and (dtype is np.float64 or np.dtype(dtype) == np.float64)


class Stream:
    """Random numbers in bulk, under the method names of `numpy.random.Generator`.

    Streams with different seeds are independent. Methods not defined here, such as `poisson`, are `generator`'s.

    >>> Stream(seed=1).normal(0, 2, size=(1000, 3)).shape
    (1000, 3)
    """

    is_mapped = False  # whether it reads a table, and so cannot serve a kernel that draws for itself
    is_metered = False  # whether the call that it serves is being measured

    def __init__(self, seed: int | str = 0) -> None:
        entropy = np.frombuffer(hashlib.shake_128(str(seed).encode()).digest(8 * (generator.COUNTER + 4)), np.uint64)
        self._generator_seed = entropy[generator.COUNTER :]
        self._handed_out = self.largest_draw = 0
        self.share = 0.0  # of a batch, that the models have said their work fills
        self.state: Words = aligned(generator.STATE_SIZE, np.uint64)
        generator.seed(self.state, entropy)

    @cached_property
    def generator(self) -> np.random.Generator:
        """A numpy generator, seeded from this stream's seed, for whatever the fast path lacks."""
        return np.random.Generator(np.random.SFC64(self._generator_seed))

    @property
    def load(self) -> int:
        """A measure of the work so far: values handed out, or a 64th of the words that kernels used up unseen."""
        warm_up = 13  # where the counter of a fresh SFC64 stands
        load = max(self._handed_out, int(self.state[generator.COUNTER]) - warm_up)
        if "generator" in vars(self):
            load += 1 + int(self.generator.bit_generator.state["state"]["state"][3]) - warm_up
        return load

    def fits(self, count: int, most: float) -> None:
        """For a model that is asked for `count` things: one batch should have at most so many, for memory or time."""
        self.share = max(self.share, count / max(most, 1))

    def singly(self, replicates: int) -> Iterator["Stream"]:
        """A stream for each replicate, for a simulation that draws them one after another."""
        from simkit.models.streams.buffered import BufferedStream

        return itertools.repeat(BufferedStream(self), replicates)

    def fill(self, kernel: Any, size: Size | None, *parameters: Any, dtype: Any = np.float64) -> NDArray[Any]:
        """A new array, filled by `kernel(state, flat_array, *parameters)`. With no size, one number."""
        out = np.empty(() if size is None else size, dtype)
        self._handed_out += out.size
        self.largest_draw = max(self.largest_draw, out.size)
        kernel(self.state, out.reshape(-1), *parameters)
        return out[()]

    def random(self, size: Size | None = None, dtype: Any = np.float64, out: Any = None) -> Floats:
        """Uniform on (0, 1), ends excluded."""
        if not _is_plain(dtype, out):
            return cast(Floats, self.generator.random(size, dtype, out))
        return self.fill(draws.uniforms, size, 0.0, 1.0)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size | None = None) -> Floats:
        if isinstance(low, float | int) and isinstance(high, float | int) and math.isfinite(high - low):
            return self._shifted(draws.uniforms, low, high - low, size)
        width = np.subtract(high, low, dtype=np.float64)
        if not np.isfinite(width).all():
            raise OverflowError(f"the ends of a uniform law must be finite, but they are {low} and {high}")
        return self._shifted(draws.uniforms, low, width, size)

    def standard_normal(self, size: Size | None = None, dtype: Any = np.float64, out: Any = None) -> Floats:
        if not _is_plain(dtype, out):
            return cast(Floats, self.generator.standard_normal(size, dtype, out))
        return self.fill(gaussian.gaussians, size, 0.0, 1.0)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Size | None = None) -> Floats:
        return self._shifted(gaussian.gaussians, loc, scale, size)

    def standard_exponential(
        self, size: Size | None = None, dtype: Any = np.float64, method: Any = "zig", out: Any = None
    ) -> Floats:
        if not _is_plain(dtype, out):
            return cast(Floats, self.generator.standard_exponential(size, dtype, method, out))
        return self.fill(draws.exponentials, size, 1.0)

    def exponential(self, scale: Any = 1.0, size: Size | None = None) -> Floats:
        if (type(scale) is not float and np.ndim(scale)) or not scale >= 0:
            return np.asarray(self.generator.exponential(scale, size))[()]
        return self.fill(draws.exponentials, size, float(scale))

    def integers(
        self, low: Any, high: Any = None, size: Size | None = None, dtype: Any = np.int64, endpoint: bool = False
    ) -> Integers:
        """Uniform on low, ..., high - 1, or on 0, ..., low - 1."""
        first, last = (0, low) if high is None else (low, high)
        if dtype is np.int64 and isinstance(first, int | np.integer) and isinstance(last, int | np.integer):
            span = int(last) - int(first) + bool(endpoint)
            if 0 < span < 2**32 and abs(int(first)) < 2**62:
                return self.fill(draws.integers, size, int(first), span, dtype=np.int64)
        return cast(Integers, self.generator.integers(low, high, size, dtype, endpoint))

    def signs(self, size: Size | None = None) -> Floats:
        """Rademacher variables: -1.0 or 1.0, each with probability 1/2."""
        return self.fill(draws.signs, size)

    def words(self, size: Size) -> Words:
        """Raw output, 64 fair bits each: word i comes from lane i % 64."""
        return self.fill(draws.words, size, dtype=np.uint64)

    def packed_signs(self, vectors: int, n: int) -> Words:
        """A Rademacher vector of length n in each row. Bit i % 64 of word i // 64 is set for +1; spare bits are 0."""
        packed = self.words((vectors, math.ceil(n / 64)))
        if n % 64:
            packed[:, -1] &= np.uint64(2 ** (n % 64) - 1)
        return packed

    def _shifted(self, kernel: Any, shift: Any, scale: Any, size: Size | None) -> Floats:
        if isinstance(shift, float | int) and isinstance(scale, float | int) and scale >= 0:
            return self.fill(kernel, size, float(shift), float(scale))
        if np.any(np.less(scale, 0)):
            raise ValueError(f"a scale or width cannot be negative, but it is {scale}")
        if np.ndim(shift) == np.ndim(scale) == 0:
            return self.fill(kernel, size, float(shift), float(scale))
        values = self.fill(kernel, np.broadcast(shift, scale).shape if size is None else size, 0.0, 1.0)
        values *= scale
        values += shift
        return values

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.random.Generator, name):
            raise AttributeError(f"Stream has no method '{name}'")
        return getattr(self.generator, name)
