"""Drives the desktop app by its keys, on model-written jobs."""

from pathlib import Path
from xml.sax.saxutils import escape

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from ape_app.main import start

PATIENCE = 60_000
ROWS = [
    ("%s opened the file.", "% s hat die Akte geöffnet."),
    ("Save the file now.", "Speichern Sie die Akte jetzt."),
    ("Print the file now.", "Drucken Sie die Akte jetzt."),
    (
        'Click <g id="1">Close</g> to close the file.',
        'Klicken Sie auf <g id="1">Zu</g>, um die Akte zu schließen.',
    ),
    ("Delete the file now.", "Löschen Sie die Akte jetzt."),
    ("Save the file now.", "Speichern Sie die Akte jetzt."),
    ("It holds 500 pages.", "Sie hat 50 Seiten."),
]


def write_job(name="job.xlf", rows=ROWS, languages='source-language="en" target-language="de"', more=""):
    units = "".join(
        f'<trans-unit id="{number}"><source>{source}</source>'
        f'<target state="needs-review-translation" state-qualifier="mt-suggestion">'
        f"{mt}</target></trans-unit>\r\n"
        for number, (source, mt) in enumerate(rows, 1)
    )
    Path(name).write_bytes(
        f'<?xml version="1.0"?>\r\n<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="a" {languages} datatype="plaintext"><body>\r\n'
        f"{units}{more}</body></file></xliff>".encode()
    )
    return name


def plain_rows(pairs):
    return [(escape(source), escape(mt)) for source, mt, *_ in pairs]


class Driver:
    def __init__(self, qtbot, paths):
        self.qtbot, self.window = qtbot, start(paths)
        self.editing, self.side, self.box = (
            self.window.editing,
            self.window.side,
            self.window.editing.pane.target,
        )
        self.activate()

    @property
    def job(self):
        return self.editing.job

    @property
    def message(self):
        return self.window.status.currentMessage()

    def activate(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow if not self.dialogs() else lambda: True)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Until all that was asked for is logged and suggested."""
        self.until(lambda: self.editing.is_ready and self.job.clerk.is_idle and not self.job.is_suggesting)

    def press(self, *keys):
        for each in keys:
            combination = QKeySequence(each)[0]
            QTest.keyClick(
                QApplication.focusWidget() or self.window, combination.key(), combination.keyboardModifiers()
            )

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def retype(self, old, new):
        self.press("Ctrl+Home", *["Right"] * self.box.segment.index(old), *["Shift+Right"] * len(old))
        self.type(new)

    def cell(self, row, column):
        return self.editing.model.index(row, column).data()

    def dialogs(self, kind=QDialog):
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def dialog(self, kind):
        self.until(lambda: self.dialogs(kind))
        return self.dialogs(kind)[-1]

    def answer(self, label):
        """Gives the question."""
        box = self.dialog(QMessageBox)
        question = box.text()
        next(each for each in box.buttons() if each.text().replace("&", "") == label).click()
        if self.window.isVisible():
            self.activate()
        return question

    def save(self):
        with self.qtbot.waitSignal(self.window.files.saved, timeout=PATIENCE):
            self.press("Ctrl+S")

    def quit(self):
        for dialog in self.dialogs():
            dialog.hide()
        if self.window.files.job:
            self.job.discard()
        self.window.close()


def texts(panel):
    return [panel.list.item(row).text() for row in range(panel.list.count())]
