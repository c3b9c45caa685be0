import pytest

from ape_engine import ApeError, PostEditor
from samples import DASHBOARD, NEXT


def teach(source_lang, target_lang):
    with PostEditor.open("acme", source_lang, target_lang) as editor:
        editor.learn_many(DASHBOARD[:3])


def knows(source_lang, target_lang):
    """Whether the pair has the exact match, and the rule."""
    with PostEditor.open("acme", source_lang, target_lang) as editor:
        match, rule = (bool(editor.suggest(*triplet[:2]).edits) for triplet in (DASHBOARD[0], NEXT))
    assert match == rule
    return match


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("de", "de-DE"),
        ("de_de", "DE-DE"),
        ("pt", "pt-BR"),
        ("zh", "zh-CN"),
        ("zh-Hant", "zh-TW"),
        ("iw", "he"),
    ],
)
@pytest.mark.parametrize("backwards", [False, True])
def test_two_spellings_are_one_language(one, other, backwards):
    teach("en-GB", other if backwards else one)
    assert knows("EN", one if backwards else other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pt-BR", "pt-PT"),
        ("zh-CN", "zh-TW"),
        ("zh", "zh-TW"),
        ("fr", "fr-CA"),
        ("fr-CA", "fr"),
        ("sr-Latn", "sr-Cyrl"),
        ("de", "nl"),
    ],
)
def test_two_regions_or_scripts_never_share(one, other):
    teach("en", one)
    assert not knows("en", other)
    assert knows("en", one)


def test_a_bare_source_tag_is_no_bridge_between_two_regions():
    with PostEditor.open("acme", "en-GB", "de") as editor:
        editor.learn("Chips", "Chips", "Pommes")
    teach("en", "de")
    assert knows("en-GB", "de")
    assert not knows("en-US", "de")


def test_a_word_that_is_no_language_tag_is_refused_before_anything_is_made(home):
    with pytest.raises(ApeError, match="'German' is not a language tag"):
        PostEditor.open("acme", "en", "German")
    assert not home.exists()
