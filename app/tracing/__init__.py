"""Translation that knows which source word each output word came from.

Inline markup, glossary terms, the translation memory and word links need that. Plain text does not, and never
imports this package.
"""

from topicbtg.tracing.document import TracedDocument
from topicbtg.tracing.line import Line
from topicbtg.tracing.tracer import Tracer

__all__ = ["Line", "TracedDocument", "Tracer"]
