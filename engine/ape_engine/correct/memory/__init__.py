"""The edit memory: rules learned from single corrections, with no training step."""
