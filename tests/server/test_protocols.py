"""Our own API, OPUS-CAT's and LibreTranslate's, as their clients call them."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from libretranslatepy import LibreTranslateAPI

from ape_engine import PostEditor
from ape_engine.profile.home import bind, ensure_profile
from servers import until

EN_DE = {"source_lang": "en", "target_lang": "de"}
TRADOS = {"tokenCode": "0", "srcLangCode": "en", "trgLangCode": "de", "modelTag": ""}
JOB = """<xliff version="1.2"><file original="a" source-language="en-GB" target-language="de-AT"><body>
<trans-unit id="1"><source>Open the <g id="1">file</g>.</source>
<target{}>Öffnen Sie die <g id="1">{}</g>.</target></trans-unit></body></file></xliff>"""


def teach(name="default"):
    with PostEditor.open(name, "en", "de") as editor:
        editor.learn_many(
            (f"Use the file {n}.", f"Nutze die Akte {n}.", f"Nutze die Datei {n}.") for n in "abcde"
        )


def test_our_api_learns_and_suggests_with_reasons(serve):
    server = serve()
    rows = [
        {"source": f"Use the file {n}.", "mt": f"Nutze die Akte {n}.", "pe": f"Nutze die Datei {n}."}
        for n in "abcde"
    ]
    assert server.post("/api/learn", json={**EN_DE, "segments": rows[1:]}).json()["new"] == 4
    assert server.post("/api/learn", json={**EN_DE, **rows[0]}).json()["new"] == 1
    asked = {"source": "Save the file.", "mt": "Sichere die Akte."}
    one = server.post("/api/suggest", json=asked).json()
    assert (one["text"], one["edits"][0]["original"]) == ("Sichere die Datei.", "Akte")
    assert "5 times" in one["edits"][0]["reason"]
    many = server.post(
        "/api/suggest", json={"segments": [asked, {"source": "Use the file a."}, {"source": "New"}]}
    )
    assert [each["text"] for each in many.json()["suggestions"]] == [one["text"], "Nutze die Datei a.", ""]
    assert server.get("/api/profiles").json()[0]["pairs"][0]["triplets"] == 5
    assert server.get("/api/health").json()["status"] == "ok"
    assert "/api/suggest" in server.get("/openapi.json").json()["paths"]
    assert "POST /api/learn" in (page := server.get("/docs").text)
    assert "//" not in page


def test_bad_requests_get_a_clear_error(serve):
    server, json = serve(), {"Content-Type": "application/json"}
    for answer, status, words in [
        (server.post("/api/suggest", json={"mt": "x"}), 422, "source: Field required"),
        (server.post("/api/suggest", json={"source": "x"}), 400, "no source or target language"),
        (server.post("/api/suggest", json={**EN_DE, "source": "x"}), 404, "--preload or --upstream"),
        (
            server.post("/api/suggest", json={**EN_DE, "source": "x", "profile": "who"}),
            404,
            "no profile 'who'",
        ),
        (server.post("/api/suggest", json={**EN_DE, "segments": [{"source": "x"}] * 1001}), 400, "1,000"),
        (server.post("/api/learn", content='{"source":"\\ud800","pe":"x"}', headers=json), 400, "Unicode"),
        (server.post("/translate", content="{", headers=json), 400, "not sound JSON"),
        (server.post("/translate", json={"q": [1], "source": "en", "target": "de"}), 400, "q must be"),
        (server.post("/translate", json={"q": "x", "source": "en"}), 400, "missing target"),
        (
            server.post("/translate", json={"q": "x", "source": "en", "target": "!"}),
            400,
            "not a language tag",
        ),
        (
            server.post("/MTRestService/Customize", params=TRADOS, json={"Input": [3]}),
            400,
            "Source and a Target",
        ),
        (server.get("/nothing"), 404, "/docs"),
    ]:
        assert (answer.status_code, words in answer.json()["error"]) == (status, True), answer.text


def test_the_published_libretranslate_client_works(serve, engine, logged):
    teach()
    server = serve("--upstream", engine.url)
    client = LibreTranslateAPI(server.url)
    assert {"en", "de", "fi"} <= {each["code"] for each in client.languages()}
    assert client.translate("Open the file.", "en", "de") == "Öffnen Sie die Datei."
    assert client.detect("Das ist ein ganz gewöhnlicher deutscher Satz.")[0]["language"] == "de"
    correction = {"q": "Open the file.", "s": "Datei öffnen.", "source": "en", "target": "de"}
    assert server.post("/suggest", data=correction).json() == {"success": True}
    assert logged()[-1] == ("Open the file.", "Öffnen Sie die Akte.", "Datei öffnen.")
    as_weblate = {
        "api_key": None,
        "q": ["Open the file.", "Close the file.", ""],
        "source": "en",
        "target": "de",
    }
    assert server.post("/translate", json=as_weblate).json()["translatedText"] == [
        "Datei öffnen.",
        "Schließen Sie die Datei.",
        "",
    ]
    assert [fields["q"] for path, fields, _ in engine.requests if fields] == [
        "Open the file.",
        "Close the file.",
    ]


def test_the_requests_of_opus_cats_connectors(serve, engine, logged):
    teach("acme")
    ensure_profile("other")
    server, json = serve("--upstream", engine.url, "--profile", "acme"), {"Content-Type": "application/json"}

    def trados(call, **more):
        return server.get(f"/MtRestService/{call}", params=TRADOS | more, headers=json).json()

    assert "en-de" in trados("ListSupportedLanguagePairs")
    assert trados("GetLanguagePairModelTags") == ["acme", "other"]
    assert "acme" in trados("CheckModelStatus")
    assert (
        trados("TranslateJson", input="Open the file.", modelTag="other")["translation"]
        == "Öffnen Sie die Akte."
    )
    tagged = trados("TranslateJson", input="PLACEHOLDER Open the TAGPAIRSTART file TAGPAIREND .")
    assert re.fullmatch(
        "PLACEHOLDER Öffnen Sie die TAGPAIRSTART (Akte|Datei) TAGPAIREND .", tagged["Translation"]
    )
    assert server.post("/MtRestService/PreOrderBatch", params=TRADOS, json=["Save the file."]).is_success
    until(lambda: engine.requests[-1][1]["q"] == "Save the file.")

    memoq = "/MtRestService/TranslateJson?tokenCode=0&input=Close+the+file+3."
    memoq += '&srcLangCode=eng&trgLangCode=ger&modelTag=""'
    found = server.get(memoq).json()
    assert (
        "".join(found["SegmentedTranslation"]).replace("▁", " ")
        == found["translation"]
        == "Schließen Sie die Datei 3."
    )
    assert found["SegmentedAlignmentSourceToTarget"]["3"] == [found["SegmentedTranslation"].index("▁3")]
    wordfast = "tokenCode=&input=Open%20the%20file.&srcLangCode=en&trgLangCode=de"
    assert (
        server.post(f"/MTRestService/TranslatePost?{wordfast}&modelTag=").json()["translation"]
        == "Öffnen Sie die Datei."
    )
    assert (
        server.get("/mtrestservice/translate?INPUT=Open+the+file.&SRCLANGCODE=en&trglangcode=de").json()
        == "Öffnen Sie die Datei."
    )

    job = {
        "Input": [{"Source": "Close the file 3.", "Target": "Datei 3 schließen."}],
        "Validation": [{"Source": "See PLACEHOLDER .", "Target": "Siehe PLACEHOLDER ."}],
        "UniqueNewSegments": ["Other"],
        "IncludePlaceholderTags": True,
    }
    for _ in range(2):
        assert server.post("/MtRestService/Customize", params=TRADOS, json=job).status_code == 200
    assert [row[1] for row in logged("acme")[5:]] == ["Schließen Sie die Akte 3.", None]
    assert trados("TranslateJson", input="See PLACEHOLDER .")["translation"] == "Siehe PLACEHOLDER ."


def test_preloaded_mt_is_found_however_a_client_tags_it_and_a_watched_folder_closes_the_loop(
    serve, logged, tmp_path
):
    Path("job.xlf").write_text(JOB.format("", "Akte"), "utf-8")
    Path("done").mkdir()
    bind(Path("done"), ensure_profile("acme"))
    server = serve("--preload", "job.xlf", "--watch", "done")

    def translated(text):
        query = TRADOS | {"input": text}
        return server.get("/p/acme/MTRestService/TranslateJson", params=query).json()["translation"]

    assert translated("Open the file.") == "Öffnen Sie die Akte."
    assert (
        translated("Open the TAGPAIRSTART file TAGPAIREND.") == "Öffnen Sie die TAGPAIRSTART Akte TAGPAIREND."
    )
    assert translated("Open the <g0>file</g0>.") == "Öffnen Sie die <g0>Akte</g0>."
    Path("done/broken.xlf").write_text("<xliff>")
    Path("done/job.xlf").write_text(JOB.format(' state="final"', "Datei"), "utf-8")
    [(_, mt, pe)] = until(lambda: logged("acme"))
    assert ("Akte" in mt, "Datei" in pe) == (True, True)
    assert translated("Open the <g0>file</g0>.") == "Öffnen Sie die <g0>Datei</g0>."
    assert "broken.xlf" in server.log


def test_if_our_correction_fails_the_raw_mt_is_served(serve, engine, home):
    teach()
    shelf = home / "profiles/default/models/en_Latn_US+de_Latn_DE"
    (shelf / "1").mkdir(parents=True)
    (shelf / "current").write_text("1")
    server = serve("--upstream", engine.url)
    assert LibreTranslateAPI(server.url).translate("Open the file.", "en", "de") == "Öffnen Sie die Akte."
    assert "The raw MT was served" in server.log


def test_a_deleted_profile_is_gone_from_a_running_server(serve, home):
    teach("acme")
    server, asked = serve(), {**EN_DE, "profile": "acme", "source": "Use the file a.", "mt": "x"}
    assert server.post("/api/suggest", json=asked).json()["text"] != "x"
    shutil.rmtree(home / "profiles/acme")
    ensure_profile("acme")
    assert server.post("/api/suggest", json=asked).json()["text"] == "x"


def test_many_clients_at_once_lose_no_edit(serve, logged):
    server = serve()

    def work(number):
        segment = {**EN_DE, "source": f"File {number}", "mt": f"Akte {number}"}
        answers = (
            server.post("/api/suggest", json=segment),
            server.post("/api/learn", json={**segment, "pe": f"Datei {number}"}),
        )
        return [answer.status_code for answer in answers]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(work, range(160))) == [[200, 200]] * 160
    assert len(set(logged())) == 160
