"""Whole jobs, as the commands and the apps run them: post-edit a file, learn one, replay, forget."""
