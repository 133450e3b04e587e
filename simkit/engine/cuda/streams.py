"""Streams whose draws are made on the GPU, and stay there."""

from functools import cache
from typing import Any, NoReturn

import cupy
import numpy as np
from numba import cuda

from simkit.engine.cuda.arrays import DeviceArray, NoDevicePath
from simkit.engine.cuda.compiling import Kernel
from simkit.engine.cuda.draws import draw_for, seed
from simkit.kernels.compile import Scalar
from simkit.kernels.sampling.sums import uniform_sums
from simkit.kernels.twins import OnDevice
from simkit.models.streams.stream import Size, Stream
from simkit.models.streams.tapes import NudgedStream

EACH = 32  # draws from one lane, which repay its seeding
_BUSY, _SHORTEST_PART = 2**18, 1024  # threads that fill a large card, and terms of a long sum for each


@cache
def _filling(draw: Any) -> Kernel:
    def fill(key: Scalar, lanes: int, out: Scalar, p: Scalar, q: Scalar, r: Scalar, s: Scalar) -> None:
        first, lane = cuda.grid(1), cuda.local.array(4, np.uint64)
        if first < lanes:
            seed(lane, key, first)
            for index in range(first, out.size, lanes):
                out[index] = draw(lane, (p, q, r, s))

    return Kernel(fill)


class DeviceStream(OnDevice, Stream):
    """Each launch takes a key from a stream on the CPU, and seeds a lane for each of its threads from that."""

    def __init__(self, seed: int | str = 0) -> None:
        self._keys, self.share = Stream(seed), 0.0
        self.sizes: list[int] = []  # of each launch, in draws or in replicates

    def _refuse(self) -> NoReturn:
        raise NoDevicePath("it draws in a way that has no version for the GPU")

    state = generator = property(_refuse)

    @property
    def load(self) -> int:
        return sum(self.sizes)

    def replica(self) -> Stream:
        other = DeviceStream()
        other._keys = self._keys.replica()
        return other

    def key(self, size: int) -> tuple[np.uint64, ...]:
        self.sizes.append(size)
        return tuple(self._keys.words(3))

    def nudge(self, size: int) -> tuple[float, tuple[np.uint64, ...]]:
        """For a kernel that draws for itself: how far to move each continuous draw, and the key of those to move to."""
        return 0.0, (np.uint64(0),) * 3

    def fill(self, kernel: Any, size: Size | None, *parameters: Any, dtype: Any = np.float64) -> Any:
        out = cupy.empty(() if size is None else size, dtype)
        if kernel is uniform_sums:
            self._fill_sums(out.reshape(-1), *parameters)
        else:
            self._launch(kernel, self.key(out.size), -(-out.size // EACH), out.reshape(-1), parameters)
        return DeviceArray(out)

    def _launch(self, kernel: Any, key: Any, lanes: int, out: Any, parameters: tuple[Any, ...]) -> None:
        draw, arranged = draw_for(kernel, parameters)
        _filling(draw)(lanes, key, lanes, out, *arranged)

    def _fill_sums(self, out: Any, n: int, rate: float, shift: float, gain: float) -> None:
        """A few long sums are cut into parts, or most of the card would stand idle."""
        parts, key = max(1, min(n // _SHORTEST_PART, _BUSY // max(1, out.size))), self.key(out.size)
        first = n - (parts - 1) * (n // parts)
        self._launch(uniform_sums, key, out.size, out, (first, float(rate), float(shift), float(gain)))
        if parts > 1:
            rest, key = cupy.empty((parts - 1) * out.size), tuple(self._keys.words(3))
            self._launch(uniform_sums, key, rest.size, rest, (n // parts, float(rate), 0.0, float(gain)))
            out += rest.reshape(out.size, -1).sum(axis=1)


class NudgedDeviceStream(NudgedStream, DeviceStream):
    generator = DeviceStream.generator

    def __init__(self, seed: str, share: float, number: int) -> None:
        super().__init__(seed, share, number)
        self._other: DeviceStream = DeviceStream(f"{seed}|nudge {number}")

    def nudge(self, size: int) -> tuple[float, tuple[np.uint64, ...]]:
        self.has_continuous_draws = True
        return self._share, self._other.key(size)
