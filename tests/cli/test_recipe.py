from pathlib import Path

import pytest

from ape_engine.formats.plain import read_lines, read_triplets, write_triplets
from ape_engine.neural.corpus.preparation import Preparation
from ape_engine.neural.training.recipe_data import Corpora, Pantry
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.text.segment import Triplet
from toy_models import toy_triplets

OPTIONS = "--real real --dev dev --out out --copy-head --interval 1 --source-lang en --target-lang de --json"


def numbered(count, seed):
    return [
        Triplet(f"{source} No-{seed}{n}", *rest)
        for n, (source, *rest) in enumerate(toy_triplets(count, seed))
    ]


@pytest.fixture(autouse=True)
def corpora(run):
    write_triplets(Path("real"), numbered(30, 1))
    write_triplets(Path("dev"), numbered(5, 2))
    write_triplets(Path("escape"), numbered(65, 3) + numbered(5, 2) + numbered(30, 1)[-3:])


def test_the_transference_recipe_selects_fine_tunes_averages_and_scores(run):
    rows = run(f"ape recipe transference {OPTIONS} --synthetic escape --max-steps 4").json
    stages = [f"{name}{stage}" for name in ("all", "nearest") for stage in ("", "-tuned", "-averaged")]
    assert [row["name"] for row in rows] == [*stages, "ensemble"]
    assert rows[-1]["models"] == [str(Path("out", name)) for name in ("all-averaged", "nearest-averaged")]
    assert rows[-1]["vetted"]["segments"] == len(read_lines(Path("out/ensemble.ape"))) == 5
    plans = {name: RunFolder(Path("out", name)).read_plan() for name in ("all", "nearest", "all-tuned")}
    assert [plan.census.triplets for plan in plans.values()] == [
        27 + 65,
        27 + 40,
        27,
    ]  # no dev or valid source
    assert plans["all-tuned"].fine_tuning
    assert "other data" in run(f"ape recipe transference {OPTIONS} --max-steps 4", status=2).err


def test_the_uds_ensemble_is_four_averaged_models_and_the_best_epoch(run):
    rows = run(f"ape recipe uds {OPTIONS} --max-steps 6").json
    windows = [f"{name}-{number}" for name in ("base", "gaussian", "uniform") for number in (1, 2)]
    assert [row["name"] for row in rows] == [*windows, "ensemble"]
    *averaged, epoch = (Path(folder).name for folder in rows[-1]["models"])
    assert sorted(averaged) == windows[2:]
    assert epoch in ("gaussian-epoch", "uniform-epoch")
    assert "No @-@ 1" in read_lines(Path("out/data/train.src"))[0]


def test_the_papers_data_splits_into_12000_and_the_rest(shared, tmp_path):
    folder = shared / "postedits/wmt19-en-de-nmt"
    pantry = Pantry(tmp_path, Corpora(folder / "train", folder / "dev"), Preparation("en", "de"), print)
    real = read_triplets(folder / "train")
    assert (read_triplets(pantry.train()), read_triplets(pantry.valid())) == (real[:12_000], real[12_000:])
