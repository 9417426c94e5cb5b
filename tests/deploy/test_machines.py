"""Scientific libraries in each kind of confinement, and on machines unlike the developers'."""

import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.deploy.places import need, run
from tests.jupyter.courses import function, write_master
from tests.support import ROOT, write

pytestmark = pytest.mark.heavy

NOBODY = 65534
# Each is the body of a function that returns 2.
EVERYWHERE = {
    "product": "import numpy as np\nreturn (np.ones((300, 300)) @ np.ones((300, 300))).ndim",
    "threads": "from multiprocessing.pool import ThreadPool\nreturn ThreadPool().map(abs, [2])[0]",
    "files": "open('large.csv', 'a').write('\\n')\nreturn len(open('large.csv').readlines())",
    "user": "import getpass\nreturn getpass.getuser() and 2",
}
LIBRARIES = {
    "clusters": """
        from sklearn.cluster import KMeans
        return len(set(KMeans(2).fit_predict([[0], [1], [9]])))
    """,
    "forest": """
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.model_selection import cross_val_score
        forest = RandomForestClassifier(3, n_jobs=2)
        return len(cross_val_score(forest, [[0], [1]] * 4, [0, 1] * 4, cv=2, n_jobs=2))
    """,
    "network": """
        import torch
        layer = torch.nn.Linear(3, 2)
        layer(torch.ones(3)).sum().backward()
        torch.optim.Adam(layer.parameters()).step()
        return len(layer.bias.grad)
    """,
    "compiled": "import numba\nreturn numba.njit(cache=True)(lambda: 2)()",
}
POOL = {
    "pool": "import multiprocessing\nwith multiprocessing.Pool(2) as p: return p.map(abs, [2])[0]"
}
MANAGER = {"manager": "import multiprocessing\nreturn multiprocessing.Manager().list([2])[0]"}


def write_course(folder, bodies):
    questions = (
        function(n, body, f"assert {n}() == 2", arguments="") for n, body in bodies.items()
    )
    cells = [cell for question in questions for cell in question]
    files = {"large.csv": "x" * 400_000 + "\n"}
    return write_master(folder, cells, files, settings="limits: {case_seconds: 60}\n")


def has_full_marks(sheet, bodies):
    return f",graded,{'1,' * len(bodies)}{len(bodies)}," in sheet


@pytest.mark.parametrize(
    "flags",
    [[], ["--env=TRIAGE_CONFINEMENT=user-id"], ["--user=1234:1234"]],
    ids=["root with Landlock", "root with user ids", "a user with Landlock"],
)
def test_the_libraries_work_in_the_container(engine, tmp_path, flags):
    """The image borrows this Python's packages, since it would download PyTorch's CUDA build."""
    bodies = EVERYWHERE | LIBRARIES | POOL
    course = write_course(tmp_path / "course", bodies)
    run(sys.executable, "-m", "autograder", "build", "--course", course)
    mounts = [f"--volume={sysconfig.get_path('purelib')}:/opt/lent/site-packages:ro"]
    mounts += ["--env=PYTHONPATH=/opt/lent/site-packages"]
    added = " ".join([*mounts, *flags])
    script = (
        f'#!/bin/sh\nif [ "$1" = run ]; then shift; set -- run {added} "$@"; fi\nexec podman "$@"'
    )
    engine = write(tmp_path, {"engine": script}) / "engine"
    engine.chmod(0o755)
    solved = course / "dist/solution/tiny.ipynb"

    grade = ("-m", "autograder", "grade", solved, "--course", course, "--container")
    run(sys.executable, *grade, env=os.environ | {"TRIAGE_ENGINE": str(engine)})

    assert has_full_marks((course / "results/grades.csv").read_text(), bodies)


@pytest.fixture(scope="module")
def laptop():
    """An ordinary user's home, with conda's MKL NumPy, and Triage where `pip --user` puts it."""
    need(shutil.which("micromamba") and os.geteuid() == 0, "micromamba, and root to change user")
    version = f"python={sys.version_info.major}.{sys.version_info.minor}"
    with tempfile.TemporaryDirectory() as name:
        home, python = Path(name), Path(name, "conda/bin/python")
        packages = (version, "numpy", "libblas=*=*mkl")
        run("micromamba", "create", "-y", "-p", home / "conda", "-c", "conda-forge", *packages)
        write(home, {"unwanted": "numpy\nplaywright\n"})
        install = ("--python", python, "--prefix", home / ".local", "--excludes", home / "unwanted")
        run(sys.executable, "-m", "uv", "pip", "install", *install, "--compile-bytecode", ROOT)
        home.chmod(0o755)
        yield home


@pytest.mark.parametrize(("mode", "pools"), [("", POOL | MANAGER), ("landlock", POOL)])
def test_an_ordinary_user_with_mkl_and_a_user_install_can_grade(laptop, mode, pools):
    bodies = EVERYWHERE | pools
    folder = laptop / (mode or "best")
    write_course(folder / "course", bodies)
    for path in [laptop, folder, *folder.rglob("*")]:
        os.chown(path, NOBODY, NOBODY)
    env = {"HOME": str(laptop), "PATH": os.defpath, "TRIAGE_CONFINEMENT": mode}

    def python(*arguments):
        options = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": folder / "course"}
        return run(laptop / "conda/bin/python", *arguments, env=env, **options).stdout

    python("-m", "autograder", "build")
    python("-m", "autograder", "grade", "dist/solution/tiny.ipynb")

    assert has_full_marks((folder / "course/results/grades.csv").read_text(), bodies)
    assert "libmkl" in python("-c", "import numpy; print(open('/proc/self/maps').read())")
    assert ".local" in python("-c", "import autograder; print(autograder.__file__)")
