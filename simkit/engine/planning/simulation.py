"""Call a theorem's `simulate`, check what it returns, and put that in one layout."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.claims import Theorem
from simkit.engine.planning.turns import ONE_AT_A_TIME, Turns
from simkit.errors import InputError
from simkit.formulas.functions import Formula, handed_over
from simkit.inference.accumulators import Ends
from simkit.kernels.compile import Floats
from simkit.models.given import Given
from simkit.models.streams.stream import Stream
from simkit.quantities import Bracket

if TYPE_CHECKING:
    from simkit.engine.compiling.loops import CompiledLoop


def _wanted(returned: Mapping[str, Any], needs: Collection[str]) -> Mapping[str, Any]:
    """Without what is worked out only when read, such as a method's `mean_gap`, if the claims do not need it."""
    spared = set(getattr(returned, "deferred", ())).difference(needs) if needs else ()
    return {name: returned[name] for name in returned if name not in spared} if spared else returned


class Simulation:
    def __init__(self, theorem: Theorem, *, is_users: bool = False) -> None:
        self.is_users, self.is_compiled = is_users, theorem.compile
        self.formula, self.along, self._function = Formula(theorem.simulate), theorem.along, theorem.simulate
        self.batch = None if theorem.batch is None else Formula(theorem.batch)
        self._turns = Turns(theorem.simulate)
        self.declared = set(theorem.quantities)
        self.deterministic = "stream" not in self.formula.names
        self.is_single = not self.deterministic and "replicates" not in self.formula.names  # it draws one replicate
        self.parameters = tuple(name for name in self.formula.names if name not in ("stream", "replicates"))
        self.cell_parameters = tuple(name for name in self.parameters if name != self.along)
        self.defaults = {name: self.formula.defaults[name] for name in self.parameters if name in self.formula.defaults}
        self.paths: set[str] | None = {
            name for claim in theorem.claims.values() for name in claim.paths
        }  # None for any

    def __call__(
        self, stream: Stream, replicates: int, values: Mapping[str, Any], needs: Collection[str] = ()
    ) -> dict[str, Ends]:
        if self.is_compiled and not stream.is_mapped:
            returned: Mapping[str, Any] = self._compiled(
                stream, replicates, {name: handed_over(value) for name, value in values.items()}
            )
        elif self.is_single:
            returned = self._one_by_one(stream, replicates, values, needs)
        else:

            def call() -> Mapping[str, Any]:
                return dict(
                    _wanted(self._checked(self.formula({**values, "stream": stream, "replicates": replicates})), needs)
                )

            returned = self._turns.take(call) if self.is_users and not stream.is_metered else call()
        shapes: list[tuple[int, ...]] = [() if self.deterministic else (replicates,)]
        if self.along:
            shapes.append((*shapes[0], len(values[self.along])))
        return {
            name: (self._array(name, value.low, shapes), self._array(name, value.high, shapes))
            if isinstance(value, Bracket)
            else (self._array(name, value, shapes),) * 2
            for name, value in returned.items()
        }

    @cached_property
    def _compiled(self) -> "CompiledLoop":
        from simkit.engine.compiling.loops import compiled_loop

        return compiled_loop(self._function, self.formula.names)

    def _checked(self, returned: Any) -> Mapping[str, Any]:
        if not isinstance(returned, Mapping):
            raise InputError(f"simulate must return a dict of named numbers or arrays{self.formula.place}")
        return returned

    def _one_by_one(
        self, stream: Stream, replicates: int, values: Mapping[str, Any], needs: Collection[str]
    ) -> Mapping[str, Any]:
        given = {name: handed_over(values[name]) for name in self.parameters if name in values}
        # No replicate may change what the next one gets.
        vectors = {name: value for name, value in given.items() if type(values[name]) is tuple}
        objects = {
            name: values[name] for name in given if isinstance(values[name], Given) and values[name].changes_in_use
        }
        function, results = self._function, []
        with ONE_AT_A_TIME:  # such code may well fit one global estimator, and would hold the GIL anyway
            for own in stream.singly(replicates):
                if vectors or objects:
                    given |= {name: vector.copy() for name, vector in vectors.items()}
                    given |= {name: value.handed_over() for name, value in objects.items()}
                results.append(function(stream=own, **given))
        first = self._checked(results[0])
        if len(results) > 1 and first is results[-1]:
            raise InputError(f"simulate must return a new dict for each replicate{self.formula.place}")
        return {name: self._stacked(name, results) for name in _wanted(first, needs)}

    def _stacked(self, name: str, results: list[Any]) -> Any:
        try:
            values = [result[name] for result in results]
            if (
                isinstance(values[0], np.ndarray)
                and len(values) > 1
                and values[0] is values[-1]
                and values[0].flags.writeable
            ):
                raise InputError(f"simulate gave one array as '{name}' in every replicate; copy it{self.formula.place}")
            if (stacked := np.array(values)).dtype != object or not any(isinstance(v, Bracket) for v in values):
                return stacked
            return Bracket(*(np.array([getattr(value, end, value) for value in values]) for end in ("low", "high")))
        except InputError:
            raise
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"simulate must give '{name}' in every replicate, in one shape{self.formula.place}"
            ) from None

    def _array(self, name: str, value: Any, shapes: list[tuple[int, ...]]) -> Floats:
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            raise InputError(f"simulate gave '{name}' as {array.dtype}, not as real numbers{self.formula.place}")
        if array.dtype.kind == "f" and array.itemsize < 8:
            raise InputError(
                f"simulate gave '{name}' as {array.dtype}, whose rounding would break ties and identities; "
                f"compute it in float64{self.formula.place}"
            )
        if array.shape in shapes:
            return np.ascontiguousarray(array[..., None] if self.deterministic else array.T, np.float64)
        if (self.paths is None or name in self.paths) and array.shape[:-1] == shapes[0]:
            return np.atleast_2d(array.astype(np.float64, copy=False)).T
        wanted = "one number" if self.deterministic or self.is_single else "one value for each replicate"
        wanted += f" and each {self.along}" if self.along else ""
        found, expected = array.shape[self.is_single :], shapes[-1][self.is_single :]
        raise InputError(f"simulate gave '{name}' the shape {found}, not {expected}: {wanted}{self.formula.place}")
