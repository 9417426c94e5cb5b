"""The comments that markers can use again. Each line of a saved comment is one."""

import sqlite3
from collections import Counter
from dataclasses import dataclass

KEYS = 9
MOST_OFFERED = 200


@dataclass(frozen=True, slots=True)
class Comment:
    text: str
    key: int | None  # the first comments that were ever saved have a shortcut, and keep it


def comments_on(db: sqlite3.Connection, question: str) -> list[Comment]:
    """Those with a key, then the commonest. Undone marks count too, so that no key ever moves."""
    rows = db.execute(
        """SELECT comment, count(DISTINCT action) FROM marks WHERE question = ? AND comment != ''
        GROUP BY comment ORDER BY min(id)""",
        (question,),
    ).fetchall()
    uses: Counter[str] = Counter()
    for comment, times in rows:
        for line in filter(None, map(str.strip, comment.split("\n"))):
            uses[line] += times
    keyed = {text: key for key, text in enumerate(list(uses)[:KEYS], 1)}
    texts = dict.fromkeys([*keyed, *(text for text, _ in uses.most_common(MOST_OFFERED))])
    return [Comment(text, keyed.get(text)) for text in texts]
