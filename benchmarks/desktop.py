"""How the desktop app responds, in a real window with its real workers.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/desktop.py CORPORA [--segments 50000]

The job is made of English-German post-edits, each numbered so that none repeats. A script plays the
translator. With `--profile FOLDER` a copy of that profile is used, model and all, and `--retrain` retrains it
meanwhile; APE_HOME must then be the data folder that holds its backbone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from ape_engine.formats.plain import read_triplets

CONFIRMED, KEYS = 100, 12  # segments, and keys in each


def triplets(corpora: Path, count: int) -> list:
    stems = "wmt18-en-de-smt/train", "wmt20-en-de/train"
    rows = islice(cycle([row for stem in stems for row in read_triplets(corpora / stem)]), count)
    return [[f"{number} {text}" for text in row] for number, row in enumerate(rows)]


def write_job(path: Path, rows: list) -> None:
    units = "".join(
        f'<trans-unit id="{number}"><source>{escape(source)}</source>'
        f"<target>{escape(mt)}</target></trans-unit>\n"
        for number, (source, mt, _) in enumerate(rows)
    )
    head = '<xliff version="1.2"><file original="a" source-language="en" target-language="de"><body>\n'
    path.write_text(f"{head}{units}</body></file></xliff>", "utf-8")


def play(job: Path, profile: Path, launched: float, retrain: bool) -> None:
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from ape_app.main import dress, start

    def wait(seconds: float) -> None:
        QTimer.singleShot(round(1000 * seconds), (loop := QEventLoop()).quit)
        loop.exec()

    def timed(act) -> float:
        """Until the window has been painted."""
        begun = time.perf_counter()
        act()
        application.processEvents()
        return time.perf_counter() - begun

    dress(application := QApplication([]))
    window = start([job], profile)
    editing, box = window.editing, window.editing.pane.target
    beats = []
    (pulse := QTimer(interval=2)).timeout.connect(lambda: beats.append(time.perf_counter()))
    while not editing.is_ready:
        wait(0.002)
        pulse.isActive() or pulse.start()
    application.processEvents()
    print(f"First rows after {time.time() - launched:.2f} s from the start of Python")
    window.activateWindow()
    if retrain:
        window.profile.retrain()
        window.profile.retraining.start()
        window.profile.retraining.hide()
    finals = Path(f"{job}.pe").read_text("utf-8").split("\n")
    keys, confirmations = [], []
    for _ in range(CONFIRMED):
        box.selectAll()
        box.type_in(finals[editing.job.position])
        for key in [Qt.Key.Key_X] * (KEYS // 2) + [Qt.Key.Key_Backspace] * (KEYS // 2):
            keys.append(timed(lambda key=key: QTest.keyClick(box, key)))
            wait(0.02)
        confirmations.append(timed(editing.confirm))
        wait(0.1)
    chores = {
        "Filtering by text": lambda: (
            window.search.filter.setText("Ebene"),
            window.search.filter.returnPressed.emit(),
        ),
        "Clearing the filter": lambda: (
            window.search.filter.clear(),
            window.search.filter.returnPressed.emit(),
        ),
        "Jumping to the end": lambda: editing.go_to(len(editing.job.lines) - 1),
        "Finding nothing": lambda: (window.search.wanted.setText("qqq"), window.search.find_next()),
        "Statistics": window.show_statistics,
        "Asking to save": window.files.save,
    }
    for name, act in chores.items():
        print(f"{name}: {1000 * timed(act):.0f} ms")
        wait(0.05)
    while editing.job.unsaved or (editing.job.is_suggesting and not (profile / "models").exists()):
        wait(0.1)
    stall = max(later - earlier for earlier, later in pairwise(beats))
    for name, times in (("A keystroke", keys), ("Confirm and advance", confirmations)):
        median, high, most = (1000 * sorted(times)[int(share * (len(times) - 1))] for share in (0.5, 0.95, 1))
        print(f"{name}: median {median:.1f} ms, 95th percentile {high:.1f} ms, most {most:.1f} ms")
    print(f"The longest stall of the window's thread: {1000 * stall:.0f} ms")
    report_memory()
    window.close()


def report_memory() -> None:
    import psutil

    processes = [psutil.Process(), *psutil.Process().children()]
    sizes = {
        each.cmdline()[-1] if n else "window": each.memory_full_info() for n, each in enumerate(processes)
    }
    parts = ", ".join(f"{name} {size.rss >> 20}" for name, size in sizes.items())
    total, shared_once = (
        sum(getattr(size, kind) for size in sizes.values()) >> 20 for kind in ("rss", "pss")
    )
    print(f"Resident memory: {total} MB ({parts}); with shared pages counted once, {shared_once} MB")


def main() -> None:
    if sys.argv[1] == "--play":
        play(Path(sys.argv[2]), Path(sys.argv[3]), float(sys.argv[4]), sys.argv[5] == "True")
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--segments", type=int, default=50_000)
    parser.add_argument("--profile", type=Path)
    parser.add_argument("--retrain", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        job, profile, rows = (
            Path(name, "job.xlf"),
            Path(name, "profile"),
            triplets(arguments.corpora, arguments.segments),
        )
        write_job(job, rows)
        Path(f"{job}.pe").write_text("\n".join(pe for *_, pe in rows[:CONFIRMED]), "utf-8")
        if arguments.profile:
            shutil.copytree(arguments.profile, profile)
            Path(name, "backbones").symlink_to(Path(os.environ["APE_HOME"], "backbones"))
        profile.mkdir(exist_ok=True)
        line = [sys.executable, __file__, "--play", job, profile, str(time.time()), str(arguments.retrain)]
        subprocess.run(line, env=os.environ | {"APE_HOME": name}, check=True)


if __name__ == "__main__":
    main()
