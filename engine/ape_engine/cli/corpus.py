"""`ape corpus`: cleans, selects and synthesises training data."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ape_engine.cli import terminal
from ape_engine.cli.options import AsJson, SourceLang, TargetLang
from ape_engine.cli.terminal import say
from ape_engine.errors import ApeError, UsageError
from ape_engine.formats.plain import stream_triplets, triplet_paths, write_lines, write_triplets
from ape_engine.formats.reading import stream_lines
from ape_engine.text.counting import breakdown, count
from ape_engine.text.segment import Triplet

app = terminal.new_app(help="Clean, select and synthesise training data.", no_args_is_help=True)

In = Annotated[Path, typer.Argument(metavar="IN", help="A stem: line-aligned IN.src, IN.mt and IN.pe.")]
Out = Annotated[Path, typer.Argument(metavar="OUT", help="The stem to write, which may be an input's.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")]


@app.command()
def clean(
    stem: In,
    out: Out,
    exclude: Annotated[
        list[Path] | None, typer.Option(metavar="STEM", help="A dev or test set whose sources must go.")
    ] = None,
    min_tokens: Annotated[int, typer.Option(metavar="N", min=1, help="On each side.")] = 1,
    max_tokens: Annotated[int, typer.Option(metavar="N", min=1, help="On each side.")] = 100,
    max_ratio: Annotated[
        float, typer.Option(metavar="R", min=1, help="Of the longest side to the shortest.")
    ] = 3.0,
    blank_mt: Annotated[bool, typer.Option("--blank-mt", help="Keep triplets whose mt is empty.")] = False,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Drop empty, foreign, lopsided, repeated and dev triplets."""
    from ape_engine.neural.corpus.cleaning import Cleaning, cleaned
    from ape_engine.neural.corpus.streams import read_corpus

    if min_tokens > max_tokens:
        raise UsageError("--min-tokens is above --max-tokens, so nothing would be kept. Change one of them.")
    cleaning = Cleaning(source_lang or "", target_lang or "", min_tokens, max_tokens, max_ratio, blank_mt)
    held_out = chain.from_iterable(stream_lines(triplet_paths(other)[0]) for other in exclude or ())
    dropped = Counter[str]()

    def at_least_one(triplets: Iterator[Triplet]) -> Iterator[Triplet]:
        if (first := next(triplets, None)) is not None:
            return chain([first], triplets)
        raise ApeError(
            f"{stem}: no triplet is left; dropped {breakdown(dropped)}. Nothing was written. "
            "Check the languages and limits, and give --blank-mt if the mt is meant to be empty."
        )

    with (
        terminal.progress(stem.name) as progress,
        closing(cleaned(read_corpus(stem, progress), cleaning, out.parent, held_out, dropped)) as triplets,
    ):
        kept = _write(out, at_least_one(triplets))
    if as_json:
        terminal.say_json({"triplets": kept, "read": kept + dropped.total(), "dropped": dict(dropped)})
    else:
        say(f"{out}: kept {count(kept, 'triplet')}, dropped {breakdown(dropped)}")
    if not (source_lang and target_lang):
        terminal.remark("Language and script are checked only with --source-lang and --target-lang.")


@app.command()
def prepare(
    stem: In,
    out: Out,
    normalise: Annotated[bool, typer.Option(help="Make quotes, dashes and spaces plain.")] = True,
    tokenise: Annotated[bool, typer.Option(help="Set punctuation apart.")] = True,
    aggressive: Annotated[bool, typer.Option("--aggressive", help="Also split at hyphens.")] = False,
    truecase: Annotated[bool, typer.Option(help="Give a sentence's first word its usual case.")] = True,
    truecaser: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Use the truecasers here, or train them. By default OUT.truecaser."),
    ] = None,
    tokenised: Annotated[
        bool | None,
        typer.Option("--tokenised/--natural", help="What the input is. By default its first lines decide."),
    ] = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Normalise, tokenise and truecase as Moses does."""
    from ape_engine.neural.corpus.preparation import Preparation, prepared, truecasers
    from ape_engine.neural.corpus.streams import read_corpus

    if truecaser and not truecase:
        raise UsageError("--truecaser has no use with --no-truecase. Leave one of them out.")
    steps = Preparation(source_lang or "", target_lang or "", normalise, tokenise, aggressive, tokenised)
    folder, casers = truecaser or Path(f"{out}.truecaser"), None
    if truecase:
        with terminal.progress("Truecasers") as progress:
            casers = truecasers(stem, steps, folder, retrain=truecaser is None, progress=progress)
    with terminal.progress(stem.name) as progress:
        written = _write(out, prepared(read_corpus(stem, progress), steps, casers))
    _report(out, written, as_json, f", truecased by {folder}" if truecase else "")
    if not (source_lang and target_lang):
        terminal.remark("A side without --source-lang or --target-lang gets the English rules.")


@app.command()
def restore(
    stem: Annotated[Path, typer.Argument(metavar="IN", help="A stem, or one file in the target language.")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The stem or file to write, which may be IN.")],
    detruecase: Annotated[bool, typer.Option(help="Start each sentence with a capital.")] = True,
    detokenise: Annotated[bool, typer.Option(help="Without this, only split hyphens are joined.")] = True,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Undo prepare, but for its normalisation."""
    from ape_engine.neural.corpus import preparation
    from ape_engine.neural.corpus.streams import read_corpus, tracked

    source, target = source_lang or "", target_lang or ""
    with terminal.progress(stem.name) as progress:
        if stem.is_file():
            written, noun = sum(1 for _ in stream_lines(stem)), "line"
            lines = tracked(stream_lines(stem), written, progress)
            write_lines(out, (preparation.restore(line, target, detruecase, detokenise) for line in lines))
        else:
            triplets = preparation.restored(
                read_corpus(stem, progress), source, target, detruecase, detokenise
            )
            written, noun = _write(out, triplets), "triplet"
    _report(out, written, as_json, noun=noun)


@app.command()
def select(
    stem: In,
    out: Out,
    like: Annotated[
        Path, typer.Option("--like", "--in-domain", metavar="STEM", help="The domain's triplets.")
    ],
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep the N nearest. By default all, sorted.")
    ] = None,
    absolute: Annotated[
        bool, typer.Option("--absolute", help="Sum absolute differences, as the paper prints it.")
    ] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Sort by cross-entropy difference, nearest to a domain first."""
    from ape_engine.neural.corpus.selection import Selection, selected

    with (
        terminal.progress(stem.name) as progress,
        closing(selected(stem, like, Selection(top, absolute, seed=seed), out.parent, progress)) as triplets,
    ):
        written = _write(out, triplets)
    _report(out, written, as_json)


@app.command()
def mix(
    out: Out,
    real: Annotated[list[Path] | None, typer.Option(metavar="STEM", help="Written --times over.")] = None,
    synthetic: Annotated[list[Path] | None, typer.Option(metavar="STEM", help="Written once.")] = None,
    times: Annotated[int, typer.Option(metavar="N", min=1, help="The upsampling of real data.")] = 20,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Join corpora, with the real ones upsampled."""
    from ape_engine.neural.corpus.mixing import mixed

    if not (real or synthetic):
        raise UsageError("Name the corpora with --real STEM and --synthetic STEM. Both can be repeated.")
    with terminal.progress(out.name) as progress:
        written = _write(out, mixed(real or (), synthetic or (), times, progress))
    _report(out, written, as_json)


@app.command()
def split(
    stem: In,
    out: Out,
    first: Annotated[int | None, typer.Option(metavar="N", min=1, help="Take the first N triplets.")] = None,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="Take the last N triplets.")] = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Take the first or the last triplets."""
    from ape_engine.neural.corpus import mixing

    if first and not last:
        triplets = mixing.first(stem, first)
    elif last and not first:
        triplets = mixing.last(stem, last)
    else:
        raise UsageError("Give one of --first N and --last N.")
    _report(out, _write(out, triplets), as_json)


@app.command()
def synthesise(
    out: Out,
    src: Annotated[Path | None, typer.Option(metavar="FILE", help="Sources, one to a line.")] = None,
    ref: Annotated[Path | None, typer.Option(metavar="FILE", help="Their human translations.")] = None,
    tmx: Annotated[Path | None, typer.Option(metavar="FILE", help="In place of --src and --ref.")] = None,
    like: Annotated[
        Path | None, typer.Option(metavar="STEM", help="Add errors like these triplets' to the reference.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Translate with this model.")] = None,
    mt: Annotated[Path | None, typer.Option(metavar="FILE", help="Take this MT, a line to a source.")] = None,
    blank: Annotated[
        bool, typer.Option("--blank", help="Leave the mt empty, to train a model that translates.")
    ] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Make triplets from a parallel corpus or a TMX."""
    from ape_engine.neural.corpus import parallel, synthesis

    if sum(map(bool, (like, model, mt, blank))) != 1:
        raise UsageError(
            "Say how to make the mt: give one of --like STEM, --model DIR, --mt FILE and --blank."
        )
    with terminal.progress(out.name) as progress:
        if tmx and not (src or ref):
            pairs = parallel.tmx_pairs(tmx, source_lang or "", target_lang or "", progress)
        elif src and ref and not tmx:
            pairs = parallel.line_pairs(src, ref, progress)
        else:
            raise UsageError("Give the parallel corpus either as --src FILE --ref FILE or as --tmx FILE.")
        if model:
            from ape_engine.neural.translator import load_translator

            triplets = synthesis.translated(pairs, load_translator(model))
        elif like:
            triplets = _noised(pairs, like, seed)
        else:
            triplets = synthesis.with_mt(pairs, mt) if mt else synthesis.blank(pairs)
        written = _write(out, triplets)
    _report(out, written, as_json)


def _noised(pairs: Iterable[tuple[str, str]], like: Path, seed: int) -> Iterator[Triplet]:
    from ape_engine.neural.corpus.edit_statistics import learn_edits
    from ape_engine.neural.corpus.noise import noised

    statistics = learn_edits(stream_triplets(like), seed)
    if not statistics.segments:
        raise ApeError(f"{like}.mt: holds no MT with a post-edit. Give real triplets to --like.")
    return noised(pairs, statistics, seed)


def _write(out: Path, triplets: Iterable[Triplet]) -> int:
    written = 0

    def counted() -> Iterator[Triplet]:
        nonlocal written
        for triplet in triplets:
            written += 1
            yield triplet

    write_triplets(out, counted())
    return written


def _report(out: Path, written: int, as_json: bool, more: str = "", noun: str = "triplet") -> None:
    if as_json:
        terminal.say_json({f"{noun}s": written})
    else:
        say(f"{out}: {count(written, noun)}{more}")
