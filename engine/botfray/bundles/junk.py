"""What people pack by accident."""

from collections.abc import Sequence

_JUNK = {
    "__macosx", ".ds_store", "thumbs.db", "desktop.ini",
    ".git", ".hg", ".svn", ".idea", ".vscode", ".env",
    "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints", ".venv",
}  # fmt: skip


def is_junk_name(name: str) -> bool:
    return name.lower() in _JUNK or name.startswith("._")


def junk_part(parts: Sequence[str], environments: set[str]) -> str | None:
    """The part of a path that makes it junk. `environments` are the folders of virtual ones."""
    path = ""
    for part in parts:
        path += f"{part}/"
        if is_junk_name(part) or path[:-1] in environments:
            return "macOS's ._ files" if part.startswith("._") else part
    return None
