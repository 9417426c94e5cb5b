"""Each written question's prompt and model answer, with the pictures of the solved notebook."""

from dataclasses import dataclass, replace
from functools import lru_cache

from autograder.config import Config
from autograder.intake.answers import find_answers
from autograder.intake.displays import ReadFile, SavedNotebook, Shown
from autograder.model.course import Course
from autograder.model.submission import Upload
from autograder.web.cells import definitions


@dataclass(frozen=True, slots=True)
class Reference:
    prompt: Shown
    model_answer: Shown
    definitions: list[str]


class References:
    def __init__(self, config: Config, course: Course, course_file: ReadFile) -> None:
        names = course.notebooks or (course.notebook,)
        self._paths = [config.dist / "solution" / name for name in names]
        self._course = course
        self._course_file = course_file
        self._as_of = lru_cache(1)(lambda times: self._read())

    def of(self, question: str) -> Reference:
        """New outputs in the master change only these files, and not the built course."""
        return self._as_of(tuple(path.stat().st_mtime_ns for path in self._paths))[question]

    def _read(self) -> dict[str, Reference]:
        solved = self._solved()
        answers = find_answers(solved.cells, self._course)
        references = {}
        for question in self._course.written:
            handout = self._course.handout[question.first_cell : question.end_cell]
            given = {each.cell.source for each in handout}
            asking = [at for at, cell in enumerate(solved.cells) if cell.source in given]
            parts = answers[question.name].parts
            model = solved.illustrated(question.model_answer, (p.cell for p in parts if p.source))
            outputs = tuple(output for cell in solved.shown(parts) for output in cell.outputs)
            references[question.name] = Reference(
                solved.illustrated(question.prompt, asking),
                replace(model, outputs=outputs),
                definitions(solved.cells),
            )
        return references

    def _solved(self) -> SavedNotebook:
        uploads = [Upload(path.name, path.read_bytes()) for path in self._paths]
        if self._course.notebooks:
            return SavedNotebook.joined(uploads, self._course, self._course_file)
        return SavedNotebook.read(uploads[0], self._course_file)
