"""What came of retraining, in a translator's words."""

from ape_engine.jobs.retraining import Result
from ape_engine.text.counting import count


def verdict(result: Result) -> str:
    trial = result.trial
    raw, present = trial.raw, trial.present
    kind = "TM entries, with made-up MT errors," if result.sources.is_synthetic else "segments,"
    rows = [("the raw MT", sum(raw.edits_before), raw.ter_before)]
    if present.segments == raw.segments:
        rows.append(("APE Desk until now", sum(present.edits_before), present.ter_before))
    rows.append(("the new model", sum(raw.edits_after), raw.ter_after))
    lines = [
        f"On your latest {raw.segments:,} {kind} which the model has not seen, you would have to change:",
        *(f"  {edits:7,} words with {name} (TER {ter:.2f})" for name, edits, ter in rows),
        f"The new model makes {count(raw.better, 'segment')} better than the MT, and {raw.worse:,} worse.",
    ]
    if result.version:
        return "\n".join([*lines, f"Adopted as model {result.version}."])
    return "\n".join([*lines, f"Not adopted: {trial.objection}. Nothing has changed."])
