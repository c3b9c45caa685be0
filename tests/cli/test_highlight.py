import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from ape_engine.cli.highlight import Mark, edit_marks, highlight, word_marks
from ape_engine.text.codes import Kind, code
from ape_engine.text.edits import Edit, apply_edits


def marked(text, marks):
    return [text[mark.start : mark.end] for mark in marks]


def unmarked(text, marks):
    return [c for index, c in enumerate(text) if not any(m.start <= index < m.end for m in marks)]


@pytest.mark.parametrize(
    ("text", "marks", "html"),
    [
        ("a < b", [], "a &lt; b"),
        ("a b c", [Mark(0, 3, "del")], "<del>a b</del> c"),
        ("ab", [Mark(1, 1, "ins")], 'a<span class="gap"></span>b'),
        (
            "abc",
            [Mark(0, 2, "ins"), Mark(1, 3, "mark")],
            "<ins>a</ins><ins><mark>b</mark></ins><mark>c</mark>",
        ),
        ("<b>", [], "<var>&lt;b&gt;</var>"),
        (code(Kind.CLOSE, 2), [], '<span class="code close" title="&lt;/g2&gt;">2</span>'),
        (
            "\xa0\xa0",
            [Mark(0, 1, "ins")],
            '<ins><span class="blank" data-sign="°" title="no-break space">\xa0</span></ins>\xa0',
        ),
    ],
)
def test_text_is_escaped_and_marked(text, marks, html):
    assert highlight(text, marks) == html


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("open the old file", "open a new file", ["the old"], ["a new"]),
        ("Prêt ?", "Prêt\xa0?", [" "], ["\xa0"]),
        ("打开文件", "打开文档", ["件"], ["档"]),
    ],
)
def test_only_the_words_that_differ_are_marked(old, new, removed, added):
    old_marks, new_marks = word_marks(old, new)
    assert (marked(old, old_marks), marked(new, new_marks)) == (removed, added)


def test_marks_follow_the_text_as_earlier_edits_lengthen_it():
    tail = "one two three four five six seven eight nine"
    mt = f"a {tail}"
    edits = [
        Edit(0, 1, "a", "long", "", "memory"),
        Edit(2, len(mt), tail, tail.replace("six", "6"), "", "repeat"),
    ]
    removed, added = edit_marks(edits)
    assert (marked(mt, removed), marked(apply_edits(mt, edits), added)) == (["a", "six"], ["long", "6"])


texts = st.text('ab <>&"%s\xa0文', max_size=20)


@given(texts, texts)
def test_marking_loses_no_text_and_misses_no_difference(old, new):
    removed, added = word_marks(old, new)
    assert unmarked(old, removed) == unmarked(new, added)
    assert "".join(etree.fromstring(f"<p>{highlight(old, removed)}</p>").itertext()) == old
