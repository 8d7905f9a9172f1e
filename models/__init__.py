"""Each model with its training, saving and loading. Internal."""
