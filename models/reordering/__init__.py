"""The MaxEnt reordering model."""
