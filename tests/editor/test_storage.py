import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ape_engine import ApeError, PostEditor
from samples import DASHBOARD, LESSONS, NEXT

WRITER = """
import sys
from ape_engine import PostEditor
with PostEditor.open("acme", "en", "de") as editor:
    for n in range(int(sys.argv[2])):
        editor.suggest(f"Row {n}", f"Die Reihe {n}")
        name = sys.argv[1]
        editor.learn(f"Row {n} of {name}", f"Die Reihe {n} von {name}", f"Die Zeile {n} von {name}")
        print(n, flush=True)
"""


def writer(name, segments):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, name, str(segments)], stdout=subprocess.PIPE, text=True
    )


def query(home, sql):
    with closing(sqlite3.connect(home / "profiles/acme/log.sqlite")) as log:
        return log.execute(sql).fetchall()


def suggests_the_rule():
    with PostEditor.open("acme", "en", "de") as editor:
        return editor.suggest(*NEXT[:2]).text == NEXT[2]


def test_the_log_holds_what_we_suggested_and_what_became_of_each_edit(editor, home):
    editor.learn("Save the old file", "Sichere die alte Akte", "Speichere die alte Datei")
    editor.suggest("Save the old file", "Sichere die alte Akte")
    editor.learn("Save the old file", "Sichere die alte Akte", "Sichere die alte Datei", origin="desk")
    [(*texts, edits, time)] = query(
        home, "SELECT mt, suggested, pe, origin, edits, time FROM entries WHERE id = 2"
    )
    assert texts == ["Sichere die alte Akte", "Speichere die alte Datei", "Sichere die alte Datei", "desk"]
    assert json.loads(edits) == [[0, 7, "Speichere", "repeat", False], [17, 21, "Datei", "repeat", True]]
    assert time > 1.7e9
    assert query(home, "PRAGMA user_version") == [(1,)]


@pytest.mark.parametrize("acknowledged", [1, 7, 40])
def test_a_kill_loses_nothing_that_was_acknowledged(acknowledged):
    with writer("A", 100_000) as process:
        lines = [process.stdout.readline() for _ in range(acknowledged)]
        process.kill()
        lines += process.stdout.readlines()
    with PostEditor.open("acme", "en", "de") as editor:
        found = editor.suggest_many((f"Row {int(n)} of A", "") for n in lines)
    assert [suggestion.text for suggestion in found] == [f"Die Zeile {int(n)} von A" for n in lines]


def test_processes_that_start_together_lose_nothing_and_count_each_segment_once(home):
    processes = [writer(name, 40) for name in "ABCD"]
    assert [(process.communicate()[0].count("\n"), process.returncode) for process in processes] == [
        (40, 0)
    ] * 4
    assert query(home, "SELECT count(*) FROM entries") == [(160,)]
    with PostEditor.open("acme", "en", "de") as editor:
        [edit] = editor.suggest("Hide this row", "Diese Reihe ausblenden").edits
    assert edit.reason == "You made this change 32 times."


def test_an_open_editor_sees_what_another_process_learns(editor):
    assert editor.suggest("Hide this row", "Diese Reihe ausblenden").edits == ()
    with writer("A", 5) as process:
        process.communicate()
    assert editor.suggest("Hide this row", "Diese Reihe ausblenden").text == "Diese Zeile ausblenden"


def test_threads_share_one_editor(editor, home):
    def work(n):
        editor.learn(f"Row {n}", f"Reihe {n}", f"Zeile {n}")
        return editor.suggest(f"Row {n}", "Reihe").text

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(200))) == [f"Zeile {n}" for n in range(200)]
    assert query(home, "SELECT count(*) FROM entries") == [(200,)]


@pytest.mark.parametrize("damage", ["deleted", "overwritten", "cut short", "scribbled on", "outdated"])
def test_the_index_is_rebuilt_from_the_log(home, damage):
    with PostEditor.open("acme", "en", "de") as editor:
        editor.learn_many(DASHBOARD[:-1])
    [index] = home.glob("profiles/acme/index.*.sqlite")
    data = index.read_bytes()
    if damage == "deleted":
        index.unlink()
    elif damage == "outdated":
        with closing(sqlite3.connect(index)) as database:
            database.executescript("DELETE FROM windows; PRAGMA user_version = 999;")
    else:
        scribbled = data[:4096] + b"\xff" * (len(data) - 4096)
        index.write_bytes(
            {"overwritten": b"x" * 9000, "cut short": data[:9000], "scribbled on": scribbled}[damage]
        )
    assert suggests_the_rule()


@pytest.mark.parametrize("first", ["suggest", "learn"])
@pytest.mark.parametrize("damage", ["a changed letter", "a lost page"])
def test_damage_that_shows_only_in_use_is_mended_unnoticed(home, damage, first):
    with PostEditor.open("acme", "en", "de") as editor:
        editor.learn_many(DASHBOARD[:-1])
    [index] = home.glob("profiles/acme/index.*.sqlite")
    data, word = index.read_bytes(), b"ashboard"
    assert word in data
    lost = data[:4096] + bytes(4096) + data[8192:]
    index.write_bytes(lost if damage == "a lost page" else data.replace(word, word.swapcase()))
    with PostEditor.open("acme", "en", "de") as editor, PostEditor.open("acme", "en", "de") as other:
        if first == "learn":
            editor.learn(*DASHBOARD[0])
        assert [each.suggest(*NEXT[:2]).text for each in (editor, other)] == [NEXT[2]] * 2


def test_a_damaged_log_is_named_without_quoting_it(editor, home):
    editor.learn("Secret plan", "Geheimer Plan", "Geheimplan")
    editor.close()
    log = home / "profiles/acme/log.sqlite"
    log.write_bytes(log.read_bytes().replace(b"Geheimplan", b"Geheim\xfflan"))
    with pytest.raises(ApeError, match="is damaged") as refusal, PostEditor.open("acme", "en", "de") as again:
        again.suggest("Secret plan", "x")
    assert "Geheim" not in str(refusal.value)


def test_an_index_does_not_outlive_a_log_that_was_restored_from_a_backup(home):
    PostEditor.open("acme", "en", "de").close()
    log = home / "profiles/acme/log.sqlite"
    backup = log.read_bytes()
    with PostEditor.open("acme", "en", "de") as editor:
        editor.learn_many(LESSONS)
    log.write_bytes(backup)
    assert not suggests_the_rule()


def test_a_log_from_a_newer_release_is_refused_and_left_as_it_is(editor, home):
    editor.close()
    query(home, "PRAGMA user_version = 99")
    with pytest.raises(ApeError, match="newer APE Desk"):
        PostEditor.open("acme", "en", "de")
    assert query(home, "PRAGMA user_version") == [(99,)]


def test_a_batch_with_a_bad_segment_logs_nothing(editor, home):
    with pytest.raises(ApeError, match="not valid Unicode"):
        editor.learn_many([*LESSONS, ("Broken", "\ud83d", "Kaputt")])
    assert query(home, "SELECT count(*) FROM entries") == [(0,)]
    assert editor.learn_many(LESSONS).new == 3


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", "a\\b", "CON", "x" * 61, "end."])
def test_a_profiles_name_cannot_leave_the_data_folder(name, tmp_path):
    with pytest.raises(ApeError, match="cannot name a profile"):
        PostEditor.open(name, "en", "de")
    assert list(tmp_path.iterdir()) == []


def test_a_profiles_name_ignores_letter_case():
    with PostEditor.open("ACME", "en", "de") as editor:
        editor.learn_many(LESSONS)
    assert suggests_the_rule()
