"""The APE Desk engine."""

from typing import TYPE_CHECKING

from ape_engine.errors import ApeError
from ape_engine.text.edits import Edit, Suggestion, apply_edits
from ape_engine.text.segment import Term, Triplet

if TYPE_CHECKING:
    from ape_engine.editor import PostEditor

__all__ = ["ApeError", "Edit", "PostEditor", "Suggestion", "Term", "Triplet", "apply_edits"]


def __getattr__(name: str) -> object:
    """The editor brings numpy and SQLite along, which a program that only reads files can do without."""
    if name != "PostEditor":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ape_engine.editor import PostEditor

    return PostEditor
