"""The side panels, the statistics and the profile's dialogs."""

import csv
import re
from pathlib import Path

import httpx
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from ape_app.dialogs.forms import TermDialog
from ape_app.dialogs.profile import ProfileDialog
from ape_app.dialogs.retrain import RetrainDialog
from ape_app.dialogs.server import ServerDialog
from ape_app.dialogs.statistics import StatisticsDialog
from ape_app.grid.model import Column
from ape_app.statistics import Statistics
from ape_engine import PostEditor
from ape_engine.formats.document import read_document
from ape_engine.formats.tmx_export import write_tmx
from desktop import ROWS, plain_rows, texts, write_job
from toy_backbones import orders, write_marian

VERBS = {"Open": "Öffnen", "Copy": "Kopieren", "Send": "Senden", "Read": "Lesen", "Sign": "Signieren"}


def teach():
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn_many(
            (f"{en} the file now.", f"{de} Sie die Akte jetzt.", f"{de} Sie die Datei jetzt.")
            for en, de in VERBS.items()
        )


def click(parent, label):
    next(
        b for b in parent.findChildren(QPushButton) if b.isVisible() and b.text().replace("&", "") == label
    ).click()


def test_an_edit_shows_why_and_is_refused_alone_by_a_click_even_after_typing(start):
    teach()
    app = start(write_job())
    panel = app.side.edits
    repair, rule = texts(panel)
    assert "“Akte” → “Datei”" in rule
    assert "% sure. You made this change 5 times" in rule
    assert repair.startswith("1. ")
    panel.list.setCurrentRow(1)
    app.until(lambda: "You: Signieren Sie die Datei jetzt." in panel.examples.item(0).text())
    app.type("Achtung: ")
    box = panel.list.visualItemRect(panel.list.item(1))
    QTest.mouseClick(
        panel.list.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(box.left() + 10, box.center().y())
    )
    app.until(lambda: app.box.segment == "Achtung: %s hat die Akte geöffnet.")
    click(panel, "Accept")
    assert app.box.segment == "Achtung: %s hat die Datei geöffnet."


def test_never_suggest_this_is_one_action_and_the_profile_dialog_undoes_it(start):
    teach()
    app = start(write_job(rows=ROWS[1:]))
    app.press("Ctrl+Shift+N")
    app.settle()
    assert [app.cell(row, Column.AFTER) for row in range(2)] == [mt for _, mt in ROWS[1:3]]
    app.press("Ctrl+P")
    dialog = app.dialog(ProfileDialog)
    dialog.tabs.setCurrentIndex(1)
    rules = dialog.tables["rules"]
    app.until(rules.topLevelItemCount)
    rules.setCurrentItem(rules.topLevelItem(0))
    click(dialog, "Allow again")
    app.until(lambda: "Datei" in app.cell(1, Column.AFTER))
    dialog.accept()


def test_tm_matches_and_the_concordance(start):
    teach()
    app = start(write_job(rows=ROWS[1:]))
    app.until(lambda: app.side.matches.values)
    assert texts(app.side.matches)[0].startswith("8")
    best = app.side.matches.values[0]
    app.press("Ctrl+3")
    assert app.box.segment == best
    app.press("Ctrl+K")
    app.type("KOPIEREN sie")
    app.press("Return")
    app.until(lambda: texts(app.side.matches) == ["Copy the file now.\nKopieren Sie die Datei jetzt."])


def test_an_added_term_is_shown_and_checked_at_once(start):
    app = start(write_job(rows=ROWS[1:]))
    app.editing.pane.source.select(9, 13)
    app.press("Ctrl+T")
    dialog = app.dialog(TermDialog)
    dialog.target.setText("Datei")
    dialog.accept()
    app.until(lambda: texts(app.side.terms) == ["file → Datei"])
    app.until(lambda: "Datei" in app.editing.pane.warning.text())


def test_notes_and_limits_are_shown_and_a_comment_is_saved_once(start):
    unit = (
        '<trans-unit id="n" maxwidth="9" size-unit="char">'
        "<source>Go</source><target>Los</target><note>A button</note></trans-unit>"
    )
    app = start(write_job(rows=[], more=unit))
    app.press("Ctrl+M")
    app.type("Is <this> a verb?")
    app.press("Return")
    app.until(lambda: texts(app.side.notes) == ["At most 9 characters", "A button", "Is <this> a verb?"])
    app.save()
    app.save()
    assert sorted(read_document(Path("job.xlf")).notes(0)) == ["A button", "Translator: Is <this> a verb?"]


def test_a_qa_finding_jumps_to_its_place(start):
    app = start(write_job())
    app.press("Shift+F8")
    app.until(lambda: app.side.findings.values)
    app.side.findings.list.setCurrentRow(len(app.side.findings.values) - 1)
    app.press("Return")
    assert (app.job.position, app.box.selected_words()) == (6, "50")


def test_spelling_comes_from_an_installed_hunspell_dictionary(start, home):
    (home / "dictionaries").mkdir(parents=True)
    (home / "dictionaries" / "de_DE.aff").write_text("SET UTF-8\nTRY eitn\n")
    (home / "dictionaries" / "de_DE.dic").write_text("3\nSie\nhat\nSeiten\n")
    app = start(write_job(rows=[("Acme has 5 pages.", "Acme hat 5 Sieten.")]))
    app.press("F7")
    app.until(lambda: texts(app.side.spelling) == ["Sieten → Seiten"])
    app.press("Down", "Return")
    assert app.box.segment == "Acme hat 5 Seiten."


def test_statistics_count_what_ape_saved_and_export_text_as_text(start):
    teach()
    app = start(write_job("a&b.xlf", [ROWS[1], ("=1+1", "=1+1")]))
    app.retype("jetzt", "nun")
    app.press("Ctrl+Return", "Ctrl+I")
    figures = Statistics.of(app.job).figures
    assert (figures["Confirmed"], figures["Edits saved"]) == ("1 of 2 segments (50%)", "1 (50%)")
    dialog = app.dialog(StatisticsDialog)
    for kind in ("html", "csv"):
        dialog.export(Path(f"out.{kind}"), kind)
        app.until(Path(f"out.{kind}").exists)
    page = Path("out.html").read_text("utf-8")
    assert "a&amp;b.xlf" in page
    assert "<polyline" in page
    first, second = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (first["Edits from MT"], first["Edits from APE"], second["Source"]) == ("2", "1", "'=1+1")


def test_a_profile_imports_lists_and_forgets(start):
    write_tmx(Path("old.tmx"), [(ROWS[1][0], "Sichern Sie alles.")], "en", "de")
    Path("terms.csv").write_text("en,de\npage,Seite\n")
    app = start(write_job(rows=ROWS[1:]))
    app.press("Ctrl+P")
    dialog = app.dialog(ProfileDialog)
    dialog.add([Path("old.tmx").resolve(), Path("terms.csv").resolve()])
    app.until(lambda: "1 TM entry and 1 term" in dialog.summary.text() and dialog.keeper.is_idle)
    app.until(lambda: app.box.segment == "Sichern Sie alles.")
    table = dialog.tables["segments"]
    table.setCurrentItem(table.topLevelItem(0))
    click(dialog, "Forget")
    app.answer("Forget")
    app.until(lambda: app.box.segment == ROWS[1][1])
    dialog.accept()


def test_the_server_starts_and_stops_from_the_menu(start):
    teach()
    app = start(write_job())
    app.press("Ctrl+Shift+E")
    dialog = app.dialog(ServerDialog)
    dialog.port.setValue(0)
    dialog.preload.setText("job.xlf")
    click(dialog, "Start")
    app.until(lambda: "http://" in dialog.output.toPlainText())
    url = re.search(r"http://\S+", dialog.output.toPlainText())[0]
    asked = {"q": ROWS[1][0], "source": "en", "target": "de"}
    assert httpx.post(f"{url}/translate", json=asked, trust_env=False).json() == {
        "translatedText": "Speichern Sie die Datei jetzt."
    }
    app.quit()
    with pytest.raises(httpx.ConnectError):
        httpx.get(url, trust_env=False)


def test_retraining_runs_beside_editing_can_be_stopped_and_gives_its_verdict(start, tmp_path):
    write_marian(tmp_path / "opus")
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn_many(orders(500))
    app = start(write_job(rows=plain_rows(orders(900)[-3:])))
    app.press("Ctrl+R")
    dialog = app.dialog(RetrainDialog)
    dialog.backbone.setText(str(tmp_path / "opus"))
    click(dialog, "Start")
    app.until(lambda: dialog.task.text().startswith("Training"))
    click(dialog, "Stop")
    app.until(lambda: "Start goes on" in dialog.verdict.toPlainText())
    click(dialog, "Start")
    app.editing.confirm()
    app.until(lambda: "you would have to change" in dialog.verdict.toPlainText())
    assert (app.job.finished, dialog.is_running) == (1, False)
