"""Sample files in which «» go round what is to be translated."""

import re


def plain(sample):
    return re.sub("[«»]", "", sample)


def expected(sample):
    """What the `shouted` stand-in for the translator makes of the sample."""
    return re.sub("«(.*?)»", lambda found: found[1].upper(), sample)
