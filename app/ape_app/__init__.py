"""The APE Desk desktop app. It holds no correction logic: its workers call the engine."""
