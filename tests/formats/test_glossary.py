import openpyxl
import pytest

from ape_engine.errors import ApeError
from ape_engine.formats.glossary import glossary_languages, read_glossary
from ape_engine.text.segment import Term

TERMS = [Term("door", "Tür"), Term("size", "Größe")]
ROWS = "door,Tür\nsize,Größe\n"
BACKWARDS = "Tür,door\nGröße,size\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="terms.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        "en,de\n" + ROWS,
        "DE_de,EN-us\n" + BACKWARDS,
        "German (Germany),ENGLISH\n" + BACKWARDS,
        "Deutsch,Englisch\n" + BACKWARDS,
        "deu,eng\n" + BACKWARDS,
        "Target term,Source term\n" + BACKWARDS,
        "Source (de),Target (en)\n" + BACKWARDS,
        "Translation,Term\n" + BACKWARDS,
        "Begriff,Übersetzung\n" + ROWS,
        "ID,French,English,Part of speech,German\n1,a,door,noun,Tür\n2,b,size,noun,Größe\n3,c,gate,,\n",
        "Theirs,Ours,Status\n" + ROWS,
        "Terms of the spring release\n\nClient:,Acme\nen,de\n\n door , Tür \n,\nen,de\nsize,Größe",
        "1,door,Tür\n2,size,Größe\n",
        "Source language,Target language,Source,Target\nen,de,door,Tür\nen,de,size,Größe\n",
        ROWS.replace("ü", "u\u0308"),
        "sep=;\n" + ROWS.replace(",", ";"),
        ",door,Tür\n,size,Größe\n",
        ROWS.replace(",", "\t").replace("\n", "\r\n"),
        *(
            ("en;de\n" + ROWS.replace(",", ";")).encode(codec)
            for codec in ("cp1252", "utf-8-sig", "utf-16", "mac-roman")
        ),
    ],
)
def test_every_layout_gives_the_same_terms(saved, content):
    assert read_glossary(saved(content), "en", "de-DE") == TERMS


@pytest.mark.parametrize(
    ("language", "codec", "word"),
    [
        ("ja", "cp932", "設定"),
        ("ru", "cp1251", "файл"),
        ("pl", "cp1250", "błąd"),
        ("fr", "cp1252", "fenêtre"),
        ("zh-CN", "gbk", "设置"),
    ],
)
def test_excels_code_pages_are_read(saved, language, codec, word):
    assert read_glossary(saved(f"term one,{word}\n".encode(codec)), "en", language) == [
        Term("term one", word)
    ]


@pytest.mark.parametrize(
    "row", ["source,Quelle", "English,Englisch", "status,Zustand", "no,nein", "term,Begriff"]
)
def test_a_first_term_that_looks_like_a_heading_is_kept(saved, row):
    assert read_glossary(saved(f"{row}\n{ROWS}it,es\n"), "en", "de") == [
        Term(*row.split(",")),
        *TERMS,
        Term("it", "es"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "en,de,Status\ndoor,Tür,approved\ndoor,Pforte,Deprecated\n",
        "Forbidden?,en,de\nno,door,Tür\nTRUE,door,Pforte\n",
        "en,de,Do not use\ndoor,Tür,Pforte\n",
        "en,de,Forbidden (de),Forbidden (en)\ndoor,Tür,Pforte,gate\n",
        "door,Tür\ndoor,Pforte,forbidden\n",
    ],
)
def test_forbidden_terms_are_marked_in_several_ways(saved, content):
    assert read_glossary(saved(content), "en", "de") == [Term("door", "Tür"), Term("door", "Pforte", True)]


def test_only_a_forbidden_term_may_lack_its_source(saved):
    path = saved("source,target,status,comment\n,Handy,forbidden,Too casual\n,Tür,,\n")
    assert read_glossary(path, "en", "de") == [Term("", "Handy", True, "Too casual")]


def test_a_preferred_row_comes_first(saved):
    path = saved("en,de,status\ndoor,Tor,admitted\ndoor,Tür,preferred\n")
    assert [term.target for term in read_glossary(path, "en", "de")] == ["Tür", "Tor"]


def test_omegat_has_comments_and_no_quoting(saved):
    path = saved(
        '# Glossary, tab-separated\n"Open" key\tTaste "Auf\tin menus, only\n5" disk\t5"-Platte\n',
        "glossary.txt",
    )
    expected = [Term('"Open" key', 'Taste "Auf', note="in menus, only"), Term('5" disk', '5"-Platte')]
    assert read_glossary(path, "en", "de") == expected


@pytest.mark.parametrize("separator", ",;\t")
def test_quoted_cells_hold_separators_and_line_breaks(saved, separator):
    path = saved(separator.join(['"a, b; c"', '"""d"""', '"one\ntwo"']) + "\n")
    assert read_glossary(path, "en", "de") == [Term("a, b; c", '"d"', note="one\ntwo")]


def test_a_workbook_is_read_from_the_sheets_that_fit(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "Ask before changing terms"])
    for rows in (
        [["Title"], [], [None, "German", "English"], [None, "Tür", "door"]],
        [["en", "de"], [404, 404]],
        [["en", "fr"], ["a", "b"]],
    ):
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "terms.xlsx")
    assert read_glossary(path, "en", "de") == [Term("door", "Tür"), Term("404", "404")]
    assert glossary_languages(path) == ["de", "en", "fr"]


def termbase(root, entry, section, group, status):
    def wording(text, value):
        return f"<{group}><term>{text}</term>{status.format(value)}</{group}>"

    german = wording("Pforte", "supersededTerm-admn-sts") + wording("Tor", "admittedTerm-admn-sts")
    return (
        f'<{root}><text><body><{entry}><{section} xml:lang="en-US">{wording("door", "")}</{section}>'
        f'<{section} xml:lang="de">{german}{wording("Tür", "preferredTerm-admn-sts")}</{section}>'
        f"</{entry}></body></text></{root.split()[0]}>"
    )


SECOND_TBX = termbase(
    "martif", "termEntry", "langSet", "tig", '<termNote type="administrativeStatus">{}</termNote>'
)
THIRD_TBX = termbase(
    'tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"',
    *("conceptEntry", "langSec", "termSec", "<min:administrativeStatus>{}</min:administrativeStatus>"),
)


@pytest.mark.parametrize("content", [SECOND_TBX, THIRD_TBX])
def test_a_termbase_gives_preferred_then_admitted_then_forbidden(saved, content):
    path = saved(content, "terms.tbx")
    assert read_glossary(path, "en", "de") == [
        Term("door", "Tür"),
        Term("door", "Tor"),
        Term("door", "Pforte", True),
    ]
    assert glossary_languages(path) == ["en-US", "de"]


@pytest.mark.parametrize(
    ("content", "languages"),
    [
        ("No.,English (UK),Chinese (Traditional),Note\n", ["en-GB", "zh-Hant"]),
        ("source,target\n", []),
        (ROWS + "it,es\n", []),
    ],
)
def test_a_table_names_the_languages_of_its_headings(saved, content, languages):
    assert glossary_languages(saved(content)) == languages


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("en,pt-PT\ndoor,porta\n", "a.csv", "into pt-BR; it names en, pt-PT"),
        (SECOND_TBX, "a.tbx", "into pt-BR; it names en-US, de"),
        ('<!DOCTYPE martif [<!ENTITY a "b">]>' + SECOND_TBX, "a.tbx", "declares an entity"),
        ("door\nsize\n", "a.txt", "holds no terms"),
        ("", "a.csv", "holds no terms"),
        ('door,porta\n"size,tamanho\n', "a.csv", "line 2.*quotation marks"),
        (b"PK\x03\x04broken", "a.xlsx", "not a readable workbook"),
        (b"\xd0\xcf\x11\xe0", "a.xlsx", "old or password-protected"),
    ],
)
def test_a_glossary_that_cannot_serve_says_why(saved, content, name, cause):
    with pytest.raises(ApeError, match=cause):
        read_glossary(saved(content, name), "en", "pt-BR")


def test_a_tab_in_a_quoted_cell_is_not_the_separator(tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text('en,de,note\ndoor,Tür,"front\tor back"\n', "utf-8")
    assert read_glossary(path, "en", "de") == [Term("door", "Tür", note="front\tor back")]
