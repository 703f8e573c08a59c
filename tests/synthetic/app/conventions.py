"""The habits that run through a whole API."""

import string
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from random import Random

from tests.synthetic import vocabulary


class Instant(float):
    """A time, which goes on the wire in the application's format."""


class Quoted(int):
    """An id that answers show as a number, and that clients send as a string."""


class Verbatim(dict):
    """A map whose keys are data, and so keep their spelling."""


def _utc(seconds):
    return datetime.fromtimestamp(seconds, UTC)


CLOCKS = {
    "iso": lambda t: f"{_utc(t):%Y-%m-%dT%H:%M:%SZ}",
    "iso_millis": lambda t: f"{_utc(t):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z",
    "iso_micros": lambda t: _utc(t).isoformat(timespec="microseconds"),
    "iso_offset": lambda t: _utc(t).astimezone(timezone(timedelta(hours=2))).isoformat(timespec="seconds"),
    "sql": lambda t: f"{_utc(t):%Y-%m-%d %H:%M:%S}",
    "epoch": int,
    "epoch_millis": lambda t: int(t * 1000),
}
IDS = {
    "serial": lambda noun, serial, rng: serial,
    "serial_text": lambda noun, serial, rng: str(serial),
    "serial_quoted": lambda noun, serial, rng: Quoted(serial),
    "padded": lambda noun, serial, rng: f"{noun[:3].upper()}-{serial:04}",
    "uuid": lambda noun, serial, rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "hex": lambda noun, serial, rng: f"{rng.getrandbits(96):024x}",
    "prefixed": lambda noun, serial, rng: f"{noun[:3]}_{_token(rng, 14)}",
    "token": lambda noun, serial, rng: _token(rng, 16),
}
ID_NAMES = {
    "id": lambda noun: "id",
    "uid": lambda noun: "uid",
    "ref": lambda noun: "ref",
    "fingerprint": lambda noun: "fingerprint",
    "numbered": lambda noun: f"{noun}_no",
    "arbitrary": lambda noun: Random(noun).choice(vocabulary.ID_WORDS),
}
CASINGS = {
    "snake": lambda name: name,
    "camel": lambda name: name[0] + _pascal(name)[1:],
    "pascal": lambda name: _pascal(name),
}


def _token(rng, length):
    return "".join(rng.choices(string.ascii_letters + string.digits, k=length))


def _pascal(name):
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def weighted(rng, **weights):
    return rng.choices(list(weights), list(weights.values()))[0]


@dataclass(frozen=True)
class Conventions:
    style: str
    casing: str
    ids: str
    clock: str
    envelope: str
    paging: str
    totals: str
    error_shape: str
    write_answer: str
    delete_answer: str
    id_name: str
    layout: str
    addressing: str
    """Where a request names its row: in the `path`, in the `query`, or in the `body` unless it is a read."""
    controls: str
    """Whether the parameters that page and sort have `usual` names or `odd` ones."""
    prefix: str

    @classmethod
    def draw(cls, rng):
        style = weighted(rng, rest=52, form=10, rpc=16, graphql=12, jsonrpc=10)
        graphql, routed = style == "graphql", style in ("rest", "form")
        ids = weighted(rng, serial=30, serial_text=8, serial_quoted=12, padded=6, uuid=18, hex=9, prefixed=9, token=8)
        paging = weighted(rng, none=10, pages=35, offset=28, cursor=16, keyset=11, relay=90 * graphql)
        separable = paging != "relay"
        return cls(
            style=style,
            casing="camel" if graphql else weighted(rng, snake=55, camel=37, pascal=8),
            ids="serial_text" if graphql and ids.startswith("serial") else ids,
            clock=weighted(rng, iso=25, iso_millis=25, iso_micros=10, iso_offset=10, sql=8, epoch=11, epoch_millis=11),
            envelope=weighted(rng, bare=40, data=25, named=22, flagged=13) if routed or style == "rpc" else "bare",
            paging=paging,
            totals=weighted(rng, flat=35, nested=30, links=18 * routed, headers=22 * routed, separate=18 * separable),
            error_shape=weighted(rng, message=25, coded=20, nested=20, listed=15, problem=10, by_field=10),
            write_answer="row" if graphql else weighted(rng, row=70 if routed else 35, terse=15, echo=15, nothing=15),
            delete_answer=weighted(rng, nothing=60, receipt=20 * (not graphql), row=20),
            id_name=weighted(rng, id=35, uid=5, ref=12, fingerprint=12, numbered=16, arbitrary=20),
            layout="inline" if graphql else weighted(rng, inline=64, keyed=12, beside=12, parallel=12),
            addressing=weighted(rng, path=64, query=20, body=16) if routed else "",
            controls=weighted(rng, usual=65, odd=35),
            prefix=rng.choice(vocabulary.PREFIXES),
        )

    @property
    def features(self):
        shown = [
            "style",
            "casing",
            "ids",
            "clock",
            "envelope",
            "paging",
            "write_answer",
            "id_name",
            "layout",
            "controls",
        ]
        shown += ["addressing"] * bool(self.addressing)
        shown += ["totals"] * (self.paging not in ("none", "relay"))
        shown += ["error_shape"] * (self.style not in ("graphql", "jsonrpc"))
        return [f"{name}:{getattr(self, name)}" for name in shown]

    def spell(self, name):
        return CASINGS[self.casing](name)

    def wire(self, value, *, sending=False):
        """A value with its names and times spelt as this API spells them."""
        match value:
            case Instant():
                return CLOCKS[self.clock](value)
            case Quoted() if sending:
                return str(value)
            case Verbatim():
                return Verbatim({key: self.wire(member, sending=sending) for key, member in value.items()})
            case dict():
                return {self.spell(name): self.wire(member, sending=sending) for name, member in value.items()}
            case list():
                return [self.wire(item, sending=sending) for item in value]
        return value
