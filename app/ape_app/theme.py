"""The light and the dark colours."""

from dataclasses import dataclass
from enum import StrEnum

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication


class Theme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


@dataclass(frozen=True, slots=True)
class Colours:
    window: str
    base: str
    text: str
    faint: str  # text of less weight
    line: str
    accent: str
    current: str  # the ground of the current row
    inserted: str
    deleted: str
    substituted: str
    shifted: str
    chip: str
    good: str
    warning: str


LIGHT = Colours(
    *("#f3f4f6", "#ffffff", "#1b1f24", "#5f6873", "#d5d9df", "#1f62c4", "#e4eefc"),
    *("#c9f0d2", "#ffd9d9", "#ffeab0", "#e2d9ff", "#6b4fbb", "#187339", "#b3401a"),
)
DARK = Colours(
    *("#26292e", "#1b1d21", "#e4e7eb", "#9aa3ae", "#3c4149", "#6ea8ff", "#24364f"),
    *("#1f4d2e", "#5c2629", "#574616", "#3d3270", "#7a62c7", "#62cf88", "#ff9a73"),
)


def colours() -> Colours:
    return DARK if QGuiApplication.palette().base().color().lightness() < 128 else LIGHT


def apply_theme(theme: Theme) -> None:
    is_system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if theme is Theme.DARK or (theme is Theme.SYSTEM and is_system_dark) else LIGHT
    palette, role = QPalette(QColor(chosen.window)), QPalette.ColorRole
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText
    for colour, roles in (
        (chosen.window, (role.Window, role.Button, role.AlternateBase)),
        (chosen.base, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (chosen.text, texts),
        (chosen.faint, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    QApplication.setPalette(palette)
    palette.setColor(role.Highlight, QColor(chosen.current))
    palette.setColor(role.HighlightedText, QColor(chosen.text))
    QApplication.setPalette(palette, "QListWidget")  # type: ignore[arg-type]
