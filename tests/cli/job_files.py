"""Writes jobs as a CAT tool would hand them over, and reads the results."""

from pathlib import Path
from xml.sax.saxutils import escape

from ape_engine.formats.document import read_document
from formats.cat_files import unit, xliff1

MT, FINAL = 'state="needs-review-translation" state-qualifier="mt-suggestion"', 'state="final"'


def save(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content, "utf-8")


def job(path, triplets, column=1, state=MT, document="manual.docx", target_lang="de"):
    units = [
        unit(escape(triplet[0]), escape(triplet[column]), on_target=state, name=number)
        for number, triplet in enumerate(triplets, 1)
    ]
    languages = 'source-language="en"' + (f' target-language="{target_lang}"' if target_lang else "")
    save(path, xliff1("\n".join(units), languages=languages).replace("manual.docx", document))


def finished(path, triplets, **options):
    job(path, triplets, 2, FINAL, **options)


def plain(stem, triplets):
    for column, suffix in enumerate(("src", "mt", "pe")):
        save(f"{stem}.{suffix}", "".join(f"{triplet[column]}\n" for triplet in triplets))


def targets(path):
    return [segment.target for segment in read_document(Path(path)).segments]


def lines(path):
    return Path(path).read_text("utf-8").splitlines()


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
