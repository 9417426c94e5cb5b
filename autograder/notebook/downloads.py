"""Data from the web, in a sandbox that has no network.

The build stores what the solution downloads among the course's files. Python's HTTP clients are
answered from there. Any other address is noted as an obstacle, and then fails as it would have.
"""

import hashlib
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from wrapt import register_post_import_hook, wrap_function_wrapper

from autograder.sandbox.obstacles import NETWORK

FOLDER = ".downloads"
TYPE_SUFFIX = ".type"  # of the file beside each download that holds its Content-Type

_USUAL_PORTS = {"http": 80, "https": 443}


def file_for(url: str) -> str:
    """The same for each spelling of an address. It does not reveal a key that the address holds."""
    parts = urlsplit(url)
    port = parts.port or _USUAL_PORTS.get(parts.scheme)
    plain = unquote(f"{parts.scheme}://{parts.hostname}:{port}{parts.path or '/'}?{parts.query}")
    name = re.sub(r"[^\w.-]", "_", unquote(parts.path.rpartition("/")[2]), flags=re.ASCII)[-60:]
    return f"{hashlib.sha256(plain.encode(errors='replace')).hexdigest()[:16]}-{name}".rstrip("-.")


class Downloads:
    def __init__(self, folder: str, note: Callable[[str], None]) -> None:
        self._folder, self._note = Path(folder, FOLDER), note

    def find(self, url: str) -> Path | None:
        if (path := self._folder / file_for(url)).exists():
            return path
        self._note(f"{NETWORK} {quote(url, safe='%/:=&?~#+!$,;@()*[]')}")
        return None

    def _answer(self, method: str, url: str) -> tuple[dict[str, str], bytes] | None:
        if method != "GET" or not (path := self.find(url)):
            return None
        body, kind = path.read_bytes(), Path(f"{path}{TYPE_SUFFIX}").read_text("latin-1")
        return {"Content-Type": kind, "Content-Length": str(len(body))}, body

    def for_urllib(self, real: Any, _: Any, args: Any, kwargs: Any) -> Any:
        """In place of `AbstractHTTPHandler.do_open`, which pandas and most data sets go through."""
        from http.client import HTTPResponse

        request = args[1]
        if not (answer := self._answer(request.get_method(), request.full_url)):
            return real(*args, **kwargs)
        head = "".join(f"{name}: {value}\r\n" for name, value in answer[0].items())
        stream = io.BytesIO(f"HTTP/1.1 200 OK\r\n{head}\r\n".encode("latin-1") + answer[1])
        response: Any = HTTPResponse(SimpleNamespace(makefile=lambda _: stream))  # type: ignore[arg-type]
        response.begin()
        response.url, response.msg = request.full_url, response.reason
        return response

    def for_urllib3(self, real: Any, pool: Any, args: Any, kwargs: Any) -> Any:
        """In place of `HTTPConnectionPool.urlopen`, which `requests` goes through."""
        from urllib3 import HTTPResponse

        given = dict(zip(("method", "url"), args, strict=False)) | kwargs
        path, port = (
            given["url"],
            "" if pool.port in (None, _USUAL_PORTS[pool.scheme]) else f":{pool.port}",
        )
        url = f"{pool.scheme}://{pool.host}{port}{path}" if path[:1] == "/" else path
        if not (answer := self._answer(given["method"], url)):
            return real(*args, **kwargs)
        preload = given.get("preload_content", True)
        return HTTPResponse(io.BytesIO(answer[1]), answer[0], 200, preload_content=preload)


def serve_downloads(folder: str, note: Callable[[str], None] = lambda _: None) -> Downloads:
    """From now on, in this process. Neither client is imported before the notebook asks for it."""
    downloads = Downloads(os.path.abspath(folder), note)
    register_post_import_hook(
        lambda module: wrap_function_wrapper(
            module, "AbstractHTTPHandler.do_open", downloads.for_urllib
        ),
        "urllib.request",
    )
    register_post_import_hook(
        lambda module: wrap_function_wrapper(
            module, "HTTPConnectionPool.urlopen", downloads.for_urllib3
        ),
        "urllib3.connectionpool",
    )
    return downloads
