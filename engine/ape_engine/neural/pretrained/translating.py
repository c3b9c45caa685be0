"""A backbone as an MT engine."""

from collections.abc import Callable
from functools import partial

from ape_engine.neural.conventions import Conventions
from ape_engine.neural.devices import find_device
from ape_engine.neural.pretrained.adapter import Adapter
from ape_engine.neural.pretrained.families import spelling_of
from ape_engine.neural.pretrained.model import AdaptedModel
from ape_engine.neural.pretrained.store import Backbone
from ape_engine.neural.rewriter import Rewriter
from ape_engine.neural.search import Search


def backbone_translator(backbone: Backbone, source: str, target: str) -> Callable[[list[str]], list[str]]:
    adapter = Adapter(backbone, 0, Conventions(source), Conventions(target), ("", ""))
    model = adapter.fresh_model(find_device())
    model.write_only(spelling_of(backbone, 1, (source, target)).writable())
    return partial(_translate, model, adapter.rewriter(model))


def _translate(model: AdaptedModel, rewriter: Rewriter, sources: list[str]) -> list[str]:
    with model.translating():
        return rewriter.translate(sources, Search())
