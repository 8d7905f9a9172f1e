"""LDA topic models: training, and inference for documents and words."""
