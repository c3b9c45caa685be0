"""`ape-desktop [FILE]`"""

import argparse
import gc
import sys
import traceback
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from types import TracebackType

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ape_app.journal import Journal
from ape_app.preferences import Preferences
from ape_app.widgets import complain
from ape_app.window import Window
from ape_engine.errors import ApeError
from ape_engine.profile.home import existing_profile


def dress(application: QApplication) -> None:
    application.setApplicationName("APE Desk")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("ape_resources").joinpath("desktop", "icon.svg"))))
    # A full collection walks every segment of a large job, and would hold up a keystroke.
    gc.freeze()
    gc.set_threshold(5_000, 10, 1_000)


def start(paths: list[Path], profile: Path | None = None) -> Window:
    """With no paths, a job that was open when the app was killed comes back."""
    window = Window()
    if paths := paths or _abandoned(window.preferences):
        window.files.open(paths, profile)
    window.show()
    return window


def _abandoned(preferences: Preferences) -> list[Path]:
    paths = [Path(name) for job in preferences.recent[: preferences.is_open] for name in job]
    with suppress(ApeError):  # another window may have it
        if paths and all(map(Path.is_file, paths)):
            Journal(paths).close()
            return paths
    return []


def main() -> None:
    parser = argparse.ArgumentParser(
        "ape-desktop", description="Post-edit MT side by side, and teach APE Desk."
    )
    parser.add_argument("file", nargs="?", type=Path, help="an XLIFF or TMX file, or a source as plain lines")
    parser.add_argument("mt", nargs="?", type=Path, help="the MT of a plain source")
    parser.add_argument("--profile", "-p", metavar="NAME", help="the client or domain")
    arguments = parser.parse_args()
    try:
        profile = existing_profile(arguments.profile).folder if arguments.profile else None
    except ApeError as error:
        parser.exit(1, f"Error: {error}\n")
    application = QApplication(sys.argv[:1])
    dress(application)
    window = start([path for path in (arguments.file, arguments.mt) if path], profile)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(kind, error, trace)
        complain(window, f"APE Desk met a fault of its own ({kind.__name__}: {error}). Your work is kept.")

    sys.excepthook = report
    sys.exit(application.exec())
