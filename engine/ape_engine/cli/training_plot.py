"""A training run as a picture: its losses, and its TER beside the raw MT's."""

from typing import TYPE_CHECKING

from ape_engine.cli.plots import OURS, THEIRS, add_legend, two_panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ape_engine.neural.training.history import History


def draw_training(title: str, history: "History", raw_ter: float) -> "Figure":
    figure, losses, rates = two_panels(title)
    for axes, name, label, colour in (
        (losses, "training_loss", "Training, with dropout and label smoothing", THEIRS),
        (losses, "loss", "Validation", OURS),
        (rates, "ter", "Validation: greedy, with every edit", OURS),
    ):
        points = [each for each in history.regular() if getattr(each, name) is not None]
        steps, values = [each.step for each in points], [getattr(each, name) for each in points]
        axes.plot(steps, values, color=colour, label=label, marker="o", markersize=3, linewidth=1.3)
    rates.axhline(raw_ter, color=THEIRS, linestyle="--", linewidth=1.3, label=f"Raw MT: {raw_ter:.2f}")
    losses.set_ylabel("Loss, in nats for a piece")
    rates.set(ylabel="TER", xlabel="Steps", xlim=(0, max(history.step, 1) * 1.02))
    rates.locator_params(axis="x", integer=True)
    add_legend(losses)
    add_legend(rates)
    return figure
