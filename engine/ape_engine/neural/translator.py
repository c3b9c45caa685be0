"""A model that was trained with an empty mt is a translation model, and can make synthetic MT."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ape_engine.neural.proposer import load_proposer
from ape_engine.neural.search import Search


def load_translator(folder: Path) -> Callable[[list[str]], list[str]]:
    return partial(load_proposer([folder]).rewriter.translate, how=Search())
