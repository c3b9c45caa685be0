"""Any edit that a document accepts reads back as given, however the old text was spelled."""

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from ape_engine.errors import ApeError
from ape_engine.formats.document import Change, read_document
from ape_engine.formats.tmx_export import write_tmx
from ape_engine.text.codes import CODE
from formats.cat_files import match, memoq, neutral, phrase, second, standard, tmx, trados

SPELLINGS = st.sampled_from(
    [
        *("a", "bü ", " ", "]", "]] ", " >", "&gt;", "&amp;", "&#x1F600;", "&#13;", "\r\n", "\r", "\n"),
        *("<![CDATA[<]]]>", "<![CDATA[>\r\na]]>", "<![CDATA[]]>", "<!--c-->", "<?p i?>"),
        *("{1}", "{b&gt;", "&lt;b}", "\U0010d001", '<cp hex="0001"/>', '<cp hex="000A"/>', '<g id="4"/>'),
        *('<x id="1"/>', '<bpt id="2">b</bpt>', '<ept id="2"/>', "<ph><![CDATA[a]]><![CDATA[b]]></ph>"),
        *('<sm id="s"/>', '<sm id="s" translate="no"/>', '<em startRef="s"/>'),
    ]
)
WRAPPERS = st.sampled_from(
    ['<g id="3">{}</g>', '<mrk mtype="term">{}</mrk>', '<mrk mtype="protected">{}</mrk>', "{}"]
)
MARKUP = st.recursive(
    SPELLINGS,
    lambda inner: st.builds(str.format, WRAPPERS, st.lists(inner, max_size=5).map("".join)),
    max_leaves=12,
)
TEXT = st.text("ab ü]>&<\n\r\t😀", max_size=4)
BUILDERS = st.sampled_from([standard, second, phrase, tmx, lambda **texts: trados('origin="mt"', **texts)])


def changed(text, draw):
    characters = list(text)
    for _ in range(draw(st.integers(1, 3))):
        moved = characters.pop(draw(st.integers(0, len(characters) - 1))) if characters else ""
        characters.insert(draw(st.integers(0, len(characters))), moved if CODE.match(moved) else draw(TEXT))
    return "".join(characters)


def without_numbers(text):
    """Codes that look alike are numbered by position, so moving them may renumber them."""
    return CODE.sub("\0", text)


@settings(max_examples=400)
@given(BUILDERS, MARKUP, MARKUP, st.sampled_from(["utf-8", "ascii", "utf-16"]), st.data())
def test_an_accepted_edit_reads_back_with_all_the_old_markup(desk, build, source, target, codec, data):
    content = f'<?xml version="1.0" encoding="{codec}"?>' + build(source=source, target=target + "z")
    old = content.encode(codec, "xmlcharrefreplace")
    document = desk.open(old)
    text = changed(document.segments[0].target, data.draw)
    if not document.accepts(0, text):
        assert CODE.search(text) or "<sm" in content or "protected" in content
        return
    document.write(desk.path, {0: Change(text)})
    assert without_numbers(read_document(desk.path).segments[0].target) == without_numbers(text)
    before, after = (
        sorted(str(each.tag) for each in etree.fromstring(raw).iter())
        for raw in (old, desk.path.read_bytes())
    )
    assert [tag for tag in after if not tag.endswith("cp")] == [
        tag for tag in before if not tag.endswith("cp")
    ]


@settings(max_examples=300)
@given(
    st.sampled_from(
        [second(before=match("mt")), trados('origin="mt"'), memoq("NotStarted"), phrase(), tmx()]
    ),
    st.lists(
        st.tuples(st.integers(0, 600), st.integers(0, 12), st.binary(max_size=2)), min_size=1, max_size=2
    ),
)
def test_a_damaged_file_is_refused_or_can_be_written(desk, content, cuts):
    damaged = bytearray(content.encode())
    for start, length, filling in cuts:
        damaged[start : start + length] = filling
    try:
        document = desk.open(bytes(damaged))
    except ApeError:
        return
    changes = {n: Change("Neu", "Why") for n in range(len(document.segments)) if document.accepts(n, "Neu")}
    document.write(desk.path, changes)
    assert [read_document(desk.path).segments[n].target for n in changes] == ["Neu"] * len(changes)


@given(
    st.lists(TEXT, min_size=12, max_size=12),
    st.permutations(["[1", "1]", "[2]", "[3", "3]"]),
    st.integers(0, 5),
)
def test_an_exported_memory_reads_back_to_the_same_texts(tmp_path, texts, order, kept):
    def woven(codes, words):
        return words[0] + "".join(neutral(each) + word for each, word in zip(codes, words[1:], strict=False))

    pair = woven(["[1", "[2]", "[3", "3]", "1]"], texts[:6]), woven(order[:kept], texts[6:])
    write_tmx(path := tmp_path / "memory.tmx", [pair], "en", "pt_BR")
    assert [(each.source, each.target) for each in read_document(path, "en", "pt-BR").segments] == [pair]
