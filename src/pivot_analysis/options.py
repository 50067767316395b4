"""Declaring a setting once, for the keyword, the flag, the config key and the signature."""

from collections.abc import Mapping
from dataclasses import field, fields
from typing import Any, TypeVar

T = TypeVar("T")


def option(default: Any, help: str, *, signature: str | bool = True, **flag: Any) -> Any:
    """A dataclass field that is also a command-line flag.

    Args:
        default: The value of a setting that the user leaves out.
        help: What `--help` says.
        signature: The setting's name in a signature, or False if it changes no number.
        flag: Further arguments of argparse's `add_argument`, and `name` for a flag that is not
            named after the field.
    """
    renamed = {} if signature is True else {"signature": signature}
    return field(default=default, metadata={"flag": {"help": help, **flag}, **renamed})


def option_names(options: Any) -> tuple[str, ...]:
    """The names of the settings of an options class."""
    return tuple(each.name for each in fields(options))


def options_from(options: type[T], values: Mapping[str, Any], **changes: Any) -> T:
    """An options object from those keywords, flags or config keys in `values` that it declares."""
    given = {name: values[name] for name in option_names(options) if values.get(name) is not None}
    return options(**given | changes)
