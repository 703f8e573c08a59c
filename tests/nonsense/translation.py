"""Requests and answers in nonsense, and answers back again. A protocol's envelope keeps its names."""

import json
import re
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from tests.nonsense import graphql, mentions
from tests.nonsense.calls import is_form, is_refusal, parse
from tests.nonsense.dictionary import Dictionary
from tests.nonsense.usage import Usage
from tests.nonsense.values import Rewriter

FILE = "names.json"
CONTROL_PATH = "/agentenv"
_CURSOR_IN_URL = re.compile(r"(?<==)eyJ[\w%]+")


def translated(send, folder):
    """Wrap a sender to the environment of the nonsense in `folder`, so that it takes and gives the original names.

    Requests and answers are those of score.py.
    """
    translation = Translation.read(Path(folder))

    def send_translated(request):
        if request.target == CONTROL_PATH:
            return send(request)
        body = translation.sent(request.body, request.content_type)
        answer = send(replace(request, target=translation.rewriter.target(request.target), body=body))
        restored = translation.restored(answer.body, body, request.body)
        return replace(answer, body=restored, source=translation.dictionary.restore(answer.source))

    return send_translated


class Translation:
    def __init__(self, usage, dictionary):
        self.usage, self.dictionary, self.rewriter = usage, dictionary, Rewriter(usage, dictionary)

    @classmethod
    def read(cls, folder):
        saved = json.loads((folder / FILE).read_bytes())
        return cls(Usage(**saved["usage"]), Dictionary(saved["seed"], saved["words"]))

    def write(self, folder):
        words = dict(sorted(self.dictionary.spellings.items()))
        saved = {"seed": self.dictionary.seed, "words": words, "usage": asdict(self.usage)}
        (folder / FILE).write_text(json.dumps(saved, indent=1), encoding="utf-8")

    def sent(self, text, media_type):
        """A request's body in nonsense."""
        if is_form(media_type):
            return self.rewriter.query(text)
        body, rename, value = parse(text), self.rewriter.rename, self.rewriter.value
        if graphql.document_of(body):
            document = partial(graphql.renamed, rename=rename)
            return json.dumps(_within(body, query=document, operationName=rename, variables=value))
        if _is_json_rpc(body):
            return json.dumps(_within(body, method=rename, params=value))
        return text if isinstance(body, str) else self.rewriter.text(text)

    def answered(self, text, status, sent, new_sent):
        """An answer's body in nonsense, given its request's body before and after."""
        body, document = parse(text), _document(sent)
        value, complaint = self.rewriter.value, partial(self.rewriter.value, refused=True)
        if document and isinstance(body, dict):
            error = partial(_within, message=complaint, path=self._path, extensions=complaint)
            body = _within(body, data=value, extensions=value, errors=lambda errors: list(map(error, errors)))
            return json.dumps(graphql.relocated(body, document, _document(new_sent)))
        if _is_json_rpc(body):
            return json.dumps(_within(body, result=value, error=partial(_within, message=complaint, data=complaint)))
        return self.rewriter.text(text, "", is_refusal(status, body))

    def restored(self, answer, new_sent, sent):
        """A parsed answer with the original names."""
        return self._restore(graphql.relocated(answer, _document(new_sent), _document(sent)))

    def _path(self, steps):
        return [self.rewriter.rename(step) if isinstance(step, str) else step for step in steps]

    def _restore(self, value):
        restore = self.dictionary.restore

        def in_url(cursor):
            old = unquote(cursor[0])
            return cursor[0] if (new := mentions.within_cursor(old, restore)) == old else quote(new, safe="")

        match value:
            case dict():
                return {restore(name): self._restore(member) for name, member in value.items()}
            case list():
                return list(map(self._restore, value))
            case str():
                return restore(_CURSOR_IN_URL.sub(in_url, mentions.within_cursor(value, restore)))
        return value


def _within(envelope, **rewrites):
    return {
        name: rewrites[name](member) if name in rewrites and member else member for name, member in envelope.items()
    }


def _document(text):
    return graphql.document_of(parse(text))


def _is_json_rpc(body):
    return isinstance(body, dict) and "jsonrpc" in body
