"""Inline figures, which nobody will look at.

Drawing one settles its layout and colours, which later code can read. So a shown figure is drawn if
the notebook still holds any part of it. It is never cropped and packed into a picture.
"""

import gc
import sys
import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any

from IPython.core.events import EventManager
from wrapt import register_post_import_hook

_BACKEND = "matplotlib_inline.backend_inline"


def only_draw_kept_figures(events: EventManager, is_dropped: Callable[[], bool]) -> None:
    """For as long as what is displayed `is_dropped`. Under %%capture, for example, it is not."""

    def show_first() -> None:
        """After a cell, pyplot would draw each open figure just before it is shown and closed.

        That is left to happen where the layout is automatic, since it moves at every drawing.
        """
        backend = sys.modules.get(_BACKEND)
        if backend and backend.flush_figures in events.callbacks["post_execute"]:
            figures = (each.canvas.figure for each in backend.Gcf.get_all_fig_managers())
            if not any(f.get_tight_layout() or f.get_constrained_layout() for f in figures):
                backend.flush_figures()

    events.register("post_execute", show_first)
    register_post_import_hook(lambda backend: _replace_show(backend, is_dropped), _BACKEND)


def _replace_show(backend: Any, is_dropped: Callable[[], bool]) -> None:
    real_show, real_display = backend.show, backend.display
    shown: list[weakref.ref[Any]] = []

    def display(figure: Any, **options: Any) -> None:
        if is_dropped():
            shown.append(weakref.ref(figure))
        else:
            real_display(figure, **options)

    @wraps(real_show)
    def show(*args: Any, **kwargs: Any) -> None:
        real_show(*args, **kwargs)
        if shown:
            gc.collect()  # a figure's parts refer to each other, so only this can free it
        while shown:
            if figure := shown.pop(0)():
                try:
                    figure.draw_without_rendering()
                except Exception:
                    real_display(figure)  # which reports the error as usual

    vars(real_show).clear()  # the backend lists its open figures on `show`, which is now ours
    backend.display, backend.show = display, show
