"""Starts the model from a pretrained translation model, its backbone, and trains only a small adapter."""
