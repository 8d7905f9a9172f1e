"""A recurrent network that reads the source sentence and predicts word order and phrase choice.

torch trains it and csrc/context/ runs it. Nothing is imported here, because translating must not load torch.
"""
