from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.text.addresses import address_spans
from ape_engine.text.codes import Kind, code
from ape_engine.text.placeholders import placeholder_spans, placeholders, prose
from ape_engine.text.tokens import Tokens


@pytest.mark.parametrize(
    "placeholder",
    [
        *("%s", "%d", "%@", "%1$@", "%2$lld", "%1$s", "%.2f", "%-10s", "%02d", "%,d", "%%", "%(name)s"),
        *("%(n).1f", "%#@files@", "%1", "%L1", "%APPDATA%", "%count%", "%SystemRoot%", "$USER$"),
        *("{}", "{0}", "{name}", "{user.name}", "{0:N2}", "{x!r}", "${path}", "%{count}", "#{n}", "{{name}}"),
        *("{{{raw}}}", "{{ a | b }}", "{n, number, integer}", "{0:dd MMM}", "{ $user }", "{% if x %}"),
        *("<b>", "</b>", "<br/>", "<g0>", "<0>", "</0>", "{b>", "<b}", '<a href="x y" id=1>'),
        *("&amp;", "&#160;", "&#xA0;", r"\n", r"\t", code(Kind.ALONE, 1)),
    ],
)
@pytest.mark.parametrize("frame", ["Use @@ here.", "@@", "这是@@的", "(@@)"])
def test_a_placeholder_is_found_whole(placeholder, frame):
    assert placeholders(frame.replace("@@", placeholder)) == [placeholder]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "50% off",
            "50%off",
            "100%ig",
            "eine 5%-ige Lösung",
            "10%-os",
            "10 %:n",
            "20 % des cas",
            "5 %de plus",
        ),
        *("%5'i", "%50 indirim", "%5,5", "%complete", "a < b > c", "x<3 and y>2", "<File name>", "R&D; Q&A"),
        *(r"C:\new\table", r"\\server\temp", r"Adobe\Presets\tools", r"see .\temp", "$5 and $6", "item #1"),
        *("https://example.com/my%20site%2Fa%C3%A9", "{some free text}", "{...}", "<ann@example.com>"),
    ],
)
def test_ordinary_text_holds_no_placeholder(text):
    assert placeholders(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%d%% of %dx%dpx", ["%d", "%%", "%d", "%d"]),
        ("%1%2, %1's, step 1 %s", ["%1", "%2", "%1", "%s"]),
        (r"%s:\nnext", ["%s", r"\n"]),
        (r"%TEMP%\new", ["%TEMP%"]),
        ("https://example.com/a%20b?q=%s&id={id}", ["%s", "{id}"]),
        ("{n, plural, one {# file} other {files}} #", ["{n, plural, one {", "#", "} other {", "}}"]),
        (
            "{g, select, f {{n, plural, other {{who}}}} other {x}}",
            ["{g, select, f {", "{n, plural, other {", "{who}", "}}", "} other {", "}}"],
        ),
    ],
)
def test_placeholders_are_told_from_their_surroundings(text, expected):
    assert placeholders(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See https://example.com/a?b=1.", ["https://example.com/a?b=1"]),
        ("(www.example.com), ann.b@example.co.uk!", ["www.example.com", "ann.b@example.co.uk"]),
        ("请访问https://example.com了解", ["https://example.com"]),
        ("@ann at 5@3", []),
    ],
)
def test_an_address_ends_before_the_punctuation_around_it(text, expected):
    assert [text[start:end] for start, end in address_spans(text)] == expected


def test_prose_masks_in_place():
    assert prose("Go %s to www.a.b/%s.") == "Go \0\0 to " + "\0" * 10 + "."


@given(st.lists(st.sampled_from([*"%{}<>/$#\\&; 1ns=", "{n, plural, one {", "www.a"])).map("".join))
def test_spans_are_in_order_and_apart(text):
    spans = placeholder_spans(text)
    assert all(start < end for start, end in spans)
    assert all(one[1] <= other[0] for one, other in pairwise(spans))
    assert len(prose(text)) == len(text)


def test_every_character_is_cut_alike_in_plain_text_and_beside_another_script():
    for character in map(chr, range(0x2200)):
        text = f"a{character}1 {character}{character} 2{character}"
        assert Tokens(text).words == Tokens(f"{text} 字").words[:-1], character
