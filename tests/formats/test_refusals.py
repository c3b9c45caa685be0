import os

import pytest

from ape_engine.errors import ApeError
from ape_engine.formats import reading
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.document import read_document
from ape_engine.formats.xml_file import MAX_DEPTH, MAX_TAG_BYTES
from formats.cat_files import standard, tmx, unit, xliff1

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
DEEP = MAX_DEPTH + 1

REFUSED = {
    "stray ampersand": (standard("A & B"), r"line 3, column \d+: is not well-formed"),
    "cut short": (standard()[:-20], "is not well-formed"),
    "control character": (standard("A\x0b"), "line 3.*not well-formed"),
    "undeclared code page": (standard().encode("cp1252"), "line 3.*not UTF-8"),
    "wrong code page": (
        b'<?xml version="1.0" encoding="ascii"?>\n' + standard().encode(),
        "line 4.*not valid ascii",
    ),
    "unknown encoding": ('<?xml version="1.0" encoding="hex"?><xliff/>', "encoding hex is unknown"),
    "docx": (b"PK\x03\x04\x14\0", "zip archive"),
    "pdf": (b"%PDF-1.7", "PDF"),
    "html": ("<!DOCTYPE html><html><br></html>", "HTML"),
    "empty": (b"", "is empty"),
    "only a BOM": (b"\xff\xfe", "is empty"),
    "plain text": ("Door\tTür\n", "is not XML"),
    "other XML": ("<resources/>", "root <resources>"),
    "entity expansion": (
        f'<!DOCTYPE xliff [<!ENTITY e0 "x">{LAUGHS}]>' + standard("&e9;"),
        "line 1: declares an entity",
    ),
    "external entity": (
        '<!DOCTYPE xliff [<!ENTITY x SYSTEM "beside.txt">]>' + standard("&x;"),
        "external entity",
    ),
    "external DTD part": (
        '<!DOCTYPE xliff [<!ENTITY % x SYSTEM "beside.txt">%x;]>' + standard(),
        "external entity",
    ),
    "entity of a DTD": (
        '<!DOCTYPE tmx SYSTEM "tmx14.dtd">' + tmx(source="&nbsp;"),
        "undefined entity &nbsp;",
    ),
    "deep groups": (xliff1("<group>" * DEEP + unit() + "</group>" * DEEP), "nests"),
    "deep codes": (standard("<g>" * DEEP + "</g>" * DEEP), "nests"),
    "endless nesting": ("<xliff>" + "<a>" * 1_000_000, "nests"),
    "endless tag": ('<xliff><a b="' + "c" * (MAX_TAG_BYTES + 100_000), "over the limit"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(desk, content, cause):
    with pytest.raises(ApeError, match=cause) as refusal:
        desk.open(content)
    assert str(refusal.value).startswith(str(desk.path))
    assert "\n" not in str(refusal.value)


def test_a_doctype_is_not_fetched(desk):
    dtd = desk.path.with_name("beside.dtd")
    dtd.write_text('<!ATTLIST tu creationid CDATA "MT!"> and nothing that parses')
    assert desk.first(f'<!DOCTYPE tmx SYSTEM "{dtd.as_uri()}">' + tmx()) == desk.first(tmx())


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(ApeError, match="no such file"):
        read_document(tmp_path / "gone.xlf")
    with pytest.raises(ApeError, match="cannot be read"):
        read_document(tmp_path)


def test_a_file_over_the_size_limit_is_refused(desk, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    with pytest.raises(ApeError, match="over the limit"):
        desk.open(standard())


@pytest.mark.parametrize("name", ["gone/out.xlf", "folder", "read-only.xlf", "read-only.xlf/out.xlf"])
def test_an_unwritable_output_is_refused_and_nothing_is_left(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "read-only.xlf").write_text("old")
    (tmp_path / "read-only.xlf").chmod(0o444)
    with pytest.raises(ApeError, match="cannot be written"):
        write_atomically(tmp_path / name, [b"new"])
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["folder", "read-only.xlf"]
    assert (tmp_path / "read-only.xlf").read_text() == "old"


@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(28, "No space left"), ApeError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_midway_keeps_the_old_file(tmp_path, fault, raised):
    def chunks():
        yield b"half"
        raise fault

    (path := tmp_path / "out.xlf").write_text("old")
    with pytest.raises(raised):
        write_atomically(path, chunks())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_permissions_and_links_stay_and_a_new_file_gets_the_usual_ones(tmp_path):
    old, link, new, usual = (tmp_path / name for name in ("old", "link", "new", "usual"))
    old.touch(0o600)
    usual.touch()
    link.symlink_to(old)
    write_atomically(link, [b"text"])
    write_atomically(new, [b"text"])
    assert (link.is_symlink(), old.read_bytes(), old.stat().st_mode & 0o777) == (True, b"text", 0o600)
    assert new.stat().st_mode == usual.stat().st_mode
