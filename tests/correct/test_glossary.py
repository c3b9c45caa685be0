from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.correct.glossary import Glossary
from ape_engine.text.codes import CODE, Kind, code
from ape_engine.text.edits import apply_edits
from ape_engine.text.segment import Term

B, END = code(Kind.OPEN, 1), code(Kind.CLOSE, 1)


def glossary(*rows):
    """Each row reads `source = allowed, !forbidden`."""
    return Glossary(
        Term(source.strip(), target.lstrip("!"), target.startswith("!"))
        for source, targets in (row.split("= ") for row in rows)
        for target in targets.split(", ")
    )


FOLDER = "folder = Ordner, Mappe, !Verzeichnis"
EMAIL = "email = courriel, !mail"


@pytest.mark.parametrize(
    ("terms", "source", "found"),
    [
        (["file"], "Open the FILE.", ["file"]),
        (["file", "library"], "Files in libraries, and a file", ["file", "library"]),
        (["file", "note"], "This is not a profile", []),
        (["disk", "hard disk"], f"the {B}hard{END}  disk", ["hard disk"]),
        (["IT"], "Ask it", []),
        (["IT", "C++"], "Ask IT about C++, not C", ["IT", "C++"]),
        (["file"], "{file} www.example.com/file <file/>", []),
        (["книга", "Straße"], "Дай книгу, STRASSEN", ["книга", "Straße"]),
        (["納税", "納税証明書", "PDF"], "納税証明書をPDFで", ["納税証明書", "PDF"]),
        (["파일", "ไฟล์", "फ़ाइल"], "파일을 เปิดไฟล์นี้ फ़ाइल खोलें", ["파일", "ไฟล์", "फ़ाइल"]),
    ],
)
def test_source_terms_are_found_in_any_case_form_and_script(terms, source, found):
    assert [term.source for term in Glossary(Term(term, "x") for term in terms).terms_in(source)] == found


@pytest.mark.parametrize(
    ("row", "source", "mt", "expected"),
    [
        (FOLDER, "A folder.", f"Ein {B}Verzeichnis{END}.", f"Ein {B}Ordner{END}."),
        (FOLDER, "folder to folder", "Ordner zu Verzeichnis", "Ordner zu Ordner"),
        (FOLDER, "NEW FOLDER", "NEU: VERZEICHNIS", "NEU: ORDNER"),
        (FOLDER, "Open a folder", "Einen Folder öffnen", "Einen Ordner öffnen"),
        (EMAIL, "Email sent. Email read.", "Mail envoyé. « Mail lu. »", "Courriel envoyé. « Courriel lu. »"),
        (EMAIL, "An email", "Un Mail", "Un courriel"),
        ("phone = iPhone, !Iphone", "Phone found", "Iphone gefunden", "iPhone gefunden"),
        ("file = 文件, !档案", "Open the file", "打开档案。", "打开文件。"),
        ("file = 文件", "Open the file", "打开file。", "打开文件。"),
        ("user = ユーザー, !ユーザ", "Add a user", "ユーザを追加", "ユーザーを追加"),
        ("納税証明書 = tax certificate", "納税証明書です", "It is a 納税証明書.", "It is a tax certificate."),
    ],
)
def test_a_forbidden_or_untranslated_term_is_replaced(row, source, mt, expected):
    assert apply_edits(mt, glossary(row).propose(source, mt)) == expected


@pytest.mark.parametrize(
    ("rows", "source", "mt"),
    [
        pytest.param([FOLDER], "A folder", "Eine Mappe", id="second allowed target"),
        pytest.param([FOLDER], "A folder", "Eine Ablage", id="merely missing"),
        pytest.param([FOLDER], "An index", "Ein Verzeichnis", id="source term absent"),
        pytest.param([FOLDER], "Folder index", "Ordner mit Verzeichnis", id="translates another word"),
        pytest.param([FOLDER, "index = Verzeichnis"], "folder index", "Verzeichnis", id="another term's"),
        pytest.param([FOLDER], "Two folders", "Zwei Verzeichnis", id="inflected in the source"),
        pytest.param([EMAIL], "Some email", "Des mails", id="inflected in the MT"),
        pytest.param([FOLDER], "A folder", "Ein Unterverzeichnis", id="longer word"),
        pytest.param([FOLDER], "A folder", "Der Verzeichnis-Baum", id="hyphenated compound"),
        pytest.param(
            [FOLDER], "A folder", f"Ein {B}Verzeichnis{END}baum", id="word that goes on after a code"
        ),
        pytest.param([FOLDER], "A folder", "{folder} www.example.com/folder", id="placeholder and URL"),
        pytest.param([FOLDER], "See folder.txt", "Siehe folder.txt", id="file name"),
        pytest.param([FOLDER], "Start Folder", "Folder starten", id="name"),
        pytest.param([FOLDER], "Run make folder", "Führe make folder aus", id="quoted phrase"),
        pytest.param(["die = Matrize"], "The die", "die Form", id="short word of both languages"),
        pytest.param(["folder = !Verzeichnis"], "A folder", "Ein Verzeichnis", id="nothing required"),
        pytest.param(["car = auto, !motor car"], "car", f"motor {B}car{END}", id="across a code"),
        pytest.param(["key = clé API, !clé"], "A key", "Une clé API", id="part of the required term"),
        pytest.param(["web = web, !Web"], "Web page", "Web page", id="capital of a sentence"),
        pytest.param(["user = ユーザー, !ユーザ"], "user", "ユーザビリティ", id="katakana compound"),
        pytest.param(["book = 书籍, !书"], "book", "秘书", id="single Han character"),
    ],
)
def test_nothing_is_proposed_where_it_could_do_harm(rows, source, mt):
    assert glossary(*rows).propose(source, mt) == []


def test_an_edit_names_the_entry_behind_it():
    [edit] = glossary(FOLDER).propose("A folder", "Ein Verzeichnis")
    assert edit.proposer == "glossary"
    assert edit.reason == "The glossary forbids “Verzeichnis” for “folder” and requires “Ordner”."


@pytest.mark.parametrize(
    ("row", "source", "target", "expected"),
    [
        (FOLDER, "Two folders", "Zwei Mappen", []),
        (FOLDER, "The folder name", "Der Unterordnername", []),
        ("house = Haus", "houses", "Häuser", []),
        ("hard disk = жёсткий диск", "on the hard disk", "на жестком диске", []),
        ("file = ملف", "the file", "الملفات", []),
        ("file = 文件", "the file", "文档的零件", [("文件", None)]),
        (FOLDER, "A folder", "Eine Ablage {Ordner}", [("Ordner", None)]),
        (EMAIL, "Two emails", "Deux mails", [("mail", (5, 10))]),
        ("= !Handy", "A phone", "Ein Handy", [("Handy", (4, 9))]),
    ],
)
def test_breaches_allow_for_inflection(row, source, target, expected):
    assert [
        (breach.term.target, breach.span) for breach in glossary(row).breaches(source, target)
    ] == expected


phrases = st.lists(st.sampled_from(["alfa", "Alfa", "beta", "文", "件"]), min_size=1, max_size=2).map(
    " ".join
)
texts = st.lists(phrases | st.sampled_from([B, "%s", ".", "-"]), max_size=5).map(" ".join)


@given(st.lists(st.builds(Term, phrases, phrases, st.booleans()), max_size=8), texts, texts)
def test_edits_are_apart_and_leave_codes_alone(terms, source, mt):
    edits = Glossary(terms).propose(source, mt)
    assert all(one.end <= other.start for one, other in pairwise(edits))
    assert all(mt[edit.start : edit.end] == edit.original != edit.replacement for edit in edits)
    assert CODE.findall(apply_edits(mt, edits)) == CODE.findall(mt)
