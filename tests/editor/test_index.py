"""The index's tables, which read as dicts however much of them is cached."""

from hypothesis import given
from hypothesis import strategies as st

from ape_engine.profile.index import Index

CHANGES = st.dictionaries(st.integers(0, 30), st.none() | st.integers(0, 9))


@given(CHANGES, CHANGES, CHANGES)
def test_a_table_that_was_read_whole_keeps_its_changes_and_sees_another_writer(
    tmp_path_factory, first, own, others
):
    path = tmp_path_factory.mktemp("index") / "index.sqlite"
    ours, theirs = Index(path), Index(path)

    def put(index, changes):
        for key, value in changes.items():
            index.windows.put(key, value)

    def held():
        ours.windows.load(range(100, 3_000))
        return [ours.windows[key] for key in range(31)]

    with ours.database, theirs.database:
        with theirs.writing():
            put(theirs, first)
        with ours.writing():
            put(ours, own)
            assert held() == list(map((first | own).get, range(31)))
            assert len(ours.windows) <= 31
        with theirs.writing():
            put(theirs, others)
        with ours.reading():
            assert held() == list(map((first | own | others).get, range(31)))
