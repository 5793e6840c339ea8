"""The error for bad input, and the checks of arguments that raise it."""

import importlib
from collections.abc import Collection
from numbers import Integral
from types import ModuleType


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the remedy."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}")


def whole_number(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module.partition('.')[0]}, which comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the project\'s folder'
        ) from error
