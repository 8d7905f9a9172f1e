"""A translation as a line for other programs to read: Moses's n-best format, or JSON."""

import json
import re

from topicbtg.translation.result import Translation, review_record


def nbest_entry(line: int, candidate: Translation) -> str:
    # Moses writes a bar as this entity. One that was in the text already gets its ampersand escaped.
    text = re.sub("&(?=(?:amp;)*#124;)", "&amp;", candidate.text).replace("|", "&#124;")
    features = " ".join(f"{name}= {value:.6g}" for name, value in candidate.features.items())
    return f"{line} ||| {text} ||| {features} ||| {candidate.score:.6g}\n"


def json_record(translation: Translation) -> str:
    def rounded(value: float) -> float:
        return float(f"{value:.6g}")

    details = translation.details
    assert details
    record = {
        "text": translation.text,
        "score": rounded(translation.score),
        "features": {name: rounded(value) for name, value in translation.features.items()},
        "source_tokens": details.source_tokens,
        "target_tokens": details.target_tokens,
        "links": details.links,
        "unknown": details.unknown,
        "topics": list(map(rounded, details.topics)),
        "from_memory": details.from_memory,
        **review_record(translation),
    }
    return json.dumps(record, ensure_ascii=False)
