"""Data from the web is fetched once, by the build, and then needs no network."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from autograder.authoring.build import build
from autograder.authoring.freshness import is_fresh
from autograder.commands.check import check
from autograder.config import load_config
from autograder.errors import CourseError
from autograder.model.task import Task
from autograder.notebook.download_commands import with_stored_downloads
from autograder.notebook.downloads import FOLDER, Downloads, file_for
from autograder.workers.pool import Pool
from tests.judge.bench import work
from tests.support import case, code, question, solved_notebook, write, write_course

SERVED = {
    "prices.csv": "price\n10\n20\n",
    "list.json": '["tax rate.txt"]',
    "tax rate.txt": "2",
    "extra.txt": "3",
    "secret.txt": "7",
    "dataset_names.txt": "prices",
}


@contextmanager
def serving(folder):
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = partial(Handler, directory=write(folder, SERVED))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


def course_using(folder, site):
    given = f"""
        import pandas as pd, requests
        from urllib.request import urlopen, urlretrieve
        prices = pd.read_csv("{site}/prices.csv")
        !wget -q {site}/extra.txt -O more.txt
    """
    solution = f"""
        # BEGIN SOLUTION
        (name,) = requests.get("{site}/list.json").json()
        tax = int(requests.get("{site}/" + name).text)
        total = int(prices.price.sum()) * tax + int(open("more.txt").read())
        # END SOLUTION
    """
    hidden = case(f'# HIDDEN\ntotal == 9 * int(urlopen("{site}/secret.txt").read())', "True")
    return write_course(
        folder, [code(given), *question("q1", "Add.", code(solution), case("total", "63"), hidden)]
    )


@pytest.mark.slow
def test_a_course_is_built_and_graded_from_what_it_downloaded_once(tmp_path):
    with serving(tmp_path / "site") as (site, asked):
        config = load_config(course_using(tmp_path / "course", site))
        built = build(config)
    assert len(asked) == len({*asked}) == 5 and is_fresh(config)

    assert build(config).notes == built.notes == ()
    solved = solved_notebook(config)
    sources = [cell["source"] for cell in solved["cells"] if cell["cell_type"] == "code"]
    other = [source.replace("list.json", "other.json") for source in sources]
    with Pool(built.build, jobs=1) as pool:
        right, lost = (pool.judge(Task(work(*each))) for each in (sources, other))
    assert right.earned == built.build.course.autograded_points
    assert "network" in lost.staff_doubts[0].cause

    write(config.assignment, {"mine.ipynb": json.dumps(solved)})
    assert check(config.assignment / "mine.ipynb", tmp_path).questions[0].passed
    assert not [*config.assignment.rglob("*secret*")]


@pytest.mark.slow
def test_an_address_that_does_not_answer_is_named(tmp_path):
    with serving(tmp_path / "site") as (site, _):
        config = load_config(course_using(tmp_path / "course", f"{site}/gone"))
        with pytest.raises(CourseError, match=r"gone/prices\.csv could not be downloaded"):
            build(config)


@pytest.mark.slow
def test_seaborn_and_scikit_learn_get_their_data(tmp_path):
    with serving(tmp_path / "site") as (site, asked):
        given = f"""
            import seaborn as sns
            from sklearn.datasets import fetch_file
            sns.utils.DATASET_SOURCE = "{site}"
            sns.utils.DATASET_NAMES_URL = "{site}/dataset_names.txt"
        """
        solution = f"""
            # BEGIN SOLUTION
            extra = int(fetch_file("{site}/extra.txt").read_text())
            total = int(sns.load_dataset("prices").price.sum()) + extra
            # END SOLUTION
        """
        cells = [code(given), *question("q1", "Add.", code(solution), case("total", "33"))]
        course = write_course(tmp_path / "course", cells, "requirements: [seaborn, scikit-learn]")

        build(load_config(course))  # which stops unless the solution passes in a sandbox

    assert sorted(asked) == ["/dataset_names.txt", "/extra.txt", "/prices.csv"]


def test_each_spelling_of_an_address_is_one_download():
    spellings = ["http://localhost/a b.csv", "http://LOCALHOST:80/a%20b.csv#top"]

    assert len({*map(file_for, spellings)}) == 1
    assert file_for("http://localhost/a b.csv?key=s3cret") != file_for(spellings[0])


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("wget URL", "./a.csv"),
        ("wget -q -O b.csv 'URL'", "b.csv"),
        ("wget -nc URL -P data", "data/a.csv"),
        ("curl -sLO URL && ls", "a.csv"),
        ("curl -L URL --output b.csv", "b.csv"),
        ("wget -qO- URL | head", ""),
    ],
)
def test_a_download_command_becomes_a_copy(command, target, tmp_path):
    url = "http://localhost/a.csv"
    stored = write(tmp_path / FOLDER, {file_for(url): ""}) / file_for(url)

    line = with_stored_downloads(command.replace("URL", url), Downloads(str(tmp_path), print))

    assert f"cat {stored}{target and f' > {target}'};" in line and url not in line
