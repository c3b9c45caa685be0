"""Every action, with its place in the menus and its keys."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ape_app.grid.model import Shown
from ape_app.marks import Compared
from ape_app.theme import Theme
from ape_engine.profile.settings import Caution

if TYPE_CHECKING:
    from ape_app.window import Window


class Entry(NamedTuple):
    label: str
    keys: str  # alternatives are parted by "; "
    act: Callable[[], object]
    needs_job: bool = True
    is_chosen: Callable[[], bool] | None = None  # for an entry with a tick


Menu = tuple[str, list["Entry | Menu | None"]]  # None is a separator
RECENT = "Open &recent"


def menus(window: "Window") -> list[Menu]:
    files, editing, search, side, profile = (
        window.files,
        window.editing,
        window.search,
        window.side,
        window.profile,
    )

    edits: list[Entry | Menu | None] = [
        Entry(f"Edit &{n + 1}", f"Alt+{n + 1}", partial(window.toggle_edit, n)) for n in range(9)
    ]
    shown = _choices(Shown, "Ctrl+F5 Ctrl+F6 Ctrl+F7 Ctrl+F8", search.choose, search.shown.currentText)
    compared = _choices(
        Compared, "Shift+F5 Shift+F6 Shift+F7", search.compared.setCurrentText, search.compared.currentText
    )
    themes = _choices(
        Theme,
        "Ctrl+Shift+Y Ctrl+Shift+L Ctrl+Shift+D",
        window.set_theme,
        lambda: window.preferences.theme,
        False,
    )
    cautions = _choices(Caution, "Shift+F1 Shift+F2 Shift+F3", profile.set_caution, profile.caution)
    return [
        ("&File", [
            Entry("&Open…", "Ctrl+O", files.choose, False),
            Entry("Open plain source and &MT…", "Ctrl+Shift+O", files.choose_lines, False),
            (RECENT, []),
            None,
            Entry("&Save", "Ctrl+S", files.save),
            Entry("Save &as…", "Ctrl+Shift+S", files.save_as),
            Entry("S&tatistics…", "Ctrl+I", window.show_statistics),
            None,
            Entry("&Close", "Ctrl+W", files.close),
            Entry("&Quit", "Ctrl+Q", window.close, False),
        ]),
        ("&Edit", [
            Entry("&Undo", "Ctrl+Z", editing.history.undo),
            Entry("&Redo", "Ctrl+Y; Ctrl+Shift+Z", editing.history.redo),
            None,
            Entry("Cu&t", "Ctrl+X", partial(window.in_focus, "cut")),
            Entry("&Copy", "Ctrl+C", partial(window.in_focus, "copy")),
            Entry("&Paste", "Ctrl+V", partial(window.in_focus, "paste")),
            None,
            Entry("&Find…", "Ctrl+F", partial(search.bring_up, search.wanted)),
            Entry("Find &next", "F3", search.find_next),
            Entry("R&eplace…", "Ctrl+H", partial(search.bring_up, search.replacement)),
            Entry("Replace &all", "Ctrl+Shift+H", search.replace_all),
            Entry("&Back to the translation", "Esc", search.put_away),
        ]),
        ("&Segment", [
            Entry("&Confirm", "Ctrl+Return; Ctrl+Enter", editing.confirm),
            None,
            Entry("&Previous", "Ctrl+Up", partial(editing.step, -1)),
            Entry("&Next", "Ctrl+Down", partial(editing.step, 1)),
            Entry("Next &unconfirmed", "Ctrl+U", editing.next_unconfirmed),
            Entry("Next &QA finding", "F8", editing.next_finding),
            Entry("&Go to…", "Ctrl+G", window.choose_segment),
            None,
            Entry("Take the &APE", "Ctrl+1", editing.take_ape),
            Entry("Take the raw &MT", "Ctrl+2", editing.take_mt),
            Entry("Take the TM matc&h", "Ctrl+3", side.take_match),
            Entry("Copy the &source", "Ctrl+Ins; Ctrl+4", editing.take_source),
            Entry("Insert the next missing &tag", "F9; Ctrl+,", editing.insert_tag),
            Entry("Insert the glossary te&rm", "Ctrl+Shift+T", side.insert_term),
            None,
            ("Refuse or accept an &edit", edits),
            Entry("Ne&ver suggest this edit", "Ctrl+Shift+N", lambda: editing.ban(side.edits.position)),
            None,
            Entry("Conc&ordance", "Ctrl+K", side.concordance),
            Entry("A&dd term…", "Ctrl+T", side.add_term),
            Entry("Add comment…", "Ctrl+M", partial(side.bring_up, side.notes, side.comment)),
        ]),
        ("&View", [
            ("&Show", shown),
            Entry("&Filter by text…", "Ctrl+L", search.filter.setFocus),
            ("&Compare", compared),
            None,
            Entry("Segment &grid", "F6", editing.grid.setFocus),
            Entry("Suggested &edits", "Ctrl+E", window.show_edits),
            Entry("T&M matches", "Ctrl+Shift+M", partial(side.bring_up, side.matches)),
            Entry("Gl&ossary", "Ctrl+Shift+G", partial(side.bring_up, side.terms)),
            Entry("&QA findings", "Shift+F8", partial(side.bring_up, side.findings)),
            Entry("S&pelling", "F7", partial(side.bring_up, side.spelling)),
            None,
            Entry("&Larger text", "Ctrl++; Ctrl+=", partial(window.zoom, 1), False),
            Entry("Sm&aller text", "Ctrl+-", partial(window.zoom, -1), False),
            Entry("&Usual text size", "Ctrl+0", partial(window.zoom, 0), False),
            ("&Theme", themes),
        ]),
        ("&Profile", [
            Entry("&Choose or create…", "Ctrl+Shift+P", profile.choose, False),
            Entry("&Manage…", "Ctrl+P", profile.manage, False),
            Entry("&Import…", "Ctrl+Shift+I", partial(profile.manage, importing=True), False),
            Entry("&Retrain…", "Ctrl+R", profile.retrain, False),
            ("C&aution", cautions),
            None,
            Entry("&Serve CAT tools…", "Ctrl+Shift+E", profile.serve, False),
        ]),
        ("&Help", [
            Entry("Try the &sample job", "F1", files.open_sample, False),
            Entry("&About APE Desk", "Ctrl+F1", window.show_about, False),
        ]),
    ]  # fmt: skip


def _choices(
    values: Iterable[Any],
    keys: str,
    choose: Callable[[Any], object],
    current: Callable[[], object],
    needs_job: bool = True,
) -> list["Entry | Menu | None"]:
    def entry(value: str, key: str) -> Entry:
        return Entry(
            value[0].upper() + value[1:], key, partial(choose, value), needs_job, lambda: current() == value
        )

    return list(map(entry, values, keys.split()))
