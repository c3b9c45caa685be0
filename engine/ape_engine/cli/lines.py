"""`ape correct`, `ape score` and `ape replay`: the commands on plain lines."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from ape_engine.cli import terminal
from ape_engine.cli.curve import write_curve
from ape_engine.cli.models import NO_BAR
from ape_engine.cli.options import AsJson, Device, OnDevice, ProfileName, SourceLang, TargetLang, desks
from ape_engine.cli.plots import check_plot_path
from ape_engine.cli.terminal import say
from ape_engine.correct.corrector import suggestion
from ape_engine.errors import UsageError
from ape_engine.formats.plain import read_aligned, read_triplets, write_lines
from ape_engine.jobs.replay import replay as replay_job
from ape_engine.text.counting import count
from ape_engine.text.scores import Comparison, compare, looks_tokenised

Mt = Annotated[Path, typer.Option(metavar="FILE", help="The raw MT, one segment to a line.")]
Tokenised = Annotated[
    bool | None,
    typer.Option(
        "--tokenised/--natural",
        help="Score words as they stand, or normalise first. By default the text decides.",
    ),
]


def correct(
    src: Annotated[Path, typer.Option(metavar="FILE", help="The source, one segment to a line.")],
    mt: Mt,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    more_models: Annotated[list[Path] | None, typer.Argument(metavar="", hidden=True)] = None,
    profile: ProfileName = None,
    model: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR...", help="Use a model instead of a profile. Several form an ensemble."),
    ] = None,
    beam: Annotated[int, typer.Option(min=1, max=32, help="With --model. 1 is greedy.")] = 4,
    length_penalty: Annotated[float, typer.Option(min=0, max=2, help="With --model. 0 is none.")] = 1.0,
    edit_penalty: Annotated[
        float, typer.Option(min=0, max=50, help="With --model: nats for each departure from the MT.")
    ] = 0.0,
    all_edits: Annotated[
        bool, typer.Option("--all-edits", help="With --model: also make the edits that are below its bar.")
    ] = False,
    device: OnDevice = Device.AUTO,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Post-edit plain lines."""
    if model and profile:
        raise UsageError("Give --profile or --model, not both. `ape model install` joins the two.")
    if not model and (more_models or (beam, length_penalty, edit_penalty, all_edits) != (4, 1, 0, False)):
        raise UsageError("Model folders and the options of the search go with --model DIR.")
    pairs = [(source, raw) for source, raw in read_aligned(src, mt)]
    with terminal.progress(mt.name) as progress:
        if model:
            from ape_engine.neural.proposer import load_proposer
            from ape_engine.neural.search import Search

            folders = model + (more_models or [])
            proposer = load_proposer(folders, Search(beam, length_penalty, edit_penalty), device, all_edits)
            proposer.rewriter.description.check_languages(folders[0], source_lang, target_lang)
            if not proposer.bar and not all_edits:
                terminal.remark(f"{NO_BAR} --all-edits shows what it would change.")
            found = proposer.propose(pairs, progress)
            suggestions = [suggestion(raw, edits) for (_, raw), edits in zip(pairs, found, strict=True)]
            name = ", ".join(map(str, folders))
        else:
            with desks(profile, source_lang, target_lang, create=False) as desk_for:
                desk = desk_for(mt)
                suggestions, name = desk.editor(desk.pair(mt)).suggest_many(pairs, progress), desk.name
    write_lines(out, (each.text for each in suggestions))
    changed = sum(bool(each.edits) for each in suggestions)
    if as_json:
        terminal.say_json({"segments": len(pairs), "changed": changed})
    else:
        say(f"{out}: {count(len(pairs), 'segment')}, {changed:,} changed [{name}]")


def score(
    mt: Mt,
    ape: Annotated[Path, typer.Option(metavar="FILE", help="The automatic post-edit.")],
    pe: Annotated[Path, typer.Option(metavar="FILE", help="The human's final text.")],
    tokenised: Tokenised = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Give TER and BLEU before and after, and significance."""
    rows = read_aligned(mt, ape, pe)
    raw, ours, final = ([row[column] for row in rows] for column in range(3))
    comparison = compare(raw, ours, final, looks_tokenised(final) if tokenised is None else tokenised)
    if as_json:
        terminal.say_json(figures_of(comparison))
    else:
        say(_table(comparison))


def replay(
    stem: Annotated[Path, typer.Argument(metavar="STEM", help="Line-aligned STEM.src, STEM.mt and STEM.pe.")],
    after: Annotated[
        list[Path] | None, typer.Option(metavar="STEM", help="Earlier work to learn first, unscored.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the learning curve: .svg, .png or .pdf.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write our suggestions, a line each.")
    ] = None,
    tokenised: Tokenised = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """What would we have saved on this job?

    Suggests, scores and then learns each segment in turn, in a scratch profile.
    """
    if plot:
        check_plot_path(plot)
    job = read_triplets(stem)
    earlier = [triplet for other in after or () for triplet in read_triplets(other)]
    if tokenised is None:
        tokenised = looks_tokenised(triplet.pe for triplet in job)
    with terminal.progress(stem.name) as progress:
        result = replay_job(job, earlier, tokenised, progress)
    repeats, delta = result.repeats, result.ter_delta_without_repeats
    if as_json:
        terminal.say_json(
            {**figures_of(result.comparison), "repeats": repeats, "ter_delta_without_repeats": delta}
        )
    else:
        say(
            _table(
                result.comparison,
                f"Without the {count(repeats, 'repeated segment')}, ΔTER is {delta:+.2f}.\n"
                if repeats
                else "",
            )
        )
    if out:
        write_lines(out, result.ape)
    if plot:
        write_curve(plot, result.comparison, str(Path(*stem.parts[-2:])))


def figures_of(comparison: Comparison) -> dict[str, Any]:
    values = {field.name: getattr(comparison, field.name) for field in fields(comparison)}
    return {name: value for name, value in values.items() if not isinstance(value, tuple)}


def _table(c: Comparison, remark: str = "") -> str:
    return (
        f"{'':6}{'MT':>8}{'APE':>8}{'Δ':>8}\n"
        f"{'TER':6}{c.ter_before:8.2f}{c.ter_after:8.2f}{c.ter_delta:+8.2f}\n"
        f"{'BLEU':6}{c.bleu_before:8.2f}{c.bleu_after:8.2f}{c.bleu_after - c.bleu_before:+8.2f}\n\n"
        f"{count(c.segments, 'segment')}: {c.changed:,} changed, {c.better:,} better, {c.worse:,} worse.\n"
        f"{remark}p = {c.p_value:.4f} for the difference in TER, by approximate randomisation.\n{c.signature}"
    )
