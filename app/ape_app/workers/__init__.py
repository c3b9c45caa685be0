"""The processes that do all slow work, so that the window never waits. None of them imports Qt."""
