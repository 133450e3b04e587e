"""Read a TOML file into a pydantic model, with messages that name the key and the fix."""

import tomllib
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pydantic

from simkit.errors import InputError, require, suggest

LARGEST_FILE = 2**24  # bytes


class Table(pydantic.BaseModel, extra="forbid"):
    pass


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Names = Annotated[list[str], pydantic.BeforeValidator(as_list)]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        require(path.stat().st_size <= LARGEST_FILE, f"the file is larger than the limit of {LARGEST_FILE >> 20} MiB")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text; save it again as UTF-8") from None
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        hint = "; write a path with forward slashes" * any(word in str(error) for word in ("Unescaped", "hex value"))
        raise InputError(f"this is not valid TOML: {error}{hint}") from None
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None


def _keys_at(table: Any, location: tuple[int | str, ...]) -> list[str]:
    """The keys allowed in the table that holds `location`."""
    for key in location[:-1]:
        if typing.get_origin(table) in (list, dict):
            table = typing.get_args(table)[-1]
        else:
            table = table.model_fields[key].annotation
            table = typing.get_args(table)[0] if type(None) in typing.get_args(table) else table
    return [field.alias or name for name, field in table.model_fields.items()]


def validated[Read: Table](model: type[Read], table: Mapping[str, Any]) -> Read:
    try:
        return model.model_validate(table)
    except pydantic.ValidationError as errors:
        error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        raise InputError(f"{key}: unknown key; {suggest(str(error['loc'][-1]), _keys_at(model, error['loc']))}")
    if error["type"] == "missing":
        raise InputError(f"{key}: this key is required")
    raise InputError(f"{key}: {error['msg'].replace('Input should', 'should')}, not {str(error['input'])[:60]}")
