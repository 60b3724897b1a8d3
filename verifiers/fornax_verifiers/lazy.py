"""Values that are worked out when they are first needed."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property`, without the lock that makes it several times slower in Python 3.11."""

    def __init__(self, method: Callable[[Any], Value]) -> None:
        self._method, self._name = method, method.__name__

    def __get__(self, owner: object, kind: object = None) -> Value:
        value = self._method(owner)
        object.__setattr__(owner, self._name, value)
        return value


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile`, put off until one of its methods is called. Most patterns are never needed in a conversation.

    The functions of `re` do not take it: write `PATTERN.sub(...)`, and not `re.sub(PATTERN, ...)`.
    """
    return cast("re.Pattern[str]", _Uncompiled(source, flags))


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found
