"""The dialects of XLIFF, and TMX. A new dialect is one file here and one row in `_VENDORS`."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from ape_engine.formats.dialects import memoq, phrase, tmx, trados, wordfast, xliff1, xliff2
from ape_engine.formats.dialects.dialect import Dialect
from ape_engine.formats.xml_file import XmlFile

_VENDORS: dict[str, Callable[[Element], Dialect]] = {
    "http://www.memsource.com/mxlf/": phrase.phrase,
    "MQXliff": lambda root: memoq.MEMOQ,
    trados.NAMESPACE: lambda root: trados.TRADOS,
    "http://schemas.sdl.com/xliff": lambda root: trados.TRADOS_EXPORT,
    "http://www.gs4tr.org/schema/xliff-ext": lambda root: wordfast.WORDFAST,
}


def dialect_of(xml: XmlFile, source_lang: str, target_lang: str) -> Dialect:
    root = xml.root
    if root.tag == "tmx":
        return tmx.tmx(xml, source_lang, target_lang)
    if root.get("version", "").startswith("2") or "srcLang" in root.attrib:
        return xliff2.XLIFF_2
    # The root's own declarations come first: a file may quote another tool's XLIFF as text.
    for uri in (*root.attrib.values(), *sorted(xml.namespaces)):
        for namespace, dialect in _VENDORS.items():
            if uri.startswith(namespace):
                return dialect(root)
    return xliff1.XLIFF_1
