"""Translation: `Translator`, and the pipeline behind it. `pipeline.py` is the place to start reading."""
