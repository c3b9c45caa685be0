"""Makes an mt from a reference, by giving it the errors of a real segment of about its length."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from random import Random

from ape_engine.neural.corpus.edit_statistics import Damage, EditStatistics, shape
from ape_engine.neural.corpus.shield import Shield
from ape_engine.neural.corpus.streams import look_ahead
from ape_engine.neural.corpus.synthesis import Pair
from ape_engine.neural.corpus.words import Word, cut, joined
from ape_engine.text.scores import looks_tokenised
from ape_engine.text.segment import LONGEST_SEGMENT, Triplet

_NEIGHBOURS = 25  # real segments on either side in length, besides those of the same length
_PRIOR = 3  # sightings that the error rate of all words counts for in the rate of one
_LENGTH = attrgetter("words")


def noised(pairs: Iterable[Pair], statistics: EditStatistics, seed: int = 0) -> Iterator[Triplet]:
    """`statistics` must hold at least one segment. Codes, placeholders and addresses are never touched."""
    head, pairs = look_ahead(pairs)
    noise = _Noise(statistics, Random(seed), looks_tokenised(reference for _, reference in head))
    for source, reference in pairs:
        yield Triplet(source, noise.added_to(reference), reference)


class _Noise:
    def __init__(self, statistics: EditStatistics, random: Random, tokenised: bool) -> None:
        self._real, self._random, self._tokenised = statistics, random, tokenised
        confused = {word: len(others) for word, others in statistics.confusions.items()}
        self._wrong_rate, self._missing_rate = self._rates(confused), self._rates(statistics.missing)

    def added_to(self, reference: str) -> str:
        if len(reference) > LONGEST_SEGMENT:
            return reference
        shield = Shield(reference)
        words = cut(shield.text, self._tokenised)
        free = [word for word in words if not shield.covers(word.text)]
        damage = self._damage(len(free))
        if not any(damage[1:]):
            return reference
        words = self._with_wrong_words(words, free, damage)
        for _ in range(damage.moved if self._real.moves else 0):
            self._move_phrase(words, shield)
        mt = shield.lifted(joined(words, self._tokenised))
        # A new neighbour can make a placeholder or undo one, as `%` does before `s`.
        return mt if mt and Shield(mt).hidden == shield.hidden else reference

    def _damage(self, words: int) -> Damage:
        segments, random = self._real.segments, self._random
        start = max(bisect_left(segments, words, key=_LENGTH) - _NEIGHBOURS, 0)
        stop = min(bisect_right(segments, words, key=_LENGTH) + _NEIGHBOURS, len(segments))
        real = segments[random.randrange(start, stop)]
        return Damage(words, *(int(errors * words / real.words + random.random()) for errors in real[1:]))

    def _with_wrong_words(self, words: list[Word], free: list[Word], damage: Damage) -> list[Word]:
        missing = self._draw(free, damage.missing, self._missing_rate)
        rest = [word for word in free if word not in missing]
        wrong = self._draw(rest, damage.wrong, self._wrong_rate)
        words = [self._confused(word) if word in wrong else word for word in words if word not in missing]
        for _ in range(damage.extra):
            words.insert(self._random.randrange(len(words) or 1), Word(self._random.choice(self._real.extra)))
        return words

    def _draw(self, words: list[Word], count: int, rate: Callable[[str], float]) -> set[Word]:
        """Without replacement, each word as likely as its rate: the first to ring of exponential clocks."""
        if not count:
            return set()
        return set(sorted(words, key=lambda word: self._random.expovariate(rate(word.text)))[:count])

    def _confused(self, word: Word) -> Word:
        others = self._real.confusions.get(word.text) or self._real.stand_ins.get(shape(word.text))
        return Word(self._random.choice(others)) if others else word

    def _move_phrase(self, words: list[Word], shield: Shield) -> None:
        if len(words) < 2:
            return
        length, distance = self._random.choice(self._real.moves)
        length = min(length, len(words) - 1)
        room = len(words) - length
        distance = max(-room, min(distance, room))
        start = self._random.randint(max(0, -distance), min(room, room - distance))
        phrase = words[start : start + length]
        if not any(shield.covers(word.text) for word in phrase):
            del words[start : start + length]
            words[start + distance : start + distance] = phrase

    def _rates(self, errors: dict[str, int]) -> Callable[[str], float]:
        seen = self._real.seen
        prior = _PRIOR * (sum(errors.values()) + 1) / (seen.total() + 1)
        return lambda word: (errors.get(word, 0) + prior) / (seen.get(word, 0) + _PRIOR)
