"""Adds single files to the wheel, since `sources` in pyproject.toml can move only folders."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CONFIG = "grading_config.yaml"


class SingleFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        # An editable install must not copy the course's seed to where a sandbox can read it.
        if version != "editable":
            build_data["force_include"][CONFIG] = f"autograder/examples/triage/{CONFIG}"
            build_data["force_include"]["Dockerfile"] = "autograder/Dockerfile"
