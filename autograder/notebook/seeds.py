"""Random numbers that are the same for every student and on every regrade."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


def seed_like_otter(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def seed_everything() -> None:
    seed_like_otter(0)
    # NumPy's generators that are made without a seed draw theirs from here.
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits


@contextmanager
def undisturbed() -> Iterator[None]:
    """Afterwards, the global generators go on as if nothing had been drawn or seeded."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def seed_torch_on_import() -> None:
    """For a warm parent, whether it imports PyTorch itself or a notebook does so later."""
    from wrapt import register_post_import_hook

    register_post_import_hook(_seed_torch, "torch")


def _seed_torch(torch: Any) -> None:
    torch.default_generator.manual_seed(0)
