"""Reads and saves the job, logs what is confirmed, looks things up and checks quality. It loads no model."""

from itertools import islice
from pathlib import Path

from ape_app.workers.wire import Assignment, Context, Fault
from ape_app.workers.worker import Worker
from ape_engine.errors import ApeError
from ape_engine.jobs import upkeep
from ape_engine.jobs.bench import Bench
from ape_engine.jobs.desk import Desk
from ape_engine.profile.home import Profile
from ape_engine.text.segment import Term
from ape_engine.text.work import Work

_FIRST_LINES, _LINES, _CHECKS = 100, 1_000, 40  # at a time


def bench_for(assignment: Assignment) -> Bench:
    paths, profile, source_lang, target_lang = assignment
    return Bench(Desk(Profile(profile), source_lang, target_lang), paths)


class Clerk(Worker):
    def __init__(self) -> None:
        super().__init__()
        self._bench: Bench
        self._size = self._checked = 0
        self._changed: dict[int, None] = {}
        self._found: dict[int, list[Fault]] = {}

    def open(self, assignment: Assignment) -> tuple[int, Path]:
        """The number of segments, and where they are saved. Their lines follow as events."""
        self._bench = bench_for(assignment)
        if not len(self._bench):
            raise ApeError(f"{assignment.paths[0]}: holds no segments.")
        self._size = len(self._bench)
        return self._size, self._bench.path

    def step(self) -> bool:
        if not self._size:
            return False
        bench = self._bench
        if len(bench.lines) < self._size:
            self.tell("lines", list(map(tuple, bench.read_on(_LINES if bench.lines else _FIRST_LINES))))
        elif self._changed:
            indexes = list(islice(reversed(self._changed), _CHECKS))
            for index in indexes:
                del self._changed[index]
            self._check(indexes)
        elif self._checked < self._size:
            start, self._checked = self._checked, min(self._checked + _CHECKS, self._size)
            self._check(list(range(start, self._checked)))
        else:
            return False
        return True

    def _check(self, indexes: list[int]) -> None:
        found = {
            index: [Fault(f.check, f.message, f.span) for f in self._bench.findings(index)]
            for index in indexes
        }
        if news := {index: faults for index, faults in found.items() if faults != self._found.get(index, [])}:
            self._found.update(news)
            self.tell("findings", news)

    def update(self, works: dict[int, Work]) -> None:
        self._bench.work.update(works)
        rivals = (other for index in works for other in self._bench.rivals(index))
        self._changed.update(dict.fromkeys([*(n for n in rivals if n < len(self._bench.lines)), *works]))

    def confirm(self, index: int) -> bool:
        """Tells whether retraining is due."""
        bench = self._bench
        if not bench.is_whole(index):
            raise ApeError(
                f"Segment {index + 1:,} is not confirmed: the file cannot hold its tags in this order."
            )
        bench.confirm(index)
        return bench.editor(index).is_retraining_due()

    def withdraw(self, index: int) -> None:
        self._bench.withdraw(index)

    def save(self, path: Path, overwrite: bool) -> list[int]:
        while len(self._bench.lines) < self._size:
            self.step()
        return self._bench.save(path, overwrite)

    def context(self, index: int, evidence: list[int]) -> Context:
        editor, source = self._bench.editor(index), self._bench.lines[index].source
        return Context(
            [(each.percent, each.source, each.translation) for each in editor.matches(source)],
            editor.glossary().terms_in(source),
            self._bench.document.notes(index) + self._bench.new_comment(index).splitlines(),
            editor.examples(evidence),
        )

    def concordance(self, index: int, text: str) -> list[tuple[str, str]]:
        return list(
            dict.fromkeys((each.source, each.pe) for each in self._bench.editor(index).concordance(text))
        )

    def add_term(self, index: int, term: Term) -> None:
        self._bench.editor(index).add_terms([term])
        self.check_again()

    def check_again(self) -> None:
        self._checked = 0

    def ban(self, original: str, replacement: str) -> None:
        upkeep.set_ban(self._bench.desk.profile, original, replacement)

    def close(self) -> None:
        if self._size:
            self._bench.desk.__exit__()
