"""Keep threads from meeting in a user's function that works on something outside itself, such as a scratch array."""

import copy
import threading
import zlib
from collections.abc import Callable
from typing import Any

from simkit.engine.specs.pickling import with_own_code

ONE_AT_A_TIME = threading.RLock()
_CALLS_WATCHED = 3  # the first may fill caches, and two may be on one stream


class Turns:
    """Calls take turns, until the first few have shown that the function leaves all that it can reach as it was."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._states: list[int] = []

    @property
    def _are_needed(self) -> bool:
        return len(set(self._states)) > 1

    def take(self, call: Callable[[], Any]) -> Any:
        if len(self._states) == _CALLS_WATCHED and not self._are_needed:
            return call()
        with ONE_AT_A_TIME:
            returned = call()
            if len(self._states) < _CALLS_WATCHED and not self._are_needed:
                self._states.append(zlib.crc32(with_own_code(self._function)[0]))
            return copy.deepcopy(returned)  # it may be a view of what the next call overwrites
