from dataclasses import replace

import pytest
from lxml import html

from ape_engine.cli.report import ReportFile, ReportRow, write_report
from ape_engine.correct.qa import Finding
from ape_engine.errors import ApeError
from ape_engine.text.edits import Edit, Suggestion
from ape_engine.text.segment import Segment, Status, Triplet

SEGMENT = Segment("", "1", "Click here", "Klicken Sie hier", "en", "de", Status.MT)
PLAIN = ReportRow(SEGMENT, SEGMENT.target, Suggestion(SEGMENT.target), None, [], {})
CHANGED = replace(
    PLAIN,
    segment=replace(SEGMENT, target="Wählen Sie hier"),
    suggestion=Suggestion(
        "Wählen Sie hier", (Edit(0, 7, "Klicken", "Wählen", "As before.", "memory", 0.86, (4, 5)),)
    ),
    examples={4: Triplet("Click OK", "Klicken Sie OK", "Wählen Sie OK")},
)
FLAGGED = replace(PLAIN, findings=[Finding("glossary", "Not this word.", (12, 16))])
SKIPPED = replace(PLAIN, skipped="locked")


@pytest.fixture
def render(tmp_path):
    def page(*rows, files=None, profile="acme"):
        write_report(
            tmp_path / "report.html", profile, [ReportFile("a.xlf", rows)] if files is None else files
        )
        return html.parse(str(tmp_path / "report.html")).getroot()

    return page


def texts(page, path):
    return [element.text_content() for element in page.xpath(path)]


def test_a_change_is_shown_side_by_side_with_its_reason_and_evidence(render):
    page = render(CHANGED)
    assert texts(page, "//article/p") == ["Click here", "Klicken Sie hier", "Wählen Sie hier"]
    assert texts(page, "//article/p[2]/del | //article/p[3]/ins") == ["Klicken", "Wählen"]
    assert texts(page, "//li//span[@class='reason' or @class='confidence']") == [
        "As before.",
        "confidence 86%",
    ]
    assert texts(page, "//details//p") == list(CHANGED.examples[4])


def test_a_finding_is_marked_in_the_text_that_was_checked(render):
    page = render(FLAGGED, replace(CHANGED, findings=[Finding("numbers", "No.", (11, 15))]))
    assert texts(page, "//article[1]/p[2]/mark | //article[2]/p[3]/mark") == ["hier", "hier"]
    assert not page.xpath("//article[2]/p[2]/mark")
    assert texts(page, "//article[1]//li/div") == ["Not this word."]


def test_the_summary_and_the_filters_count_the_rows(render):
    page = render(CHANGED, CHANGED, FLAGGED, PLAIN, SKIPPED)
    assert texts(page, "//p[@class='figure']") == ["5", "2", "1", "1"]
    assert texts(page, "//dl/div") == [
        "Changed2",
        "Unchanged2",
        "Skipped1",
        "Memory2",
        "Glossary1",
        "Locked1",
    ]
    assert texts(page, "//label") == ["Changed 2", "With findings 1", "All 5"]
    assert page.xpath("//article/@class") == ["row changed", "row changed", "row flagged", "row", "row"]
    assert texts(page, "//article/p[3]")[-2:] == ["No change", "Skipped: locked"]


@pytest.mark.parametrize(
    ("rows", "view"), [([FLAGGED, CHANGED], "changed"), ([FLAGGED], "flagged"), ([], "all")]
)
def test_the_page_opens_on_the_first_filter_that_has_rows(render, rows, view):
    assert render(*rows).xpath("//input[@checked]/@id") == [view]


def test_rows_are_numbered_through_a_long_file(render):
    assert texts(render(*[PLAIN] * 250), "//span[@class='number']") == [str(n) for n in range(1, 251)]


@pytest.mark.parametrize(
    ("tag", "attributes"),
    [("ar_eg", {"lang": "ar-EG", "dir": "rtl"}), ("ja", {"lang": "ja", "dir": "ltr"}), ("", {"dir": "auto"})],
)
def test_a_target_is_set_in_its_language_and_direction(render, tag, attributes):
    page = render(replace(PLAIN, segment=replace(SEGMENT, target_lang=tag)))
    assert dict(page.xpath("//article/p[2]")[0].attrib) == attributes


def test_a_failed_file_is_listed_whatever_its_name(render):
    page = render(files=[ReportFile("caf\udce9.xlf", [], "Line 3 is broken.")])
    assert texts(page, "//section/h2/bdi | //section/p") == ["caf?.xlf", "Not processed. Line 3 is broken."]


def test_users_text_stays_text_and_the_page_needs_no_other_file(render):
    text = '"><img src=x></title><script>{{ 1 }}'
    edit = Edit(0, 0, "", text, text, text, 1, (1,))
    row = ReportRow(
        Segment(text, text, text, text * 2, text, text, Status.MT),
        text,
        Suggestion(text * 2, (edit,)),
        text,
        [Finding(text, text, (1, 9))],
        {1: Triplet(text, text, text)},
    )
    page = render(files=[ReportFile(text, [row]), ReportFile(text, [], text)], profile=text)
    assert not page.xpath("//script | //img | //*[@src or @href]")
    assert texts(page, "//article/p") == [text, text, text * 2]


def test_an_unwritable_place_is_refused(tmp_path):
    with pytest.raises(ApeError, match="cannot be written"):
        write_report(tmp_path / "missing" / "report.html", "acme", [])
