"""How PyYAML is set up to parse locale files and front matter into nodes, which know their places in the text."""

from typing import Any

import yaml

from topicbtg.data.files.limits import DEEPEST_NESTING

STRING_TAG = "tag:yaml.org,2002:str"


class Loader(yaml.SafeLoader):  # type: ignore[misc]
    """Stops at the limit of nesting. PyYAML's scanner would take quadratic time over a long run of `[`."""

    def fetch_flow_collection_start(self, token_class: Any) -> None:
        if self.flow_level > DEEPEST_NESTING:
            raise RecursionError
        super().fetch_flow_collection_start(token_class)
