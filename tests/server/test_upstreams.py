import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.profile.pairs import Pair
from ape_engine.text.codes import CODE, Kind, code
from ape_engine.text.tags import tags
from ape_plugins.tags import as_markup, as_words, from_markup, from_words, with_tags_of
from ape_plugins.upstreams import UpstreamError, remote

PAIR = Pair.of("en-GB", "pt-PT")
PATHS = ["", "/MTRestService", "/v2", "/v1"]
PARTS = [
    "word",
    " ",
    "&amp; <",
    ".",
    "<g0>",
    "</g0>",
    "<x1/>",
    "{1}",
    code(Kind.OPEN, 1),
    code(Kind.CLOSE, 1),
]


def translated(engine, path, *sources, timeout=10):
    return [mt for _, mt in remote(engine.url + path, None, "model", timeout).translate(sources, PAIR)]


@pytest.mark.parametrize("path", PATHS)
def test_each_engine_translates_with_tags_whole_and_text_as_text(path, engine):
    sources = "Open the file & a < b.", "<x1/>Open the <g0>file</g0> & go"
    found = [re.sub(" ?(<[^>]+>) ?", r"\1", mt) for mt in translated(engine, path, *sources)]
    assert found == ["Öffnen Sie die Akte & a < b.", "<x1/>Öffnen Sie die<g0>Akte</g0>& go"]


def test_each_engine_gets_its_key_and_languages_as_its_docs_say(engine, monkeypatch):
    monkeypatch.setenv("APE_UPSTREAM_KEY", "k")
    for path in PATHS:
        translated(engine, path, "<b>Hi</b>")
    libre, opus, deepl, openai = engine.requests
    assert libre[1] == {
        "q": '<span id="0">Hi</span>',
        "source": "en",
        "target": "pt",
        "format": "html",
        "api_key": "k",
    }
    assert opus[1]["input"] == "TAGPAIRSTART Hi TAGPAIREND"
    assert (deepl[1]["target_lang"], deepl[1]["tag_handling"], deepl[2]) == (
        "PT-PT",
        "xml",
        "DeepL-Auth-Key k",
    )
    assert (openai[1]["model"], openai[2]) == ("model", "Bearer k")
    assert "Portuguese (pt-PT)" in openai[1]["messages"][0]["content"]


def test_requests_stay_within_deepls_limits(engine):
    assert (
        len(translated(engine, "/v2", *map(str, range(120)), *(f"{n}{'x' * 60_000}" for n in range(2))))
        == 122
    )
    assert [len(fields["text"]) for _, fields, _ in engine.requests] == [50, 50, 21, 1]


def test_a_busy_engine_is_asked_again(engine):
    engine.troubles = [(429, {"Retry-After": "0"}, {}), (529, {"Retry-After": "0"}, {})]
    assert translated(engine, "/v2", "file") == ["Akte"]


@pytest.mark.parametrize(
    ("trouble", "status", "message"),
    [
        ((429, {"Retry-After": "60"}, {}), 429, "limits the rate"),
        ((429, {}, {"error": {"code": "insufficient_quota"}}), 502, "quota"),
        ((456, {}, {}), 502, "quota"),
        ((403, {}, {}), 502, "APE_UPSTREAM_KEY"),
        (
            (400, {}, {"message": "Value for 'target_lang' not supported."}),
            502,
            "'target_lang' not supported",
        ),
        ((302, {"Location": "/elsewhere"}, {}), 502, "HTTP 302"),
        ((200, {}, {"other": 1}), 502, "--upstream-kind"),
    ],
)
def test_a_failure_is_named_and_not_tried_again(trouble, status, message, engine):
    engine.troubles = [trouble]
    with pytest.raises(UpstreamError, match=message) as raised:
        translated(engine, "/v2", "file")
    assert (raised.value.status, len(engine.requests)) == (status, 1)


def test_a_slow_or_absent_engine_is_named(engine):
    engine.delay = 0.5
    with pytest.raises(UpstreamError, match="in time"):
        translated(engine, "", "file", timeout=0.1)
    engine.shutdown()
    engine.server_close()
    with pytest.raises(UpstreamError, match="cannot be reached"):
        translated(engine, "", "file")


def test_a_rate_limit_reaches_the_client(serve, engine):
    engine.troubles = [(429, {"Retry-After": "60"}, {})]
    answer = serve("--upstream", engine.url).post(
        "/translate", json={"q": "a", "source": "en", "target": "de"}
    )
    assert (answer.status_code, answer.headers["Retry-After"]) == (429, "60")


def test_the_real_t5_small_serves_as_the_engine(serve, t5_small):
    server = serve(
        "--upstream", "local", "--upstream-model", t5_small, "--source-lang", "en", "--target-lang", "de"
    )
    found = server.post("/api/suggest", json={"source": "<x1/>The house is wonderful."}).json()
    assert found["text"] == "<x1/>Das Haus ist wunderbar."


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.lists(st.sampled_from(PARTS)).map("".join))
def test_tags_come_back_whatever_an_engine_does(source, garbled):
    assert from_markup(as_markup(source), source) == source
    assert Counter(tags(with_tags_of(source, garbled))) == Counter(tags(source))


@given(st.lists(st.sampled_from(["a", " ", ".", *(code(kind, 1) for kind in Kind)])).map("".join))
def test_the_connectors_own_pattern_finds_every_tag_that_we_write(text):
    words = as_words(text, CODE)
    assert len(re.findall(r"\b(PLACEHOLDER|TAGPAIRSTART|TAGPAIREND)\b", words)) == len(CODE.findall(text))
    assert CODE.sub("", from_words(words)).replace(" ", "") == CODE.sub("", text).replace(" ", "")
