"""Model-written files of each dialect, built around the markup that a test is about."""

import re

from ape_engine.formats.document import Change, read_document
from ape_engine.text.codes import Kind, code

SDL = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'
MQ = 'xmlns:mq="MQXliff"'
MODULES = (
    'xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0" '
    'xmlns:ctr="urn:oasis:names:tc:xliff:changetracking:2.0" '
    'xmlns:slr="urn:oasis:names:tc:xliff:sizerestriction:2.0"'
)
MT_ALTERNATIVE = '<alt-trans origin="MT"><target>Roh</target></alt-trans>'


def neutral(text):
    """Turns `[1`, `1]` and `[2]` into the codes that open, close and stand alone."""
    for pattern, kind in ((r"\[(\d)\]", Kind.ALONE), (r"\[(\d)", Kind.OPEN), (r"(\d)\]", Kind.CLOSE)):
        text = re.sub(pattern, lambda found, kind=kind: code(kind, int(found[1])), text)
    return text


def xliff1(body, root="", version="1.2", languages='source-language="en" target-language="de"'):
    return (
        f'<xliff version="{version}" xmlns="urn:oasis:names:tc:xliff:document:{version}" {root}>\n'
        f'<file original="manual.docx" datatype="plaintext" {languages}>'
        f"<body>\n{body}\n</body></file></xliff>\n"
    )


def unit(source="Door", target="Tür", on_unit="", on_target="", after="", name="1"):
    written = "" if target is None else f"<target {on_target}>{target}</target>"
    return f'<trans-unit id="{name}" {on_unit}><source>{source}</source>{written}{after}</trans-unit>'


def standard(*arguments, **options):
    return xliff1(unit(*arguments, **options))


def mark(number, text):
    return f'<mrk mtype="seg" mid="{number}">{text}</mrk>'


def segmented(sources, targets, on_target="", after=""):
    written = "" if targets is None else f"<target {on_target}>{targets}</target>"
    return unit("whole", None, after=f"<seg-source>{sources}</seg-source>{written}{after}")


def xliff2(body, languages='srcLang="en" trgLang="de"'):
    return (
        f'<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" {MODULES} {languages}>\n'
        f'<file id="f1">\n{body}\n</file></xliff>\n'
    )


def segment(source="Door", target="Tür", on_segment="", name="s1"):
    written = "" if target is None else f"<target>{target}</target>"
    return f'<segment id="{name}" {on_segment}><source>{source}</source>{written}</segment>'


def second(source="Door", target="Tür", on_segment="", on_unit="", before=""):
    return xliff2(f'<unit id="1" {on_unit}>{before}{segment(source, target, on_segment)}</unit>')


def match(kind, target="Roh", ref="#s1"):
    inner = f"<source>Door</source><target>{target}</target>"
    return f'<mtc:matches><mtc:match type="{kind}" ref="{ref}">{inner}</mtc:match></mtc:matches>'


def trados(on_seg, source="Door", target="Tür", inside=""):
    definitions = f'<sdl:seg-defs><sdl:seg id="1" {on_seg}>{inside}</sdl:seg></sdl:seg-defs>'
    return xliff1(
        segmented(mark(1, source), None if target is None else mark(1, target), after=definitions), SDL
    )


def memoq(status, source="Door", target="Tür", on_unit="", after=""):
    return xliff1(unit(source, target, f'mq:status="{status}" {on_unit}', after=after), MQ)


def inserted(kind):
    inner = "<source>Door</source><target>Roh</target>"
    return f'<mq:insertedmatch matchtype="{kind}">{inner}</mq:insertedmatch>'


def phrase(origin="mt", confirmed=0, source="Door", target="Tür", on_unit="", level=1, mt=""):
    marks = f'm:trans-origin="{origin}" m:confirmed="{confirmed}" m:score="0.9" {on_unit}'
    after = f'<alt-trans origin="machine-trans"><target>{mt}</target></alt-trans>'
    root = f'xmlns:m="http://www.memsource.com/mxlf/2.0" m:level="{level}"'
    return xliff1(unit(source, target, marks, after=after), root)


def wordfast(**options):
    return xliff1(unit(**options), 'xmlns:gs4tr="http://www.gs4tr.org/schema/xliff-ext"')


def tmx(on_unit="", on_target="", source="Door", target="Tür", srclang="en", more=""):
    return (
        f'<tmx version="1.4"><header srclang="{srclang}"/><body><tu {on_unit}>'
        f'<tuv xml:lang="en"><seg>{source}</seg></tuv>'
        f'<tuv xml:lang="de" {on_target}><seg>{target}</seg></tuv>'
        f"{more}</tu></body></tmx>"
    )


class Desk:
    """Saves a file in a folder, reads it, and edits it in place."""

    def __init__(self, folder):
        self.path = folder / "job.xlf"

    def open(self, content, *languages):
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(self.path, *languages)

    def first(self, content):
        return self.open(content).segments[0]

    def edit_bytes(self, content, text, note="", index=0):
        document = self.open(content)
        assert document.accepts(index, neutral(text))
        document.write(self.path, {index: Change(neutral(text), note)})
        return self.path.read_bytes()

    def edit(self, content, text, note="", index=0):
        return self.edit_bytes(content, text, note, index).decode()

    def target_after(self, content, text):
        """The markup inside the first target, once it is edited."""
        return re.search(r"(?s)<target[^>]*>(.*?)</target>", self.edit(content, text))[1]
