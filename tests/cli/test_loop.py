"""`ape-xliff`, then `ape learn`, then the next job."""

import sys
from pathlib import Path

import pytest

from ape_engine import PostEditor
from ape_engine.jobs import crew
from cli.job_files import FINAL, MT, finished, job, lines, plain, save, targets
from formats import cat_files
from formats.cat_files import MT_ALTERNATIVE, standard, tmx, unit, xliff1
from samples import DASHBOARD, LESSONS, NEXT


@pytest.fixture
def taught(run):
    job("in.xlf", LESSONS)
    run("ape-xliff in.xlf out.xlf")
    finished("done.xlf", LESSONS)
    return run("ape learn done.xlf --json").json


def exported(run):
    run("ape profile export log")
    return list(zip(*(lines(f"log.{suffix}") for suffix in ("src", "mt", "pe")), strict=True))


def test_the_next_job_comes_back_corrected_and_stays_a_draft(run, taught):
    assert (taught["triplets"], taught["tm_entries"]) == (3, {})
    job("next.xlf", [NEXT], state='state="translated"')
    summary = run("ape-xliff next.xlf next.out.xlf --json").json
    assert (summary["segments"], summary["changed"], summary["skipped"]) == (1, 1, {})
    expected = (
        Path("next.xlf")
        .read_text()
        .replace(NEXT[1], NEXT[2])
        .replace("translated", "needs-review-translation")
    )
    assert Path("next.out.xlf").read_text() == expected


def test_with_nothing_to_change_the_output_is_the_input(run, taught):
    assert Path("out.xlf").read_bytes() == Path("in.xlf").read_bytes()


@pytest.mark.parametrize(
    ("going_out", "coming_back"),
    [
        (lambda **texts: cat_files.trados('conf="Draft" origin="nmt"', **texts),
         lambda **texts: cat_files.trados('conf="Translated" origin="interactive"', **texts)),
        (lambda **texts: cat_files.memoq("MachineTranslated", **texts),
         lambda **texts: cat_files.memoq("ManuallyConfirmed", **texts)),
        (cat_files.phrase, lambda **texts: cat_files.phrase(confirmed=1, **texts)),
        (cat_files.second, lambda **texts: cat_files.second(on_segment='state="reviewed"', **texts)),
        (lambda **texts: tmx('creationid="MT!"', **texts),
         lambda **texts: tmx('creationid="MT!" changeid="T"', **texts)),
    ],
    ids=["Trados", "memoQ", "Phrase", "XLIFF 2", "TMX"],
)  # fmt: skip
def test_the_loop_closes_in_each_dialect(run, going_out, coming_back):
    for source, mt, pe in LESSONS:
        save("in.xlf", going_out(source=source, target=mt))
        run("ape-xliff in.xlf out.xlf")
        save("done.xlf", coming_back(source=source, target=pe))
        run("ape learn done.xlf")
    save("in.xlf", going_out(source=NEXT[0], target=NEXT[1]))
    run("ape-xliff in.xlf out.xlf")
    assert targets("out.xlf") == [NEXT[2]]
    assert run("ape learn out.xlf --json").json["left_out"] == {"our own unreviewed output": 1}
    assert exported(run) == LESSONS


def test_human_work_matches_and_locks_are_skipped_and_counted(run, taught):
    marks = [("", FINAL), ('translate="no"', MT), ("", 'state-qualifier="fuzzy-match"'), ("", MT)]
    units = [unit(*NEXT[:2], *mark, name=n) for n, mark in enumerate(marks)] + [unit("New", "", name=9)]
    save("mixed.xlf", xliff1("".join(units)))
    summary = run("ape-xliff mixed.xlf out.xlf --json").json
    assert summary["skipped"] == {"confirmed": 1, "locked": 1, "TM match": 1, "empty": 1}
    assert targets("out.xlf") == [NEXT[1]] * 3 + [NEXT[2], ""]
    run("ape-xliff mixed.xlf out.xlf --also matches --also confirmed --also drafts")
    assert targets("out.xlf") == [NEXT[2], NEXT[1], NEXT[2], NEXT[2], ""]


def test_an_empty_target_is_filled_from_its_own_mt_and_corrected(run, taught):
    save("next.xlf", standard(NEXT[0], None, after=MT_ALTERNATIVE.replace("Roh", NEXT[1])))
    assert run("ape-xliff next.xlf out.xlf --json").json["filled"] == 1
    assert targets("out.xlf") == [NEXT[2]]


def test_an_edit_that_would_pass_a_length_limit_is_dropped(run):
    plain("old", [(source, pe, mt) for source, mt, pe in LESSONS])
    run("ape learn --triplets old --source-lang en --target-lang de")
    save("in.xlf", standard(NEXT[0], NEXT[2], f'maxwidth="{len(NEXT[2])}" size-unit="char"'))
    assert run("ape-xliff in.xlf out.xlf --json").json["changed"] == 0


def test_a_second_run_does_not_take_our_output_for_mt(run, taught):
    job("next.xlf", [NEXT], document="next")
    run("ape-xliff next.xlf once.xlf")
    assert run("ape-xliff once.xlf twice.xlf --json").json["changed"] == 0
    finished("done.xlf", [NEXT], document="next")
    run("ape learn done.xlf")
    assert exported(run)[-1] == NEXT
    [pair] = run("ape profile show --json").json["pairs"]
    assert (pair["edits_accepted"], pair["edits_refused"]) == (1, 0)


def test_a_later_mt_of_a_segment_is_corrected_as_it_is_and_the_first_stands(run, taught):
    later = (NEXT[0], "Admins können jedes Armaturenbrett sperren.", "Admins können jedes Dashboard sperren.")
    job("first.xlf", [(NEXT[0], "Sperren erlaubt.")], document="next")
    job("later.xlf", [later], document="next")
    for name in ("first", "later", "later"):
        run(f"ape-xliff {name}.xlf {name}.xlf")
    assert targets("later.xlf") == [later[2]]
    finished("done.xlf", [later], document="next")
    run("ape learn done.xlf")
    assert exported(run)[-1] == (later[0], "Sperren erlaubt.", later[2])


def test_text_typed_over_our_output_is_a_humans_draft_though_nothing_marks_it(run, taught):
    job("next.xlf", [NEXT], document="next")
    run("ape-xliff next.xlf out.xlf")
    save("typed.xlf", Path("out.xlf").read_text().replace("Dashboard nach Belieben", "Armaturenbrett"))
    assert run("ape-xliff typed.xlf out.xlf --json").json["skipped"] == {"changed since the last run": 1}


def test_ids_and_names_that_repeat_do_not_mix_up_jobs(run):
    for folder, triplet in zip("ab", LESSONS, strict=False):
        job(f"{folder}/in.xlf", [triplet])
        finished(f"{folder}/done.xlf", [triplet])
        run(f"ape-xliff {folder}/in.xlf {folder}/out.xlf")
    run("ape learn a/done.xlf b/done.xlf")
    assert exported(run) == LESSONS[:2]


def test_one_job_in_a_language_and_in_its_regional_variant_is_two_jobs(run):
    variants = {"fr-CA": ("Email", "Message", "Courriel"), "fr": ("Email", "Poste", "E-mail")}
    for tag, triplet in variants.items():
        job(f"in/{tag}.xlf", [triplet], target_lang=tag)
        finished(f"done/{tag}.xlf", [triplet], target_lang=tag)
    assert "kept apart from en → fr-CA" in run("ape-xliff in out").err
    run("ape learn done")
    run("ape-xliff in out")
    assert [targets(f"out/{tag}.xlf") for tag in variants] == [["Courriel"], ["E-mail"]]


def test_learning_twice_counts_once_and_a_revision_replaces(run, taught):
    assert run("ape learn done.xlf --json").json["unchanged"] == 3
    revised = [*LESSONS[:2], (*LESSONS[2][:2], "Jedes Team hat sein Cockpit.")]
    finished("reviewed.xlf", revised)
    summary = run("ape learn reviewed.xlf --json").json
    assert (summary["new"], summary["revised"], summary["unchanged"]) == (0, 1, 2)
    assert exported(run) == revised


def test_plain_triplets_count_once_too(run):
    plain("old", [*LESSONS, ("", "", "")])
    for _ in range(2):
        summary = run("ape learn --triplets old --source-lang en --target-lang de --json").json
    assert (summary["unchanged"], summary["left_out"]) == (3, {"empty": 1})
    assert exported(run) == LESSONS


def test_propagated_repeats_count_once(run):
    job("in.xlf", [NEXT] * 3)
    finished("done.xlf", [NEXT] * 3)
    assert run("ape learn done.xlf --mt in.xlf --json").json["left_out"] == {"repeat": 2}
    assert exported(run) == [NEXT]


def test_the_raw_mt_can_come_from_a_file_that_was_renumbered(run):
    job("raw.xlf", LESSONS[:2], document="draft")
    finished("done.xlf", LESSONS[::-1])
    summary = run("ape learn done.xlf --mt raw.xlf --json").json
    assert (summary["triplets"], summary["tm_entries"]) == (2, {"no raw MT known": 1})
    assert exported(run) == LESSONS[1::-1]


def test_the_raw_mt_can_come_from_the_files_own_candidates(run):
    save("done.xlf", standard("Door", "Tür", on_target=FINAL, after=MT_ALTERNATIVE))
    run("ape learn done.xlf")
    assert exported(run) == [("Door", "Roh", "Tür")]


def test_an_updated_tm_match_is_no_correction_of_mt(run):
    marks = f'{FINAL} state-qualifier="fuzzy-match"'
    save("done.xlf", standard("Plan 2024", "Plan 2024", on_target=marks, after=MT_ALTERNATIVE))
    assert run("ape learn done.xlf --json").json["tm_entries"] == {"TM match": 1}


def test_drafts_are_learned_only_when_asked_and_never_our_own(run, taught):
    job("next.xlf", DASHBOARD[3:5], document="next")
    run("ape-xliff next.xlf out.xlf")
    job("done.xlf", [DASHBOARD[3], (DASHBOARD[4][0], "", "Teilen geht.")], 2, 'state="translated"', "next")
    assert "add --unconfirmed" in run("ape learn done.xlf").out
    summary = run("ape learn done.xlf --unconfirmed --json").json
    assert (summary["triplets"], summary["left_out"]) == (1, {"our own unreviewed output": 1})


def test_a_tmx_gives_exact_matches_unless_two_memories_disagree(run):
    save("first.tmx", tmx(source="Open", target="Öffnen"))
    save("second.tmx", tmx(source="Open", target="Offen"))
    save("in.xlf", standard("Open", "Auf"))
    for memory, expected in (("first.tmx", "Öffnen"), ("second.tmx", "Auf")):
        run(f"ape learn {memory}")
        run("ape-xliff in.xlf out.xlf")
        assert targets("out.xlf") == [expected]


def test_a_folder_has_many_pairs_and_a_bad_file_stops_only_itself(run, taught):
    job("jobs/de/a.xlf", [NEXT])
    job("jobs/nl/A.SDLXLIFF", [NEXT], target_lang="nl")
    save("jobs/bad.xlf", "<xliff><file>")
    save("jobs/readme.txt", "Hello")
    for _ in range(2):
        result = run("ape-xliff jobs jobs/out --json --report report.html", status=1)
    assert (result.json["segments"], result.json["changed"], result.json["failed"]) == (2, 1, 1)
    assert "bad.xlf" in result.err
    assert {path.name for path in Path("jobs/out").rglob("*.*")} == {"a.xlf", "A.SDLXLIFF"}
    assert (targets("jobs/out/de/a.xlf"), targets("jobs/out/nl/A.SDLXLIFF")) == ([NEXT[2]], [NEXT[1]])
    assert "bad.xlf" in Path("report.html").read_text()


def test_reasons_go_to_the_report_the_notes_and_the_terminal(run, taught):
    job("next.xlf", [NEXT, ("Wait 14 days <script>.", "40 Tage warten <script>.")], document="next")
    printed = run("ape-xliff next.xlf out.xlf --report report.html --notes --show").out
    page = Path("report.html").read_text()
    assert all(
        "You made this change 3 times." in text for text in (printed, page, Path("out.xlf").read_text())
    )
    assert LESSONS[0][0] in page
    assert "<script>" not in page


def test_the_demo_runs_the_loop_and_leaves_the_users_profiles_alone(run, home):
    for _ in range(2):
        printed = run("ape demo").out
    assert "“Arbeitsplatz” → “Arbeitsbereich”" in printed
    assert "Wählen Sie „Teilen“, um Ihr Team einzuladen." in targets("ape-demo/job2.ape.xlf")
    assert Path("ape-demo/report.html").exists()
    assert not home.exists()


@pytest.mark.parametrize("helpers_die", [False, True])
def test_a_job_that_is_shared_among_processes_comes_out_the_same(helpers_die, run, monkeypatch):
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn_many(
            (f"Use the file {n}.", f"Nutze die Akte {n}.", f"Nutze die Datei {n}.") for n in "abcde"
        )
    rows = [
        (f"Save file {n % 900}.", f"Sichere die {'Akte' if n % 2 else 'Seite'} {n % 900}.")
        for n in range(1000)
    ]
    job("job.xlf", rows)
    for name, value in {"_SHARE": 50, "_WORTH_A_PROCESS": 100, "_cores": lambda: 3}.items():
        monkeypatch.setattr(crew, name, value)
    if helpers_die:
        monkeypatch.setattr(crew, "_serve_parent", sys.exit)
    run("ape-xliff job.xlf out.xlf")
    assert targets("out.xlf") == [mt.replace("Akte", "Datei") for _, mt in rows]
