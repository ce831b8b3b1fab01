"""Checking a call once, at the public edge, so that a slip gets an InputError and not a traceback."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from types import NoneType
from typing import Any, ParamSpec, TypeVar, get_args

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError, require_known
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.taxonomy import Taxonomy

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# A parameter means the same in every function. Those not here are checked by what they are passed to.
_TAKES: dict[str, tuple[Any, str]] = {
    "rules": (RuleSet, "rules, which mine and read_rules make"),
    "baskets": (Baskets, "baskets, which read_baskets makes from a file, a DataFrame or lists"),
    "progress": (Progress, "a Progress"),
    "source": (PathLike | Iterable | Taxonomy, "a path or a DataFrame"),
    "taxonomy": (PathLike | Iterable | Taxonomy, "a path, a DataFrame or what read_taxonomy returns"),
    "path": (str | PathLike, "the path of a file"),
    **dict.fromkeys(["sql", "side", "measure", "format", "by", "algorithm", "similarity"], (str, "text")),
    **dict.fromkeys(["lhs", "rhs", "items", "measures"], (Iterable, "a name or a list of names")),
    **dict.fromkeys(["gain", "seconds", "megabytes", "min_im", "min_du"], (Real, "a number")),
    **dict.fromkeys(["limit", "levels", "n_baskets"], (Integral, "a whole number")),
}


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """``function``, refusing unknown options, missing arguments and values of the wrong type."""
    signature = inspect.signature(function)
    parameters = signature.parameters
    open_ended = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if not open_ended:
            require_known(options, [name for name in parameters if name != "self"], function.__name__)
        try:
            given = signature.bind(*arguments, **options).arguments
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}. It takes {', '.join(parameters)}.") from None
        for name, value in given.items():
            kinds = get_args(parameters[name].annotation)
            if Any not in kinds and (value is not None or NoneType not in kinds):
                require_type(name, value)
        return function(*arguments, **options)

    return call


def require_type(name: str, value: object) -> None:
    kind, words = _TAKES.get(name, (object, ""))
    if not isinstance(value, kind):
        raise InputError(f"{name} takes {words}, not {type(value).__name__}.")
