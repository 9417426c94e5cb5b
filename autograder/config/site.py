"""`site.yaml`: where the site is, and how people sign in. A site on loopback needs none."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from autograder.config import ExistingPath
from autograder.config.reading import read_yaml, strict

SITE_FILE = "site.yaml"
LARGEST_UPLOAD_MB = 100


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_url(text: str) -> str:
    """An address that a secret may be sent to. Raises ValueError."""
    parts = urlsplit(text.strip())
    is_plain = not (parts.query or parts.fragment or parts.username or parts.port == 0)
    if not (parts.scheme in ("http", "https") and parts.hostname and is_plain):
        raise ValueError(f"`{text}` is not a site's address. Write it as https://host.example.edu.")
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        raise ValueError(f"Anyone on the way to `{text}` could read a sign-in. Use https.")
    return parts.geturl().rstrip("/")


Url = Annotated[str, AfterValidator(checked_url)]


@strict
@dataclass(frozen=True, kw_only=True)
class Provider:
    """The institution's sign-in: OpenID Connect, JupyterHub, or any other OAuth 2 server."""

    issuer: Url | None = None
    jupyterhub: Url | None = None
    authorize_url: Url | None = None
    token_url: Url | None = None
    user_url: Url | None = None
    client_id: str
    secret_file: ExistingPath
    scope: str = ""
    claim: str = ""  # the field of the provider's answer that the roster also has
    name: str = "your institution"

    def __post_init__(self) -> None:
        own = [self.authorize_url, self.token_url, self.user_url]
        if [*map(bool, (self.issuer, self.jupyterhub, any(own)))].count(True) != 1 or (
            any(own) and not all(own)
        ):
            raise ValueError(
                "It must name one provider. Give `issuer`, or `jupyterhub`, or all of "
                "`authorize_url`, `token_url` and `user_url`."
            )


@strict
@dataclass(frozen=True, kw_only=True)
class SiteSettings:
    url: Url | None = None  # as people type it
    proxy: Annotated[str, AfterValidator(lambda text: str(ip_address(text)))] | None = None
    upload_mb: Annotated[int, Field(ge=1, le=LARGEST_UPLOAD_MB)] = 25
    sign_in_hours: Annotated[float, Field(gt=0, le=24 * 31)] = 12
    oauth: Provider | None = None

    @property
    def has_tls(self) -> bool:
        return urlsplit(self.url or "").scheme == "https"

    @property
    def prefix(self) -> str:
        return urlsplit(self.url or "").path


def load_site_settings(root: Path) -> SiteSettings:
    path = root / SITE_FILE
    return read_yaml(path, SiteSettings) if path.exists() else SiteSettings()
