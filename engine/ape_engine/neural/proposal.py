"""What a model thinks of an edit, whoever proposed it."""

from typing import NamedTuple

from ape_engine.text.edits import Edit


class Fork(NamedTuple):
    """How a variant of an output fares against it. The scores are log-probabilities, in nats."""

    start: int = 0  # the pieces of the output that the variant replaces
    stop: int = 0
    new: float = 0.0  # of the variant's own pieces, and of the one with which it rejoins
    old: float = 0.0  # the same for the output's
    first_new: float = 0.0  # of the first piece that differs
    first_old: float = 0.0
    after: float = 0.0  # how much likelier the variant makes the pieces that follow
    blind: float = 0.0  # as `gain`, by the model's translation

    @property
    def gain(self) -> float:
        return self.new - self.old + self.after

    def reversed(self) -> "Fork":
        """How the output fares against the variant."""
        return Fork(*self[:2], self.old, self.new, self.first_old, self.first_new, -self.after, -self.blind)


class Proposal(NamedTuple):
    edit: Edit
    gain: float  # nats by which the model prefers the mt with this one edit to the mt as it is
    doubt: float  # nats for each piece of that edited mt
    strangeness: float  # pieces for each character of the segment: high in a domain that the model never saw
    alone: Fork = Fork()  # the edit, made in the mt as it is
    among: Fork = Fork()  # the same, with the model's other edits made
    suspicion: float = 0.0  # the tagger's mean log-odds that the edit's place gets changed
    segment_suspicion: float = 0.0  # the share of the mt that it expects to be changed
    is_own: bool = True  # the model made this edit itself
    neighbours: int = 0  # how many other edits of the model it overlaps
