import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.correct.glossary import Glossary
from ape_engine.correct.qa import check_segment, check_segments
from ape_engine.text.codes import Kind, code
from ape_engine.text.segment import Segment, Status, Term

B, END_B, U, END_U = (code(kind, number) for number in (1, 2) for kind in (Kind.OPEN, Kind.CLOSE))
GLOSSARY = Glossary([Term("folder", "Ordner"), Term("folder", "Verzeichnis", forbidden=True)])
FILES = "{n, plural, one {# file of {who}} other {# files of {who}}}"


def segment(source, target, language="de", max_length=None):
    return Segment("", "1", source, target, "en", language, Status.MT, max_length=max_length)


def faults(*arguments):
    """Each finding's check, and the text that it points at."""
    subject = segment(*arguments)
    return [(f.check, f.span and subject.target[slice(*f.span)]) for f in check_segment(subject, GLOSSARY)]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Open 25 files.", " ", [("empty", None)]),
        ("Open the file", "Open the file", [("copied", None)]),
        (f"{B}Go{END_B}", f"{B}Los", [("tags", None)]),
        ("Go", f"Los{B}", [("tags", B)]),
        (f"{B}Go{END_B}", f"{END_B}Los{B}", [("tags", END_B)]),
        (f"{B}{U}Go{END_U}{END_B}", f"{B}{U}Los{END_B}{END_U}", [("tags", END_B)]),
        ("Hi {name}", "Hallo {Name}", [("placeholders", "{Name}"), ("placeholders", None)]),
        ("%s of %s", "%s von", [("placeholders", None)]),
        ("<b>Go</b>", "Los</b>", [("placeholders", None)]),
        (FILES, "{n, plural, one {# von {who}}}", [("placeholders", None)]),
        ("See www.a.com", "Siehe www.b.com", [("URLs", "www.b.com"), ("URLs", None)]),
        ("Take 1.5 mg", "Nimm 15 mg", [("numbers", "15")]),
        ("Take 5 mg", "Nimm 50 mg", [("numbers", "50")]),
        ("Take 0.125 mg", "Nimm 125 mg", [("numbers", "125")]),
        ("In 1997 it rained", "Es regnete", [("numbers", None)]),
        ("604万4千円", "6.040.000 Yen", [("numbers", "6.040.000")]),
        ("Go", " Los", [("outer spaces", " ")]),
        ("Go ", "Los", [("outer spaces", None)]),
        ("Go on", "Geh  weiter", [("doubled spaces", "  ")]),
        ("It is good", "Es ist ist gut", [("doubled words", "ist ist")]),
        ("Ready?", "Bereit.", [("final punctuation", ".")]),
        (f"{B}Done.{END_B}", f"{B}Fertig{END_B}", [("final punctuation", None)]),
        ("“Open it”", "„öffne es“", [("initial case", "ö")]),
        ("A folder", "Eine Ablage", [("glossary", None)]),
        ("A folder", "Ein Verzeichnis", [("glossary", "Verzeichnis")]),
    ],
)
def test_a_fault_is_found_and_located(source, target, expected):
    assert faults(source, target) == expected


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("", "", "de"),
        ("Microsoft Office Word", "Microsoft Office Word", "de"),
        ("Open the file", "Open the file", "en_GB"),
        (f"{B}a{END_B} {U}b{END_U}", f"{U}y{END_U} {B}x{END_B}", "de"),
        ("%s of %d", "%2$d von %1$s", "de"),
        ('<img alt="A dog"> &amp; <name>', '<img alt="Ein Hund"> und <Name>', "de"),
        (FILES, "{n, plural, one {# a {who}} few {# b {who}} other {# c {who}}}", "pl"),
        ("Pay 1,000.50", "Zahle 1.000,5", "de"),
        ("Pay 1,000.5 now!", "Payez 1\u202f000,5\xa0!", "fr"),
        ("Pay 100,000.", "१,००,००० दें।", "hi"),
        ("Is it 25.5?", "هل هو ٢٥٫٥؟", "ar"),
        ("On 3/14/2020 at 3:30 pm", "Am 14.03.2020 um 15.30 Uhr", "de"),
        ("By 5.30pm or 0430", "Bis 17.30 oder 4:30", "de"),
        ("Take 3 in the 1980s", "Nimm drei in den 80ern", "de"),
        ("It costs 1.5 million.", "价格为１５０万。", "zh"),
        ("平成30年11月に604万4千円", "6,044,000 yen in November 2018", "en"),
        ("Say “go.”", "Sag „los“.", "de"),
        ("Wait...", "Warte …", "de"),
        ("Pens and so on", "Stifte usw.", "de"),
        ("Ready?", "Έτοιμοι;", "el"),
        ("Ready? ", "いいですか。", "ja"),
        ("Open it.", "เปิดเลย", "th"),
        ("Open it.", "გახსენით.", "ka"),
        ("Ready?", "¿Listo?", "es"),
        ("The iPhone", "iPhone", "cs"),
        ("file", "Datei", "de"),
        ("You get up", "Vous vous levez", "fr"),
        ("Slowly", "धीरे धीरे", "hi"),
        ("Two folders", "Zwei Unterordnern", "not a tag"),
    ],
)
def test_a_language_may_follow_its_own_conventions(source, target, language):
    assert faults(source, target, language) == []


def test_a_capital_is_a_fault_where_the_source_has_none():
    assert faults("the file", "Le fichier", "fr") == [("initial case", "L")]


@pytest.mark.parametrize(("limit", "expected"), [(6, []), (4, [("length", f"en{END_B}")])])
def test_a_length_limit_leaves_codes_uncounted(limit, expected):
    assert faults(f"{B}Open{END_B}", f"{B}Öffnen{END_B}", "de", limit) == expected


def test_each_of_two_translations_of_a_source_names_the_other():
    pairs = [("Open", "Öffnen"), ("Shut", "Zu"), ("Open", "Offen"), ("Shut", "Zu"), ("Shut", "")]
    findings = check_segments([segment(*pair) for pair in pairs], GLOSSARY)
    assert [[finding.message for finding in found] for found in findings] == [
        ["Elsewhere the same source reads “Offen”."],
        [],
        ["Elsewhere the same source reads “Öffnen”."],
        [],
        ["The target is empty."],
    ]


texts = st.lists(st.sampled_from([*"019٣万.,  ?aA\0", B, END_B, "%s", "folder", FILES]) | st.text(max_size=3))


@given(texts.map("".join), texts.map("".join), st.none() | st.integers(0, 5))
def test_any_text_can_be_checked_and_spans_lie_in_the_target(source, target, limit):
    for finding in check_segment(segment(source, target, "fr", limit), GLOSSARY):
        assert finding.span is None or 0 <= finding.span[0] < finding.span[1] <= len(target)


@pytest.mark.parametrize("stem", ["mlqe-en-de/dev", "mlqe-ro-en/dev", "strong-en-de-online/stream"])
def test_human_translations_raise_few_alarms(shared, stem):
    sides = ((shared / f"postedits/{stem}{side}").read_text("utf-8").split("\n") for side in (".src", ".pe"))
    segments = [segment(source, pe, stem.split("-")[2][:2]) for source, pe in zip(*sides, strict=True)]
    assert sum(map(bool, check_segments(segments, Glossary([])))) < 0.02 * len(segments)
