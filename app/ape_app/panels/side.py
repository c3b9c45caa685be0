"""Fills the side panels for the current segment, and acts on what is chosen in them."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from ape_app.dialogs.forms import TermDialog
from ape_app.editing import Editing
from ape_app.panels.edits import EditsPanel
from ape_app.panels.findings import FindingsPanel
from ape_app.panels.lookups import ListPanel
from ape_app.process import Process
from ape_app.widgets import button, field, row
from ape_app.workers.wire import Context
from ape_engine.text.segment import Term
from ape_engine.text.work import Stage

_SETTLING, _SPELLING = 40, 350  # milliseconds after the last move, and after the last key
_TYPOS = 8  # words that corrections are sought for

Correction = tuple[tuple[int, int], str]


class SidePanels(QTabWidget):
    looked_up = Signal()

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing, self._pane, self.edits = editing, editing.pane, EditsPanel()
        self.search, self.comment = field("Concordance: search your past work"), field("Add a comment")
        self.matches = ListPanel[str]("TM matches", "No TM match.", editing.take_match, self.search)
        self.terms = ListPanel[str](
            "Glossary",
            "No glossary term in this segment.",
            self._insert,
            row(button("Add term…", self.add_term), None),
        )
        self.notes = ListPanel[None]("Notes", "No notes on this segment.", None, self.comment)
        self.findings, self.spelling = (
            FindingsPanel(),
            ListPanel[Correction]("Spelling", "", self._correct, None),
        )
        self.setAccessibleName("Side panels")
        self.setDocumentMode(True)
        for name, panel in self.panels.items():
            self.addTab(panel, name)
        self._speller: Process | None = None
        self._looking = QTimer(self, singleShot=True, interval=_SETTLING)
        self._spelling = QTimer(self, singleShot=True, interval=_SPELLING)
        self._looking.timeout.connect(self.look_up)
        self._spelling.timeout.connect(self._check_spelling)
        self.currentChanged.connect(self._spelling.start)
        self.search.returnPressed.connect(self._search)
        self.comment.returnPressed.connect(self._add_comment)
        self.edits.toggled.connect(self._toggle)
        self.edits.banned.connect(editing.ban)
        self.findings.chosen_place.connect(lambda place: editing.go_to(*place))
        editing.moved.connect(self._moved)
        editing.updated.connect(self._updated)
        self._evidence: list[int] = []

    @property
    def panels(self) -> dict[str, QWidget]:
        return {
            "TM": self.matches,
            "Glossary": self.terms,
            "Notes": self.notes,
            "QA": self.findings,
            "Spelling": self.spelling,
        }

    def stop(self) -> None:
        if self._speller:
            self._speller.stop()

    def bring_up(self, panel: QWidget, focus: QWidget | None = None) -> None:
        if dock := self.parentWidget():
            dock.show()
        self.setCurrentWidget(panel)
        (focus or panel).setFocus()

    def _moved(self) -> None:
        for panel in (self.matches, self.terms, self.notes, self.spelling):
            panel.show_rows(())
        self._looking.start()

    def _updated(self) -> None:
        work = self._editing.work
        self.edits.show_work(work)
        if (evidence := [number for edit in work.edits for number in edit.evidence]) != self._evidence:
            self._evidence = evidence
            self._looking.start()
        if self._pane.misspelled[0] != work.text:
            self._spelling.start()

    def _toggle(self, position: int) -> None:
        self._editing.toggle(position)
        self.edits.show_work(self._editing.work, again=True)

    def look_up(self) -> None:
        if self._editing.is_ready:
            job = self._editing.job
            job.clerk.ask("context", job.position, self._evidence, done=partial(self._show, job.position))

    def _show(self, index: int, context: Context) -> None:
        job = self._editing.job
        if index != job.position:
            return
        limit = job.lines[index].max_length
        self.search.clear()
        self.matches.list.when_empty = "No TM match."
        self.matches.show_rows(
            (f"{percent}%  {source}\n{text}", text) for percent, source, text in context.matches
        )
        self.terms.show_rows(
            (_described(term), "" if term.forbidden else term.target) for term in context.terms
        )
        limits = [f"At most {limit:,} characters"] if limit else []
        self.notes.show_rows((note, None) for note in limits + context.notes)
        self.edits.show_examples(context.examples)
        for name, panel in (("TM", self.matches), ("Glossary", self.terms), ("Notes", self.notes)):
            self.setTabText(self.indexOf(panel), f"{name} ({len(panel.values)})" if panel.values else name)
        self.looked_up.emit()

    def concordance(self) -> None:
        self.search.setText(self._pane.source.selected_words() or self._pane.target.selected_words())
        self.bring_up(self.matches, self.search)
        self._search()

    def _search(self) -> None:
        def show(hits: list[tuple[str, str]]) -> None:
            self.matches.list.when_empty = "Nothing in your past work holds that."
            self.matches.show_rows((f"{source}\n{text}", text) for source, text in hits)

        if self.search.text().strip() and self._editing.is_ready:
            job = self._editing.job
            job.clerk.ask("concordance", job.position, self.search.text(), done=show)

    def take_match(self) -> None:
        if text := self.matches.chosen():
            self._editing.take_match(text)

    def insert_term(self) -> None:
        self._insert(self.terms.chosen() or "")

    def _insert(self, text: str) -> None:
        self._pane.target.setFocus()
        if text:
            self._pane.target.type_in(text)

    def add_term(self) -> None:
        def added(_: None) -> None:
            self.look_up()
            job.refresh()

        def add(term: Term) -> None:
            job.clerk.ask("add_term", job.position, term, done=added)

        if self._editing.is_ready:
            job = self._editing.job
            TermDialog(
                self, self._pane.source.selected_words(), self._pane.target.selected_words(), add
            ).open()

    def _add_comment(self) -> None:
        if (text := " ".join(self.comment.text().split())) and self._editing.add_comment(text):
            self.comment.clear()
            self._pane.target.setFocus()
            self.look_up()

    def _check_spelling(self) -> None:
        if not self._editing.is_ready or self._editing.work.stage is Stage.LOCKED:
            return
        self._speller = self._speller or Process("speller", self)
        line, text = self._editing.line, self._editing.work.text
        if self._speller.is_idle:
            self._speller.ask(
                "misspelled", line.target_lang, text, line.source, done=partial(self._show_typos, text)
            )
        else:
            self._spelling.start()

    def _show_typos(self, text: str, spans: list[tuple[int, int]] | None) -> None:
        if not self._editing.is_ready or text != self._editing.work.text:
            return
        language = self._editing.line.target_lang
        self._pane.misspelled = text, spans or []
        self._editing.show_marks()
        self.setTabText(self.indexOf(self.spelling), f"Spelling ({len(spans)})" if spans else "Spelling")
        missing = f"No Hunspell dictionary for {language} is installed."
        self.spelling.list.when_empty = (
            missing if spans is None else "Seeking corrections…" if spans else "No unknown words."
        )
        self.spelling.show_rows(())
        if spans and self._speller and self.spelling.isVisible():
            words = [text[start:end] for start, end in spans[:_TYPOS]]
            self._speller.ask(
                "corrections", language, words, done=partial(self._show_corrections, text, spans)
            )

    def _show_corrections(self, text: str, spans: list[tuple[int, int]], found: list[list[str]]) -> None:
        if self._editing.is_ready and text == self._editing.work.text:
            self.spelling.show_rows(
                (f"{text[slice(*span)]} → {word or '(no suggestion)'}", (span, word))
                for span, words in zip(spans, found, strict=False)
                for word in words or [""]
            )

    def _correct(self, correction: Correction) -> None:
        span, word = correction
        if self._pane.misspelled[0] == self._editing.work.text:
            self._pane.target.select(*span)
            self._insert(word)


def _described(term: Term) -> str:
    text = f"{term.source} → {'never ' * term.forbidden}{term.target}"
    return f"{text}\n{term.note}" if term.note else text
