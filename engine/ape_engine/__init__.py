"""The APE Desk engine."""
