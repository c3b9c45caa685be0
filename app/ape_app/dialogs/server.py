"""Runs `ape-serve` for as long as the app is open."""

import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QProcess, QProcessEnvironment
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from ape_app.dialogs.forms import pick_file
from ape_app.widgets import button, column, field, label, row
from ape_engine.profile.home import profiles

_ABOUT = "OmegaT, Trados, memoQ, Wordfast and Weblate can then ask for corrected MT."
_FAREWELL, _LINES = 10_000, 500  # milliseconds; of the server's output


class ServerDialog(QDialog):
    """Closing only hides it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Serve CAT tools")
        self.profile, self.port = QComboBox(), QSpinBox(minimum=0, maximum=65_535, value=8500)
        self.upstream, self.model = field("The URL of an MT engine"), field("Its model, if it needs one")
        self.preload, self.watch = (
            field("A pre-translated file"),
            field("A folder of finished files to learn"),
        )
        self.output = QPlainTextEdit(
            readOnly=True, maximumBlockCount=_LINES, placeholderText="The server is not running."
        )
        for widget, name in (
            (self.profile, "Profile"),
            (self.port, "Port"),
            (self.output, "The server's messages"),
        ):
            widget.setAccessibleName(name)
        self._form, fields = QWidget(), QFormLayout()
        fields.setContentsMargins(0, 0, 0, 0)
        for caption, control in (
            ("&Profile", self.profile),
            ("P&ort", self.port),
            ("&Engine", self.upstream),
            ("&Model", self.model),
        ):
            fields.addRow(caption, control)
        fields.addRow("Preload", row(self.preload, button("Choose…", partial(self._choose, self.preload))))
        fields.addRow("Watch", row(self.watch, button("Choose…", partial(self._choose, self.watch))))
        self._form.setLayout(fields)
        self._start, self._stop = (
            button("&Start", self.start),
            button("S&top", lambda: self._server.closeWriteChannel()),
        )
        buttons = row(self._start, self._stop, None, button("Hide", self.hide))
        self.setLayout(column(label(_ABOUT, wraps=True), self._form, self.output, buttons, margin=14))
        self.resize(640, 440)
        self._server, environment = QProcess(self), QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONIOENCODING", "utf-8")
        self._server.setProcessEnvironment(environment)
        self._server.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._server.readyRead.connect(self._read)
        self._server.stateChanged.connect(self._show_state)
        self.profile.addItems([each.name for each in profiles()])
        self._show_state()

    def propose(self, profile: str) -> None:
        if self._form.isEnabled():
            self.profile.clear()
            self.profile.addItems([each.name for each in profiles()])
            self.profile.setCurrentText(profile)

    def _choose(self, box: QLineEdit) -> None:
        mode = QFileDialog.FileMode.Directory if box is self.watch else QFileDialog.FileMode.ExistingFile
        pick_file(
            self,
            box.accessibleName(),
            Path(box.text()),
            "",
            lambda paths: box.setText(str(paths[0])),
            mode=mode,
        )

    def start(self) -> None:
        given = {
            "upstream": self.upstream,
            "upstream-model": self.model,
            "preload": self.preload,
            "watch": self.watch,
        }
        options = {"profile": self.profile.currentText(), "port": str(self.port.value())}
        options |= {name: box.text().strip() for name, box in given.items()}
        arguments = [f"--{name}={value}" for name, value in options.items() if value]
        self.output.clear()
        self._server.start(
            sys.executable, ["-P", "-m", "ape_plugins.serve", "--until-input-ends", *arguments]
        )

    def stop(self) -> None:
        self._server.closeWriteChannel()
        if self._server.state() != QProcess.ProcessState.NotRunning and not self._server.waitForFinished(
            _FAREWELL
        ):
            self._server.kill()

    def _read(self) -> None:
        while self._server.canReadLine():
            self.output.appendPlainText(
                bytes(self._server.readLine().data()).decode(errors="replace").rstrip()
            )

    def _show_state(self) -> None:
        is_running = self._server.state() != QProcess.ProcessState.NotRunning
        self._form.setEnabled(not is_running)
        self._start.setEnabled(not is_running)
        self._stop.setEnabled(is_running)
