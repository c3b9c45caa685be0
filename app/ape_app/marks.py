"""TER's edits as marks on two texts. Each kind has a line of its own, so that it reads without colour."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QColor, QTextCharFormat

from ape_app.job import Job
from ape_app.theme import colours
from ape_engine.text.codes import CODE
from ape_engine.text.ter import Operation, align

_LONGEST = 2_000  # characters; to align more would hold up typing


class Compared(StrEnum):
    MT_FINAL = "MT with final"
    MT_APE = "MT with APE"
    APE_FINAL = "APE with final"

    @property
    def titles(self) -> tuple[str, str]:
        return (
            "APE" if self is Compared.APE_FINAL else "Raw MT",
            "APE" if self is Compared.MT_APE else "APE or final text",
        )

    def texts(self, job: Job, index: int) -> tuple[str, str]:
        mt, ape, final = job.lines[index].mt, job.ape(index), job.work(index).text
        return ape if self is Compared.APE_FINAL else mt, ape if self is Compared.MT_APE else final


class Mark(NamedTuple):
    start: int
    end: int
    operation: Operation


class Difference(NamedTuple):
    before: tuple[Mark, ...] = ()
    after: tuple[Mark, ...] = ()
    ter: float | None = None  # in points


@lru_cache(maxsize=500)
def difference(before: str, after: str) -> Difference:
    if not before.strip() or not after.strip() or max(len(before), len(after)) > _LONGEST:
        return Difference()
    if before == after:
        return Difference(ter=0.0)
    found = align(CODE.sub(" ", before), CODE.sub(" ", after))
    old = (Mark(*found.hypothesis_spans[n], step.operation) for step in found.steps for n in step.hypothesis)
    new = (Mark(*found.reference_spans[n], step.operation) for step in found.steps for n in step.reference)
    return Difference(tuple(old), tuple(new), 100 * len(found.steps) / max(len(found.reference_spans), 1))


def style_of(operation: Operation) -> QTextCharFormat:
    style, lines, theme = QTextCharFormat(), QTextCharFormat.UnderlineStyle, colours()
    ground, underline = {
        Operation.INSERT: (theme.inserted, lines.SingleUnderline),
        Operation.DELETE: (theme.deleted, lines.NoUnderline),
        Operation.SUBSTITUTE: (theme.substituted, lines.DashUnderline),
        Operation.SHIFT: (theme.shifted, lines.NoUnderline),
    }[operation]
    style.setBackground(QColor(ground))
    style.setUnderlineStyle(underline)
    style.setFontStrikeOut(operation is Operation.DELETE)
    style.setFontOverline(operation is Operation.SHIFT)
    return style
