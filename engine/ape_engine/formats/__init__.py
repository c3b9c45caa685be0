"""The files that translators bring: XLIFF, TMX, glossaries and plain triplets."""
