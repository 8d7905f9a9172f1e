"""What each HTML element is to a sentence."""


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


COMPONENT = "jsx-"
"""Starts the name that we give a JSX component, so that `<Table>` is not taken for `<table>`."""

VOID = _names("area base br col embed hr img input link meta param source track wbr")
BLOCKS = _names(
    """address area article aside base blockquote body br caption center col colgroup dd details dialog dir div dl
    dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li
    link listing main menu meta nav noembed noframes ol optgroup option p param plaintext pre search section source
    summary table tbody td tfoot th thead title tr track ul xmp desc foreignobject g text"""
)
"""No sentence crosses these; the last four are SVG's. Browsers take any other element to be inline."""
PHRASES = _names(
    """a abbr acronym b bdi bdo big button cite data del dfn em font i ins label mark nobr output q ruby s small
    span strike strong sub sup time u"""
)
"""The standard elements that go round some words of a sentence."""
OBJECTS = _names(
    "audio canvas embed iframe img input meter object picture progress select svg textarea video"
)
"""Each moves as one word of its sentence. Any text inside is translated by itself."""
UNSEEN = _names("datalist map noscript rp rt script style template")
"""Each stays beside its word, and is no part of the sentence."""
CONTROLS = _names("a button label")
"""Two of these that touch are two texts, as in a toolbar."""
CODE = _names(f"code kbd listing math metadata pre rp rt samp tt var {COMPONENT}code {COMPONENT}codeblock")
"""Their text is kept, unless it is marked `translate="yes"`. `rt` spells out a word of the source language."""
RAW_TEXT = _names("iframe noembed noframes plaintext script style textarea xmp")
"""Their content is not parsed as HTML, and is always kept."""
TABLE_PARTS = _names("caption col colgroup tbody td tfoot th thead tr")
