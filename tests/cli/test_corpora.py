"""The commands on real post-edits."""

from statistics import mean

import pytest

from ape_engine.formats.plain import read_triplets
from ape_engine.text.scores import compare
from cli.job_files import finished, job, targets


def test_replayed_jobs_get_better_far_more_often_than_worse(run, shared):
    names = ("docs-ja-en-google", "docs-ja-en-textra", "sap-en-de", "sap-en-fr")
    scores = [run("ape replay --json", shared / "postedits" / name / "stream").json for name in names]
    assert mean(score["ter_delta"] for score in scores) <= -1.7
    assert sum(score["better"] for score in scores) >= 5 * sum(score["worse"] for score in scores)


@pytest.mark.parametrize("name", ["wmt19-en-ru-nmt", "wmt19-en-de-nmt", "mlqe-ru-en"])
def test_good_mt_is_not_made_worse(run, shared, name):
    scores = run("ape replay --json", shared / "postedits" / name / "dev").json
    assert max(scores["ter_delta"], scores["ter_delta_without_repeats"]) <= 0.02


@pytest.mark.parametrize("name", ["sap-en-de", "sap-en-fr"])
def test_the_first_half_of_a_job_improves_the_second(run, shared, name):
    triplets = read_triplets(shared / "postedits" / name / "stream")
    job("first.xlf", triplets[:500], document="first")
    finished("done.xlf", triplets[:500], document="first")
    job("second.xlf", triplets[500:], document="second")
    run("ape-xliff first.xlf first.out.xlf")
    run("ape learn done.xlf")
    run("ape-xliff second.xlf second.out.xlf")
    scores = compare(targets("second.xlf"), targets("second.out.xlf"), [t.pe for t in triplets[500:]], False)
    assert scores.ter_delta < 0


def test_real_files_go_through_an_empty_profile_unchanged(run, shared, tmp_path):
    command = "ape-xliff --json --report report.html --source-lang en --target-lang fr"
    files = run(command, shared / "formats", "out", status=1).json["files"]
    untouched = [file for file in files if file.get("filled") == 0]
    assert len(untouched) > 150
    for file in untouched:
        assert (tmp_path / "work" / file["out"]).read_bytes() == (shared / file["path"]).read_bytes()
