"""Where the questions and answers lie in a notebook that no master describes."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from autograder.authoring.adopt.notebooks import PLACEHOLDER, checks_in, has_tag, is_stub
from autograder.model.course import HandoutCell, Role, WrittenQuestion
from autograder.model.storage import as_points
from autograder.model.submission import Cell, CellKind
from autograder.notebook.statements import parse_cell
from autograder.otter_adapter import ANSWER_TAG, SOLUTION_TAG, Node

Reads = Mapping[str, Collection[str]]  # the names that each question's cases might read

_EDGE = re.compile(r"<!--\s*(BEGIN|END) QUESTION\s*-->")
_COMMENT = re.compile(r"(?s)<!--.*?-->")
_NAME = re.compile(r"(?m)^name: *(\w[\w.-]*)")
_NUMBER = re.compile(r"(?i)\b(?:question|exercise|problem|task)\W{0,3}(\d+(?:\.?\d+)*[a-z]?)\b")
_POINTS = re.compile(
    r"(?im)(?:^|[_*{])points[_*]*:[_* ]*(\d+(?:\.\d+)?)|\((\d+(?:\.\d+)?) (?:points?|pts?)\)"
)


def squeezed(source: str) -> str:
    return "".join(source.split())


def _binds(cell: Node) -> set[str]:
    statements = parse_cell(cell.source) if cell.cell_type == "code" else ()
    return {name for each in statements if not each.is_import for name in each.binds | each.alters}


def owners(nodes: Sequence[Node], answers: Collection[int], reads: Reads) -> dict[int, str]:
    """The question of each answer cell: the next one checked, or else the one that reads it."""
    checked = {name for node in nodes for name in checks_in(node)}
    found, following = {}, ""
    for index in reversed(range(len(nodes))):
        following = next((name for name in checks_in(nodes[index]) if name in reads), following)
        if index in answers:
            bound = _binds(nodes[index])
            readers = (q for q in reads if q not in checked and not bound.isdisjoint(reads[q]))
            found[index] = next(readers, following)
    return found


def handout_cells(
    nodes: Sequence[Node], cells: Sequence[Cell], solved: Collection[str] | None, reads: Reads
) -> list[HandoutCell]:
    """`solved` is the solved notebook's code, squeezed. In doubt a cell is an answer, because a
    given cell that a student deletes is put back."""
    tested = {name for names in reads.values() for name in names}

    def is_answer(node: Node) -> bool:
        if has_tag(node, ANSWER_TAG) or node.cell_type != "code":
            return has_tag(node, ANSWER_TAG) or PLACEHOLDER[1:-2] in node.source
        if solved is None:
            return is_stub(node) or not tested.isdisjoint(_binds(node))
        return squeezed(node.source) not in solved and not _is_otters(node)

    answers = {i for i, node in enumerate(nodes) if is_answer(node) and not cells[i].ignored}
    question = owners(nodes, {i for i in answers if cells[i].kind is CellKind.CODE}, reads)
    laid = []
    for index, cell in enumerate(cells):
        role = Role.ANSWER if index in answers else Role.GIVEN
        prompt = question.get(index + 1, "") if cell.kind is CellKind.MARKDOWN else ""
        checked = next((name for name in checks_in(nodes[index]) if name in reads), "")
        owner = question.get(index) or checked or prompt
        laid.append(HandoutCell(cell, Role.DEMONSTRATION if cell.ignored else role, owner))
    return laid


def solved_answers(
    nodes: Sequence[Node], given: Collection[str], reads: Reads
) -> dict[str, tuple[int, ...]]:
    answers = {
        index
        for index, node in enumerate(nodes)
        if node.cell_type == "code" and squeezed(node.source) not in given and not _is_otters(node)
    }
    question = owners(nodes, answers - {i for s in _spans(nodes) for i in s}, reads)
    return {name: tuple(i for i in sorted(question) if question[i] == name) for name in reads}


def _is_otters(node: Node) -> bool:
    return all(re.match(r"import otter|grader\b", each.source) for each in parse_cell(node.source))


def _spans(nodes: Sequence[Node]) -> Iterator[range]:
    """What otter exports for marking by hand, less the questions that also have tests."""
    edges = [(i, edge) for i, node in enumerate(nodes) for edge in _EDGE.findall(node.source)]
    for (start, edge), (end, _) in zip(edges, [*edges[1:], (len(nodes), "")], strict=False):
        if edge == "BEGIN":
            # otter opens the next cell with the END; by hand it often closes the last one.
            closes = end < len(nodes) and bool(_EDGE.split(nodes[end].source)[0].strip())
            span = range(start, max(end + closes, start + 1))
            if not any(checks_in(nodes[index]) for index in span):
                yield span


def written_questions(
    nodes: Sequence[Node], solved: Sequence[Node], taken: Collection[str]
) -> Iterator[WrittenQuestion]:
    """A handout keeps neither name nor points, so both are read from the prompt where it can."""
    spans, models, names = [*_spans(nodes)], [*_spans(solved)], {*taken}
    for number, span in enumerate(spans, 1):
        own = [nodes[index] for index in span]
        asked = [node.source for node in own if _is_prompt(node)]
        text = "\n\n".join(asked)
        stated, numbered, points = _NAME.search(text), _NUMBER.search(text), _POINTS.search(text)
        wanted = [stated and stated[1], numbered and f"q{numbered[1]}".replace(".", "_")]
        name = next((each for each in wanted if each and each not in names), f"written_{number}")
        names.add(name)
        question = WrittenQuestion(
            name=name,
            points=as_points(float(points[1] or points[2]) if points else 0),
            prompt=_COMMENT.sub("", text).strip(),
            model_answer="",
            first_cell=span.start,
            end_cell=span.stop,
        )
        model = [solved[i] for i in models[number - 1]] if len(models) == len(spans) else []
        yield replace(question, model_answer=_model_answer(model, own))


def _is_prompt(node: Node) -> bool:
    answer = has_tag(node, ANSWER_TAG) or PLACEHOLDER[1:-2] in node.source
    return node.cell_type == "markdown" and not answer


def _model_answer(solved: Sequence[Node], handout: Sequence[Node]) -> str:
    given = {squeezed(node.source) for node in handout}
    tagged = [node for node in solved if has_tag(node, SOLUTION_TAG)]
    return "\n\n".join(
        f"```python\n{node.source}\n```" if node.cell_type == "code" else node.source
        for node in tagged or solved
        if squeezed(node.source) not in given
    )
