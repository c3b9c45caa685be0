"""Opens, saves and closes jobs, and asks whatever that takes."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ape_app.dialogs.forms import LanguagesDialog, ProfileChoice, pick_file
from ape_app.job import Job
from ape_app.journal import Journal
from ape_app.preferences import Preferences
from ape_app.process import Process
from ape_app.widgets import ask, complain
from ape_app.workers.wire import Assignment
from ape_engine.errors import ApeError, ChangedOnDisk, MissingLanguage, UsageError
from ape_engine.profile import home
from ape_engine.text.counting import count

_KINDS = (
    "Bilingual files (*.xlf *.xliff *.xlf2 *.sdlxliff *.mqxliff *.mxliff *.txlf *.tmx *.po "
    "*.sdlppx *.sdlrpx *.mqxlz *.src *.mt);;All files (*)"
)
SAMPLE = "first-steps.xlf"

Then = Callable[[], object]


class Files(QObject):
    switched = Signal(object)  # to another job, or to None
    saved = Signal()
    said = Signal(str)

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self.job: Job | None = None
        self._opening: Job | None = None
        self._spare: Process | None = Process("clerk", self)  # it starts while the window is being built

    def stop(self) -> None:
        if self._spare:
            self._spare.stop()
        self._give_up()

    def choose(self) -> None:
        pick_file(self._window, "Open a job", self._folder(), _KINDS, self.open)

    def choose_lines(self) -> None:
        def second(first: list[Path]) -> None:
            pick_file(
                self._window, "Open its MT", first[0].parent, "", lambda mt: self.open([first[0], mt[0]])
            )

        pick_file(self._window, "Open the source, one segment to a line", self._folder(), "", second)

    def _folder(self) -> Path:
        return Path(self._preferences.recent[0][0]).parent if self._preferences.recent else Path()

    def open_sample(self) -> None:
        """It starts afresh each time, with a profile that stands apart from the clients'."""

        def start() -> None:
            folder = home.home() / "sample"
            try:
                shutil.rmtree(folder, ignore_errors=True)
                (folder / "sample").mkdir(parents=True)
                (folder / SAMPLE).write_bytes(files("ape_resources").joinpath("desktop", SAMPLE).read_bytes())
            except OSError as error:
                complain(self._window, f"{folder}: cannot be written ({error.strerror}).")
                return
            self._open(((folder / SAMPLE).resolve(),), folder / "sample", afresh=True)

        self.close(start)

    def open(self, paths: Sequence[Path], profile: Path | None = None) -> None:
        """The present job stays until the new one has been read."""
        job = _as_job(paths)
        if len(job) > 2:
            complain(self._window, "Open one bilingual file, or a source and its MT as plain lines.")
        elif self.job and self.job.assignment.paths == job and not profile:
            self.said.emit(f"{job[0].name} is open already.")
        else:
            self._settle(partial(self._open, job, profile))

    def switch_profile(self, profile: Path) -> None:
        """Unsaved work comes along, through the journal."""
        if job := self.job:
            self._drop()
            self._open(job.assignment.paths, profile)

    def _open(self, paths: tuple[Path, ...], profile: Path | None, *tags: str, afresh: bool = False) -> None:
        self._give_up()
        try:
            if missing := [path for path in paths if not path.is_file()]:
                raise ApeError(f"{missing[0]}: no such file.")
            journal = Journal(paths)
            if afresh:
                journal.clear()
            profile = profile or _profile_for(paths[0], journal)
        except ApeError as error:
            complain(self._window, error)
            return
        if not profile:
            journal.close()
            ProfileChoice(
                self._window, f"Which client is {paths[0].name} for?", partial(self._open, paths)
            ).open()
            return
        assignment = Assignment(paths, profile, *(tags or journal.note("languages") or ()))
        clerk, self._spare = self._spare or Process("clerk", self), None
        job = self._opening = Job(assignment, journal, clerk, self)
        self.said.emit(f"Opening {paths[0].name}…")
        clerk.ask(
            "open", assignment, done=partial(self._opened, job), failed=partial(self._refused, assignment)
        )

    def _opened(self, job: Job, answer: tuple[int, Path]) -> None:
        self._opening = None
        self._drop()
        self.job = job
        job.begin(*answer)
        job.failed.connect(partial(complain, self._window))
        job.clerk.died.connect(self._revive)
        self._preferences.note_opened([str(path) for path in job.assignment.paths])
        self.switched.emit(job)

    def _refused(self, assignment: Assignment, error: ApeError) -> None:
        self._give_up()
        self.said.emit("")
        paths, profile, *_ = assignment
        if isinstance(error, MissingLanguage):
            LanguagesDialog(self._window, paths[0].name, partial(self._open, paths, profile)).open()
        else:
            complain(self._window, error)

    def _give_up(self) -> None:
        if job := self._opening:
            self._opening = None
            job.clerk.stop()
            job.close()

    def _revive(self) -> None:
        if job := self.job:
            reopen = partial(self.switch_profile, job.assignment.profile)
            text = "The process that logs and saves your work has stopped. Nothing is lost."
            ask(self._window, text, {"Reopen the job": reopen}, is_error=True)

    def save(self, then: Then | None = None, path: Path | None = None, overwrite: bool = False) -> None:
        if job := self.job:
            target = path or job.path
            job.save(target, overwrite, partial(self._saved, job, then), partial(self._not_saved, then))

    def save_as(self, then: Then | None = None) -> None:
        def save(paths: list[Path]) -> None:
            self.save(then, paths[0].resolve(), overwrite=True)  # the dialog has asked

        if self.job:
            pick_file(self._window, "Save as", self.job.path, "", save, saving=True)

    def _saved(self, job: Job, then: Then | None, broken: list[int]) -> None:
        if job.follow_file():
            self._preferences.note_opened([str(path) for path in job.assignment.paths])
        self.saved.emit()
        self.said.emit(f"Saved {job.path.name}.")
        if broken:
            numbers = ", ".join(f"{index + 1:,}" for index in broken[:10])
            text = (
                f"The file is saved, but without your changes to {count(len(broken), 'segment')} "
                f"({numbers}), where tags are missing or out of order. Mend those, and save again."
            )
            complain(self._window, text)
        elif then:
            then()

    def _not_saved(self, then: Then | None, error: ApeError) -> None:
        answers: dict[str, Then | None] = {"Save as…": partial(self.save_as, then)}
        if isinstance(error, ChangedOnDisk):
            answers["Overwrite it"] = partial(self.save, then, overwrite=True)
        ask(self._window, str(error), answers | {"Cancel": None}, is_error=True)

    def close(self, then: Then | None = None) -> None:
        def finish() -> None:
            self._drop()
            self._preferences.is_open = False
            self._preferences.save()
            if then:
                then()

        self._settle(finish)

    def _settle(self, then: Then) -> None:
        """Goes on once unsaved work is saved or given up."""
        if not (job := self.job) or not job.unsaved:
            then()
            return

        def discard() -> None:
            job.discard()
            self._drop()
            then()

        question = f"{job.path.name} has unsaved changes in {count(len(job.unsaved), 'segment')}."
        ask(self._window, question, {"&Save": partial(self.save, then), "&Discard": discard, "Cancel": None})

    def _drop(self) -> None:
        if job := self.job:
            self.job = None
            self.switched.emit(None)
            job.close()


def _as_job(paths: Sequence[Path]) -> tuple[Path, ...]:
    """`STEM.src` or `STEM.mt` stands for both."""
    if len(paths) <= 2 and all(path.suffix in (".src", ".mt") for path in paths):
        named = {path.suffix: path for path in paths}
        paths = [named.get(suffix, paths[0].with_suffix(suffix)) for suffix in (".src", ".mt")]
    return tuple(path.resolve() for path in paths)


def _profile_for(path: Path, journal: Journal) -> Path | None:
    """The one that the job had, or else as the commands choose. None where the translator has to say."""
    if (earlier := journal.note("profile")) and Path(earlier).is_dir():
        return Path(earlier)
    try:
        return home.ensure_profile(home.profile_name_for(path)).folder
    except UsageError:
        return None
