"""Proposers, the judge and QA checks."""
