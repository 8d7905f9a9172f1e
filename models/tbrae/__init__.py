"""Topically-informed bilingually-constrained recursive autoencoders: torch trains them, C++ scores them.

Nothing is imported here, because translating must not load torch.
"""
