"""A model that was trained with an empty mt is a translation model, and can make synthetic MT."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.neural.proposer import load_proposer
from ape_engine.neural.search import Search


def load_translator(folder: Path) -> Callable[[list[str]], list[str]]:
    rewriter = load_proposer([folder]).rewriter
    if not rewriter.description.translates:
        raise ApeError(
            f"{folder}: post-edits, and cannot translate. Train one on `ape corpus synthesise --blank`."
        )
    return partial(rewriter.translate, how=Search())
