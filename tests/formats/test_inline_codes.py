import pytest

from ape_engine.formats.document import Change
from ape_engine.text.codes import MAX_CODES, Kind, code
from ape_engine.text.segment import Status
from formats.cat_files import (
    mark,
    match,
    memoq,
    neutral,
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

PAIR = '<g id="1">a</g> b <x id="2"/>'


def both(build, markup, **options):
    return build(source=markup, target=markup.replace(" b ", " c "), **options)


@pytest.mark.parametrize(
    "content",
    [
        both(trados, '<g id="57">a</g> b <x id="9"/>', on_seg=""),
        both(standard, '<bpt id="4">&lt;b></bpt>a<ept id="4">&lt;/b></ept> b <ph id="1">&lt;br></ph>'),
        both(standard, '<bx id="1" rid="r"/>a<ex id="2" rid="r"/> b <it id="3" pos="open">x</it>'),
        both(standard, '<x id="START_LINK_1"/>a<x id="CLOSE_LINK"/> b <x id="INTERPOLATION"/>'),
        both(standard, '<g id="1">a</g> b <mrk mtype="protected">ACME <x id="2"/></mrk>'),
        both(standard, f'<g id="1">a</g> b {code(Kind.OPEN, 7)}'),
        both(standard, '<g id="1">a</g> b &#x10D007;'),
        both(standard, '<g id="1">a</g> b &#1101831;'),
        both(second, '<pc id="1">a</pc> b <ph id="2"/>'),
        both(second, '<sc id="1"/>a<ec startRef="1"/> b <sc id="2"/>'),
        both(second, '<pc id="1">a</pc> b <sm id="m" translate="no"/>ACME<em startRef="m"/>'),
        both(second, '<pc id="1">a</pc> b <mrk id="m" translate="no">ACME</mrk>'),
        both(phrase, "{b&gt;a&lt;b} b {1}"),
        both(phrase, "{2>a&lt;2} b {j}"),
        both(tmx, '<bpt i="3" x="8">{</bpt>a<ept i="3">}</ept> b <ut>x</ut>'),
        both(tmx, "<hi>a</hi> b <ph/>"),
    ],
)
def test_every_dialect_gives_the_same_neutral_codes_and_gets_its_own_back(desk, content):
    read = desk.first(content)
    assert (read.source, read.target) == (neutral("[1a1] b [2]"), neutral("[1a1] c [2]"))
    edited = desk.edit(content, "[1a1] d [2]")
    assert content.partition(" c ")[2].partition("</t")[0] in edited.partition(" d ")[2]
    assert desk.first(edited).target == neutral("[1a1] d [2]")


def test_placeholders_typed_as_text_stay_text(desk):
    text = "%1$@ {0} {n, plural, one {# &lt;b&gt;file} other {# files}}"
    assert desk.first(standard(text)).source == text.replace("&lt;", "<").replace("&gt;", ">")


def test_codes_that_the_source_lacks_are_numbered_after_its_own(desk):
    candidate = '<alt-trans origin="mt"><target><x id="8"/><x id="9"/><x id="2"/>d</target></alt-trans>'
    read = desk.first(standard(PAIR, '<x id="9"/>c<x id="2"/>', after=candidate))
    assert (read.target, read.candidate) == (neutral("[3]c[2]"), neutral("[4][3][2]d"))


def test_memoq_codes_are_known_by_content_since_ids_follow_position(desk):
    def pair(first, rid, tag):
        return f'<bpt id="{first}" rid="{rid}">{tag}</bpt>{tag}<ept id="{first + 1}" rid="{rid}">/{tag}</ept>'

    content = memoq("MachineTranslated", pair(1, 1, "b") + pair(3, 2, "i"), pair(1, 7, "i") + pair(3, 8, "b"))
    assert desk.first(content).target == neutral("[2i2][1b1]")


def test_half_a_pair_keeps_the_character_that_it_has_in_the_source(desk):
    assert desk.first(phrase(source="{b>a&lt;b}", target="c&lt;b}")).target == neutral("c1]")


def test_a_comment_added_to_the_source_does_not_renumber_it(desk):
    commented = f'<mrk mtype="x-sdl-comment">{PAIR}</mrk>'
    assert desk.first(trados("", commented)).source == desk.first(trados("", PAIR)).source


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("[2] x [1y1]", True),
        ("[1x [2]1]", True),
        ("[1x1]", False),
        ("[1x1][2][2]", False),
        ("[1x1][2][3]", False),
        ("1]x[1 [2]", False),
    ],
)
def test_an_edit_must_keep_each_code_once_and_pairs_in_order(desk, text, accepted):
    assert desk.open(both(standard, PAIR)).accepts(0, neutral(text)) is accepted


def test_a_text_that_breaks_a_code_is_never_written(desk):
    with pytest.raises(ValueError, match="breaks the codes"):
        desk.open(both(standard, PAIR)).write(desk.path, {0: Change("no codes")})


def test_pairs_may_overlap_only_as_they_already_did(desk):
    document = desk.open(both(second, '<sc id="1"/><sc id="2"/> b <ec startRef="1"/><ec startRef="2"/>'))
    assert document.accepts(0, neutral("[1[2x1]2]"))
    assert not document.accepts(0, neutral("[2[1x2]1]"))


def test_codes_that_may_not_be_reordered_are_not(desk):
    document = desk.open(both(second, '<ph id="1" canReorder="firstNo"/> b <ph id="2" canReorder="no"/>'))
    assert not document.accepts(0, neutral("[2]x[1]"))


def test_words_that_phrase_would_read_as_a_tag_are_refused(desk):
    assert not desk.open(phrase()).accepts(0, "Tür {1}")


def test_an_empty_pair_stays_empty_or_takes_words(desk):
    content = both(standard, '<g id="1"/> b ')
    assert desk.target_after(content, "[11] d") == '<g id="1"/> d'
    assert desk.target_after(content, "[1d1]") == '<g id="1">d</g>'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Die Tür ist zu", 'Die <mrk mtype="term">Tür</mrk> ist zu'),
        ("Das alte Tor ist zu", 'Das alte <mrk mtype="term">Tor</mrk> ist zu'),
        ("Das Tor dort ist zu", 'Das <mrk mtype="term">Tor</mrk> dort ist zu'),
    ],
)
def test_an_annotation_stays_on_its_word(desk, text, expected):
    assert desk.target_after(standard(target='Das <mrk mtype="term">Tor</mrk> ist zu'), text) == expected


def test_an_edit_that_would_make_an_annotation_cross_a_pair_is_refused(desk):
    content = standard('<g id="1">a</g>', 'one <mrk mtype="term">two three four</mrk> <g id="1">five</g>')
    assert not desk.open(content).accepts(0, neutral("one two [1three four five1]"))


@pytest.mark.parametrize(
    "content",
    [
        standard(on_unit='maxwidth="5" size-unit="char"'),
        second(on_unit='slr:sizeRestriction="1,5"'),
        memoq("MachineTranslated", on_unit='mq:maxlengthchars="5"'),
    ],
)
def test_a_length_limit_holds_unless_it_was_already_broken(desk, content):
    document = desk.open(content)
    assert document.segments[0].max_length == 5
    assert (document.accepts(0, "Türen"), document.accepts(0, "Pforte")) == (True, False)
    assert desk.open(content.replace("Tür", "Haustür")).accepts(0, "Eingangstür")


def test_a_limit_in_pixels_is_no_limit_in_characters(desk):
    assert desk.first(standard(on_unit='maxwidth="2"')).max_length is None


def test_the_segments_of_a_unit_share_its_limit(desk):
    content = xliff2(f'<unit id="1" slr:sizeRestriction="10">{segment()}{segment(name="s2")}</unit>')
    assert [each.max_length for each in desk.open(content).segments] == [5, 5]


def test_a_missing_target_is_made_with_the_codes_of_the_source(desk):
    candidate = match("mt", '<ph id="1" dataRef="own"/>Roh')
    content = second('Door<ph id="1" dataRef="d1"/>', None, before=candidate)
    assert '</source><target><ph id="1" dataRef="d1"/>Roh</target></segment>' in desk.edit(content, "[1]Roh")


def test_a_candidates_code_that_the_unit_cannot_resolve_is_refused(desk):
    document = desk.open(second(target=None, before=match("mt", '<ph id="1" dataRef="own"/>Roh')))
    assert not document.accepts(0, document.segments[0].candidate)


def test_a_new_target_has_all_the_segments_of_the_source(desk):
    content = xliff1(segmented(f'<g id="1">{mark(1, "A")} {mark(2, "B")}</g>', None))
    assert desk.target_after(content, "Z") == f'<g id="1">{mark(1, "Z")} {mark(2, "")}</g>'


def test_a_segment_that_the_target_lacks_is_put_in_its_place(desk):
    content = xliff1(segmented(f"{mark(1, 'A')} {mark(2, 'B')}", mark(2, "Y")))
    assert desk.target_after(content, "Z") == f"{mark(1, 'Z')} {mark(2, 'Y')}"


def test_a_segment_with_more_codes_than_can_be_numbered_is_locked(desk):
    content = xliff1(unit("Door" + '<x id="1"/>' * (MAX_CODES + 1)) + unit(name=2))
    assert [each.status for each in desk.open(content).segments] == [Status.LOCKED, Status.UNMARKED]
