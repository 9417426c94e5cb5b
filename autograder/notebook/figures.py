"""Inline figures, which nobody will look at.

Drawing one settles its layout and colours, which later code can read. So a shown figure is drawn if
the notebook still holds any part of it. It is never cropped and packed into a picture.
"""

import gc
import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any

from wrapt import register_post_import_hook


def only_draw_kept_figures(is_dropped: Callable[[], bool]) -> None:
    """For as long as what is displayed `is_dropped`. Under %%capture, for example, it is not."""
    register_post_import_hook(
        lambda backend: _replace_show(backend, is_dropped), "matplotlib_inline.backend_inline"
    )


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

    backend.display, backend.show = display, show
