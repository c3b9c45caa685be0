from pathlib import Path

import pytest

from ape_engine.formats.plain import read_lines, read_triplets, write_lines, write_triplets
from ape_engine.text.segment import Triplet

LANGUAGES = "--source-lang en --target-lang de"
JOB = [
    Triplet("The layer is open.", "Die Schicht ist offen.", "Die Ebene ist offen."),
    Triplet("Close the PDF-file.", "Schließe die PDF-Datei.", "Schließe die PDF-Datei."),
    Triplet("Hide the layer.", "Verbirg die Schicht.", "Verbirg die Ebene."),
]
TMX = """<tmx version="1.4"><header srclang="en"/><body>
<tu><tuv xml:lang="en"><seg>Go<ph>x</ph></seg></tuv><tuv xml:lang="de"><seg>Los<ph>x</ph></seg></tuv></tu>
<tu creationid="MT!"><tuv xml:lang="en"><seg>Raw</seg></tuv><tuv xml:lang="de"><seg>Roh</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Yes</seg></tuv><tuv xml:lang="fr"><seg>Oui</seg></tuv></tu>
</body></tmx>"""


@pytest.fixture
def corpus(run):
    write_triplets(Path("job"), JOB)
    return lambda line, status=0: run(f"ape corpus {line}", status=status)


def triplets(stem):
    return read_triplets(Path(stem))


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_clean_counts_its_reasons_and_works_in_place(corpus):
    write_triplets(Path("job"), [*JOB, JOB[0], Triplet("a", "", "b"), Triplet("Open", "打开文件", "Öffnen")])
    write_lines(Path("dev.src"), ["hide the layer ."])
    write_lines(Path("test.src"), ["close the PDF @-@ file ."])
    assert corpus(f"clean job job --exclude dev --exclude test --json {LANGUAGES}").json == {
        "triplets": 1,
        "read": 6,
        "dropped": {"dev overlap": 2, "duplicate": 1, "empty": 1, "wrong script": 1},
    }
    assert triplets("job") == JOB[:1]


def test_clean_says_when_it_cannot_check_the_language(corpus):
    result = corpus("clean job out")
    assert result.out == "out: kept 3 triplets, dropped 0\n"
    assert "--source-lang" in result.err


def test_a_dev_set_is_prepared_with_the_truecasers_of_the_training_set_and_restored(corpus):
    write_triplets(Path("dev"), JOB[:1])
    corpus(f"prepare job train --aggressive {LANGUAGES}")
    corpus(f"prepare dev dev --truecaser train.truecaser {LANGUAGES}")
    assert triplets("dev") == [("the layer is open .", "die Schicht ist offen .", "die Ebene ist offen .")]
    corpus(f"restore train.pe lines --no-detokenise {LANGUAGES}")
    assert read_lines(Path("lines"))[:2] == ["Die Ebene ist offen .", "Schließe die PDF-Datei ."]
    corpus(f"restore train train {LANGUAGES}")
    assert triplets("train") == JOB


def test_select_keeps_the_nearest(corpus):
    write_triplets(Path("near"), [JOB[1]] * 2)
    assert corpus(f"select job job --like near --top 1 --json {LANGUAGES}").json == {"triplets": 1}
    assert triplets("job") == [JOB[1]]


def test_split_parts_are_mixed_with_the_real_one_twenty_times(corpus):
    corpus(f"split job real --first 2 {LANGUAGES}")
    corpus("split job job --last 1")
    corpus(f"mix job --real real --synthetic job {LANGUAGES}")
    assert triplets("job") == JOB[:2] * 20 + JOB[2:]


def test_synthesise_takes_ready_mt_or_none_or_makes_it_from_real_edits(corpus):
    corpus("synthesise out --src job.src --ref job.pe --mt job.mt")
    assert triplets("out") == JOB
    corpus("synthesise out --src job.src --ref job.pe --blank")
    assert triplets("out") == [each._replace(mt="") for each in JOB]
    write_triplets(Path("real"), JOB[:1] * 200)
    corpus("synthesise out --src real.src --ref real.pe --like real")
    assert triplets("out").count(JOB[0]) > 190


def test_a_tmx_gives_the_human_translations_of_one_pair(corpus):
    Path("memory.tmx").write_text(TMX)
    assert "Choose a pair" in corpus("synthesise out --tmx memory.tmx --blank", status=2).err
    assert (
        "holds de, en, fr" in corpus("synthesise out --tmx memory.tmx --blank --target-lang es", status=1).err
    )
    corpus(f"synthesise out --tmx memory.tmx --blank {LANGUAGES}")
    assert triplets("out") == [("Go<x1/>", "", "Los<x1/>")]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("clean uneven job", 1, "uneven.mt has 1"),
        ("clean job job --exclude gone", 1, "gone.src: no such file"),
        ("clean job job --exclude job", 1, "no triplet is left; dropped 3 (3 dev overlap)"),
        ("clean job gone/out", 1, "Check that the folder exists"),
        ("clean job job --min-tokens 9 --max-tokens 3", 2, "--min-tokens"),
        ("prepare uneven job", 1, "uneven.mt has 1"),
        ("prepare job job --truecaser job.src", 1, "job.src: cannot be made a folder"),
        ("restore gone job", 1, "gone.src: no such file"),
        ("select job job --like none", 1, "none.src: is empty"),
        ("select job gone/out --like job", 1, "gone/out.src: cannot be written"),
        ("mix job --real job --synthetic uneven", 1, "uneven.mt has 1"),
        ("mix job", 2, "--real"),
        ("split job job --last 4", 1, "has 3 lines"),
        ("split job job --first 1 --last 1", 2, "one of"),
        ("synthesise job --src job.src --ref job.pe --mt uneven.mt", 1, "uneven.mt, line 2: is missing"),
        ("synthesise job --src uneven.mt --ref uneven.mt --mt job.mt", 1, "job.mt, line 2: has no source"),
        ("synthesise job --src job.src --ref job.pe --like none", 1, "none.mt: holds no MT"),
        ("synthesise job --tmx job.src --blank", 1, "is not XML"),
        ("synthesise job --src job.src --ref job.pe", 2, "--blank"),
        ("synthesise job --src job.src --blank", 2, "--ref"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(corpus, line, status, message):
    write_triplets(Path("none"), [])
    write_triplets(Path("uneven"), JOB)
    write_lines(Path("uneven.mt"), ["eins"])
    before = files()
    assert message in corpus(line, status).err
    assert files() == before
