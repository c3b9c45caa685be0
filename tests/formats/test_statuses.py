"""Whose each segment is, in every dialect, and what an edit makes of it."""

import pytest

from ape_engine.formats.document import Change
from ape_engine.text.segment import Status
from formats.cat_files import (
    MT_ALTERNATIVE,
    SDL,
    inserted,
    mark,
    match,
    memoq,
    phrase,
    second,
    segment,
    segmented,
    standard,
    tmx,
    trados,
    unit,
    wordfast,
    xliff1,
    xliff2,
)

REVISION = '<ctr:changeTrack><ctr:revisions appliesTo="target"/></ctr:changeTrack>'
DELETED = '<mrk mtype="x-sdl-deleted">Tor</mrk><mrk mtype="x-sdl-added">Tür</mrk>'
TYPED_LATER = 'm:created-at="100" m:modified-at="200"'

CASES = {
    Status.MT: {
        "1.2 suggestion": standard(on_target='state-qualifier="mt-suggestion"'),
        "1.2 leveraged": standard(on_target='state-qualifier="leveraged-mt"'),
        "1.2 equal to its candidate": standard(target="Roh", after=MT_ALTERNATIVE),
        "1.2 marked copy": standard(target="Door", on_target='state-qualifier="mt-suggestion"'),
        "XTM translated": standard(on_target='state="translated" state-qualifier="mt-suggestion"'),
        "2.0 equal to its candidate": second(target="Roh", before=match("mt")),
        "Trados mt with a score": trados('conf="Draft" origin="mt" percent="100"'),
        "Trados nmt": trados('origin="nmt"'),
        "memoQ": memoq("MachineTranslated"),
        "memoQ inserted": memoq("PreTranslated", after=inserted(1)),
        "Phrase": phrase(),
        "Phrase touched but not changed": phrase(on_unit=TYPED_LATER, mt="Tür"),
        "TMX unit": tmx('creationid="MT!"'),
        "TMX variant": tmx('creationid="importer"', 'creationid="MT!"'),
    },
    Status.UNMARKED: {
        "1.0": xliff1(unit(), version="1.0"),
        "1.2 bare": standard(),
        "1.2 translated": standard(on_target='state="translated"'),
        "1.2 score alone": standard(after='<alt-trans match-quality="100"><target>Tor</target></alt-trans>'),
        "1.2 translatable again": xliff1(
            f"""<group translate="no">{unit(on_unit='translate="yes"')}</group>"""
        ),
        "2.0 translated": second(on_segment='state="translated" subState="x:step"'),
        "Trados score alone": trados('percent="100"'),
        "Phrase no origin": phrase("null"),
        "Wordfast": wordfast(on_target='state="needs-translation"'),
    },
    Status.EMPTY: {
        "1.2 no target": standard(target=None),
        "1.2 blank": standard(target=" "),
        "1.2 copy": standard(target="Door"),
        "1.2 codes alone": standard('<x id="1"/>Door', '<x id="1"/>'),
        "1.2 blank and final": standard(target="", on_target='state="final"'),
        "2.0 no target": second(target=None),
        "Trados copy": trados('origin="source"', target="Door"),
        "Trados no target": trados("", target=None),
        "memoQ": memoq("NotStarted", target=""),
        "Phrase": phrase("null", target=""),
        "Wordfast copy": wordfast(target="Door", on_target='state="needs-translation"'),
    },
    Status.HUMAN_DRAFT: {
        "Trados": trados('conf="Draft" origin="interactive"', inside='<sdl:prev-origin origin="mt"/>'),
        "Trados unknown level": trados('conf="Other" origin="mt"'),
        "memoQ": memoq("PartiallyEdited", after=inserted(1)),
        "Phrase earlier level": phrase(confirmed=1, level=2),
        "Phrase edited": phrase(on_unit='m:level-edited="true"'),
        "Phrase typed over": phrase(on_unit=TYPED_LATER, mt="Roh"),
    },
    Status.TRACKED: {
        "2.0": second(before=REVISION),
        "Trados": trados('conf="Draft" origin="mt"', target=DELETED),
        "memoQ": memoq("PartiallyEdited", target='<mrk mtype="x-mq-tc" mq:tctype="del">Tor</mrk>Tür'),
    },
    Status.TM_MATCH: {
        "1.2 exact": standard(on_target='state-qualifier="exact-match"'),
        "1.2 fuzzy": standard(on_target='state-qualifier="fuzzy-match"'),
        "1.2 equal to a match": standard(after='<alt-trans origin="client"><target>Tür</target></alt-trans>'),
        "2.0 equal to a match": second(before=match("tm", "Tür")),
        "Trados": trados('conf="Draft" origin="tm" percent="85"'),
        "Trados propagated": trados('origin="auto-propagated"'),
        "memoQ": memoq("PreTranslated", after=inserted(0)),
        "Phrase": phrase("tm"),
    },
    Status.CONFIRMED: {
        "1.2 approved": standard(on_unit='approved="yes"'),
        "1.2 final": standard(on_target='state="final" state-qualifier="mt-suggestion"'),
        "1.2 signed off copy": standard(target="Door", on_target='state="signed-off"'),
        "2.0 reviewed": second(on_segment='state="reviewed"'),
        "2.0 final": second(on_segment='state="final" subState="x:done"'),
        **{
            f"Trados {level}": trados(f'conf="{level}" origin="mt"')
            for level in ("Translated", "ApprovedTranslation", "ApprovedSignOff")
        },
        "Trados MT over a match": trados(
            'conf="Translated" origin="interactive"',
            inside='<sdl:prev-origin origin="mt"><sdl:prev-origin origin="tm"/></sdl:prev-origin>',
        ),
        **{f"memoQ {name}": memoq(name) for name in ("ManuallyConfirmed", "Reviewer1Confirmed", "Proofread")},
        "Phrase": phrase(confirmed=2, level=2),
        "Wordfast": wordfast(on_target='state="final"'),
        "TMX": tmx(),
        "TMX post-edited": tmx('creationid="MT!"', 'changeid="reviser"'),
    },
    Status.CONFIRMED_TM: {
        "1.2": standard(on_target='state="final" state-qualifier="fuzzy-match"'),
        "Trados": trados('conf="Translated" origin="tm"'),
        "Trados edited": trados(
            'conf="Translated" origin="interactive"', inside='<sdl:prev-origin origin="tm"/>'
        ),
        "memoQ": memoq("ManuallyConfirmed", after=inserted(0)),
        "Phrase": phrase("tm", 1),
    },
    Status.REJECTED: {
        "1.2": standard(on_target='state-qualifier="rejected-grammar"'),
        "Trados translation": trados('conf="RejectedTranslation" origin="mt"'),
        "Trados sign-off": trados('conf="RejectedSignOff" origin="mt"'),
        "memoQ": memoq("Rejected"),
    },
    Status.LOCKED: {
        "1.2": standard(on_unit='translate="no" approved="yes"'),
        "1.2 inherited": xliff1(f'<group translate="no"><group>{unit()}</group></group>'),
        "1.2 all protected": standard(target='<mrk mtype="protected">Tür</mrk>'),
        "XTM": standard(on_target='state-qualifier="x-manual-notrans"'),
        "2.0": second(on_unit='translate="no"'),
        "2.0 inherited": xliff2(f'<group id="g" translate="no"><unit id="1">{segment()}</unit></group>'),
        "2.0 span left open": second('Door <sm id="m" translate="no"/>A'),
        "Trados": trados('locked="true" conf="Draft" origin="mt"'),
        "memoQ": memoq("MachineTranslated", on_unit='mq:locked="locked"'),
        "Phrase": phrase(on_unit='m:locked="true"'),
        "Wordfast": wordfast(on_unit='gs4tr:locked="true"'),
    },
}


def cases(*statuses):
    return [
        pytest.param(content, status, id=f"{status.name}: {name}")
        for status in statuses
        for name, content in CASES[status].items()
    ]


@pytest.mark.parametrize(("content", "status"), cases(*CASES))
def test_marks_say_whose_a_segment_is(desk, content, status):
    assert desk.first(content).status is status


@pytest.mark.parametrize(
    ("content", "status"), cases(*(each for each in CASES if each not in (Status.LOCKED, Status.TRACKED)))
)
@pytest.mark.parametrize("text", ["Pforte", "Tor"])
def test_a_changed_segment_reads_back_as_an_unreviewed_draft(desk, content, status, text):
    before = desk.first(content)
    text = before.source.replace("Door", text)
    after = desk.first(desk.edit(content, text))
    assert (after.unit, after.target) == (before.unit, text)
    assert after.status in (Status.MT, Status.UNMARKED)


@pytest.mark.parametrize("content", [standard(), second(), trados(""), memoq("NotStarted"), phrase("null")])
def test_a_draft_that_repeats_the_source_is_not_taken_for_a_placeholder(desk, content):
    assert desk.first(desk.edit(content, "Door")).status is Status.MT


@pytest.mark.parametrize(("content", "status"), cases(Status.LOCKED))
def test_a_lock_is_never_written_past(desk, content, status):
    document = desk.open(content)
    assert not document.accepts(0, "Tor")
    with pytest.raises(ValueError, match="locked"):
        document.write(desk.path, {0: Change("Tor")})
    assert desk.path.read_bytes() == content.encode()


def test_the_substate_goes_with_the_state(desk):
    assert 'id="s1" state="initial">' in desk.edit(
        second(on_segment='state="translated" subState="x:y"'), "Tor"
    )


def test_deleted_text_is_not_the_target_and_outlives_an_edit(desk):
    content = trados('conf="Translated" origin="interactive"', target=DELETED)
    assert (desk.first(content).target, desk.first(content).status) == ("Tür", Status.CONFIRMED)
    assert DELETED.replace("Tür", "Pforte") in desk.edit(content, "Pforte")


def test_each_trados_segment_has_its_own_status_even_after_a_split(desk):
    definitions = (
        '<sdl:seg-defs><sdl:seg id="1 a" locked="true"/><sdl:seg id="1 b" origin="mt"/></sdl:seg-defs>'
    )
    marks = mark("1_x0020_a", "A") + mark("1_x0020_b", "B")
    content = xliff1(segmented(marks, marks.replace(">B", ">C"), after=definitions), SDL)
    assert [each.status for each in desk.open(content).segments] == [Status.LOCKED, Status.MT]
    assert desk.edit(content, "D", index=1) == content.replace(">C", ">D").replace(
        '"mt"', '"mt" conf="Draft"'
    )


@pytest.mark.parametrize("target", ["Y Z", mark(7, "Y Z")])
def test_a_target_whose_segments_do_not_match_is_one_segment_under_every_lock(desk, target):
    definitions = '<sdl:seg-defs><sdl:seg id="1" origin="mt"/><sdl:seg id="2" locked="true"/></sdl:seg-defs>'
    content = xliff1(segmented(mark(1, "A") + mark(2, "B"), target, after=definitions), SDL)
    assert [(each.target, each.status) for each in desk.open(content).segments] == [("Y Z", Status.LOCKED)]


def test_a_protected_span_locks_every_segment_that_it_crosses(desk):
    texts = 'A <sm id="m" translate="no"/>B', "C", 'D<em startRef="m"/> E', "F"
    body = "".join(
        segment(text, text.lower().replace("startref", "startRef"), name=f"s{n}")
        for n, text in enumerate(texts)
    )
    statuses = [each.status for each in desk.open(xliff2(f'<unit id="1">{body}</unit>')).segments]
    assert statuses == [Status.LOCKED] * 3 + [Status.UNMARKED]


@pytest.mark.parametrize(
    ("content", "candidate"),
    [
        (standard(after=MT_ALTERNATIVE), "Roh"),
        (standard(after='<alt-trans extype="MACHINE-TRANSLATION"><target>Roh</target></alt-trans>'), "Roh"),
        (standard(after='<alt-trans origin="format.tmx"><target>Tor</target></alt-trans>'), None),
        (standard(after='<alt-trans origin="MT"><target xml:lang="fr">Porte</target></alt-trans>'), None),
        (standard(target="", on_target='state="final"', after=MT_ALTERNATIVE), None),
        (xliff1(segmented(mark(1, "A") + mark(2, "B"), None, after=MT_ALTERNATIVE)), None),
        (
            xliff1(
                segmented(
                    mark(1, "A") + mark(2, "B"), None, after=MT_ALTERNATIVE.replace("ori", 'mid="1" ori')
                )
            ),
            "Roh",
        ),
        (second(before=match("mt")), "Roh"),
        (second(before=match("tm")), None),
        (second('<mrk id="m">Door</mrk>', before=match("mt", ref="#m")), "Roh"),
        (second('<mrk id="m">Door</mrk> bell', before=match("mt", ref="#m")), None),
        (memoq("ManuallyConfirmed", after=inserted(1)), "Roh"),
        (phrase(mt="Roh"), "Roh"),
        (phrase(mt=""), None),
    ],
)
def test_only_mt_of_the_whole_segment_is_its_candidate(desk, content, candidate):
    assert desk.first(content).candidate == candidate
