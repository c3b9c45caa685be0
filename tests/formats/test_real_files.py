"""The files that other tools wrote, with lxml and translate-toolkit as second readers."""

import csv
from collections import Counter
from functools import cache

import pytest
from lxml import etree
from translate.storage import tmx, xliff, xliff2

from ape_engine.errors import ApeError
from ape_engine.formats.document import Change, read_document
from ape_engine.formats.glossary import glossary_languages, read_glossary
from ape_engine.formats.tmx_export import write_tmx
from ape_engine.text.segment import CONFIRMED_STATUSES, Status
from formats.cat_files import neutral

INLINE = {
    "g",
    "x",
    "bx",
    "ex",
    "bpt",
    "ept",
    "ph",
    "it",
    "ut",
    "hi",
    "sub",
    "pc",
    "sc",
    "ec",
    "sm",
    "em",
    "mrk",
}
SCHEMAS = {
    "1.1": ["xliff1/xliff-core-1.1.xsd"],
    "1.2": ["xliff1/xliff-core-1.2-strict.xsd", "xliff1/xliff-core-1.2-transitional.xsd"],
    "2.0": ["xliff2.0/xliff_core_2.0.xsd"],
    "2.1": ["xliff2.1/xliff_core_2.0.xsd"],
    "2.2": ["xliff2.2/xliff_core_2.2.xsd"],
}


class LocalSchemas(etree.Resolver):
    def __init__(self, folder):
        self.folder = folder

    def resolve(self, url, _, context):
        if url.startswith("http") and url.endswith("xml.xsd"):
            return self.resolve_filename(str(self.folder / "xliff1/xml.xsd"), context)
        return None


@cache
def validator(folder, name):
    if name.endswith(".dtd"):
        return etree.DTD(str(folder / name))
    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(LocalSchemas(folder))
    return etree.XMLSchema(etree.parse(str(folder / name), parser))


def passed_schemas(shared, root):
    version = root.get("version", "")
    names = [f"tmx/tmx1{n}.dtd" for n in range(1, 5)] if root.tag == "tmx" else SCHEMAS.get(version, [])
    return {name for name in names if validator(shared / "formats/schemas", name).validate(root)}


def parsed(path, strict):
    return etree.fromstring(path.read_bytes(), etree.XMLParser(recover=not strict, huge_tree=True))


def inline_codes(root):
    found = (each for each in root.iter("*") if each.tag.rpartition("}")[2] in INLINE)
    return Counter((each.tag, *sorted(each.items())) for each in found)


def toolkit_targets(path, root):
    """None where translate-toolkit cannot read the file."""
    store = (
        tmx.tmxfile if root.tag == "tmx" else xliff2.Xliff2File if root.get("srcLang") else xliff.xlifffile
    )
    try:
        units = store.parsestring(path.read_bytes()).units
        if root.tag == "tmx":
            return " ".join(
                unit.getNodeText(node) or "" for unit in units for node in unit.getlanguageNodes()
            )
        return " ".join(str(unit.target or "") for unit in units)
    except Exception:
        return None


@pytest.fixture(scope="module")
def manifest(shared):
    with (shared / "formats/MANIFEST.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [{**row, "path": shared / "formats" / row["path"]} for row in rows]


@pytest.fixture(scope="module")
def documents(manifest):
    """With whether each is strictly well-formed: two of MateCat's use a prefix that they never declare."""
    rows = (row for row in manifest if row["well_formed"] == "yes" or row["dialect"] == "matecat")
    found = [
        (read_document(row["path"]), row["well_formed"] == "yes") for row in rows if row["dialect"] != "tbx"
    ]
    assert len(found) > 200
    return found


def forced_changes(document, statuses, note=""):
    """Puts a numbered word into each segment, in place of a character where a length limit is near."""
    changes = {}
    for index, segment in enumerate(document.segments):
        if segment.status in statuses:
            old = segment.candidate or segment.source if segment.status is Status.EMPTY else segment.target
            texts = (f"Zq{index}é終 <&> {old}", f"Ž{old[1:]}")
            accepted = [text for text in texts if document.accepts(index, text)]
            assert accepted[:1] == [texts[0]] or segment.max_length, (document.path, segment)
            if accepted:
                changes[index] = Change(accepted[0], note)
    return changes


def test_every_file_round_trips_byte_for_byte(documents, tmp_path):
    for document, _ in documents:
        unchanged = {index: Change(each.target) for index, each in enumerate(document.segments)}
        for changes in ({}, unchanged):
            document.write(tmp_path / "out", changes)
            assert (tmp_path / "out").read_bytes() == document.path.read_bytes(), document.path


def test_the_malformed_files_are_refused(manifest):
    paths = [row["path"] for row in manifest if row["well_formed"] == "no" and row["dialect"] != "matecat"]
    assert len(paths) == 3
    for path in paths:
        with pytest.raises(ApeError, match=r"line \d+, column \d+"):
            read_document(path)


@pytest.mark.parametrize(
    ("statuses", "note"),
    [
        ({Status.MT, Status.UNMARKED}, ""),
        ({Status.MT, Status.UNMARKED, Status.EMPTY}, ""),
        (set(Status) - {Status.LOCKED}, "Because <this> & that"),
    ],
    ids=["drafts", "drafts and empty", "all but locks, with notes"],
)
def test_forced_edits_leave_every_file_sound(shared, documents, tmp_path, statuses, note):
    out, validated, read_by_toolkit = tmp_path / "out", 0, 0
    for document, strict in documents:
        changes = forced_changes(document, statuses, note)
        document.write(out, changes)
        before, after = parsed(document.path, strict), parsed(out, strict)
        valid = passed_schemas(shared, before)
        assert valid <= passed_schemas(shared, after), document.path
        validated += bool(valid and changes)
        lost, gained = inline_codes(before) - inline_codes(after), inline_codes(after) - inline_codes(before)
        if Status.EMPTY not in statuses:
            assert (lost, gained) == ({}, {}), document.path
        elif not note:
            assert gained.keys() <= inline_codes(before).keys(), document.path
        assert not lost, document.path
        check_segments(document, changes, read_document(out))
        if toolkit_targets(document.path, before) is not None:
            targets = toolkit_targets(out, after)
            words = [change.text.split()[0] for change in changes.values()]
            assert [word for word in words if word not in targets] == [], document.path
            read_by_toolkit += bool(words)
    assert min(validated, read_by_toolkit) > 50


@pytest.mark.parametrize("status", [Status.CONFIRMED, Status.HUMAN_DRAFT])
def test_a_persons_work_and_comments_are_marked_in_each_dialects_terms(shared, documents, tmp_path, status):
    out = tmp_path / "out"
    for document, strict in documents:
        texts = forced_changes(document, set(Status) - {Status.LOCKED})
        document.write(out, {n: Change(each.text, "", status, f"Why <{n}>?") for n, each in texts.items()})
        assert passed_schemas(shared, parsed(document.path, strict)) <= passed_schemas(
            shared, parsed(out, strict)
        )
        written, is_tmx = read_document(out), document.path.suffix.lower() == ".tmx"
        for index, change in list(texts.items())[:20]:
            new = written.segments[index]
            assert new.target == change.text, document.path
            assert (new.status in CONFIRMED_STATUSES) == (status is Status.CONFIRMED), document.path
            assert new.status is not Status.MT or is_tmx, document.path
            assert any(note.endswith(f"Why <{index}>?") for note in written.notes(index)), document.path
            assert set(document.notes(index)) <= set(written.notes(index)), document.path


def check_segments(document, changes, written):
    for index, (old, new) in enumerate(zip(document.segments, written.segments, strict=True)):
        assert (new.document, new.unit, new.source) == (old.document, old.unit, old.source), document.path
        if index in changes:
            assert new.target == changes[index].text, document.path
            assert new.status in (Status.MT, Status.UNMARKED, Status.TRACKED), document.path
        else:
            assert (new.target, new.status) == (old.target, old.status), document.path


def test_every_termbase_gives_terms(manifest):
    paths = [row["path"] for row in manifest if row["dialect"] == "tbx"]
    assert len(paths) == 5
    for path in paths:
        assert read_glossary(path, *glossary_languages(path)[:2]), path


def test_an_exported_memory_is_valid_tmx(shared, tmp_path):
    pairs = [(neutral("[1a1] [2] <b>"), neutral("1] \x0b [2]")), ("", " ")]
    write_tmx(path := tmp_path / "memory.tmx", pairs, "en", "de")
    assert "tmx/tmx14.dtd" in passed_schemas(shared, parsed(path, strict=True))
