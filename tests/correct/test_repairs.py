from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.correct.repairs import repair
from ape_engine.text.codes import CODE, Kind, code
from ape_engine.text.edits import apply_edits
from ape_engine.text.ter import ter_edits

X = code(Kind.ALONE, 1)
FILES = "{n, plural, one {# file} other {# files}}"


@pytest.mark.parametrize(
    ("source", "mt", "expected"),
    [
        ("Open %s now", "Öffne % s jetzt", "Öffne %s jetzt"),
        ("%1$s of %2$@", "% 2 $ @ de %1 $ S", "%2$@ de %1$s"),
        ("%1%2", "% 1% 2", "%1%2"),
        ("%s and %s", "%s und % s", "%s und %s"),
        ("%d%% done", "% d% % fertig", "%d%% fertig"),
        ("Hi {name}", "Hallo { name }", "Hallo {name}"),
        ("Hi {name}", "Hallo {Name}", "Hallo {name}"),
        ("Hi {{x}}", "Hallo {{ x}}", "Hallo {{x}}"),
        ("In ${dir}", "In $ {dir}", "In ${dir}"),
        ("<b>Go</b>", "<B>Los</ b>", "<b>Los</b>"),
        ('<a href="/x">Go</a>', "<a href = „/x“>Los</a>", '<a href="/x">Los</a>'),
        ("a<br>b", "a< br >b", "a<br>b"),
        ("Delete %s or {0}?", "删除％s或｛０｝？", "删除%s或{0}？"),
        ("Delete %s", "حذف ٪ s", "حذف %s"),
        (r"One\nTwo &amp; three", r"Eins\ nZwei & amp; drei", r"Eins\nZwei &amp; drei"),
        ("Hi {name}", "Salut {nom complet}", "Salut {name}"),
        ("{user} has {count}", "{ user }有{数量}", "{user}有{count}"),
        ("{{day}} %(user)s", "{{Tag}} %(Benutzer)s", "{{day}} %(user)s"),
        (
            FILES,
            "{n, Plural, eins {# Datei} andere {# Dateien}}",
            "{n, plural, one {# Datei} other {# Dateien}}",
        ),
    ],
)
def test_a_broken_placeholder_is_restored(source, mt, expected):
    assert apply_edits(mt, repair(source, mt)) == expected


@pytest.mark.parametrize(
    ("source", "mt"),
    [
        pytest.param('Say "hi" !', "Sag „hi“  !", id="style"),
        pytest.param("Open %s", "Öffnen", id="dropped placeholder"),
        pytest.param("%s of %s", "%2$s von %1$s", id="reordered"),
        pytest.param("%d users, 50%", "utilisateurs, 50 % d", id="percentage"),
        pytest.param("%d users", "le % d'utilisateurs, % des cas", id="start of a word"),
        pytest.param("%1 left", "% 10 kaldı", id="longer number"),
        pytest.param("Open %s", "% s oder % s", id="more candidates than losses"),
        pytest.param("%s is not % s", "ist nicht % s", id="copied from the source"),
        pytest.param("{id} and {ID}", "{Id} und {Id}", id="twins by case"),
        pytest.param("{first} {last}", "{Nachname} {Vorname}", id="two translated names"),
        pytest.param("{name} {free text}", "{freier Text}", id="braces around prose"),
        pytest.param("{0}", "{1}", id="another number"),
        pytest.param("{x}", "{{ x }}", id="another syntax"),
        pytest.param("Type <name>", "<Name> eingeben", id="word in brackets"),
        pytest.param('<img alt="hotel">', '<img alt="Hotel">', id="translated attribute"),
        pytest.param("&Auml;pfel", "&auml;pple", id="another letter"),
        pytest.param(f"%s{X}", f"%{X}s", id="across a code"),
        pytest.param(FILES, "{n,plural,one{# plik} few{# pliki} other{# plików}}", id="more plural forms"),
        pytest.param(FILES, "{n, plural, other {# Dateien} one {# Datei}}", id="branches reordered"),
    ],
)
def test_nothing_changes_where_a_repair_could_be_wrong(source, mt):
    assert repair(source, mt) == []


def test_an_edit_covers_the_placeholder_alone_and_says_why():
    [edit] = repair("Open %s now", "Öffne % s jetzt")
    assert (edit.start, edit.end, edit.original, edit.proposer) == (6, 9, "% s", "repair")
    assert edit.reason == "The MT broke the source's placeholder %s."


PIECES = [*"%{}<>/ sS1$x", "%s", "% s", "{x}", "{ x }", "{y}", "<b>", "</b>", "</ b>", "{{x}}", X, FILES]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@given(texts, texts)
def test_edits_are_apart_and_leave_codes_alone(source, mt):
    edits = repair(source, mt)
    assert all(one.end <= other.start for one, other in pairwise(edits))
    assert all(mt[edit.start : edit.end] == edit.original and edit.replacement in source for edit in edits)
    assert CODE.findall(apply_edits(mt, edits)) == CODE.findall(mt)
    assert repair(source, source) == []


def test_no_segment_of_any_corpus_is_made_worse(shared):
    paths = sorted(shared.glob("postedits/*/*.src"))
    assert paths
    for path in paths:
        sides = (path.with_suffix(side).read_text("utf-8").split("\n") for side in (".src", ".mt", ".pe"))
        for source, mt, pe in zip(*sides, strict=True):
            if edits := repair(source, mt):
                assert ter_edits(apply_edits(mt, edits), pe) <= ter_edits(mt, pe), (path, mt)
