"""Pickles that open in every later release.

They name only public paths, so private modules are free to move, and they carry their format.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, SupportsIndex, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

FORMAT = 7  # pickles of format 1 do not state one


def public(function: F) -> F:
    """Make pickles call a function `skfrank.<name>`. Classes use `VersionedPickle`."""
    function.__module__ = "skfrank"
    return function


def is_ours(item: Any) -> bool:
    """Whether `item` is of one of skfrank's own classes, and not of a user's subclass."""
    return type(item).__module__.startswith("skfrank.")


@public
def _blank(name: str) -> Any:
    """An empty instance of a public class. Pickles call this as `skfrank._blank`, for good."""
    return object.__new__(getattr(import_module("skfrank"), name))


class VersionedPickle:
    """The base of every public class that users may pickle."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if is_ours(self):
            return _blank, (type(self).__name__,), self.__getstate__()
        return super().__reduce_ex__(protocol)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_format", 1)
        if version > FORMAT:
            raise ValueError(
                f"This {type(self).__name__} was stored by a newer skfrank, in format {version}; "
                f"this one reads up to {FORMAT}. Upgrade skfrank to open it."
            )
        if version < FORMAT:
            state = self._migrate(state, version)
        # Not `setattr`, which a frozen dataclass refuses.
        vars(self).update(state)

    def _migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        """The state of an earlier format, as it would be today.

        A new parameter needs no entry: as a dataclass field, its default stands on the class.
        """
        return state
