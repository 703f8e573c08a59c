"""Give the people in pages and in storage the stand-ins that they have in the API's answers."""

import re
from collections.abc import Sequence

from reapipe.capture.anonymising import Anonymiser
from reapipe.capture.document import Capture
from reapipe.capture.markup import Edit, Markup, edited
from reapipe.model.exchange import Body, Record, Request, Response

_LITERAL = re.compile(r"""(["'`])((?>(?:(?!\1)[^\\\n]|\\.)+))\1""")


def anonymised_page(page: str, anonymiser: Anonymiser) -> str:
    """Only texts and string literals change, so that a name which is also a word of the code leaves that alone."""
    parts = Markup(page).parts
    code = (span for kind, span in parts if kind == "code")
    spans = [(span.start, span.stop) for kind, span in parts if kind == "text"]
    spans += (found.span(2) for span in code for found in _LITERAL.finditer(page, span.start, span.stop))
    texts = anonymised_texts([page[start:end] for start, end in spans], anonymiser)
    return edited(page, (Edit(*span, text) for span, text in zip(spans, texts, strict=True)))


def anonymised_texts(texts: Sequence[str], anonymiser: Anonymiser) -> list[str]:
    """They pass as the answer to a call, so that an e-mail address which the API never showed is met too."""
    record = Record(0, "", Request("GET", "/"), Response(200, body=Body("json", list(texts))))
    return list(anonymiser.anonymised(Capture("", 1, (record,))).records[0].response.body.value)
