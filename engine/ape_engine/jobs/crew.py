"""Shares a large job's segments among the machine's cores."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from threading import Thread

from ape_engine.correct.memory.follower import Progress
from ape_engine.editor import PostEditor
from ape_engine.profile.home import Profile
from ape_engine.profile.models import shelf_for
from ape_engine.profile.pairs import Pair, variant
from ape_engine.text.edits import Suggestion

Pairs = Sequence[tuple[str, str]]

_SHARE, _WORTH_A_PROCESS, _MOST_PROCESSES = 500, 3_000, 8


def suggest_together(
    editor: PostEditor, profile: Profile, pair: Pair, pairs: Pairs, progress: Progress | None
) -> list[Suggestion]:
    """What `editor.suggest_many` gives. A neural model gets one process, as it uses all cores itself."""
    distinct = list(dict.fromkeys(pairs))
    helpers = min(_cores(), len(distinct) // _WORTH_A_PROCESS, _MOST_PROCESSES) - 1
    if helpers < 1 or shelf_for(profile, variant(pair, profile.pairs())).current():
        return editor.suggest_many(pairs, progress)
    editor.suggest_many(distinct[:1], progress)  # brings the index up to date
    shares = [distinct[start : start + _SHARE] for start in range(0, len(distinct), _SHARE)]
    found: dict[tuple[str, str], Suggestion] = {}
    pool = ProcessPoolExecutor(helpers, multiprocessing.get_context("spawn"), _serve_parent)
    given: dict[Future[list[Suggestion]], Pairs] = {}
    try:
        while shares or given:
            with suppress(BrokenExecutor, OSError):  # this process then does it all
                while len(given) < min(3 * helpers, len(shares)):
                    future = pool.submit(_suggest, profile, pair, shares[-1])
                    given[future] = shares.pop()
            done = next((future for future in given if future.done() or not shares), None)
            share = given.pop(done) if done else shares.pop()
            own = done.result() if done and not done.exception() else editor.suggest_many(share)
            found.update(zip(share, own, strict=True))
            if progress:
                progress(len(found), len(distinct))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [found[each] for each in pairs]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve_parent() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # suggesting makes no reference cycles
    Thread(target=end_with_parent, daemon=True).start()


_editor = cache(PostEditor)


def _suggest(profile: Profile, pair: Pair, pairs: Pairs) -> list[Suggestion]:
    return _editor(profile, pair).suggest_many(pairs)
