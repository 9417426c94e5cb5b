"""What a file's name says about it. Paths are relative and POSIX."""

import re

_CHECKPOINTS = ".ipynb_checkpoints"
# What tools leave behind. otter's log is a pickle, so it must never reach anything that loads it.
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX|__pycache__|__zip_filename__|node_modules|site-packages|venv|Thumbs\.db"
    r"|desktop\.ini|(\._|\.~|~\$)[^/]*"
    # Hidden files, but not a notebook, nor the folder of someone whose first name is a full stop.
    r"|\.(?!ipynb_checkpoints(/|$)|[^/]*ipynb$|\.(/|$))[^/ ]+)(/|$)"
    r"|\.(pyc|otter)$|:Zone\.Identifier$",
    re.IGNORECASE,
)
_DOCUMENTS = (".pdf", ".html", ".htm", ".mhtml", ".doc", ".docx", ".odt", ".pages", ".rtf")
_ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".tgz", ".tar.gz")
_EXTENSIONS = re.compile(r"(?i)(\.(ipynb|py|txt|json|zip|tar)){0,8}\.[a-z][a-z0-9]*$|\.7z$")


def is_clutter(path: str) -> bool:
    return bool(_CLUTTER.search(path))


def is_checkpoint(path: str) -> bool:
    return _CHECKPOINTS in path.split("/")


def is_notebook(path: str) -> bool:
    return ".ipynb" in path.rpartition("/")[2].lower() and not (
        is_script(path) or is_document(path)
    )


def is_script(path: str) -> bool:
    return path.lower().endswith((".py", ".py.txt"))


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def is_document(path: str) -> bool:
    """Something that people hand in as their work, but that holds no code we can run."""
    return path.lower().endswith(_DOCUMENTS + _ARCHIVES)


def stem(name: str) -> str:
    """The name without its extensions: `ada.quill.ipynb.txt` gives `ada.quill`."""
    return _EXTENSIONS.sub("", name) or name
