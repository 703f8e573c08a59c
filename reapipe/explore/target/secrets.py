"""The credentials that a run has held, so that no text leaves with one."""

import base64
from collections.abc import Callable
from contextlib import suppress

from reapipe.capture.credentials import is_distinctive
from reapipe.capture.occurrences import Finder, substituted
from reapipe.capture.scrubbing import unused_stand_in
from reapipe.record.redaction import BLANK


class Secrets:
    def __init__(self, is_recorded: Callable[[str], bool]) -> None:
        self._is_recorded = is_recorded
        self._stand_ins: dict[str, str] = {}
        self._taken: set[str] = set()
        self._finder = Finder(())

    def add(self, secret: str) -> None:
        """A short word is not looked for, since it may also occur as itself."""
        if is_distinctive(secret):
            self._keep(secret)

    def declare(self, secret: str) -> None:
        """For what is surely a credential. Even a word is looked for, unless the capture shows it as data."""
        if is_distinctive(secret) or not self._is_recorded(secret):
            self._keep(secret)

    def declare_header(self, value: str) -> None:
        """What follows a scheme such as `Bearer`, and for `Basic` also the password in it."""
        scheme, _, credential = value.rpartition(" ")
        self.declare(credential)
        if scheme.lower() == "basic":
            with suppress(ValueError):
                user, _, password = base64.b64decode(credential).decode().partition(":")
                self.declare(password or user)

    def replaced(self, text: str) -> str:
        """With a stand-in of the same form for each, for a record."""
        return substituted(text, self._finder.find(text), self._stand_ins.__getitem__)

    def blanked(self, text: str) -> str:
        """With a mark for each, for a person."""
        return substituted(text, self._finder.find(text), lambda _: BLANK)

    def _keep(self, secret: str) -> None:
        if secret not in self._stand_ins:
            self._stand_ins[secret] = unused_stand_in(secret, self._taken)
            self._finder = Finder(self._stand_ins)
