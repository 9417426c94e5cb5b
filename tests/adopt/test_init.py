import pytest

from autograder.commands.examples import example_folders
from autograder.commands.init import init_example
from autograder.config import load_config
from autograder.errors import InputError
from tests.adopt.courses import contents
from tests.support import run_triage, write


@pytest.mark.parametrize("name", sorted(example_folders()))
def test_each_course_gets_a_seed_of_its_own(name, tmp_path):
    init_example(tmp_path / "a", name)
    init_example(tmp_path / "b", name)

    folders = (tmp_path / "a", tmp_path / "b", example_folders()[name])
    assert len({load_config(folder).seed for folder in folders}) == 3


def test_a_blank_course_is_named_after_its_folder(tmp_path):
    init_example(tmp_path / "week 2: Größen", "blank")

    config = load_config(tmp_path / "week 2: Größen")
    assert (config.name, config.title) == ("week-2-Größen", "week-2-Größen")


@pytest.mark.parametrize("name", ["grading_config.yaml", "solutions/a.txt", "assignment/a.txt"])
def test_a_folder_in_use_is_left_exactly_as_it_was(name, tmp_path):
    write(tmp_path, {name: "mine"})

    with pytest.raises(InputError, match="never overwrites"):
        init_example(tmp_path, "blank")

    assert contents(tmp_path) == {name: b"mine"}


def test_a_new_repository_keeps_its_readme_and_gitignore(tmp_path):
    write(tmp_path, {"README.md": "mine", ".gitignore": "mine"})

    init_example(tmp_path, "spam")

    assert contents(tmp_path)["README.md"] == contents(tmp_path)[".gitignore"] == b"mine"
    assert load_config(tmp_path).master.exists()


def test_the_default_example_is_triage(tmp_path):
    assert run_triage("init", tmp_path / "new").returncode == 0
    assert load_config(tmp_path / "new").name == "triage"


@pytest.mark.parametrize(
    "options", [["--example", "none"], ["--example", "spam", "--from-otter", "."]]
)
def test_a_bad_request_makes_no_folder(options, tmp_path):
    done = run_triage("init", "new", *options, cwd=tmp_path)

    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert not (tmp_path / "new").exists()
