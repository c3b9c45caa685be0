"""What the Profile menu does."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ape_app.dialogs.forms import ProfileChoice
from ape_app.dialogs.profile import ProfileDialog
from ape_app.dialogs.retrain import RetrainDialog
from ape_app.dialogs.server import ServerDialog
from ape_app.files import Files
from ape_app.widgets import complain
from ape_engine.errors import ApeError
from ape_engine.profile.home import Profile
from ape_engine.profile.settings import Caution, caution_of, set_caution


class ProfileMenu(QObject):
    """It acts on the open job's profile. With no job, it asks which."""

    progressed = Signal(str)

    def __init__(self, window: QWidget, files: Files) -> None:
        super().__init__(window)
        self._window, self._files = window, files
        self.retraining: RetrainDialog | None = None
        self.serving: ServerDialog | None = None

    def stop(self) -> None:
        if self.retraining:
            self.retraining.stop()
            self.retraining.close()
        if self.serving:
            self.serving.stop()
            self.serving.close()

    def serve(self) -> None:
        self.serving = self.serving or ServerDialog(self._window)
        if job := self._files.job:
            self.serving.propose(job.assignment.profile.name)
        self.serving.show()

    def choose(self) -> None:
        if job := self._files.job:
            ProfileChoice(
                self._window, f"Which client is {job.path.name} for?", self._files.switch_profile
            ).open()
        else:
            self.manage()

    def _with_profile(self, act: Callable[[Path, tuple[str, str]], object]) -> None:
        if (job := self._files.job) and job.position < len(job.lines):
            line = job.lines[job.position]
            act(job.assignment.profile, (line.source_lang, line.target_lang))
        else:
            ProfileChoice(self._window, "Which profile?", lambda profile: act(profile, ("", ""))).open()

    def manage(self, importing: bool = False) -> None:
        def show(profile: Path, tags: tuple[str, str]) -> None:
            dialog = ProfileDialog(self._window, profile, tags)
            dialog.changed.connect(self._refresh)
            dialog.retraining.connect(partial(self._retrain, profile))
            dialog.open()
            if importing:
                dialog.pick_imports()

        self._with_profile(show)

    def retrain(self) -> None:
        if self.retraining and self.retraining.is_running:
            self.retraining.show()
        elif self._files.job:
            self._with_profile(self._retrain)
        else:
            self.manage()  # where the pair is chosen

    def _retrain(self, profile: Path, tags: tuple[str, str]) -> None:
        dialog = self.retraining
        if not dialog or (not dialog.is_running and dialog.subject != (profile, tags)):
            if dialog:
                dialog.deleteLater()
            dialog = self.retraining = RetrainDialog(self._window, profile, tags)
            dialog.progressed.connect(self.progressed)
            dialog.ended.connect(self._refresh)
        dialog.show()

    def caution(self) -> Caution | None:
        with suppress(ApeError):
            return caution_of(Profile(self._files.job.assignment.profile)) if self._files.job else None
        return None

    def set_caution(self, caution: Caution) -> None:
        assert self._files.job
        try:
            set_caution(Profile(self._files.job.assignment.profile), caution)
        except ApeError as error:
            complain(self._window, error)
        self._refresh()

    def _refresh(self) -> None:
        if job := self._files.job:
            job.refresh()
            job.clerk.ask("check_again")
