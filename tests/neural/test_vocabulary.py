from hypothesis import given
from hypothesis import strategies as st

from ape_engine.neural.vocabulary import learn_vocabulary

TEXTS = ["die Datei öffnen"] * 60 + ["die Dateien drucken"] * 5
VOCABULARY = learn_vocabulary(TEXTS, 1_000)


@given(st.text(st.characters(exclude_characters="▁ \0", exclude_categories=["Cs"]), max_size=20))
def test_any_text_comes_back_from_its_pieces(text):
    assert VOCABULARY.decode(VOCABULARY.encode(text)) == text


def test_a_piece_below_the_threshold_is_spelled_by_its_parts():
    frequent = VOCABULARY.without_rare(TEXTS, 50)
    assert len(VOCABULARY.encode("Dateien")) == len(frequent.encode("Datei")) == 1
    assert len(frequent.encode("Dateien")) > 1
    assert frequent.decode(frequent.encode("die Dateien drucken")) == "die Dateien drucken"
    assert set(frequent.encode("die Dateien drucken")).isdisjoint(frequent.rare)


def test_a_vocabulary_makes_room_for_a_large_script():
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 900)))
    assert all(map(learn_vocabulary([text] * 3, 300).knows, text))
