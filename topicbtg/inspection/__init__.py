"""`info` and `export`: what a model folder holds, for people and for other toolkits."""
