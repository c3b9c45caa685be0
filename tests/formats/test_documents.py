"""Languages, names, encodings and notes of whole files."""

import re
import subprocess
import sys

import pytest
from lxml import etree

from ape_engine.errors import ApeError
from ape_engine.formats.document import Change
from ape_engine.text.segment import Status
from formats.cat_files import (
    mark,
    memoq,
    phrase,
    second,
    segment,
    segmented,
    standard,
    tmx,
    trados,
    unit,
    xliff1,
    xliff2,
)

DRAFT = 'state="needs-review-translation"'
FRENCH = '<tuv xml:lang="fr-FR"><seg>Porte</seg></tuv><tuv lang="FR-CA"><seg>Portière</seg></tuv>'
NOTED = {
    "note": standard(after="<note>Theirs</note>"),
    "notes": second(),
    "existing notes": second(before="<notes><note>Theirs</note></notes>"),
    "Trados": trados('origin="mt"'),
    "memoQ": memoq("MachineTranslated"),
    "Phrase": phrase(),
    "TMX": tmx('creationid="MT!"'),
}


def declared(encoding, content):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{content}'


def pairs(document):
    return [(each.source_lang, each.target_lang, each.target) for each in document.segments]


def test_each_file_element_has_its_own_document_and_languages(desk):
    other = f'<file original="b.txt" source-language="ja"><body>{unit()}</body></file></xliff>'
    segments = desk.open(standard().replace("</xliff>", other), "es", "fr").segments
    described = [(each.document, each.unit, each.source_lang, each.target_lang) for each in segments]
    assert described == [("manual.docx", "1", "en", "de"), ("b.txt", "1", "ja", "fr")]


def test_a_language_that_nobody_names_is_empty(desk):
    assert pairs(desk.open(xliff1(unit(), languages=""))) == [("", "", "Tür")]


def test_a_second_version_file_gets_a_target_language_with_its_first_target(desk):
    document = desk.open(xliff2(f'<unit id="1">{segment(target=None)}</unit>', 'srcLang="en"'), None, "pt_BR")
    assert document.segments[0].document == "f1"
    document.write(desk.path, {0: Change("Porta")})
    assert etree.parse(desk.path).getroot().get("trgLang") == "pt-BR"


def test_repeated_ids_give_different_units(desk):
    body = unit() + unit() + unit(name="1#2") + segmented(mark(1, "A") + mark(2, "B"), None)
    assert [each.unit for each in desk.open(xliff1(body)).segments] == ["1", "1#2", "1#2#2", "1/1", "1/2"]


def test_a_unit_keeps_its_name_when_a_tool_adds_segment_markers(desk):
    assert desk.first(xliff1(segmented(mark(0, "Door"), mark(0, "Tür")))).unit == desk.first(standard()).unit


def test_ignorables_and_old_versions_are_not_segments(desk):
    history = "<mq:historical-unit><source>A</source><target>Alt</target></mq:historical-unit>"
    assert pairs(desk.open(memoq("NotStarted", target=None, after=history))) == [("en", "de", "")]
    assert len(desk.open(second(before="<ignorable><source> </source></ignorable>")).segments) == 1


@pytest.mark.parametrize(
    ("srclang", "languages", "expected"),
    [
        ("en", (), [("en", "de", "Tür"), ("en", "fr-FR", "Porte"), ("en", "FR-CA", "Portière")]),
        ("en", (None, "fr_ca"), [("en", "FR-CA", "Portière")]),
        ("en", ("de-AT", "en-GB"), [("de", "en", "Door")]),
        ("en", (None, "en"), [("de", "en", "Door")]),
        ("de", (None, "fr-FR"), [("de", "fr-FR", "Porte")]),
        ("*all*", (None, "de"), [("en", "de", "Tür")]),
        ("nl", (None, "de"), [("en", "de", "Tür")]),
    ],
)
def test_the_languages_pick_the_pairs_of_a_memory(desk, srclang, languages, expected):
    assert pairs(desk.open(tmx(srclang=srclang, more=FRENCH), *languages)) == expected


def test_a_memory_prefers_the_exact_tag(desk):
    content = tmx(more=FRENCH + '<tuv xml:lang="fr"><seg>Huis</seg></tuv>')
    assert pairs(desk.open(content, "en", "fr")) == [("en", "fr", "Huis")]


def test_a_memory_without_the_pair_says_what_it_holds(desk):
    with pytest.raises(ApeError, match="from en into ja; it holds de, en"):
        desk.open(tmx(), "en", "ja")


@pytest.mark.parametrize(
    ("name", "codec", "bom", "word"),
    [
        ("UTF-8", "utf-8", "\ufeff", "Tür"),
        ("UTF-16", "utf-8", "", "Tür"),
        ("UTF-16", "utf-16-le", "\ufeff", "扉😀"),
        ("UTF-16", "utf-16-be", "\ufeff", "扉"),
        ("UTF-16LE", "utf-16-le", "", "扉"),
        ("UTF-32", "utf-32-le", "\ufeff", "扉"),
        ("windows-1252", "cp1252", "", "Tür €"),
        ("Shift_JIS", "shift_jis", "", "表ソ"),
        ("EUC-KR", "euc-kr", "", "문"),
        ("GB18030", "gb18030", "", "门😀"),
        ("Big5", "big5", "", "功門"),
        ("ISO-2022-JP", "iso-2022-jp", "", "扉"),
    ],
)
def test_encoding_bom_and_line_ends_stay(desk, name, codec, bom, word):
    def saved(target):
        body = unit(word, word + "!") + unit(word, target, on_target=DRAFT, name=2) + unit(word, word, name=3)
        return (bom + declared(name, xliff1(body))).replace("\n", "\r\n").encode(codec)

    assert desk.edit_bytes(saved(f"{word}\nA"), f"{word}\nB\n{word}", index=1) == saved(f"{word}\nB\n{word}")


def test_a_character_that_the_encoding_lacks_becomes_a_reference(desk):
    content = declared("Shift_JIS", standard(target="<![CDATA[扉]]>")).encode("shift_jis")
    assert "<![CDATA[扉]]>&#252;&#165;<".encode("shift_jis") in desk.edit_bytes(content, "扉ü¥")


def test_the_rarer_of_two_spellings_in_a_code_page_stays(desk):
    rare = b"\x87\x90"
    assert rare.decode("cp932").encode("cp932") != rare
    content = declared("cp932", standard("@", "old", on_target=DRAFT)).encode().replace(b"@", rare)
    assert desk.edit_bytes(content, "new") == content.replace(b"old", b"new")


def test_unusual_prefixes_are_read_and_written(desk):
    content = (
        trados("", target=None).replace("sdl:", "ns1:").replace(":sdl", ":ns1").replace("xmlns=", "xmlns:x=")
    )
    content = re.sub(r"<(/?)(?=[\w-]+[\s>])", r"<\1x:", content)
    edited = desk.edit(content, "Tor", "Why")
    assert desk.first(edited).status is Status.MT
    assert all(each.tag.startswith("{") for each in etree.fromstring(edited).iter())


def test_units_far_into_a_long_file_are_found_again(desk):
    decoys = "<note><![CDATA[</trans-unit><trans-unit>]]></note><?tool <trans-unit>?>"
    units = (
        unit(target=f"Tür {n}.", on_unit='resname="a/>"', on_target=DRAFT, after=decoys, name=n)
        for n in range(900)
    )
    content = xliff1('<trans-unit id="none"/>' + "".join(f"<group>{each}</group>" for each in units))
    assert desk.edit(content, "Tor", index=876) == content.replace("Tür 876.", "Tor")


def test_a_huge_segment_can_be_edited_at_both_ends(desk):
    middle = "Tür &amp; Tor " * 20_000
    assert (
        desk.target_after(standard(target=f"A{middle}B"), f"C{middle}D".replace("&amp;", "&"))
        == f"C{middle}D"
    )


@pytest.mark.parametrize("content", NOTED.values(), ids=NOTED)
def test_a_note_stays_text_and_replaces_that_of_an_earlier_run(desk, content):
    edited = desk.edit(desk.edit(content, "Tor", "First"), "Pforte", "<b> & ]]> second")
    texts = [each.text for each in etree.fromstring(edited).iter() if "APE Desk" in (each.text or "")]
    assert texts == ["APE Desk: <b> & ]]> second"]
    assert edited.count("Theirs") == content.count("Theirs")
    assert desk.first(edited).target == "Pforte"


def test_a_trados_note_is_a_comment_on_the_segment(desk):
    root = etree.fromstring(desk.edit(desk.edit(NOTED["Trados"], "Tor", "First"), "Die Pforte", "Second"))
    (marker,) = root.iterfind(".//{*}target/{*}mrk/{*}mrk[@mtype='x-sdl-comment']")
    (definition,) = root.iterfind("{*}doc-info/{*}cmt-defs/{*}cmt-def")
    assert marker.text == "Die Pforte"
    assert marker.get(f"{{{root.nsmap['sdl']}}}cid") == definition.get("id")


def test_each_segment_of_a_unit_has_its_own_note(desk):
    content = xliff1(segmented(mark(1, "A") + mark(2, "B"), mark(1, "C") + mark(2, "D")))
    edited = desk.edit(desk.edit(content, "E", "one"), "F", "two", index=1)
    assert sorted(re.findall("APE Desk, ([^<]*)", edited)) == ["segment 1: one", "segment 2: two"]


def test_reading_and_writing_imports_no_heavy_library(desk):
    desk.open(standard())
    script = (
        "import sys, pathlib, ape_engine.formats.document as d; path = pathlib.Path(sys.argv[1]);"
        "d.read_document(path).write(path, {0: d.Change('Tor')}); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script, desk.path], capture_output=True, text=True, check=True
    )
    assert {"lxml", "translate", "openpyxl", "babel", "chardet"}.isdisjoint(loaded.stdout.split())
