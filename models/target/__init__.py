"""A feed-forward network that reads a translation together with its source, and scores each of its words.

torch trains it and csrc/target/ runs it. Nothing is imported here, because translating must not load torch.
"""
