"""The grid of segments: its model, its delegate and its view."""
