"""How models are kept and built on disk: parts, disk arrays, the external sort and the workspace."""
