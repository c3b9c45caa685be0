"""Segments with inline codes, tokens, alignment and scores."""
