"""The settings under which an adopted assignment runs here: its versions, and its time limits."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from packaging.requirements import Requirement

from autograder.authoring.downloads import Downloader
from autograder.authoring.draft import make_draft, pool_for, read_sources
from autograder.authoring.handout_checks import own_troubles
from autograder.authoring.lock import lock_for
from autograder.authoring.rehearsal import rehearse_solution
from autograder.authoring.sources import Sources
from autograder.config import Config
from autograder.model.course import Limits
from autograder.model.rehearsal import Rehearsal
from autograder.workers.uv import InstallError

_LOG = logging.getLogger(__name__)
_GENEROUS = Limits(statement_seconds=900, notebook_seconds=1800, case_seconds=600)
_MARGIN = 4  # a student may take this many times as long as the solution
# The releases that broke most older notebooks, newest first.
_OLDER = (
    {"pandas": "<3"},
    {"pandas": "<3", "numpy": "<2"},
    {"pandas": "<2", "numpy": "<1.24"},  # the last with `np.float` and `DataFrame.append`
)
_NOT_FROM_VERSIONS = ("NameError", "NotImplementedError", "AssertionError", "SyntaxError")


def fitted(config: Config) -> tuple[dict[str, Any], list[str]]:
    """The settings to change, and notes."""
    if not (sources := read_sources(config)).questions:
        return {}, []
    best, lines = measured(config), config.requirements
    points = sum(question.points for question in sources.questions)
    is_short = _is_solved(config, sources) and best.earned < points
    for older in _older_versions(lines) if is_short or _errors(best) else ():
        _LOG.info("The assignment does not run cleanly, so older packages are tried.")
        try:
            found = measured(replace(config, requirements=older))
        except InstallError:
            continue
        if (found.earned, -_errors(found)) > (best.earned, -_errors(best)):
            best, lines = found, older
            if not _errors(best) and best.earned == points:
                break
    settings: dict[str, Any] = {}
    notes = []
    if lines != config.requirements:
        settings["requirements"] = [*lines]
        added = ", ".join(line for line in lines if line not in config.requirements)
        notes.append(f"The assignment runs better with {added}, so that is required.")
    if sources.solved and (limits := _limits(best)):
        settings["limits"] = limits
        notes.append(f"The solution is slow, so `limits` allows {_MARGIN} times what it takes.")
    return settings, notes


def measured(config: Config) -> Rehearsal:
    """The solution's run, with all the time it needs, or else the handout's. Nothing is locked."""
    sources = read_sources(config)
    if is_solved := _is_solved(config, sources):
        config = replace(config, limits=_GENEROUS)
    lock = lock_for(config.requirements, config.root, config.python)
    draft = make_draft(config, sources, lock=lock)
    with pool_for(draft) as pool:
        pool.require_packages()
        found = rehearse_solution(pool, draft, Downloader(config))
    return found if is_solved else replace(found, troubles=(*own_troubles(draft, found),))


def _is_solved(config: Config, sources: Sources) -> bool:
    """A notebook that nbgrader released stands as its own solution, and is none."""
    return sources.solved is not None and not (config.nbgrader and sources.must_be_blank)


def _errors(run: Rehearsal) -> int:
    """Those that another version of a package could mend."""
    return sum(
        not each.error.message.startswith(_NOT_FROM_VERSIONS)
        and not each.obstacle.startswith(("file", "network", "package", "input"))
        for each in run.troubles
    )


def _older_versions(lines: Sequence[str]) -> Iterator[tuple[str, ...]]:
    wanted = {each.name: each for each in map(Requirement, lines)}
    tried = {tuple(lines)}
    for bounds in _OLDER if wanted else ():
        free = {n: b for n, b in bounds.items() if n not in wanted or not wanted[n].specifier}
        if "pandas" not in wanted and not wanted.keys() & {"seaborn", "datascience", "babypandas"}:
            free.pop("pandas", None)
        older = {name: str(each) for name, each in wanted.items()}
        older |= {name: name + bound for name, bound in free.items()}
        if (found := tuple(sorted(older.values()))) not in tried:
            tried.add(found)
            yield found


def _limits(solution: Rehearsal) -> dict[str, int]:
    took, usual = asdict(solution), asdict(Limits())
    needed = {key: math.ceil(_MARGIN * took[key]) for key in usual if key.endswith("_seconds")}
    return {key: seconds for key, seconds in needed.items() if seconds > usual[key]}
