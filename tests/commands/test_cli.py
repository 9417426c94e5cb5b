from tests.support import run_triage


def test_a_path_that_the_system_refuses_is_named_with_a_remedy(tmp_path):
    (tmp_path / "notes.txt").touch()

    run = run_triage("init", "notes.txt/hw1", "--example", "blank", cwd=tmp_path)

    assert run.returncode == 2
    assert run.stderr.startswith("Error: notes.txt")
    assert "Check the path" in run.stderr and "Errno" not in run.stderr
