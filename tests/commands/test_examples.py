import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.commands import examples
from autograder.commands.examples import copy_example, example_folders
from autograder.config import load_config
from autograder.errors import InputError

ROOT = Path(__file__).parents[2]


def listing(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", sorted(example_folders()))
def test_a_copied_example_is_a_course_folder(name, tmp_path):
    copy_example(name, tmp_path)

    assert load_config(tmp_path).master.is_relative_to(tmp_path)
    assert not {"autograder", "dist", "assignment"} & {path.name for path in tmp_path.iterdir()}


def test_prepared_data_and_caches_stay_behind(tmp_path, monkeypatch):
    kept = {"grading_config.yaml", "solutions/a.ipynb", "data/sample/a.csv"}
    for name in kept | {"data/prepared/a.csv", "solutions/__pycache__/a.pyc", "README.md"}:
        (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "checkout" / name).touch()
    monkeypatch.setattr(examples, "_PACKAGE", tmp_path / "checkout" / "autograder")

    copy_example("triage", tmp_path / "copy")

    assert listing(tmp_path / "copy") == kept


def test_a_file_that_is_there_is_not_overwritten(tmp_path):
    (tmp_path / "grading_config.yaml").write_text("mine", encoding="utf-8")

    copy_example("triage", tmp_path)

    assert (tmp_path / "grading_config.yaml").read_text(encoding="utf-8") == "mine"


def test_an_unknown_example_is_answered_with_the_known_ones(tmp_path):
    with pytest.raises(InputError, match="spam, tables, triage"):
        copy_example("../solutions", tmp_path)


@pytest.mark.slow
def test_a_wheel_holds_the_same_examples_as_the_checkout(tmp_path, monkeypatch):
    names = set(example_folders())
    for name in names:
        copy_example(name, tmp_path / "from-checkout" / name)
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT]
    subprocess.run(command, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    monkeypatch.setattr(examples, "_PACKAGE", tmp_path / "installed" / "autograder")

    for name in names:
        copy_example(name, tmp_path / "from-wheel" / name)

    assert listing(tmp_path / "from-wheel") == listing(tmp_path / "from-checkout")
