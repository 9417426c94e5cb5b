"""Running the solution and the handout from top to bottom, to find what the course has to hold.

That is what they download, and not what the solution writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autograder.authoring.downloads import Downloader
from autograder.authoring.draft import Draft, make_draft, pool_for, read_sources
from autograder.model.rehearsal import Rehearsal
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.workers.pool import Pool
from autograder.workers.protocol import Request


@dataclass(frozen=True, slots=True)
class Rehearsed:
    draft: Draft  # with its downloads, and without what the solution writes
    pool: Pool  # of that draft
    solution: Rehearsal  # the handout's, if there is no solution
    handout: Rehearsal  # on the files that students get
    failed_downloads: tuple[str, ...]  # a sentence for each


@contextmanager
def rehearsed(draft: Draft) -> Iterator[Rehearsed]:
    """A pool's files are fixed, so each change to them takes a new one. Most courses need none."""
    downloader, kept = Downloader(draft.config), set[str]()
    while True:
        with pool_for(draft) as pool:
            if not (draft.course.questions or draft.public):  # nothing would come of it
                yield Rehearsed(draft, pool, Rehearsal(), Rehearsal(), ())
                return
            if draft.config.adopted and draft.course.questions:
                pool.require_packages()  # a solution that fails is let through, so say this first
            solution = rehearse_solution(pool, draft, downloader)
            handout = solution
            if draft.key.solved:
                handout = _rehearse(pool, Task(draft.course.blank), downloader)
            if downloader.fetched.keys() - draft.public.keys() or draft.sources.is_probing:
                record = solution.record if draft.sources.is_probing else None
                sources = draft.sources if record is None else read_sources(draft.config, record)
                draft = make_draft(draft.config, sources, draft.left_out)
            elif lighter := _without_written(draft, solution, kept):
                draft = lighter
            else:
                if draft.handed_out != draft.public | draft.course.starters:
                    handout = _as_students_have_it(draft)
                yield Rehearsed(draft, pool, solution, handout, (*downloader.failures.values(),))
                return


def rehearse_solution(pool: Pool, draft: Draft, downloader: Downloader) -> Rehearsal:
    work = draft.key.solved.work() if draft.key.solved else draft.course.blank
    questions = tuple(question.name for question in draft.course.questions)
    return _rehearse(pool, Task(work, only=questions), downloader)


def _rehearse(pool: Pool, task: Task, downloader: Downloader) -> Rehearsal:
    """Again after each download, since the code that follows it may ask for another."""
    while True:
        work = Work(task.work.cells, task.work.files | downloader.fetched)
        found = pool.ask(Request(rehearse=replace(task, work=work))).rehearsal
        if not (
            downloader.fetch(found.obstacles)
            or downloader.fetch(found.hidden_obstacles, hidden=True)
        ):
            return found


def _without_written(draft: Draft, solution: Rehearsal, kept: set[str]) -> Draft | None:
    """A file that the solution writes is an answer, unless the solution needs it to begin with, as
    when it adds to a database. Those are added to `kept`."""
    written = (draft.public.keys() | draft.handed_out.keys()) & {*solution.written}
    written -= {*kept, *draft.course.starters}
    groups = [tuple(sorted(written)), *((name,) for name in sorted(written))]
    for names in dict.fromkeys(groups) if written and draft.key.solved else ():
        lighter = make_draft(draft.config, draft.sources, (*draft.left_out, *names))
        with pool_for(lighter) as pool:
            without = rehearse_solution(pool, lighter, Downloader(draft.config))
        if without.earned >= solution.earned and len(without.troubles) <= len(solution.troubles):
            return lighter
        kept.update(names if len(names) == 1 else ())
    return None


def _as_students_have_it(draft: Draft) -> Rehearsal:
    course = replace(draft.course, files=tuple(sorted(draft.handed_out)))
    with pool_for(replace(draft, course=course, public=draft.handed_out)) as pool:
        return pool.ask(Request(rehearse=Task(draft.course.blank))).rehearsal
