"""`topicbtg info`."""

import json
from typing import Annotated, Any

from typer import Option

from topicbtg.cli import shared
from topicbtg.cli.tables import format_table


def info(
    model: shared.Model,
    verify: Annotated[bool, Option("--verify", help="Check every file against its checksum.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every setting and weight.")] = False,
) -> None:
    """Describe a model: its text, parts, systems and topics.

    Example: topicbtg info --model m --verify
    """
    from topicbtg.inspection.description import describe_model

    described = describe_model(model, verify)
    print(json.dumps(described, indent=1, ensure_ascii=False) if as_json else _format(described, verify))


def _format(described: dict[str, Any], verified: bool) -> str:
    parts = [("Part", "MB", "Seconds", "Figures")] + [
        (name, f"{part['bytes'] / 1e6:,.1f}", f"{part['seconds']:,.1f}", _figures(part["report"]))
        for name, part in described["parts"].items()
    ]
    systems = [("System", "Weights")] + [
        (name, system["state"]) for name, system in described["systems"].items()
    ]
    topics = [("Topic", "Commonest source words")]
    topics += [(str(number), " ".join(words)) for number, words in enumerate(described["topic_words"])]
    heading = f"{described['source_language']} to {described['target_language']}"
    heading += ", a pack" * bool(described["packed_system"])
    heading += ", pretokenized" * described["pretokenized"] + "; every checksum is right" * verified
    heading += "\n" + described["disclosure"]
    return "\n\n".join([heading, format_table(parts), format_table(systems), format_table(topics)])


def _figures(report: dict[str, float]) -> str:
    shown = {
        name: f"{value:,.0f}" if value == round(value) else f"{value:.3g}" for name, value in report.items()
    }
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in shown.items())
