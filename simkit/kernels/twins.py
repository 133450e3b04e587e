"""Let work on a GPU stand in for a function, whenever it is given something that lives there."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

TWINS: dict[Any, Callable[..., Any]] = {}


class OnDevice:
    """An array or a stream."""


def portable[Function: Callable[..., Any]](function: Function) -> Function:
    @wraps(function, updated=())
    def call(*arguments: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, OnDevice):
                return TWINS[call](*arguments)
        return function(*arguments)

    return cast(Function, call)


def twin_of[Function: Callable[..., Any]](function: Any) -> Callable[[Function], Function]:
    def register(twin: Function) -> Function:
        TWINS[function] = twin
        return twin

    return register
