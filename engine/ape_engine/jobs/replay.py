"""What would we have saved on this job? Suggests, then learns, segment by segment in a scratch profile."""

from collections.abc import Sequence
from dataclasses import dataclass

from ape_engine.correct.memory.follower import Progress
from ape_engine.editor import PostEditor
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import source_key
from ape_engine.text.scores import Comparison, compare, ter_points
from ape_engine.text.segment import Triplet


@dataclass(frozen=True, slots=True)
class Replay:
    ape: list[str]
    comparison: Comparison
    repeats: int  # segments whose source had come before
    ter_delta_without_repeats: float


def replay(
    job: Sequence[Triplet], earlier: Sequence[Triplet], tokenised: bool, progress: Progress | None = None
) -> Replay:
    ape = []
    with PostEditor(None, Pair.of("mul", "mul")) as editor:  # nothing learned depends on the languages
        editor.learn_many(earlier, progress=progress)
        for source, mt, pe in job:
            ape.append(editor.suggest(source, mt).text)
            editor.learn(source, mt, pe)
            if progress:
                progress(len(ape), len(job))
    comparison = compare([triplet.mt for triplet in job], ape, [triplet.pe for triplet in job], tokenised)
    firsts: dict[int, int] = {}
    for line, triplet in enumerate([*earlier, *job], -len(earlier)):
        firsts.setdefault(source_key(triplet.source), line)
    fresh = [line for line in firsts.values() if line >= 0]
    added = sum(comparison.edits_after[line] - comparison.edits_before[line] for line in fresh)
    words = sum(comparison.words[line] for line in fresh)
    return Replay(ape, comparison, len(job) - len(fresh), ter_points(added, words))
