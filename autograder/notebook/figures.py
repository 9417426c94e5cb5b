"""Inline figures are drawn as in Jupyter, but not cropped and packed into a picture for nobody."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from wrapt import register_post_import_hook


def only_draw_figures(is_dropped: Callable[[], bool]) -> None:
    """For as long as what is displayed `is_dropped`. Under %%capture, for example, it is not."""

    def replace_display(backend: Any) -> None:
        real = backend.display

        def display(figure: Any, **options: Any) -> None:
            if is_dropped():
                with suppress(Exception):  # it will fail again below, and be reported as usual
                    figure.canvas.draw()
                    return
            real(figure, **options)

        backend.display = display

    register_post_import_hook(replace_display, "matplotlib_inline.backend_inline")
