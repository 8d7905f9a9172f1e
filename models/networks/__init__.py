"""The joint training of the source-context network and the target network, which share word vectors and an encoder.

Nothing is imported here, because translating must not load torch.
"""
