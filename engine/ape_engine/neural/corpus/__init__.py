"""Training data: cleaning, preparation, selection and synthesis. All of it streams, without torch."""
