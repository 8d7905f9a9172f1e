"""`info`, `export` and `pack`: what a model folder holds, for people, for other toolkits and for handing on."""
