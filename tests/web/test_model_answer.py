import pytest

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.intake.displays import Form
from autograder.web.references import References
from tests.support import code, question, write_course
from tests.web.samples import attached, picture, plotted

SOLUTION = """
    import matplotlib.pyplot as plt
    # BEGIN SOLUTION
    print("Highest:", max(heights))
    plt.plot(heights);
    # END SOLUTION
"""


def reference(folder, solution):
    cells = question("plot", "", solution, manual=True, points=2)
    cells[1] = attached(1, "Make a plot like this one.\n\n![image.png](attachment:image.png)")
    config = load_config(write_course(folder, [code("heights = [1, 3, 2]"), *cells]))
    return References(config, ensure_built(config).course, lambda _: None).of("plot")


@pytest.mark.slow
def test_the_prompt_and_the_model_answer_have_the_masters_pictures(tmp_path):
    found = reference(tmp_path, plotted(2, SOLUTION))

    assert found.prompt.pictures[0][1].endswith(picture(1))
    assert found.model_answer.outputs[-1].content.endswith(picture(2))


@pytest.mark.slow
def test_a_master_that_was_saved_without_outputs_is_run_for_them(tmp_path):
    printed, plot = reference(tmp_path, code(SOLUTION)).model_answer.outputs

    assert (printed.content, plot.form) == ("Highest: 3\n", Form.PICTURE)
    assert plot.content.startswith("data:image/png;base64,iVBOR")
    assert "iVBOR" not in (tmp_path / "assignment" / ".triage.json").read_text("utf-8")
