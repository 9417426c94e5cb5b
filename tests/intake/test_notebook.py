import json

import nbformat
import pytest
from nbconvert import PythonExporter

from autograder.intake.notebook import MAX_CELLS, Unreadable, read_cells
from autograder.model.submission import Cell, Status
from tests.intake.samples import (
    CODE,
    DEMONSTRATION,
    DOUBLE,
    HALVE,
    SOLVED,
    TEXT,
    chosen_from,
    document,
    notebook,
    saved,
    solved_cells,
    zipped,
)


def edited(each_cell=(), without=(), **top):
    content = document(solved_cells()) | top
    for cell in content["cells"]:
        cell.update(each_cell)
        for key in without:
            del cell[key]
    return saved(content)


def version_3():
    return nbformat.writes(nbformat.reads(SOLVED.decode(), 4), version=3).encode()


def string_sources():
    content = document(solved_cells())
    for cell in content["cells"]:
        cell["source"] = "".join(cell["source"])
    return saved(content)


SAVED_FORMS = {
    "BOM": b"\xef\xbb\xbf" + SOLVED,
    "UTF-16": SOLVED.decode().encode("utf-16"),
    "CRLF in the file": SOLVED.replace(b"\n", b"\r\n"),
    "CRLF in the cells": SOLVED.replace(b"\\n", b"\\r\\n"),
    "sources as strings": string_sources(),
    "nbformat 3": version_3(),
    "no metadata": edited(without=["metadata"], metadata=None),
    "metadata of the wrong types": edited({"metadata": {"tags": "x", "otter": [1]}}),
    "one id for all": edited({"id": "initial_id"}),
    "another kernel": edited(metadata={"kernelspec": {"name": "conda-env-py"}}),
    "Colab": edited({"metadata": {"id": "a"}}, nbformat_minor=0, metadata={"widgets": {"x": {}}}),
    "VS Code's outputs on text cells": edited({"outputs": []}, nbformat_minor=2),
    "Kaggle": json.dumps(json.loads(edited({"metadata": {"_uuid": "1"}}))).encode(),
    "Deepnote": edited({"block_group": "b", "outputs_reference": None}, nbformat_minor=0),
    "PyCharm": edited(metadata={"language_info": {"name": "python", "version": "2.7.6"}}),
    "NaN in an output": edited({"outputs": [{"data": {"application/json": float("nan")}}]}),
    "half an emoji in an output": edited({"outputs": [{"text": "\ud83d"}]}),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_way_of_saving_gives_the_same_cells(form):
    assert read_cells(SAVED_FORMS[form], "hw.ipynb") == solved_cells()


def test_emoji_survive_and_half_of_one_becomes_valid_text():
    assert read_cells(notebook("# 🌊 \ud83d"), "hw.ipynb") == (Cell(CODE, "# 🌊 ?"),)


def test_otter_marks_on_a_cell_are_kept():
    content = document(solved_cells()[:3])
    content["cells"][0]["metadata"] = {"tags": ["otter_ignore"]}
    content["cells"][1]["metadata"] = {"otter": {"ignore": True}}
    content["cells"][2]["metadata"] = {"otter": {"tests": ["q1"]}}

    cells = read_cells(saved(content), "hw.ipynb")

    assert [(c.ignored, c.checks) for c in cells] == [(True, ()), (True, ()), (False, ("q1",))]


def test_a_pasted_picture_does_not_count_as_text():
    picture = Cell(TEXT, f"See ![plot](data:image/png;base64,{'A' * 6_000_000}) above.")

    (cell,) = read_cells(saved(document([picture])), "hw.ipynb")

    assert cell.source == "See ![plot](pasted-picture) above."


CONFLICT = b"\n<<<<<<< HEAD\n  1,\n=======\n  2,\n>>>>>>> main\n"
UNREADABLE = {
    "no bytes": (b"", Status.EMPTY),
    "only a BOM and spaces": (b"\xef\xbb\xbf \r\n", Status.EMPTY),
    "zeros after a power cut": (bytes(4096), Status.EMPTY),
    "no cells": (notebook(), Status.EMPTY),
    "cut short": (SOLVED[:300], Status.DAMAGED),
    "a number for a source": (edited({"source": 7}), Status.DAMAGED),
    "nested without end": (b'{"cells":' + b"[" * 100_000, Status.DAMAGED),
    "git conflict": (SOLVED[:200] + CONFLICT + SOLVED[200:], Status.CONFLICTED),
    "git conflict on line 1": (CONFLICT.lstrip() + SOLVED, Status.CONFLICTED),
    "git conflict in a cell": (notebook(DOUBLE + CONFLICT.decode()), Status.CONFLICTED),
    "HTML": (b"\n<!DOCTYPE html><pre>\ndef double(x):</pre>", Status.NOT_A_NOTEBOOK),
    "PDF": (b"%PDF-1.7\n", Status.NOT_A_NOTEBOOK),
    "Word": (zipped({"word/document.xml": "<w/>"}), Status.NOT_A_NOTEBOOK),
    "other JSON": (b'{"url": "https://example.org/hw"}', Status.NOT_A_NOTEBOOK),
    "prose": (b"Sorry, my laptop broke.", Status.NOT_A_NOTEBOOK),
    "too many cells": (notebook(*["1"] * (MAX_CELLS + 1)), Status.TOO_LARGE),
    "too many values": (b'{"cells":[' + b"{}," * 6_000_000, Status.TOO_LARGE),
    "too much code": (notebook("1" * 6_000_000), Status.TOO_LARGE),
}


@pytest.mark.parametrize("form", UNREADABLE)
def test_an_unreadable_file_gets_a_status_and_a_sentence_that_names_it(form):
    data, status = UNREADABLE[form]

    with pytest.raises(Unreadable) as caught:
        read_cells(data, "mine.ipynb")

    assert caught.value.status is status
    assert caught.value.reason.startswith("mine.ipynb ")


def exported(cells, **options):
    content = nbformat.reads(saved(document(cells)).decode(), 4)
    return PythonExporter(**options).from_notebook_node(content)[0].encode()


def test_nbconverts_export_gives_back_the_cells_with_their_magics():
    magics = Cell(CODE, "%matplotlib inline\n!ls\nif True:\n    %pip install x")
    cells = (magics, *solved_cells(f"%%time\n{DOUBLE}"), Cell(TEXT, "My answer.\n\nIt is long."))
    script = exported(cells)

    assert b"get_ipython()" in script
    assert read_cells(script, "hw.py") == cells


def test_an_export_without_markers_gets_the_handouts_cells_back():
    script = exported(solved_cells(), exclude_input_prompt=True, exclude_markdown=True)

    sources = [cell.source for cell in chosen_from({"hw.py": script}).work.cells]

    assert b"In[" not in script
    assert sources[-5:] == [
        DOUBLE,
        'grader.check("double")',
        HALVE,
        'grader.check("halve")',
        DEMONSTRATION,
    ]


def test_a_stub_that_starts_a_longer_function_is_not_cut_from_it():
    function = "def double(x):\n    ...\n\n    return 2 * x"

    assert chosen_from({"hw.py": function.encode()}).work.cells == (Cell(CODE, function),)


def test_a_script_full_of_unclosed_text_cells_is_still_read():
    script = "# Automatically generated by Colab\nimport os" + '\n\n"""x' * 200_000

    assert read_cells(script.encode(), "hw.py") == (Cell(CODE, script),)


def test_percent_cells_are_read_with_their_kinds():
    script = f"# %% [markdown]\n# Text\n\n# %%\n{DOUBLE}\n\n#%% Part 2\n# %%time\n# x = 1\n"

    assert read_cells(script.replace("\n", "\r\n").encode(), "hw.py") == (
        Cell(TEXT, "Text"),
        Cell(CODE, DOUBLE),
        Cell(CODE, "%%time\nx = 1"),
    )


def test_colabs_export_gives_back_a_cell_that_it_commented_out():
    script = (
        '# -*- coding: utf-8 -*-\n"""hw.ipynb\n\nAutomatically generated by Colab.\n"""\n\n'
        "# Commented out IPython magic to ensure Python compatibility.\n"
        "# %%time\n# def double(x):\n#     return 2 * x\n\n"
        f'"""My answer."""\n\n{HALVE}\n'
    )

    assert read_cells(script.encode(), "hw.py")[1:] == (
        Cell(CODE, f"%%time\n{DOUBLE}"),
        Cell(TEXT, "My answer."),
        Cell(CODE, HALVE),
    )
