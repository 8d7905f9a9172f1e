"""`experiment`: reruns the tables of both papers on the user's corpus. docs/experiment.md is the manual."""
