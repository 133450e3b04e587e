"""Let a theorem file state its arithmetic in numpy, and have the catalogue's own copy compiled."""

import functools
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from simkit.errors import require
from simkit.kernels.elementary import exp
from simkit.kernels.fusion import Fold, fused

_CATALOGUE = Path(__file__).parents[1] / "theorems"
_FOLDS: dict[str, Callable[[Any], Any]] = {
    "each": lambda values: values,
    "sum": lambda values: values.sum(axis=-1),
    "max": lambda values: values.max(axis=-1),
}
_VECTORISED = types.ModuleType("np")
vars(_VECTORISED).update(exp=exp, sqrt=np.sqrt)


def one_pass(*folds: Fold) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """For a function of arrays that returns a tuple: keep "each" value of a result, or its "sum" or "max" along rows.

    In the catalogue, a function that is only arithmetic, `abs`, `np.exp` and `np.sqrt` becomes one vectorised loop.
    Any other, such as a user's edited copy, runs as the numpy that it is.
    """
    require(set(folds) <= _FOLDS.keys(), f"one_pass takes {', '.join(map(repr, _FOLDS))}, not {folds}")

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        code = function.__code__
        is_arithmetic = not code.co_freevars and set(code.co_names) <= {"abs", "np", "exp", "sqrt"}
        if is_arithmetic and Path(code.co_filename).is_relative_to(_CATALOGUE):
            compiled = fused(*folds)(types.FunctionType(code, {"np": _VECTORISED, "__name__": function.__module__}))
            return functools.update_wrapper(compiled, function)
        return in_numpy(function, folds)

    return decorate


def in_numpy(function: Callable[..., Any], folds: tuple[Fold, ...]) -> Callable[..., Any]:
    @functools.wraps(function)
    def folded(*arguments: Any, **keywords: Any) -> Any:
        results = function(*arguments, **keywords)
        results = results if isinstance(results, tuple) else (results,)
        require(
            len(results) == len(folds),
            f"{function.__name__} returns {len(results)} values, but its one_pass names {len(folds)}",
        )
        results = tuple(_FOLDS[fold](values) for fold, values in zip(folds, results, strict=True))
        return results[0] if len(results) == 1 else results

    return folded
