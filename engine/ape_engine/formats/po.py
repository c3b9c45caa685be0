"""gettext PO. translate-toolkit reads and quotes its texts, and only the changed lines are written anew."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.dialects.dialect import AUTHOR, TRANSLATOR
from ape_engine.formats.document import Change
from ape_engine.formats.reading import read_bytes
from ape_engine.text.codes import CODE
from ape_engine.text.segment import Segment, Status

_STRINGS = r'[ \t]*+"[^\n]*+\n?(?:\s*+"[^\n]*+\n?)*+'
_ENTRY = re.compile(
    rf"(?m)^(?P<comments>(?:[ \t]*+#(?!~)[^\n]*+\n)*+)"
    rf"(?:(?:[ \t]*+msg(?:ctxt|id|id_plural){_STRINGS})++(?:[ \t]*+msgstr(?:\[\d+\])?{_STRINGS})++)?"
)
_TARGET = re.compile(rf"(?m)^([ \t]*+msgstr(?:\[\d+\])?){_STRINGS}")
_FLAGS = re.compile(r"(?m)^#,([^\r\n]*)\r?\n")
_OUR_NOTE = re.compile(rf"(?m)^# {AUTHOR}: .*\n")
_CHARSET = re.compile(rb'(Content-Type:[^"\n]*?charset= ?)(?!CHARSET)([\w.:-]+)', re.IGNORECASE)
_SCRIPTS = {"latin": "-Latn", "cyrillic": "-Cyrl"}


class Catalogue:
    """A fuzzy entry is a draft, and any other that is filled in is confirmed."""

    def __init__(self, path: Path, source_lang: str = "", target_lang: str = "", data: bytes = b"") -> None:
        from translate.storage.pypo import pofile

        self.path, self._data = path, data or read_bytes(path)
        try:
            # translate-toolkit reads on in UTF-8, whatever a header in ASCII declares.
            declared = _CHARSET.search(self._data)
            self._encoding = declared[2].decode() if declared else "utf-8"
            self._text = self._data.decode(self._encoding)
            plain = self._text.replace("\r\n", "\n").encode()
            store = pofile.parsestring(_CHARSET.sub(rb"\1UTF-8", plain, count=1))
            header = store.parseheader()
        except (ValueError, LookupError, AttributeError) as error:
            cause = str(error).partition("\n")[0][:120]
            raise ApeError(f"{path}: is not a sound PO file ({cause}). Check it with msgfmt.") from error
        self._bom = "\ufeff" * self._text.startswith("\ufeff")
        self._text = self._text.removeprefix(self._bom)
        self._line_end = "\r\n" if "\r\n" in self._text else "\n"
        self._units = [
            unit for unit in store.units if not unit.isobsolete() and (unit.source or unit.isheader())
        ]
        self._entries = [
            found for found in _ENTRY.finditer(self._text) if found.end() > found.end("comments")
        ]
        forms = [len(_strings(unit.target)) for unit in self._units]
        if not forms or forms != [_forms_in(entry[0]) for entry in self._entries]:
            raise ApeError(
                f"{path}: holds no PO entries, or lays them out in an odd way. Pass it through msgcat."
            )
        name = " ".join(filter(None, map(header.get, ("Project-Id-Version", "POT-Creation-Date"))))
        languages = (
            _tag(header.get("X-Source-Language")) or source_lang or "en",
            _tag(header.get("Language")) or target_lang,
        )
        self._places = [
            (n, form) for n, unit in enumerate(self._units) if not unit.isheader() for form in range(forms[n])
        ]
        self.segments = [
            _segment(name, self._units[number], form, languages) for number, form in self._places
        ]

    def accepts(self, index: int, text: str, by_hand: bool = False) -> bool:
        is_encodable = text.encode(self._encoding, "ignore").decode(self._encoding) == text
        return is_encodable and "\0" not in text and not CODE.search(text)

    def notes(self, index: int) -> list[str]:
        unit = self._units[self._places[index][0]]
        return [
            note
            for note in (unit.getcontext(), unit.getnotes("developer"), unit.getnotes("translator"))
            if note
        ]

    def write(self, path: Path, changes: Mapping[int, Change]) -> None:
        by_entry: dict[int, dict[int, Change]] = {}
        for index, change in changes.items():
            if change.comment or change.is_new_to(self.segments[index]):
                number, form = self._places[index]
                by_entry.setdefault(number, {})[form] = change
        data = "".join(self._pieces(by_entry)).encode(self._encoding, "replace") if by_entry else self._data
        # translate-toolkit passes over faults that msgfmt refuses, and may then see other entries than we do.
        wanted = [changes[n].text if n in changes else each.target for n, each in enumerate(self.segments)]
        if by_entry and [each.target for each in Catalogue(self.path, data=data).segments] != wanted:
            raise ApeError(
                f"{self.path}: is not a sound PO file, so it is not changed. Check it with msgfmt."
            )
        write_atomically(path, [data])

    def _pieces(self, by_entry: Mapping[int, Mapping[int, Change]]) -> Iterator[str]:
        position = 0
        yield self._bom
        for number, changes in sorted(by_entry.items()):
            entry, unit = self._entries[number], self._units[number]
            yield self._text[position : entry.start()]
            yield self._comments(entry["comments"], unit, changes)
            yield self._targets(self._text[entry.end("comments") : entry.end()], unit, changes)
            position = entry.end()
        yield self._text[position:]

    def _targets(self, body: str, unit: Any, changes: Mapping[int, Change]) -> str:
        from translate.storage.pypo import quoteforpo

        forms = enumerate(_strings(unit.target))

        def written(found: re.Match[str]) -> str:
            form, old = next(forms)
            if form not in changes or changes[form].text == old:
                return found[0]
            lines = self._line_end.join(quoteforpo(changes[form].text) or ['""'])
            return f"{found[1]} {lines}" + found[0][len(found[0].rstrip("\r\n")) :]

        return _TARGET.sub(written, body)

    def _comments(self, comments: str, unit: Any, changes: Mapping[int, Change]) -> str:
        """All of an entry's forms share one fuzzy flag."""
        kept = Status.MT if unit.isfuzzy() else Status.CONFIRMED
        statuses = [
            changes[form].status
            if form in changes and (changes[form].text != old or changes[form].status is not Status.MT)
            else kept
            for form, old in enumerate(_strings(unit.target))
        ]
        if (is_draft := any(status is not Status.CONFIRMED for status in statuses)) != unit.isfuzzy():
            found = _FLAGS.search(comments)
            flags = [
                flag
                for each in (found[1] if found else "").split(",")
                if (flag := each.strip()) not in ("", "fuzzy")
            ]
            line = f"#, {', '.join(['fuzzy'] * is_draft + flags)}{self._line_end}" * bool(is_draft or flags)
            start, end = found.span() if found else ((comments + "#|").index("#|"),) * 2
            comments = comments[:start] + line + comments[end:]
        notes = [f"{AUTHOR}: {each.note}" for each in changes.values() if each.note]
        comments = _OUR_NOTE.sub("", comments) if notes else comments
        notes += [f"{TRANSLATOR}: {line}" for each in changes.values() for line in each.comment.splitlines()]
        return "".join(f"# {' '.join(note.splitlines())}{self._line_end}" for note in notes) + comments


def _forms_in(entry: str) -> int:
    """0 unless they are numbered in order."""
    names = [name.strip() for name in _TARGET.findall(entry)]
    return len(names) if names in (["msgstr"], [f"msgstr[{n}]" for n in range(len(names))]) else 0


def _strings(text: Any) -> list[str]:
    return [str(each) for each in getattr(text, "strings", [text or ""])]


def _segment(name: str, unit: Any, form: int, languages: tuple[str, str]) -> Segment:
    sources, target = _strings(unit.source), _strings(unit.target)[form]
    if not target.strip():
        status = Status.EMPTY
    elif not unit.isfuzzy():
        status = Status.CONFIRMED
    elif unit.prev_msgid:  # msgmerge took the text from a similar entry
        status = Status.TM_MATCH
    else:  # A third plural form shares its source with the second, and must not get that one's text.
        status = Status.UNMARKED if form < 2 else Status.HUMAN_DRAFT
    return Segment(
        name, f"{unit.getcontext()}[{form}]", sources[min(form, len(sources) - 1)], target, *languages, status
    )


def _tag(locale: str | None) -> str:
    """`sr@latin` is `sr-Latn`."""
    name, _, modifier = (locale or "").strip().partition("@")
    language, _, region = name.partition(".")[0].replace("_", "-").partition("-")
    return language + _SCRIPTS.get(modifier, "") + f"-{region}" * bool(region)
