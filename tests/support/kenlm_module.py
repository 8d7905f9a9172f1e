"""KenLM's own Python module, the outside judge of language-model scores."""

import sys

if sys.version_info >= (3, 13):
    from ufal import kenlm
else:
    import kenlm

__all__ = ["kenlm"]
