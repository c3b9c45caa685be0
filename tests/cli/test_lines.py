from pathlib import Path

import pytest
from sacrebleu.metrics import TER

from cli.job_files import lines, plain
from samples import DASHBOARD, LESSONS


def test_correct_then_score(run):
    plain("old", LESSONS)
    plain("new", [*DASHBOARD[3:], ("", "", ""), ("Hi", "Hallo", "Hallo")])
    run("ape learn --triplets old --source-lang en --target-lang de")
    assert run("ape correct --src new.src --mt new.mt --out new.ape --json").json == {
        "segments": 9,
        "changed": 7,
    }
    assert lines("new.ape") == lines("new.pe")
    scores = run("ape score --mt new.mt --ape new.ape --pe new.pe --json").json
    metric = TER(case_sensitive=True, normalized=True, asian_support=True)
    assert scores["ter_before"] == pytest.approx(
        metric.corpus_score(lines("new.mt"), [lines("new.pe")]).score
    )
    assert (scores["ter_after"], scores["better"], scores["worse"]) == (0, 7, 0)
    assert scores["p_value"] < 0.05
    assert "7 better, 0 worse" in run("ape score --mt new.mt --ape new.ape --pe new.pe").out


def test_replay_suggests_each_segment_before_it_learns_it(run, home):
    plain("job", [*DASHBOARD, DASHBOARD[0]])
    scores = run("ape replay job --out job.ape --plot curve.svg --json").json
    assert lines("job.ape")[0] == DASHBOARD[0][1]
    assert lines("job.ape")[3:] == lines("job.pe")[3:]
    assert (scores["repeats"], scores["worse"]) == (1, 0)
    assert "<svg" in Path("curve.svg").read_text()
    assert not home.exists()


def test_replay_can_start_from_earlier_work(run):
    plain("old", LESSONS)
    plain("job", DASHBOARD[3:])
    assert run("ape replay job --after old --json").json["ter_after"] == 0
