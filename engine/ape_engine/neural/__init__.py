"""The neural engine: model, decoding, training and corpus preparation."""
