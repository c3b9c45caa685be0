"""Trados and memoQ packages, and gettext PO."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ape_engine import ApeError, PostEditor
from ape_engine.formats.bilingual import read_bilingual
from ape_engine.formats.document import Change
from ape_engine.text.segment import Status

TRADOS = """<xliff xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" version="1.2">
<file original="a.docx" source-language="en-US" {}><body><trans-unit id="u"><source>Save the file.</source>
<seg-source><mrk mtype="seg" mid="1">Save the file.</mrk></seg-source>{}</trans-unit></body></file></xliff>"""
TARGET = """<target><mrk mtype="seg" mid="1">Sichere die Akte.</mrk></target>
<sdl:seg-defs><sdl:seg id="1" conf="Draft" origin="mt"/></sdl:seg-defs>"""
MEMOQ = """<xliff xmlns:mq="MQXliff" version="1.2">
<file original="a" source-language="en" target-language="de">
<body><trans-unit id="1" mq:status="MachineTranslated"><source>Save the file.</source>
<target>Sichere die Akte.</target></trans-unit></body></file></xliff>"""
MEMBERS = {
    "job.sdlppx": {
        "job.sdlproj": "<PackageProject/>",
        "en-US\\a.docx.sdlxliff": TRADOS.format("", ""),
        "de-DE\\a.docx.sdlxliff": TRADOS.format('target-language="de-DE"', TARGET),
        "Tm/XXXX.sdltm": "\0\1" * 500,
    },
    "job.mqxlz": {"skeleton.xml": "<skeleton/>", "document.mqxliff": MEMOQ},
}
PO = r"""# A model-written catalogue.
msgid ""
msgstr ""
"Project-Id-Version: shop 1\n"
"Language: de\n"
"Content-Type: text/plain; charset={}\n"
"Plural-Forms: nplurals=2; plural=n != 1;\n"

#. A button
#: a.c:1
#, fuzzy, c-format
msgid "Save the file."
msgstr   "Sichere "
"die Akte."

msgid "Use the file now."
msgstr "Nütze die Akte jetzt."
#, fuzzy
#| msgid "Print the page."
msgid "Print the file."
msgstr "Drucke die Akte."

#, fuzzy
msgctxt "menu"
msgid "Copy the file."
msgid_plural "Copy %d \"files\"."
msgstr[0] "Kopiere die Akte."
msgstr[1] "Kopiere % d \"Akten\"."

#~ msgid "Old"
#~ msgstr "Alt"
"""


@pytest.fixture(autouse=True)
def taught():
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn_many(
            (f"Use the file {n}.", f"Nutze die Akte {n}.", f"Nutze die Datei {n}.") for n in "abcde"
        )


def pack(name, members):
    with ZipFile(name, "w", ZIP_DEFLATED) as archive:
        for member, text in members.items():
            archive.writestr(member, text)
    # As Windows writes a name in its DOS code page.
    Path(name).write_bytes(Path(name).read_bytes().replace(b"XXXX", "Büro".encode("cp850")))


def unpacked(name):
    with ZipFile(name) as archive:
        return [
            (each.filename, each.flag_bits & 0x800, each.date_time, archive.read(each))
            for each in archive.infolist()
        ]


@pytest.mark.parametrize("name", MEMBERS)
def test_a_package_is_corrected_and_learned_and_its_other_members_come_back_unchanged(name, run):
    pack(name, MEMBERS[name])
    out = Path(name).with_stem("out")
    assert run(f"ape-xliff {name} {out} --json").json["segments"] == 1
    assert unpacked(out) == [(*head, data.replace(b"Akte", b"Datei")) for *head, data in unpacked(name)]
    finished = Path("done.sdlrpx" if name.endswith("sdlppx") else "done.mqxlz")
    read_bilingual(out).write(finished, {0: Change("Datei sichern.", status=Status.CONFIRMED)})
    assert run(f"ape learn {finished} --json").json["triplets"] == 1
    run(f"ape-xliff {finished} again{finished.suffix}")
    assert Path(f"again{finished.suffix}").read_bytes() == finished.read_bytes()


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"../a.txt": ""}, "unsafe path"),
        ({"de\\..\\..\\a.txt": ""}, "unsafe path"),
        ({"/a.txt": ""}, "unsafe path"),
        ({"C:\\a.txt": ""}, "unsafe path"),
        ({"big.bin": lambda: b"\0" * (101 << 20)}, "over the limit"),
        ({"a.sdlxliff": "<xliff><file>"}, "job.sdlppx/a.sdlxliff, line 1"),
        ({"a.txt": ""}, "holds no .sdlxliff"),
        (None, "not a whole zip"),
    ],
)
def test_a_bad_package_is_refused(members, message, run):
    pack(
        "job.sdlppx",
        {
            name: data() if callable(data) else data
            for name, data in (members or MEMBERS["job.sdlppx"]).items()
        },
    )
    if not members:
        Path("job.sdlppx").write_bytes(Path("job.sdlppx").read_bytes()[:-30])
    assert message in run("ape-xliff job.sdlppx out.sdlppx", status=1).err.replace("\\a.sdl", "/a.sdl")
    assert not Path("out.sdlppx").exists()


@pytest.mark.parametrize(("charset", "line_end"), [("UTF-8", "\n"), ("ISO-8859-1", "\r\n")])
def test_only_the_fuzzy_mt_of_a_po_file_changes(charset, line_end, run):
    before = PO.format(charset)
    Path("de.po").write_bytes(before.replace("\n", line_end).encode(charset))
    assert run("ape-xliff de.po out.po --json").json["skipped"] == {"confirmed": 1, "TM match": 1}
    after = before.replace('  "Sichere "\n"die Akte."', '"Sichere die Datei."').replace(
        "Kopiere die Akte", "Kopiere die Datei"
    )
    assert Path("out.po").read_bytes() == after.replace("% d", "%d").replace("\n", line_end).encode(charset)

    Path("out.po").write_bytes(Path("out.po").read_bytes().replace(b"#, fuzzy, c", b"#, c"))
    learned = run("ape learn out.po --json").json
    assert (learned["triplets"], sum(learned["tm_entries"].values())) == (1, 1)


def test_po_notes_are_replaced_and_a_confirmation_takes_the_fuzzy_flag_away(run):
    Path("de.po").write_text(PO.format("UTF-8"), "utf-8")
    run("ape-xliff de.po de.po --notes")
    read_bilingual(Path("de.po")).write(
        Path("de.po"),
        {
            0: Change("Eins", "Because", Status.CONFIRMED),
            1: Change("Zwei", status=Status.HUMAN_DRAFT, comment="Why?"),
            3: Change("Vier", status=Status.CONFIRMED),
        },
    )
    written = read_bilingual(Path("de.po"))
    assert [each.status is Status.CONFIRMED for each in written.segments] == [
        True,
        False,
        False,
        False,
        False,
    ]
    assert [written.notes(0), written.notes(1)] == [["A button", "APE Desk: Because"], ["Translator: Why?"]]
    assert "\n#, c-format\n" in Path("de.po").read_text("utf-8")


@given(text=st.text(st.sampled_from('ab "\\\n\t#%é😀'), min_size=1, max_size=200), index=st.integers(0, 4))
def test_any_text_comes_back_from_a_po_file(text, index, tmp_path):
    (path := tmp_path / "de.po").write_text(PO.format("UTF-8"), "utf-8")
    before = read_bilingual(path)
    before.write(path, {index: Change(text)})
    wanted = [text if n == index else each.target for n, each in enumerate(before.segments)]
    assert [each.target for each in read_bilingual(path).segments] == wanted


@pytest.mark.parametrize("text", ["", "Just words.", 'msgid "a"\nmsgstr "b', PO.format("no-such-charset")])
def test_a_bad_po_file_is_refused(text, run):
    Path("de.po").write_text(text, "utf-8")
    assert "de.po: " in run("ape-xliff de.po out.po", status=1).err


def test_mixed_line_ends_in_a_po_file_stay(run):
    Path("de.po").write_bytes(mixed := PO.format("UTF-8").replace("\n", "\r\n", 7).encode())
    run("ape-xliff de.po out.po")
    written = Path("out.po").read_bytes()
    assert written.startswith(mixed[: mixed.index(b"msgstr   ")])
    assert read_bilingual(Path("out.po")).segments[-2].target == "Kopiere die Datei."


@pytest.mark.parametrize("fault", ["", 'msgst\nr[0] "Kopiere die Akte."\n'])
def test_a_po_entry_with_a_broken_plural_is_refused(fault, run):
    Path("de.po").write_text(PO.format("UTF-8").replace('msgstr[0] "Kopiere die Akte."\n', fault), "utf-8")
    assert "de.po: " in run("ape-xliff de.po out.po", status=1).err


@settings(max_examples=400)
@given(st.sampled_from(["job.po", *MEMBERS]), st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=2))
def test_a_damaged_package_or_po_file_is_refused_or_can_be_written(tmp_path, name, start, length, filling):
    with ZipFile(path := tmp_path / name, "w", ZIP_DEFLATED) as archive:
        for member, content in MEMBERS.get(name, {}).items():
            archive.writestr(member, content)
    data = bytearray(path.read_bytes() if name in MEMBERS else PO.format("UTF-8").encode())
    data[start % len(data) : start % len(data) + length] = filling
    path.write_bytes(data)
    try:
        document = read_bilingual(path)
        changes = {
            n: Change("Neu", "Why") for n in range(len(document.segments)) if document.accepts(n, "Neu")
        }
        document.write(path, changes)
    except ApeError:
        assert path.read_bytes() == data
    else:
        assert [read_bilingual(path).segments[n].target for n in changes] == ["Neu"] * len(changes)
