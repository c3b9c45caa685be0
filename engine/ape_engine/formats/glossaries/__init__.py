"""The layouts that glossaries come in. `formats.glossary` is the way in."""
