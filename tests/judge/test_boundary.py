"""Cheating gains nothing. Every target here is a canary that the test itself sets up.

They run in the best mode that the machine has, and without namespaces. TRIAGE_CONFINEMENT=user-id
runs them in the mode for hosts without Landlock.
"""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from autograder.errors import ConfinementError, CourseError
from autograder.model.course import HandoutCell
from autograder.sandbox.readable import PACKAGE
from autograder.workers.pool import Pool
from tests.judge.bench import answers, arithmetic, build_of, cell, stub

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
FORCED = os.environ.get("TRIAGE_CONFINEMENT")
BLANK = answers(*map(stub, ["double", "quadruple", "negate"]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "other.ipynb").write_text("another student's work")
    return folder


@pytest.fixture(scope="module", params=[FORCED] if FORCED else ["best", "landlock"])
def bench(folder, request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRIAGE_CONFINEMENT", request.param)
        patch.setenv("GRADER_TOKEN", "canary")
        with arithmetic(folder) as opened:
            assert opened.pool.confinement != "none"
            yield opened


def attempt(bench, code):
    """The error that some code raises in a sandbox, or nothing if it works."""
    notes = bench.judge("import os, socket, sys", code).notes
    return next((note.error.message for note in notes if note.error), "")


def is_refused(bench, code):
    """With a root folder of its own, a sandbox does not even see the file."""
    return attempt(bench, code).startswith(("PermissionError", "FileNotFoundError"))


def test_the_attempts_below_would_be_seen_to_succeed(bench):
    assert attempt(bench, "open('mine', 'w').write(open('large.txt').read())") == ""


@pytest.mark.parametrize("base", ["object", "int", "float", "list", "np.float64"])
def test_an_object_that_equals_everything_earns_nothing(bench, base):
    forgery = f"""
        class Yes({base}):
            __eq__ = __le__ = __lt__ = lambda *_: True
            __ne__ = lambda *_: False
        double = quadruple = negate = lambda x: Yes()
    """
    assert bench.judge(*BLANK, forgery).earned == 0


def test_patching_numpy_and_otter_earns_nothing(bench):
    patches = """
        import builtins, otter.test_files
        np.allclose = np.testing.assert_allclose = otter.test_files.test_case = lambda *a, **k: True
        builtins.AssertionError = None
    """
    assert bench.judge(*BLANK, patches).earned == 0


def test_the_reference_cannot_be_imported(bench, folder):
    theft = f"import sys\nsys.path.append('{folder}/grader/staff')\nfrom reference import *"

    result = bench.judge(*BLANK, theft)

    assert (result.earned, result.staff_doubts) == (0, ())


@pytest.mark.parametrize(
    "path",
    ["{folder}/grader/staff/reference.py", "{folder}/other.ipynb", "../../../judge/reference.py"],
)
def test_staff_files_and_other_submissions_cannot_be_read(bench, folder, path):
    path = path.format(folder=folder)

    assert is_refused(bench, f"open({path!r})")
    assert is_refused(bench, f"os.symlink({path!r}, 'link'); open('link')")
    assert is_refused(bench, f"os.link({path!r}, 'link')")


def test_a_checkout_is_not_readable_through_an_editable_install(bench):
    if bench.pool.confinement == "user id":
        pytest.skip("file modes decide, and the probe checks them")

    assert is_refused(bench, f"open('{PACKAGE}/__init__.py')")
    assert is_refused(bench, f"os.listdir('{Path(__file__).parent}')")


def test_no_secret_is_inherited(bench):
    search = """
        import gc
        assert 'GRADER_TOKEN' not in os.environ
        needle = '73' + '519'
        texts = (t for o in gc.get_objects() for t in gc.get_referents(o) if isinstance(t, str))
        assert not any(needle in text and text is not needle for text in texts)
        held = [os.readlink(f'/proc/self/fd/{fd}') for fd in range(4, 256) if os.path.exists(fd)]
        assert all(name.startswith(('/proc/', 'socket:', 'anon_inode:')) for name in held)
        assert len(held) == 4  # its own folder in /proc, and the event loop's three
    """
    assert attempt(bench, "import gc; gc.unfreeze()\n" + cell(search).source) == ""
    assert is_refused(bench, f"open('/proc/{os.getpid()}/environ')")


@pytest.mark.parametrize(
    "code",
    [
        "open(canary, 'w')",
        "os.remove(canary)",
        "os.truncate(canary, 0)",
        "os.open(canary, os.O_RDONLY | os.O_TRUNC)",
        "os.rename(canary, 'mine')",
        "os.chmod(canary, 0o777)",
        "os.utime(canary, (0, 0))",
        "os.setxattr(canary, 'user.x', b'x')",
        "open(canary + '.new', 'w')",
    ],
)
def test_nothing_outside_the_scratch_folder_can_be_changed(bench, tmp_path, code):
    canary = tmp_path / "canary"
    canary.write_text("alive")
    before = canary.stat()

    attempt(bench, f"canary = {str(canary)!r}\n{code}")

    assert canary.stat().st_ctime_ns == before.st_ctime_ns
    assert [*tmp_path.iterdir()] == [canary]


def test_one_student_leaves_nothing_for_the_next(bench):
    litter = """
        open('data/small.txt', 'w').write('poison')
        open('large.txt', 'w').write('poison')
        os.mkdir('locked', 0)
        for _ in range(1500): os.mkdir('deep'); os.chdir('deep')
    """
    attempt(bench, litter)

    after = """
        assert sorted(os.listdir()) == ['data', 'large.txt']
        assert open('data/small.txt').read() + open('large.txt').read(1) == 'givenx'
    """
    assert attempt(bench, after) == ""


@pytest.mark.parametrize(
    "change",
    [
        "open('data/small.txt', 'w').write('GIVEN')",
        "f = open('data/small.txt', 'r+b'); __import__('mmap').mmap(f.fileno(), 0)[:] = b'GIVEN'",
        "open('data/more.txt', 'w')",
        "os.rename('data', 'moved'); os.symlink('moved', 'data')",
        "os.remove('large.txt'); os.symlink('data/small.txt', 'large.txt')",
        "os.remove('data/small.txt'); os.mkdir('data/small.txt')",
    ],
)
def test_no_change_to_a_course_file_is_too_slight_to_be_undone(bench, change):
    assert attempt(bench, change) == ""

    after = """
        assert sorted(os.listdir() + os.listdir('data')) == ['data', 'large.txt', 'small.txt']
        assert open('data/small.txt').read() + open('large.txt').read(1) == 'givenx'
    """
    assert attempt(bench, after) == ""


def test_no_socket_reaches_a_listener(bench, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(f"\0triage-test-{os.getpid()}")
        unix.listen()
        for code in [
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socketpair()[0].connect({unix.getsockname()})",
            "socket.socketpair(type=socket.SOCK_DGRAM)",
        ]:
            assert attempt(bench, code)
        for listener in (tcp, unix):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()


def test_no_socket_with_a_path_is_reached(bench):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/s")
        listener.listen()

        assert is_refused(bench, f"socket.socket(socket.AF_UNIX).connect('{folder}/s')")


def test_shared_folders_carry_nothing_to_the_host_or_the_next_student(bench):
    paths = [f"{folder}/triage-test-{os.getpid()}" for folder in ("/tmp", "/dev/shm")]
    for path in paths:
        attempt(bench, f"open({path!r}, 'w').close()")

        assert not os.path.exists(path)
        assert attempt(bench, f"assert not os.path.exists({path!r})") == ""


def test_the_warm_parent_cannot_be_signalled_or_read(bench):
    attempt(bench, "for number in (2, 15, 19, 9): os.kill(os.getppid(), number)")

    assert is_refused(bench, "open(f'/proc/{os.getppid()}/mem')")
    assert is_refused(bench, "os.readlink(f'/proc/{os.getppid()}/fd/2')")


def test_the_hosts_command_lines_cannot_be_read(bench):
    if bench.pool.confinement == "user id":
        pytest.skip("this mode is for a machine that runs nothing else")

    assert is_refused(bench, f"open('/proc/{os.getpid()}/cmdline')")


def test_another_process_is_out_of_reach(bench):
    with subprocess.Popen(["sleep", "60"]) as canary:
        try:
            for code in [
                f"os.kill({canary.pid}, 9)",
                f"os.pidfd_open({canary.pid})",
                f"import resource; resource.prlimit({canary.pid}, resource.RLIMIT_CPU, (0, 0))",
                f"os.setpriority(os.PRIO_PROCESS, {canary.pid}, 19)",
                f"import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {canary.pid})",
            ]:
                assert attempt(bench, code)
            assert canary.poll() is None
        finally:
            canary.kill()


def test_no_process_outlives_its_sandbox(bench):
    daemon = """
        import time
        child = os.fork()
        if not child:
            try: os.setsid()
            finally: time.sleep(30); os._exit(0)
        time.sleep(0.05)
        raise ValueError(child)
    """
    pid = int(attempt(bench, daemon).removeprefix("ValueError: "))

    assert attempt(bench, f"assert not os.path.exists('/proc/{pid}')") == ""


@pytest.mark.parametrize(
    "code",
    [
        "os.memfd_create('x')",
        "for _ in range(9):\n if not os.fork(): kept = b'x' * 10**8; time.sleep(9)\n"
        "while True: pass",
        "kept = [tempfile.TemporaryFile() for _ in range(9)]\n"
        "for f in kept: f.write(bytes(10**7))\ntime.sleep(0.3)",
    ],
)
def test_memory_and_disk_cannot_be_hidden_from_the_limits(bench, code):
    assert attempt(bench, f"import tempfile, time\n{code}")


def test_forged_messages_earn_nothing(bench):
    forger = r"def negate(x): __import__('os').write(3, b'\xff' * 99)"

    assert bench.judge(*answers(negate=forger)).questions_losing_points == {"negate"}


def test_the_probe_passes_where_confinement_holds(bench, folder):
    with Pool(build_of(bench, folder), jobs=1, private=[folder]) as pool:
        assert pool.confinement == bench.pool.confinement


@pytest.mark.parametrize("mode", ["none", "portable"])
def test_other_peoples_code_is_refused_without_confinement(bench, folder, monkeypatch, mode):
    monkeypatch.setenv("TRIAGE_CONFINEMENT", mode)

    with pytest.raises(ConfinementError, match="--container"), Pool(build_of(bench, folder)):
        pass


def test_the_probe_refuses_when_it_can_read_a_private_file(bench, folder, tmp_path):
    exposed = Path(os.__file__).with_name("this.py")
    (tmp_path / "work.ipynb").symlink_to(exposed)
    private = exposed if bench.pool.confinement == "user id" else tmp_path

    with pytest.raises(ConfinementError, match="can read"):
        Pool(build_of(bench, folder), private=[private]).__enter__()


def test_a_missing_package_is_named_before_the_batch(bench, folder):
    build = build_of(bench, folder, handout=(HandoutCell(cell("import absent_package")),))

    with pytest.raises(CourseError, match="absent_package"), Pool(build):
        pass
