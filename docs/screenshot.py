"""Takes the README's picture.

xvfb-run -s "-screen 0 1366x768x24" python docs/screenshot.py docs/desktop.png
"""

import os
import sys
from tempfile import TemporaryDirectory

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ape_app.main import dress, start


def settle(window) -> None:
    QTest.qWait(300)
    while not window.editing.is_ready or window.editing.job.is_suggesting:
        QTest.qWait(300)


with TemporaryDirectory() as folder:
    os.environ["APE_HOME"] = folder
    dress(application := QApplication([]))
    window = start([])
    window.files.open_sample()
    box = window.editing.pane.target
    for _ in range(2):
        settle(window)
        if (place := box.segment.find("platz")) >= 0:
            box.select(place, place + len("platz"))
            QTest.keyClicks(box, "bereich")
        window.editing.confirm()
    settle(window)
    QTest.qWait(500)
    window.grab().save(sys.argv[1])
    window.editing.job.discard()
    window.close()
