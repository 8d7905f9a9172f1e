"""Choosing among a language's regional variants, as TMX and TBX list them side by side."""

import re
from functools import lru_cache

from topicbtg.data.text.languages import base_language

# Files name Chinese by its script or by a region that implies one.
_CHINESE_SCRIPTS = dict.fromkeys(("cn", "sg", "chs"), "hans") | dict.fromkeys(
    ("tw", "hk", "mo", "cht"), "hant"
)


@lru_cache(maxsize=1024)
def distance(tag: str, wanted: str) -> tuple[bool, int, int]:
    """Ranks a tag of the wanted language: the lowest serves best, and the order in the file settles a tie.

    For `en-US` the order is `en-US`, `en`, `en-GB`. For `en` it is `en`, then any region.
    """
    (script, region), (wanted_script, wanted_region) = _subtags(tag), _subtags(wanted)
    is_other_script = bool(script and wanted_script) and script != wanted_script
    region_gap = 0 if region == wanted_region else 2 if region and wanted_region else 1
    return is_other_script, region_gap if wanted_region or not wanted_script else 0, script != wanted_script


def _subtags(tag: str) -> tuple[str, str]:
    """Returns a tag's script and region in lower case, each empty if the tag does not tell."""
    subtags = re.split("[-_]", tag.strip().lower())[1:]
    script = next((each for each in subtags if len(each) == 4), "")
    region = next((each for each in subtags if len(each) in (2, 3)), "")
    if not script and base_language(tag) == "zh":
        script = _CHINESE_SCRIPTS.get(region, "")
    return script, region
