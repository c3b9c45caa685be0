"""A job from opening to saving, by keyboard."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from ape_app.dialogs.forms import LanguagesDialog, ProfileChoice
from ape_app.grid.model import Column
from ape_engine import PostEditor
from ape_engine.formats.document import read_document
from ape_engine.formats.plain import read_lines, write_lines
from ape_engine.profile.home import ensure_profile, existing_profile
from ape_engine.text.segment import Status
from desktop import ROWS, write_job


def logged(name="default"):
    with existing_profile(name).open_log() as log:
        return log.execute("SELECT mt, pe, edits FROM entries ORDER BY id").fetchall()


def test_a_whole_job_by_keyboard(start):
    app, before = start(write_job()), Path("job.xlf").read_bytes()
    assert app.box.segment == "%s hat die Akte geöffnet."
    app.press("Alt+1")
    assert app.box.segment == ROWS[0][1]
    app.retype("Akte", "Datei")
    app.press("Ctrl+Return")
    app.settle()
    if "Akte" in app.box.segment:
        app.retype("Akte", "Datei")
    app.press("Ctrl+Return")
    app.settle()
    assert (app.job.position, app.box.segment) == (2, "Drucken Sie die Datei jetzt.")
    assert [app.cell(5, Column.AFTER), app.cell(5, Column.STATUS)] == [
        "Speichern Sie die Datei jetzt.",
        "◆ APE",
    ]
    assert "just gained" in app.message
    app.save()
    assert "•" not in app.window.windowTitle()
    app.press("Ctrl+Q")

    after = Path("job.xlf").read_bytes()
    assert after.split(b"\r\n")[-2:] == before.split(b"\r\n")[-2:]
    statuses = [each.status for each in read_document(Path("job.xlf")).segments]
    assert statuses == [Status.CONFIRMED] * 2 + [Status.MT] * 5
    first, second = logged()
    assert first[:2] == (ROWS[0][1], "% s hat die Datei geöffnet.")
    assert '"repair", false]' in first[2]
    assert second[:2] == (ROWS[1][1], "Speichern Sie die Datei jetzt.")

    again = start("job.xlf")
    assert (again.job.position, again.job.finished) == (2, 2)
    assert [again.cell(row, Column.BEFORE) for row in range(3)] == [mt for _, mt in ROWS[:3]]
    assert again.cell(2, Column.STATUS) == "◆ APE"


def test_typed_text_is_never_overwritten_even_after_saving(start):
    app = start(write_job())
    app.editing.go_to(5)
    app.type("Bitte: ")
    app.editing.go_to(1)
    app.retype("Akte", "Datei")
    app.press("Ctrl+Return")
    app.settle()
    typed = f"Bitte: {ROWS[5][1]}"
    assert app.cell(5, Column.AFTER) == typed
    app.save()
    app.quit()
    again = start("job.xlf")
    assert [again.cell(5, column) for column in (Column.BEFORE, Column.AFTER)] == [ROWS[5][1], typed]


def test_a_refusal_outlasts_saving_though_it_leaves_the_raw_mt(start):
    app = start(write_job())
    app.press("Alt+1")
    app.save()
    app.quit()
    assert start("job.xlf").box.segment == ROWS[0][1]


def test_saving_with_no_change_gives_the_same_bytes(start):
    app, before = start(write_job(rows=ROWS[1:])), Path("job.xlf").read_bytes()
    app.save()
    assert Path("job.xlf").read_bytes() == before


KILLED = """
import os, signal, sys
from pathlib import Path
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from ape_app.main import start

application = QApplication([])
editing = start([Path("job.xlf")]).editing
while not editing.is_ready:
    QTest.qWait(20)
editing.go_to(1)
QTest.keyClicks(editing.pane.target, "Erst: ")
editing.confirm()
QTest.keyClicks(editing.pane.target, "Halb getip")
os.kill(editing.job.clerk.child.processId(), signal.SIGKILL)
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_after_a_kill_the_next_start_restores_all_work(start):
    before = Path(write_job()).read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    assert Path("job.xlf").read_bytes() == before
    app = start()
    app.settle()
    assert (app.job.position, app.box.segment) == (2, f"Halb getip{ROWS[2][1]}")
    assert app.cell(1, Column.STATUS).startswith("✓")
    assert [pe for _, pe, _ in logged()] == [f"Erst: {ROWS[1][1]}"]
    app.save()
    assert b"Halb getip" in Path("job.xlf").read_bytes()


def test_work_survives_the_death_of_the_process_that_saves_it(start):
    app = start(write_job())
    app.type("Neu ")
    app.job.clerk.child.kill()
    app.answer("Reopen the job")
    app.settle()
    app.save()
    assert b"Neu %s" in Path("job.xlf").read_bytes()


def test_closing_with_unsaved_work_asks(start, home):
    app = start(write_job())
    app.type("Geheimnis ")
    app.press("Ctrl+Q")
    assert "unsaved changes in 1 segment" in app.answer("Cancel")
    assert app.window.isVisible()
    app.press("Ctrl+W")
    app.answer("Discard")
    assert not any(b"Geheimnis" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    app.press("Return")  # the first of the recent jobs
    app.settle()
    app.type("Neu ")
    app.press("Ctrl+Q")
    app.answer("Save")
    app.until(app.window.isHidden)
    assert b'<target state="needs-review-translation">Neu %s' in Path("job.xlf").read_bytes()


def test_a_file_that_changed_on_disk_is_not_overwritten_silently(start):
    app = start(write_job())
    app.type("Neu ")
    theirs = Path(write_job(rows=ROWS[:2])).read_bytes()
    app.press("Ctrl+S")
    assert "changed by another program" in app.answer("Save as…")
    dialog = app.dialog(QFileDialog)
    dialog.filesSelected.emit([str(Path("mine.xlf").resolve())])
    dialog.reject()
    app.until(lambda: app.window.windowTitle().startswith("mine.xlf –"))
    assert Path("job.xlf").read_bytes() == theirs
    assert len(read_document(Path("mine.xlf")).segments) == len(ROWS)
    assert app.window.preferences.recent[0][0].endswith("mine.xlf")


@pytest.mark.parametrize(
    ("data", "message"), [(b"<xliff><file>", "well-formed"), (b"%PDF", "is a PDF"), (None, "no such")]
)
def test_a_bad_file_gives_a_dialog_and_editing_goes_on(data, message, start):
    app, dropped = start(write_job()), QMimeData()
    if data:
        Path("bad.xlf").write_bytes(data)
    dropped.setUrls([QUrl.fromLocalFile(str(Path("bad.xlf").resolve()))])
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *buttons))
    assert message in app.answer("OK")
    app.type("Weiter ")
    assert app.cell(0, Column.AFTER).startswith("Weiter ")


def test_a_broken_model_gives_one_dialog_and_editing_goes_on(start):
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn("a", "b", "c")
    shelf = existing_profile("default").folder / "models" / "en_Latn_US+de_Latn_DE"
    (shelf / "1").mkdir(parents=True)
    (shelf / "current").write_text("1")
    app = start(write_job())
    assert "You can go on editing" in app.answer("OK")
    app.press("Ctrl+Return")
    app.settle()
    assert (len(logged()), app.dialogs(QMessageBox)) == (2, [])


def test_one_file_is_open_in_one_window(start):
    start(write_job())
    assert "open in another window" in start("job.xlf", wait=False).answer("OK")


def test_with_several_clients_it_asks_for_the_profile_once(start):
    ensure_profile("acme")
    app = start(write_job(), wait=False)
    choice = app.dialog(ProfileChoice)
    choice.accept()
    assert "cannot name a profile" in choice.problem.text()
    choice.name.setCurrentText("Globex")
    choice.accept()
    app.settle()
    app.editing.confirm()
    app.settle()
    assert (len(logged("Globex")), logged("acme")) == (1, [])
    app.quit()
    assert start("job.xlf").job.assignment.profile.name == "Globex"


def test_plain_lines_are_saved_beside_their_mt(start):
    write_lines(Path("job.src"), ["Open it.", "Close it."])
    write_lines(Path("job.mt"), ["Auf.", "Zu."])
    app = start("job.mt", wait=False)
    languages = app.dialog(LanguagesDialog)
    languages.source.setText("en")
    languages.target.setText("de")
    languages.accept()
    app.settle()
    app.activate()
    app.type("Mach ")
    app.press("Ctrl+Return")
    app.save()
    app.quit()
    assert [read_lines(Path(name)) for name in ("job.mt", "job.pe")] == [
        ["Auf.", "Zu."],
        ["Mach Auf.", "Zu."],
    ]
    assert start("job.src", "job.mt").job.finished == 1


def test_the_sample_teaches_in_two_confirmations_and_leaves_the_clients_alone(start, home):
    app = start()
    assert QApplication.focusWidget() is app.window.welcome.sample
    app.press("Space")
    for _ in range(2):
        app.settle()
        app.retype("platz", "bereich")
        app.press("Ctrl+Return")
    app.settle()
    assert "Arbeitsbereich" in app.box.segment
    assert not (home / "profiles").exists()


def test_the_window_loads_neither_torch_nor_numpy():
    check = "import sys, ape_app.main; assert not {'torch', 'numpy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


COPIED = """
from PySide6.QtWidgets import QApplication
from ape_app.segment_edit import SegmentEdit
application, box = QApplication([]), SegmentEdit("Target")
box.setPlainText("Datei")
box.selectAll()
box.copy()
print(application.clipboard().mimeData().formats())
"""


def test_copied_text_is_plain_and_does_not_crash_the_exit():
    result = subprocess.run([sys.executable, "-c", COPIED], capture_output=True, text=True)
    assert (result.returncode, "text/plain" in result.stdout, "html" in result.stdout) == (0, True, False)
