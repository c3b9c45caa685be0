"""Data that ships with APE Desk: judge weights, page templates and the sample job."""
