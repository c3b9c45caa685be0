"""Typing, tags, undo, filters and the look of the window."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QComboBox, QLineEdit, QTextEdit

from ape_app import chips
from ape_app.grid.model import Column
from ape_app.marks import difference, style_of
from ape_app.theme import DARK, colours
from ape_engine.formats.document import read_document
from ape_engine.profile.home import existing_profile
from ape_engine.text.codes import Kind, code, show_codes
from ape_engine.text.ter import Operation
from desktop import ROWS, write_job

LOCKED = '<trans-unit id="x" translate="no"><source>Akte</source><target>Akte</target></trans-unit>'


@given(
    st.text(
        st.sampled_from(f"a \u00a0\n\r\t\u2028\u2029\ufffc😀字ع{code(Kind.OPEN, 1)}{code(Kind.ALONE, 12)}")
    )
)
def test_any_text_comes_back_from_the_editor_as_it_went_in(qapp, text):
    document = QTextDocument()
    chips.fill(document, text, "de")
    assert chips.text_of(document) == text
    assert chips.text_of(document, chips.position_of(text, len(text) // 2)) == text[len(text) // 2 :]


def test_each_kind_of_difference_is_found_and_reads_without_colour(qapp):
    found = difference("a weg b c alt d e f g h Ende", "Ende a b c anders d e f neu g h")
    assert {mark.operation for mark in found.before + found.after} == set(Operation)
    looks = {(s.underlineStyle(), s.fontStrikeOut(), s.fontOverline()) for s in map(style_of, Operation)}
    assert len(looks) == len(Operation)


def test_the_diff_and_ter_follow_each_key_and_the_choice_of_what_is_compared(start):
    app = start(write_job())
    app.retype("die", "eine")
    marked = [each.cursor.selectedText() for each in app.box.extraSelections()]
    assert (marked, app.cell(0, Column.TER)) == (["eine"], "14")
    assert "TER 14" in app.editing.pane.heading.text()
    app.press("Shift+F6")
    assert app.cell(0, Column.AFTER) == "%s hat die Akte geöffnet."
    app.press("Shift+F7")
    assert [app.cell(0, n)[:8] for n in (Column.BEFORE, Column.AFTER)] == ["%s hat d", "%s hat e"]


def test_a_tag_moves_whole_and_must_be_there_to_confirm(start):
    app = start(write_job())
    app.editing.go_to(3)
    app.press(*["Right"] * len("Klicken Sie auf "), "Shift+Right", "Ctrl+X", "Ctrl+Return")
    assert (app.job.position, app.message[:13]) == (3, "Not confirmed")
    app.save()
    assert "1 segment (4)" in app.answer("OK")
    app.press("Ctrl+Home", "Ctrl+V", "Ctrl+V")
    assert show_codes(app.box.segment).startswith("<g1>Klicken Sie auf Zu</g1>,")
    app.press("Ctrl+Return")
    app.save()
    assert '><g id="1">Klicken Sie auf Zu</g>,' in Path("job.xlf").read_text("utf-8")


def test_tags_that_the_mt_lost_are_put_around_the_selection(start):
    app = start(write_job(rows=[(ROWS[3][0], "Klicken Sie auf Zu")]))
    app.press("End", "Shift+Left", "Shift+Left", "F9", "Ctrl+Return")
    app.save()
    assert 'auf <g id="1">Zu</g></target>' in Path("job.xlf").read_text("utf-8")


def test_undo_and_redo_go_across_segments_and_take_a_confirmation_back(start):
    def entries():
        app.settle()
        with existing_profile("default").open_log() as log:
            return log.value("SELECT count(*) FROM entries")

    app = start(write_job(rows=ROWS[1:]))
    app.type("eins zwei")
    app.press("Ctrl+Return")
    app.type("drei")
    assert (entries(), app.cell(4, Column.AFTER)[:4]) == (1, "eins")
    app.press("Ctrl+Z", "Ctrl+Z")
    assert (app.job.position, entries(), app.cell(4, Column.AFTER)) == (0, 0, ROWS[1][1])
    app.press("Ctrl+Z")
    assert app.box.segment == f"eins {ROWS[1][1]}"
    app.press("Ctrl+Y", "Ctrl+Y", "Ctrl+Y")
    assert (app.job.position, entries(), app.box.segment[:4]) == (1, 1, "drei")


def test_the_mt_the_ape_and_the_source_are_a_key_away(start):
    app, seen = start(write_job()), []
    for keys in ("Ctrl+2", "Ctrl+Ins", "Ctrl+1"):
        app.press(keys)
        seen.append(app.box.segment)
    assert seen == [ROWS[0][1], ROWS[0][0], "%s hat die Akte geöffnet."]


def test_an_input_method_composes_undisturbed(start):
    app = start(write_job(rows=[("Open it.", "開く")], languages='source-language="en" target-language="ja"'))
    QApplication.sendEvent(app.box, QInputMethodEvent("ふぁいる", []))
    assert (app.box.segment, app.cell(0, Column.STATUS)[:8]) == ("開く", "✎ Edited")
    done = QInputMethodEvent()
    done.setCommitString("ファイルを")
    QApplication.sendEvent(app.box, done)
    assert app.cell(0, Column.AFTER) == "ファイルを開く"


def test_arabic_runs_from_the_right_even_where_it_opens_in_latin(start):
    app = start(
        write_job(rows=[("PDF file", "PDF ملف")], languages='source-language="en" target-language="ar"')
    )
    directions = [box.document().firstBlock().textDirection() for box in (app.editing.pane.source, app.box)]
    assert directions == [Qt.LayoutDirection.LeftToRight, Qt.LayoutDirection.RightToLeft]


def test_a_locked_segment_cannot_be_changed_in_any_way(start):
    app = start(write_job(rows=ROWS[1:2], more=LOCKED))
    app.press("Ctrl+Down")
    app.type("x")
    app.press("Ctrl+Ins", "Ctrl+H")
    app.window.search.wanted.setText("akte")
    app.press("Ctrl+Shift+H")
    assert [app.cell(1, Column.AFTER), app.cell(1, Column.STATUS), app.box.isReadOnly()] == [
        "Akte",
        "⊘ Locked",
        True,
    ]
    assert app.message == "Replaced in 1 segment."


@pytest.mark.parametrize(("keys", "numbers"), [("Ctrl+F6", "134567"), ("Ctrl+F7", "1"), ("Ctrl+F8", "7")])
def test_filters(keys, numbers, start):
    app = start(write_job())
    app.press("Ctrl+Down", "Ctrl+Return")
    app.settle()
    app.until(lambda: list(app.job.findings) == [6])
    app.press(keys)
    assert "".join(app.cell(row, Column.NUMBER) for row in range(app.editing.model.rowCount())) == numbers


def test_find_and_replace_within_the_filter_is_one_step_to_undo(start):
    app = start(write_job())
    app.press("Ctrl+L")
    app.type("NOW")
    app.press("Return", "Ctrl+H")
    app.type("akte")
    app.press("Return")
    assert (app.job.position, app.box.selected_words()) == (1, "Akte")
    app.window.search.replacement.setText(r"D\1")
    app.press("Ctrl+Shift+H", "Esc")
    app.save()
    assert [r"D\1" in each.target for each in read_document(Path("job.xlf")).segments] == [
        0,
        1,
        1,
        0,
        1,
        1,
        0,
    ]
    app.press("Ctrl+Z")
    assert app.job.work(4).text == ROWS[4][1]


def test_a_click_in_the_grid_opens_that_segment_and_rows_fit_their_text(start):
    app = start(write_job(rows=[ROWS[1], ("Long. " * 30, "Lang. " * 30)]))
    grid = app.editing.grid
    QTest.mouseClick(
        grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(grid.model().index(1, 1)).center()
    )
    assert app.box.segment.startswith("Lang.")
    assert grid.rowHeight(1) > 2 * grid.rowHeight(0)


def test_every_action_has_keys_of_its_own_and_every_control_a_name(start):
    window = start(write_job()).window
    keys = Counter(keys.toString() for action in window.actions() for keys in action.shortcuts())
    assert all(action.shortcuts() for action in window.actions())
    assert "" not in keys
    assert max(keys.values()) == 1
    controls = [
        each
        for kind in (QLineEdit, QTextEdit, QComboBox, QAbstractItemView)
        for each in window.findChildren(kind)
    ]
    parts_of_others = {
        view for box in window.findChildren(QComboBox) for view in box.findChildren(QAbstractItemView)
    }
    assert [
        each
        for each in set(controls) - parts_of_others
        if not each.accessibleName() and not each.inherits("QHeaderView")
    ] == []


def test_theme_text_size_and_comparison_are_remembered(start):
    app = start(write_job())
    size = app.editing.grid.font().pointSizeF()
    app.press("Ctrl+Shift+D", "Ctrl+=", "Ctrl+=", "Shift+F7")
    app.quit()
    again = start("job.xlf")
    assert (colours(), again.editing.grid.font().pointSizeF()) == (DARK, size + 2)
    assert again.editing.model.headerData(Column.BEFORE, Qt.Orientation.Horizontal) == "APE"
