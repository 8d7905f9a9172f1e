"""BRAE and TBRAE, the phrase embeddings: torch trains them, and csrc/tbrae/ scores them.

BRAE is the bilingually-constrained recursive autoencoder, and TBRAE its topically-informed extension. Equation numbers
are those of Ruan and Ji's paper; docs/tbrae.md lists them. Nothing is imported here, because translating must not load
torch.
"""
