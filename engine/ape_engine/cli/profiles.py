"""`ape profile`: looks after what was learned."""

import sys
from contextlib import AbstractContextManager
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ape_engine.cli import terminal
from ape_engine.cli.learn import expanded
from ape_engine.cli.options import AsJson, ProfileName, SourceLang, TargetLang, chosen_profile, desks
from ape_engine.cli.terminal import say
from ape_engine.errors import ApeError, UsageError
from ape_engine.jobs import upkeep
from ape_engine.jobs.desk import Desk
from ape_engine.jobs.importing import describe_merge, import_file
from ape_engine.profile import home
from ape_engine.profile.database import Database
from ape_engine.profile.settings import Caution, caution_of, set_caution
from ape_engine.profile.summary import Summary, summarise
from ape_engine.text.counting import count
from ape_engine.text.edits import describe

app = terminal.new_app(help="Look after what was learned for each client.", no_args_is_help=True)

Name = Annotated[str | None, typer.Argument(metavar="[NAME]", help="The profile; the same as --profile.")]
_FILES_SHOWN = 10


class Format(StrEnum):
    TMX = "tmx"
    TRIPLETS = "triplets"
    PROFILE = "profile"


@app.command("list")
def list_profiles(
    as_json: AsJson = False, source_lang: SourceLang = None, target_lang: TargetLang = None
) -> None:
    """List the profiles, with their language pairs and folders."""
    summaries = list(map(summarise, home.profiles()))
    if as_json:
        terminal.say_json(list(map(asdict, summaries)))
        return
    for summary in summaries:
        pairs = ", ".join(f"{pair.source_lang} → {pair.target_lang}" for pair in summary.pairs)
        say(f"{summary.name}: {count(summary.segments, 'segment')}" + (f", {pairs}" if pairs else ""))
        for folder in summary.folders:
            say(f"  bound to {folder}")
    if not summaries:
        say("No profiles yet. `ape learn` starts one.")


@app.command()
def create(
    name: Name = None,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Start an empty profile for a new client."""
    chosen = _named(name, profile)
    existed = home.find_profile(chosen)
    with Desk(home.ensure_profile(chosen), source_lang, target_lang) as desk:
        if source_lang and target_lang:
            desk.editor(desk.pair(chosen)).add_terms(())
        say(f"The profile {desk.name} exists already." if existed else f"Created the profile {desk.name}.")


@app.command()
def show(
    name: Name = None,
    profile: ProfileName = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Show what a profile holds."""
    summary = summarise(chosen_profile(name or profile))
    if as_json:
        terminal.say_json(asdict(summary))
    else:
        _show(summary)


def _show(summary: Summary) -> None:
    say(f"{summary.name}: {count(summary.segments, 'segment')}, kept in {summary.path}")
    for pair in summary.pairs:
        say(
            f"  {pair.source_lang} → {pair.target_lang}: {pair.triplets:,} post-edited, "
            f"{count(pair.tm_entries, 'TM entry', 'TM entries')}, {count(pair.terms, 'term')}; "
            f"of our edits {pair.edits_accepted:,} accepted and {pair.edits_refused:,} refused"
        )
    for folder in summary.folders:
        say(f"  bound to {folder}")
    for origin, segments in list(summary.files.items())[:_FILES_SHOWN]:
        say(f"  learned {segments:,} from {origin}")
    if len(summary.files) > _FILES_SHOWN:
        say(f"  and from {len(summary.files) - _FILES_SHOWN:,} more, which --json lists")
    for ban in summary.never_suggested:
        say(f"  never suggests {describe(*ban)}")


@app.command()
def rules(
    name: Name = None,
    least: Annotated[int, typer.Option(min=1, help="Only changes that were made this often.")] = 2,
    profile: ProfileName = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """List the changes that the translator keeps making."""
    desk = Desk(chosen_profile(name or profile), source_lang, target_lang)
    found = {str(pair): upkeep.list_rules(desk.profile, pair, least) for pair in desk.known_pairs()}
    if as_json:
        terminal.say_json(
            [{"pair": pair, **habit._asdict()} for pair, habits in found.items() for habit in habits]
        )
        return
    for pair, habits in found.items():
        say(f"{pair}: {count(len(habits), 'rule')}")
        for habit in habits:
            context = f" at “{habit.context}”" if habit.context else ""
            say(f"  {habit.made:2} of {habit.seen:<2}  {describe(*habit[:2])}{context}")


@app.command()
def export(
    out: Annotated[Path, typer.Argument(help="NAME.tmx, NAME.apeprofile, or a STEM for plain triplets.")],
    kind: Annotated[
        Format | None, typer.Option("--format", help="By default the name's ending decides.")
    ] = None,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Export a pair as TMX or triplets, or the whole profile."""
    desk = Desk(chosen_profile(profile), source_lang, target_lang)
    by_suffix = {".tmx": Format.TMX, upkeep.PROFILE_SUFFIX: Format.PROFILE}
    kind = kind or by_suffix.get(out.suffix.lower(), Format.TRIPLETS)
    if kind is Format.PROFILE:
        exported = upkeep.export_profile(desk.profile, out)
    else:
        write = upkeep.export_tmx if kind is Format.TMX else upkeep.export_triplets
        exported = write(desk.profile, desk.pair(f"Profile {desk.name}"), out)
    written = f"{out}.src, .mt and .pe" if kind is Format.TRIPLETS else out
    say(f"{written}: {count(exported, 'segment')} [{desk.name}]")


@app.command("import")
def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="TBX, CSV, TSV, XLSX, TXT, TMX, XLIFF or .apeprofile."),
    ],
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Add glossaries, translation memories or an exported profile."""
    failed = False
    with desks(profile, source_lang, target_lang, create=True) as desk_for:
        for path, desk in [(path, desk_for(path)) for path in expanded(files)]:
            try:
                say(f"{path}: {_import(desk, path)} [{desk.name}]")
            except ApeError as error:
                terminal.complain(error)
                failed = True
    raise typer.Exit(1 if failed else 0)


def _import(desk: Desk, path: Path) -> str:
    with terminal.progress(path.name) as progress:
        return import_file(desk, path, progress)


@app.command()
def merge(
    other: Annotated[
        str, typer.Argument(help="An exported .apeprofile, a profile's folder, or a profile's name.")
    ],
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Add what a colleague's profile has learned. Merging twice counts once."""
    local = None if Path(other).is_file() else home.find_profile(other)
    with desks(profile, source_lang, target_lang, create=True) as desk_for:
        desk = desk_for(Path.cwd())
        if local and local.name.casefold() == desk.name.casefold():
            raise UsageError(f"{other} cannot be merged into itself. Name the other with --profile.")
        log = local.open_log() if local else upkeep.foreign_log(Path(other))
        say(f"{other}: {_merge(log, desk)} [{desk.name}]")


def _merge(other: AbstractContextManager[Database], desk: Desk) -> str:
    with other as log, terminal.progress("Merging") as progress:
        return describe_merge(upkeep.merge(log, desk.profile, progress))


@app.command()
def bind(
    folder: Path,
    name: Name = None,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Use a profile for every file in a folder and below it."""
    chosen = home.existing_profile(_named(name, profile))
    home.bind(folder, chosen)
    say(f"Files in {folder} now use the profile {chosen.name}.")


@app.command()
def unbind(folder: Path, source_lang: SourceLang = None, target_lang: TargetLang = None) -> None:
    """Undo bind."""
    home.unbind(folder)
    say(f"{folder} is no longer bound to a profile.")


@app.command()
def forget(
    rule: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OLD NEW", help="Never suggest this change again.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="Everything that came from this file or glossary.")
    ] = None,
    segment: Annotated[str | None, typer.Option(help="Segments with this source or translation.")] = None,
    text: Annotated[str | None, typer.Option(help="Everything that holds this text.")] = None,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Forget one rule, file or segment, in all of the profile's pairs. Forgotten text is gone for good."""
    given = [choice for choice in (rule, file, segment, text) if choice is not None]
    if len(given) != 1 or not str(given[0]).strip():
        raise UsageError("Give one of --rule OLD NEW, --file FILE, --segment TEXT and --text TEXT.")
    chosen = home.existing_profile(profile or home.profile_name_for(file or Path.cwd()))
    if rule:
        upkeep.set_ban(chosen, *rule)
        say(f"Never again: {describe(*rule)}. `ape profile allow` undoes this. [{chosen.name}]")
        return
    if file:
        erased = upkeep.forget_file(chosen, file)
    else:
        erased = upkeep.forget_segment(chosen, segment) if segment else upkeep.forget_text(chosen, text or "")
    if not (erased.segments or erased.drafts or erased.terms or erased.adapters):
        raise ApeError(
            f"The profile {chosen.name} holds nothing of “{given[0]}”. Check the spelling and --profile."
        )
    say(
        f"Forgot {count(erased.segments, 'segment')}, {count(erased.terms, 'term')} "
        f"and the raw MT of {count(erased.drafts, 'segment')}. [{chosen.name}]"
    )
    if erased.adapters:
        say(f"Removed {count(erased.adapters, 'model')} that may have learned it. Run `ape retrain` again.")


@app.command()
def caution(
    level: Annotated[Caution | None, typer.Argument(help="Leave it out to see the present one.")] = None,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Choose how sure a learned edit must be: careful makes fewer and surer edits, and eager more."""
    chosen = chosen_profile(profile)
    if level:
        set_caution(chosen, level)
    say(f"The profile {chosen.name} is {caution_of(chosen)}.")


@app.command()
def allow(
    old: str,
    new: str,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Undo forget --rule."""
    chosen = chosen_profile(profile)
    if not upkeep.set_ban(chosen, old, new, banned=False):
        raise ApeError(
            f"{describe(old, new)} was not forgotten. `ape profile show` lists the rules that were."
        )
    say(f"Allowed again: {describe(old, new)}. [{chosen.name}]")


@app.command()
def delete(
    name: Name = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Delete a profile, with all of its pairs, for good."""
    chosen = home.existing_profile(_named(name, profile))
    if source_lang or target_lang:
        raise UsageError("A profile is deleted whole, with all of its pairs. Leave out the languages.")
    if not yes and not sys.stdin.isatty():
        raise UsageError(f"This deletes all that {chosen.name} has learned. Add --yes to go ahead.")
    if not yes:
        typer.confirm(f"Delete all that {chosen.name} has learned?", abort=True)
    home.delete_profile(chosen)
    say(f"Deleted the profile {chosen.name}.")


def _named(name: str | None, profile: str | None) -> str:
    if chosen := name or profile:
        return chosen
    raise UsageError("Name the profile.")
