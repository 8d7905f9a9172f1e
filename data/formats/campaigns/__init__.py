"""The test sets of evaluation campaigns: NIST's and WMT's."""
