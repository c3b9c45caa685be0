"""Trains the model: from scratch or from another one, in one process or in several."""
