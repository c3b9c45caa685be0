"""The numbers by which the judge weighs a proposal. None depends on the language."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log, log1p

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

from ape_engine.correct.memory.proposals import Proposal
from ape_engine.correct.memory.rules import KEPT
from ape_engine.correct.memory.store import UNSEEN, Case, context, totals
from ape_engine.correct.memory.support import Support
from ape_engine.profile.index import Index
from ape_engine.text.keys import CONTEXT, Keyed, exact_key, grams, pair_keys, source_terms
from ape_engine.text.tokens import UNSPACED, Tokens, is_word

_NEAREST_OF = 8  # the latest cases on each side that are searched for the nearest
_DECAY = 0.75  # the weight of a case against the next newer one


class Weighing:
    """One segment and what the index knows of it, shared by all of its proposals."""

    def __init__(self, index: Index, source: str, mt: Keyed) -> None:
        self.index, self.source, self.mt = index, Tokens(source), mt
        self.now, self.size = totals(index)
        self.terms = source_terms(self.source)
        index.terms.load(self.terms)
        self.counts = {term: index.terms[term] or 0 for term in self.terms}
        self.weights = {term: log((self.size + 20) / (count + 1)) for term, count in self.counts.items()}
        self.total_weight = sum(self.weights.values()) or 1.0
        self._likeness: dict[int, tuple[float, float]] = {}

    def features(self, proposals: list[Proposal]) -> list[list[float]]:
        olds = [self.mt.exact_keys[proposal.first : proposal.stop + 2] for proposal in proposals]
        news = [[old[0], *map(exact_key, p.words), old[-1]] for p, old in zip(proposals, olds, strict=True)]
        self.index.grams.load(key for keys in olds + news for key in grams(keys))
        return list(map(self._features, proposals, olds, news))

    def _features(self, proposal: Proposal, old: list[int], new: list[int]) -> list[float]:
        """`old` and `new` are the keys of its words before and after, with a neighbour at each end."""
        main = proposal.supports[0]
        return [
            *self._record(main),
            *self._contexts(main),
            *self._other_windows(proposal),
            *self._nearest(proposal),
            *self.wording(old, new),
            *self._form(proposal),
        ]

    def wording(self, old: list[int], new: list[int]) -> list[float]:
        """The features that need no rule behind the edit."""
        fluency = *self._fluency(pair_keys(old)), *self._fluency(pair_keys(new))
        return [*fluency, *self._source_ties(old[1:-1], new[1:-1])]

    def _record(self, support: Support) -> list[float]:
        """How often, how lately and how steadily the rule held."""
        outcomes = [case[1] for case in support.cases]
        held = [outcome == support.rule for outcome in outcomes]
        applied, kept = sum(held), outcomes.count(KEPT)
        recent = sum(_DECAY**age for age, hit in enumerate(held) if hit)
        recent_all = (1 - _DECAY ** len(held)) / (1 - _DECAY)
        numbers = {case[0] for case in support.held}
        rival = max(
            Counter(o for o in outcomes if o != support.rule and not isinstance(o, int)).values(), default=0
        )
        return [
            log1p(applied),
            log1p(len(numbers)),
            log1p(kept),
            log1p(len(held) - applied - kept),
            log1p(rival),
            support.rate,
            kept / (len(held) + 1),
            recent / (recent_all + 0.5),
            log1p([*held, False].index(False)),
            log1p(held.index(True)),
            min(log1p(self.now - max(numbers)), 8.0),
            support.same_shape,
        ]

    def _contexts(self, support: Support) -> list[float]:
        """The rule's record beside the same words, and the longest context shared with each side."""
        here = context(self.mt.marks, support.first, support.stop)
        left, right = here[CONTEXT - 1], here[CONTEXT]
        tally = [0.0] * 8
        for _, outcome, there, _, _ in support.cases:
            same_left, same_right = there[CONTEXT - 1] == left, there[CONTEXT] == right
            if same_left or same_right:
                side = 0 if outcome == support.rule else 4
                reach_left = Postfix.similarity(here[:CONTEXT], there[:CONTEXT])
                reach_right = Prefix.similarity(here[CONTEXT:], there[CONTEXT:])
                tally[side] += same_left
                tally[side + 1] += same_right
                tally[side + 2] = max(tally[side + 2], reach_left + reach_right)
                tally[side + 3] = max(tally[side + 3], min(reach_left, reach_right))
        return list(map(log1p, tally))

    def _other_windows(self, proposal: Proposal) -> list[float]:
        """The best and the worst record among all windows that lead to this edit."""
        supports = proposal.supports
        best = max(supports, key=lambda support: support.rate)
        return [
            log(len(supports)),
            best.rate,
            log1p(len(best.held)),
            log1p(len(best.cases) - len(best.held)),
            min(support.rate for support in supports),
            min(proposal.anchor(supports[0]), 3),
            min(proposal.anchor(supports[-1]), 3),
        ]

    def _nearest(self, proposal: Proposal) -> list[float]:
        """How like this segment the nearest case for the rule is, and the nearest against it."""
        pro = {c[0] for s in proposal.supports for c in s.held[:_NEAREST_OF]}
        con = {c[0] for s in proposal.supports for c in _against(s)}
        self.index.segments.load(pro | con)
        likes_pro, likes_con = list(map(self._like, pro)), list(map(self._like, con))
        (by_source, by_mt), nearest = max(zip(likes_pro, pro, strict=True), key=lambda like: sum(like[0]))
        con_source, con_mt = max(likes_con, key=sum, default=(0.0, 0.0))
        for_it, against = (sum((s + m) ** 3 for s, m in likes) for likes in (likes_pro, likes_con))
        untouched = self.index.segments[nearest][3]
        return [
            by_source,
            by_mt,
            con_source,
            con_mt,
            for_it / (for_it + against + 0.05),
            untouched.count("1") / len(untouched),
        ]

    def _like(self, number: int) -> tuple[float, float]:
        if number not in self._likeness:
            terms, marks, *_ = self.index.segments[number] or ((), "")
            shared = self.terms.intersection(terms)
            covered = sum(map(self.weights.__getitem__, shared)) / self.total_weight
            by_source = covered * (2 * len(shared) / (len(terms) + len(shared) + 1e-9)) ** 0.5
            inner = slice(CONTEXT, -CONTEXT)
            self._likeness[number] = (
                by_source,
                Indel.normalized_similarity(marks[inner], self.mt.marks[inner]),
            )
        return self._likeness[number]

    def _fluency(self, keys: Sequence[int]) -> list[float]:
        """How common these word pairs are in confirmed text, and how often they survive or are brought in."""
        rows = [self.index.grams[key] or UNSEEN for key in keys]
        counts = [min(log1p(row[1]), 6.0) for row in rows]
        return [
            min(counts),
            sum(counts) / len(counts),
            min((row[2] + 0.5) / (row[0] + 1) for row in rows),
            max((row[1] - row[2] + 0.5) / (row[1] + 1) for row in rows),
            sum(log((row[1] + 0.5) / (row[0] + 0.5)) for row in rows) / len(rows),
        ]

    def _source_ties(self, old: list[int], new: list[int]) -> list[float]:
        """How strongly the source's terms call for the new words, and for the old ones."""
        calls_new, calls_old = (
            self._calls([k for k in new if k not in old]),
            self._calls([k for k in old if k not in new]),
        )
        features = []
        for own, other in ((calls_new, calls_old), (calls_old, calls_new)):
            term = max(own, key=lambda term: own[term][0], default=0)
            features += [*own.get(term, (0.0, 0.0)), other.get(term, (0.0, 0.0))[1]]
        return features

    def _calls(self, keys: list[int]) -> dict[int, tuple[float, float]]:
        """Each source term's Dice score with the rarest of these words, and that word's chance given it."""
        if not keys:
            return {}
        _, count, _, _, recent = min(
            (self.index.grams[key] or UNSEEN for key in keys), key=lambda row: row[1]
        )
        segments = self.index.segments
        segments.load(recent)
        together = Counter(term for number in recent for term in self.terms.intersection(segments[number][0]))
        calls = {}
        for term, times in together.items():
            both = min(self.counts[term], times + (times - 1) * (count / len(recent) - 1))
            calls[term] = 2 * both / (self.counts[term] + count + 1), both / (self.counts[term] + 0.5)
        return calls

    def _form(self, proposal: Proposal) -> list[float]:
        mt, new = self.mt, proposal.words
        old = mt.words[proposal.first : proposal.stop]
        old_text, new_text = "".join(old), "".join(new)
        gone, come = set(old).difference(new), set(new).difference(old)
        return [
            log1p(len(old)),
            log1p(len(new)),
            log1p(Levenshtein.distance(old, new)),
            not old,
            not new,
            not gone and not come,
            log1p(len(old_text)),
            log1p(len(new_text)),
            Indel.normalized_similarity(old_text.lower(), new_text.lower()),
            old_text.lower() == new_text.lower(),
            not any(map(is_word, gone | come)),
            bool(UNSPACED.search(old_text + new_text)),
            _share(gone, self.source.words),
            _share(come, self.source.words),
            _share(come, mt.words),
            _share(come, mt.words[max(0, proposal.first - 2) : proposal.stop + 2]),
            _share(gone, mt.words[: proposal.first] + mt.words[proposal.stop :]),
            proposal.first == 0,
            proposal.stop >= len(mt) - 1,
            log(len(mt)),
            min(log1p(self.size), 8.5),
        ]


def _against(support: Support) -> list[Case]:
    return [case for case in support.cases if case[1] != support.rule][:_NEAREST_OF]


def _share(words: set[str], among: Iterable[str]) -> float:
    return len(words.intersection(among)) / len(words) if words else 0.0
