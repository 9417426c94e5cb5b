"""Personal links, and the sign-ins that they or the institution's provider start.

Only a digest of each secret is stored, so a copy of the file holds no link.
"""

import time
from datetime import timedelta
from secrets import token_urlsafe

from autograder.gradebook.attempts import digest_of
from autograder.site.database import Database

LINK_PATH = "/enter"
MOST_SIGN_INS = 20  # that one person has at a time


class SignIns:
    """People are given by `Person.id`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def cookie_key(self) -> bytes:
        return bytes(self._db.execute("SELECT secret FROM cookie_key").fetchone()[0])

    def new_link(self, person: str, lasts: timedelta) -> str:
        """What follows the site's address. Error logs give a request's path, but not its query."""
        return f"{LINK_PATH}?key={self._add('links', person, lasts)}"

    def owner_of_link(self, secret: str) -> str:
        return self._owner("links", secret)

    def start(self, person: str, lasts: timedelta) -> str:
        with self._db.transaction():
            self._db.execute(
                "DELETE FROM sign_ins WHERE digest IN (SELECT digest FROM sign_ins"
                " WHERE person = ? ORDER BY expires DESC LIMIT -1 OFFSET ?)",
                person,
                MOST_SIGN_INS - 1,
            )
            return self._add("sign_ins", person, lasts)

    def signed_in(self, secret: str) -> str:
        return self._owner("sign_ins", secret)

    def end(self, secret: str) -> None:
        self._db.execute("DELETE FROM sign_ins WHERE digest = ?", _digest(secret))

    def revoke(self, person: str) -> None:
        for table in ("links", "sign_ins"):
            self._db.execute(f"DELETE FROM {table} WHERE person = ?", person)

    def _add(self, table: str, person: str, lasts: timedelta) -> str:
        secret, expires = token_urlsafe(24), time.time() + lasts.total_seconds()
        self._db.execute(f"INSERT INTO {table} VALUES (?, ?, ?)", _digest(secret), person, expires)
        return secret

    def _owner(self, table: str, secret: str) -> str:
        """Empty when the secret is unknown or has expired."""
        query = f"SELECT person FROM {table} WHERE digest = ? AND expires > ?"
        row = self._db.execute(query, _digest(secret), time.time()).fetchone()
        return row[0] if row else ""


def _digest(secret: str) -> str:
    return digest_of(secret.encode())
