"""Serving the site: on loopback, or behind a proxy that provides TLS."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from autograder.config.site import SITE_FILE, SiteSettings, is_loopback
from autograder.errors import InputError
from autograder.web.server import address_of, listen, run
from autograder.web.site.app import create_site_app
from autograder.web.site.state import Site
from autograder.workers.pool import usable_cores


def serve(
    folder: Path, host: str, port: int, jobs: int | None, announce: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C. Port 0 is any free one."""
    site = Site(folder, jobs or usable_cores())
    _require_tls(host, site.settings)
    app = create_site_app(site)
    try:
        only_server = FileLock(site.term.results / ".serving").acquire(blocking=False)
    except Timeout:
        problem = "Another `triage serve` is running for it."
        raise InputError(str(site.term.root), problem, "Stop that one first.") from None
    with only_server, listen(host, port) as listener, closing(site):
        site.start()
        local = f"{address_of(listener)}{site.settings.prefix}/"
        address = f"{local} as {site.settings.url}/" if site.settings.url else local
        run(app, listener, lambda: announce(address), **_options(site.settings, host))


def _require_tls(host: str, settings: SiteSettings) -> None:
    if not (is_loopback(host) or (settings.has_tls and settings.proxy)):
        raise InputError(
            f"--host {host}",
            "Without TLS, anyone on that network could read sign-ins and grades.",
            f"Put a proxy with TLS in front, and give its https `url` in {SITE_FILE}. If it is on "
            "another machine, give that address as `proxy`; otherwise leave out --host.",
        )


def _options(settings: SiteSettings, host: str) -> dict[str, Any]:
    return {
        "threads": 16,
        "connection_limit": 800,
        "asyncore_use_poll": True,
        "channel_timeout": 60,
        "url_prefix": settings.prefix,
        "trusted_proxy": settings.proxy or ("::1" if ":" in host else "127.0.0.1"),
        "trusted_proxy_headers": {"x-forwarded-proto"},
    }
