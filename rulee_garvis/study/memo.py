"""A small cache for results that several requests ask for at the same moment."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """Keeps the ``size`` results last used. While one thread computes a result, the others wait for it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            lock, held = self._slots.setdefault(key, (threading.Lock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with lock:
            if not held:
                held.append(compute())
        value: Value = held[0]
        return value

    def peek(self, key: Hashable) -> Any:
        """The result if it is ready, else None."""
        with self._lock:
            _, held = self._slots.get(key, (None, []))
        return held[0] if held else None
