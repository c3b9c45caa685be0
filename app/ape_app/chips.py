"""A segment as a Qt document, in which each inline code is one picture: it can move, but not break."""

import re
from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtCore import QLocale, QPointF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPolygonF,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)

from ape_app.marks import Mark, style_of
from ape_app.theme import colours
from ape_engine.text.codes import CODE, CODE_RANGE, Kind, kind_of, number_of

# Besides codes, these are the characters that a Qt document would change or take for its own.
_CHIP = re.compile(f"([{CODE_RANGE}\r\u2029\ufffc\ufdd0\ufdd1])")
_OBJECT, _PARAGRAPH = "\ufffc", "\u2029"
_SHARPNESS = 3  # pixels of a chip's picture for each point of the screen


@lru_cache(maxsize=64)
def is_right_to_left(language: str) -> bool:
    return QLocale(language.replace("-", "_")).textDirection() == Qt.LayoutDirection.RightToLeft


def fill(document: QTextDocument, text: str, language: str, marks: Iterable[Mark] = ()) -> None:
    document.clear()
    cursor, block = QTextCursor(document), QTextBlockFormat()
    directions = Qt.LayoutDirection
    block.setLayoutDirection(directions.RightToLeft if is_right_to_left(language) else directions.LeftToRight)
    cursor.setBlockFormat(block)
    insert(cursor, text, is_right_to_left(language))
    for start, end, operation in marks:
        selecting(document, text, start, end).mergeCharFormat(style_of(operation))


def insert(cursor: QTextCursor, text: str, mirrored: bool) -> None:
    document = cursor.document()
    cursor.beginEditBlock()
    cursor.removeSelectedText()
    for number, part in enumerate(_CHIP.split(text)):
        if number % 2 == 0:
            cursor.insertText(part, QTextCharFormat())
            continue
        picture, chip = (
            _picture(part, document.defaultFont().toString(), colours().chip, mirrored),
            QTextImageFormat(),
        )
        chip.setName(f"chip:{ord(part)}")
        chip.setWidth(picture.width() / _SHARPNESS)
        chip.setHeight(picture.height() / _SHARPNESS)
        chip.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        document.addResource(QTextDocument.ResourceType.ImageResource.value, QUrl(chip.name()), picture)
        cursor.insertImage(chip)
    cursor.endEditBlock()


def text_of(document: QTextDocument, start: int = 0, end: int | None = None) -> str:
    """Between two of Qt's positions. `toPlainText` would turn no-break spaces into spaces."""
    cursor = QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(document.characterCount() - 1 if end is None else end, QTextCursor.MoveMode.KeepAnchor)
    text, *rest = cursor.selectedText().replace(_PARAGRAPH, "\n").split(_OBJECT)
    for part in rest:
        cursor.setPosition(start + position_of(text, len(text)) + 1)
        name = cursor.charFormat().toImageFormat().name()
        text += (chr(int(name.removeprefix("chip:"))) if name else _OBJECT) + part
    return text


def position_of(text: str, index: int) -> int:
    """Qt counts UTF-16 units, and one for a chip."""
    return len(CODE.sub(" ", text[:index]).encode("utf-16-le", "surrogatepass")) // 2


def selecting(document: QTextDocument, text: str, start: int, end: int) -> QTextCursor:
    cursor = QTextCursor(document)
    cursor.setPosition(position_of(text, start))
    cursor.setPosition(position_of(text, end), QTextCursor.MoveMode.KeepAnchor)
    return cursor


@lru_cache(maxsize=256)
def _picture(character: str, font_name: str, colour: str, mirrored: bool) -> QImage:
    """The halves of a pair point at the words between them."""
    font = QFont()
    font.fromString(font_name)
    full = QFontMetricsF(font).height()
    font.setPointSizeF(font.pointSizeF() * 0.75)
    font.setBold(True)
    is_code = bool(CODE.match(character))
    label, kind = (
        (str(number_of(character)), kind_of(character)) if is_code else (f"{ord(character):X}", Kind.ALONE)
    )
    height, tip = round(full * 0.8), 0 if kind is Kind.ALONE else round(full * 0.3)
    width = round(QFontMetricsF(font).horizontalAdvance(label) + full * 0.35) + tip
    picture = QImage((width + 2) * _SHARPNESS, height * _SHARPNESS, QImage.Format.Format_ARGB32_Premultiplied)
    picture.fill(Qt.GlobalColor.transparent)
    outline = [(0, 0), (width - tip, 0), (width, height / 2), (width - tip, height), (0, height)]
    points_left = (kind is Kind.CLOSE) != mirrored
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(_SHARPNESS, _SHARPNESS)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawPolygon(
            QPolygonF([QPointF(1 + (width - x if points_left else x), y) for x, y in outline])
        )
        painter.setPen(Qt.GlobalColor.white)
        painter.setFont(font)
        body = QRectF(QPointF(1 + tip * points_left, 0), QSizeF(width - tip, height))
        painter.drawText(body, Qt.AlignmentFlag.AlignCenter, label)
    return picture
