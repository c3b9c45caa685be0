"""The local server that CAT tools talk to, and the builder of the OmegaT plugin."""
