import pytest
from lxml import etree

from ape_engine.cli.curve import draw_curve, write_curve
from ape_engine.errors import ApeError
from ape_engine.text.scores import compare

LEARNING = compare(["a x"] * 10, ["a x"] * 5 + ["a b"] * 5, ["a b"] * 10, True)


def test_the_curve_shows_edits_saved_and_recent_ter():
    saved, rates = draw_curve(LEARNING, "job").axes
    assert list(saved.lines[0].get_ydata()) == [0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5]
    assert [list(line.get_ydata()) for line in rates.lines] == [[50] * 6, [50, 40, 30, 20, 10, 0]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("suffix", "magic"), [(".svg", b"<?xml"), (".PNG", b"\x89PNG"), (".pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(tmp_path, suffix, magic):
    write_curve(tmp_path / f"curve{suffix}", LEARNING, "納税 हिंदी ملف")
    assert (tmp_path / f"curve{suffix}").read_bytes().startswith(magic)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("segments", [0, 1, 2500])
def test_a_job_of_any_size_is_drawn_and_its_title_stays_text(tmp_path, segments):
    title = r"$\oops$ <b> & 100%"
    write_curve(
        tmp_path / "curve.svg", compare(["x"] * segments, ["a"] * segments, ["a"] * segments, True), title
    )
    labels = list(etree.parse(tmp_path / "curve.svg").getroot().itertext())
    assert title in labels
    assert any(label.startswith(f"{segments:,} of {segments:,} edits saved") for label in labels)


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(ApeError, match=r"\.svg, \.png or \.pdf"):
        write_curve(tmp_path / "curve.gif", LEARNING, "job")
    assert not list(tmp_path.iterdir())
