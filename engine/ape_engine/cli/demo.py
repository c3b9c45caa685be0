"""`ape demo`: the whole loop on the bundled sample job, in a profile that is thrown away."""

from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from ape_engine.cli.options import SourceLang, TargetLang
from ape_engine.cli.results import FileResult, Tally, show_changes
from ape_engine.cli.terminal import say
from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.jobs.batch import post_edit_file
from ape_engine.jobs.desk import Desk
from ape_engine.jobs.finished import learn_file, learn_glossary
from ape_engine.jobs.importing import describe_lesson
from ape_engine.profile.home import Profile
from ape_engine.text.counting import count


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to put the sample files and the results.")] = Path(
        "ape-demo"
    ),
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Run the whole loop on a model-written sample job. Your own profiles are not touched."""
    from ape_engine.cli.review import write_review

    _copy_sample(folder)
    with TemporaryDirectory() as scratch:
        profile = Profile(Path(scratch, "demo"))
        profile.folder.mkdir()
        with Desk(profile) as desk:
            say("1. A new client, and nothing learned yet: ape-xliff job1.xlf job1.ape.xlf\n")
            rows = post_edit_file(desk, folder / "job1.xlf", folder / "job1.ape.xlf")
            show_changes(rows)
            say(f"{Tally.of(rows)}\n\n2. The translator finishes it: ape learn job1.finished.xlf\n")
            say(describe_lesson(learn_file(desk, folder / "job1.finished.xlf")))
            terms = sum(learn_glossary(desk, folder / "glossary.csv").values())
            say(f"\n3. The client sends {count(terms, 'term')}: ape profile import glossary.csv\n")
            say("4. The next job: ape-xliff job2.xlf job2.ape.xlf --report report.html\n")
            job, out = folder / "job2.xlf", folder / "job2.ape.xlf"
            rows = post_edit_file(desk, job, out)
            show_changes(rows)
            write_review(folder / "report.html", [FileResult(job, out, desk, rows=rows)], folder)
    say(f"{Tally.of(rows)}\n\nOpen {folder / 'report.html'} to see it side by side.")


def _copy_sample(folder: Path) -> None:
    samples = {
        folder / file.name: file.read_bytes() for file in files("ape_resources").joinpath("sample").iterdir()
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        is_demo = all(path.is_file() and path.read_bytes() == data for path, data in samples.items())
        if not is_demo and any(folder.iterdir()):
            raise ApeError(f"{folder} holds other files. Name a new or empty folder.")
    except OSError as error:
        raise ApeError(f"{folder}: cannot be used ({error.strerror}). Name another folder.") from error
    for path, data in samples.items():
        write_atomically(path, [data])
