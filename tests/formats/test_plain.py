import errno
import os
import tracemalloc

import pytest

from ape_engine.errors import ApeError
from ape_engine.formats.plain import (
    read_aligned,
    read_lines,
    read_triplets,
    stream_triplets,
    write_lines,
    write_triplets,
)
from ape_engine.text.segment import Triplet
from formats.cat_files import neutral

LINES = [" Die Tür ", "", "eins\u2028zwei\x0bdrei\x85vier", "扉"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ends_last_line", [True, False])
def test_every_way_of_saving_gives_the_same_lines(tmp_path, codec, ending, ends_last_line):
    (path := tmp_path / "a.mt").write_bytes((ending.join(LINES) + ending * ends_last_line).encode(codec))
    assert read_lines(path) == LINES


@pytest.mark.parametrize("lines", [[], [""], ["a", ""], LINES])
def test_written_lines_read_back(tmp_path, lines):
    write_lines(tmp_path / "a.mt", lines)
    assert read_lines(tmp_path / "a.mt") == lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Tor\nTür\n".encode("cp1252"), "line 2: is not Unicode"),
        (b"PK\x03\x04\x14\0\0\0", "is not plain text"),
    ],
)
def test_what_is_not_unicode_text_is_refused(tmp_path, content, cause):
    (path := tmp_path / "a.mt").write_bytes(content)
    with pytest.raises(ApeError, match=cause):
        read_lines(path)


def test_uneven_files_are_named_with_their_counts(tmp_path):
    write_lines(tmp_path / "a.src", ["1", "2"])
    write_lines(tmp_path / "a.mt", ["1"])
    with pytest.raises(ApeError, match=r"a\.src has 2, .*a\.mt has 1"):
        read_aligned(tmp_path / "a.src", tmp_path / "a.mt")


def test_blank_lines_at_the_end_of_one_file_do_not_make_it_uneven(tmp_path):
    write_lines(tmp_path / "a.src", ["1", "2", "", " "])
    write_lines(tmp_path / "a.mt", ["3", ""])
    assert read_aligned(tmp_path / "a.src", tmp_path / "a.mt") == [("1", "3"), ("2", "")]


def test_triplets_stay_aligned_whatever_their_texts_hold(tmp_path):
    stem = tmp_path / "job.v1.en-de"
    write_triplets(stem, [Triplet("a\r\nb", "c\rd\n", neutral("[1e1]")), Triplet("f", "", "g")])
    assert read_triplets(stem) == [("a b", "c d ", "<g1>e</g1>"), ("f", "", "g")]
    assert (tmp_path / "job.v1.en-de.pe").exists()


def test_triplets_are_rewritten_in_place_without_being_held(tmp_path):
    stem = tmp_path / "job"
    tracemalloc.start()
    write_triplets(stem, (Triplet(f"{number:01000}", "b", "c") for number in range(5000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000
    write_triplets(stem, (Triplet(pe, mt, source) for source, mt, pe in stream_triplets(stem)))
    assert read_triplets(stem)[-1] == ("c", "b", f"{4999:01000}")


def test_a_disk_that_fills_at_the_last_file_keeps_all_three_old_ones(tmp_path, monkeypatch):
    write_triplets(stem := tmp_path / "job", [Triplet("a", "b", "c")])
    room = [None, None]

    def fsync(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(ApeError, match=r"job\.pe: cannot be written .* Free some space"):
        write_triplets(stem, [Triplet("d", "e", "f")])
    assert read_triplets(stem) == [("a", "b", "c")]
    assert len(list(tmp_path.iterdir())) == 3
