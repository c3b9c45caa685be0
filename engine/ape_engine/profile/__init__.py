"""What a profile keeps on disk: the edit log, and the index built from it."""
