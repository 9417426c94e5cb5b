"""A built course's known mistakes and right alternatives."""

from autograder.authoring.build import ensure_built
from autograder.authoring.freshness import KEY_FILE
from autograder.authoring.key import Key
from autograder.config import Config
from autograder.model.storage import load


def read_key(config: Config) -> Key:
    ensure_built(config)
    return load((config.dist / KEY_FILE).read_bytes(), Key)
