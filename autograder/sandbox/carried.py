"""Settings that a test makes in the judge, carried into the sandbox with its calls."""

import decimal
import pkgutil
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from importlib import import_module
from typing import Any

import numpy as np

# How to read each generator's state in the judge, and how to set it in the sandbox.
_GENERATORS: dict[str, tuple[Callable[[], Any], Callable[[Any], Any]]] = {
    "random": (random.getstate, random.setstate),
    "numpy": (np.random.get_state, np.random.set_state),
    "torch": (
        lambda: sys.modules["torch"].get_rng_state(),
        lambda state: import_module("torch").set_rng_state(state),
    ),
}
_seeded: set[str] = set()  # the generators that the test has seeded since its last call


@cache
def notice_seeding() -> None:
    """For the judge. A state alone would not show that the same seed has been set a second time."""
    from wrapt import register_post_import_hook

    _notice(random, "random", "seed", "setstate")
    _notice(np.random, "numpy", "seed", "set_state")
    register_post_import_hook(
        lambda torch: _notice(torch, "torch", "manual_seed", "set_rng_state"), "torch"
    )


def _notice(module: Any, generator: str, *names: str) -> None:
    def noticing(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def seed(*args: Any, **kwargs: Any) -> Any:
            _seeded.add(generator)
            return function(*args, **kwargs)

        return seed

    for name in names:
        setattr(module, name, noticing(getattr(module, name)))


class Carrier:
    """Made in the judge as a case starts. It tells what the case has changed since."""

    def __init__(self) -> None:
        _seeded.clear()
        self._settings = _settings()
        self._filters, self._show = [*warnings.filters], warnings.showwarning
        self._stderr = sys.stderr

    def changes(self) -> dict[str, Any]:
        changes = {key: now for key, now in _settings().items() if now != self._settings[key]}
        changes |= {generator: _GENERATORS[generator][0]() for generator in _seeded}
        _seeded.clear()
        if sys.stderr is not self._stderr:
            changes["stderr"] = True
        if warnings.filters != self._filters or warnings.showwarning is not self._show:
            changes["warnings"] = [
                [action, _text(message), _origin(kind), _text(module)]
                for action, message, kind, module, _ in warnings.filters
                if (action, message, kind, module, _) not in self._filters
            ]
        return changes


def _settings() -> dict[str, Any]:
    context = decimal.getcontext()
    printing = {k: v for k, v in np.get_printoptions().items() if k != "override_repr"}
    torch = sys.modules.get("torch")
    return {
        "errors": np.geterr(),
        "printing": printing,
        "decimal": (context.prec, context.rounding),
        "gradients": not hasattr(torch, "no_grad") or sys.modules["torch"].is_grad_enabled(),
    }


def _origin(kind: Any) -> str:
    return f"{kind.__module__}:{kind.__name__}"


def _text(pattern: Any) -> str:
    return str(getattr(pattern, "pattern", pattern or ""))


@contextmanager
def applied(changes: dict[str, Any]) -> Iterator[list[warnings.WarningMessage]]:
    """In the sandbox, for one call. Gives the warnings that the test is waiting for, if any."""
    with ExitStack() as stack:
        for name in changes.keys() & _GENERATORS.keys():
            _GENERATORS[name][1](changes[name])
        if "errors" in changes:
            stack.enter_context(np.errstate(**changes["errors"]))
        if "printing" in changes:
            stack.enter_context(np.printoptions(**changes["printing"]))
        if "decimal" in changes:
            context = stack.enter_context(decimal.localcontext())
            context.prec, context.rounding = changes["decimal"]
        if "gradients" in changes and "torch" in sys.modules:
            stack.enter_context(sys.modules["torch"].set_grad_enabled(changes["gradients"]))
        caught: list[warnings.WarningMessage] = []
        if "warnings" in changes:
            caught = stack.enter_context(warnings.catch_warnings(record=True))
            for action, message, kind, module in reversed(changes["warnings"]):
                with suppress(ImportError, AttributeError):
                    warnings.filterwarnings(action, message, pkgutil.resolve_name(kind), module)
        yield caught
