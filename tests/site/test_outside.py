"""The site with real programs around it, all on loopback: JupyterHub, and Caddy for TLS."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests

from tests.site.course import link, notebook, send_form, serving, until
from tests.support import ROOT, write

pytestmark = pytest.mark.site

SECRET = "0123456789abcdef0123456789abcdef"


def free_ports(number):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(number)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def from_manual(language, word):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/site.md").read_text(), re.S)
    return next(block for block in blocks if word in block)


def needed(program):
    if not (program or os.environ.get("CI")):
        pytest.skip("This needs what `make test-site` and .ci/run set up.")
    return program


@contextmanager
def running(command, folder, **environment):
    with (
        (folder / "program.log").open("w") as log,
        subprocess.Popen(
            command, cwd=folder, stdout=log, stderr=log, env=os.environ | environment
        ) as process,
    ):
        try:
            yield
        finally:
            process.terminate()


def answers(address, **options):
    with suppress(OSError):
        return requests.get(address, **options).ok


def test_signing_in_through_jupyterhub(term, tmp_path):
    home = Path(needed(os.environ.get("TRIAGE_HUB")))
    public, api, proxy, own = free_ports(4)
    hub = f"http://127.0.0.1:{public}"

    url = f"http://localhost:{own}/statistics"  # with a path, which every address must then keep

    def here(text):
        text = text.replace("https://hub.example.edu", hub)
        return text.replace("https://triage.example.edu", url).replace("/etc/triage/", f"{term}/")

    config = f"""
c.JupyterHub.bind_url = "{hub}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{api}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy}"
c.ConfigurableHTTPProxy.command = "{home}/node_modules/.bin/configurable-http-proxy"
c.JupyterHub.authenticator_class = "dummy"
c.JupyterHub.spawner_class = "simple"
c.Authenticator.allow_all = True
{here(from_manual("python", "JupyterHub.services"))}"""
    write(tmp_path, {"jupyterhub_config.py": config})
    write(term, {"site.yaml": here(from_manual("yaml", "jupyterhub:")), "oauth-secret": SECRET})

    def sign_in(name):
        session = requests.Session()
        assert session.get(f"{url}/").status_code == 401
        login = session.get(f"{url}/oauth/start")
        return session, send_form(session, login, "form", username=name, password="any")

    with running([home / "bin/jupyterhub"], tmp_path), serving(term, own):
        until(lambda: answers(f"{hub}/hub/login"))
        (session, ann), (_, ines), (_, stranger) = map(sign_in, ("ann", "ines", "zed"))

        assert "Ann Lee" in ann.text and "Your assignments" in ann.text
        assert "Ines Okafor" in ines.text and "Regrades" in ines.text
        assert stranger.status_code == 403 and "nobody in this course" in stranger.text
        page = session.get(f"{url}/assignment/tiny")
        sent = send_form(session, page, "form[enctype]", {"files": ("t.ipynb", notebook(term))})
        assert "is received" in sent.text
        callback = ann.history[-1].url
        assert "/oauth/callback?code=" in callback
        assert requests.get(callback).status_code == 403
    log = (term / "serve.log").read_text()
    assert SECRET not in log and callback.partition("code=")[2][:20] not in log


def test_the_manuals_proxy_gives_tls_and_logs_no_link(term, tmp_path):
    caddy, (public, own) = needed(shutil.which("caddy")), free_ports(2)
    url = f"https://localhost:{public}"
    only_here = "{\n admin off\n auto_https disable_redirects\n skip_install_trust\n"
    config = from_manual("caddyfile", "reverse_proxy").replace("{\n", only_here, 1)
    config = config.replace("triage.example.edu {", f"{url} {{\n bind 127.0.0.1")
    write(tmp_path, {"Caddyfile": config.replace(":8000", f":{own}")})
    write(term, {"site.yaml": f"url: {url}"})
    session, address = requests.Session(), link(term, "ann", url)
    session.trust_env = False
    session.verify = str(tmp_path / "caddy/pki/authorities/local/root.crt")
    folders = {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}

    with running([caddy, "run"], tmp_path, **folders):
        with serving(term, own) as server:
            until(lambda: answers(f"{url}/look.css", verify=session.verify))
            assert "Ann Lee" in session.get(address).text
            page = session.get(f"{url}/assignment/tiny")
            session.headers["Origin"] = url
            sent = send_form(session, page, "form[enctype]", {"files": ("t.ipynb", notebook(term))})
            assert sent.url.startswith(f"{url}/receipt/") and "is received" in sent.text
            large = send_form(session, page, "form[enctype]", {"files": ("t", bytes(30 * 2**20))})
            assert "limit of 25 MB" in large.text
            assert requests.get(address.replace(url, server.address)).status_code == 403
        assert session.get(address).status_code == 502  # which Caddy logs

    logs = (tmp_path / "program.log").read_text() + (term / "serve.log").read_text()
    assert "502" in logs and address.rpartition("=")[2] not in logs


def test_the_manuals_backup_can_be_served(term, tmp_path):
    needed(shutil.which("sqlite3"))
    script = from_manual("sh", ".backup").replace("/srv/backup", str(tmp_path / "backup"))
    session = requests.Session()
    with serving(term) as server:
        session.get(link(term, "ann", server.address))
        page = session.get(f"{server.address}/assignment/tiny")
        sent = send_form(session, page, "form[enctype]", {"files": ("t.ipynb", notebook(term))})
        subprocess.run(["sh", "-ec", script], cwd=term, check=True)
    shutil.rmtree(term)

    (copy,) = (tmp_path / "backup").iterdir()
    with serving(copy) as restored:
        receipt = sent.url.replace(server.address, restored.address)
        until(lambda: "2 of 2 public cases passed" in session.get(receipt).text)
