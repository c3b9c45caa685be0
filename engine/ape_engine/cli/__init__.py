"""The commands `ape` and `ape-xliff`."""
