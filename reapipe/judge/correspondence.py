"""Which of our values stands for which of the application's, as one probe goes on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from reapipe.capture.standins import is_stand_in, mask_stand_ins
from reapipe.jsontext import Json
from reapipe.judge import rows, spelling
from reapipe.judge.background import Background, Vocabulary, said_in, tokens_in
from reapipe.judge.clocks import Clocks
from reapipe.judge.measurements import Place
from reapipe.judge.verdicts import Kind
from reapipe.model.clocks import is_recent
from reapipe.model.exchange import Request


class OneToOne(dict[str, str]):
    """From the application's values to ours."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def pair(self, live: str, ours: str) -> bool:
        """Pair two values, if both are still free."""
        if are_free := live not in self and ours not in self._taken:
            self[live] = ours
            self._taken.add(ours)
        return are_free

    def release(self, live: str) -> None:
        if live in self:
            self._taken.remove(self.pop(live))


class Correspondence:
    def __init__(self, background: Background, began: float | None) -> None:
        self._background = background
        self._sent, self._answered = Vocabulary(), set[str]()
        self.clocks = Clocks(background, self._sent, began)
        self.tokens = OneToOne()
        self.opaque: dict[str, str] = {}
        """Cursors and secrets, which a client sends back as it got them."""
        self.serials: dict[str, OneToOne] = defaultdict(OneToOne)
        """Counted ids, for each collection."""
        self.normalised: Counter[str] = Counter()
        self._reseeded = self._may_write = False
        self._made: set[tuple[str, str]] = set()
        """The rows that the application made, by collection and id. A random id needs no collection."""
        self._deleted: dict[str, set[str]] = defaultdict(set)
        """The application's counted ids that either side may give out again, for each collection."""

    def note_request(self, request: Request) -> None:
        """What a client says of its own accord is not the application's to make up."""
        self._may_write = request.method != "GET"
        self._sent.add([token for token in tokens_in(said_in(request)) - self._sent.tokens if self._is_own(token)])

    def note_answer(self, body: Json) -> None:
        self._answered |= tokens_in(body, self._answered)

    def pair_created(self, collection: str, live: Json, ours: Json) -> None:
        """Take the ids that the two sides gave a row as they made it."""
        if not str(live).isdecimal():
            if self._is_fresh(str(live)):
                self._made.add(("", live))
        elif type(live) is not type(ours) or not str(ours).isdecimal():
            self._made.add((collection, str(live)))
        else:
            self._pair_serials(collection, str(live), str(ours))

    def note_deleted(self, collection: str, ids: Iterable[str]) -> None:
        self._deleted[collection].update(ids)

    def _pair_serials(self, collection: str, live: str, ours: str) -> None:
        """An id is free if no row had it, or if that row was deleted."""
        deleted = self._deleted[collection]
        if self._background.seeded[collection].isdisjoint({live, ours} - deleted):
            pairs = self.serials[collection]
            holders = {theirs for theirs, mine in pairs.items() if theirs == live or mine == ours}
            if holders <= deleted:
                for holder in holders:
                    pairs.release(holder)
                pairs.pair(live, ours)
                deleted.discard(live)

    def pair_rows(self, collection: str, live: dict[str, Json], ours: dict[str, Json]) -> None:
        """Take the ids of two rows with one name, unless the capture shows that name under the application's id."""
        member = rows.id_member(live, collection)
        if member is None or live[member] == ours.get(member) or type(live[member]) is not type(ours.get(member)):
            return
        theirs, mine, names = str(live[member]), str(ours[member]), rows.labels(live)
        if not names or names != rows.labels(ours):
            return
        labelled = self._background.labelled
        if any((theirs, name) in labelled or (mine, name) not in labelled for name in names.values()):
            return
        if theirs.isdecimal() and mine.isdecimal():
            self.serials[collection].pair(theirs, mine)
        elif self._is_fresh(theirs) and self.tokens.pair(theirs, mine):
            self._reseeded |= ("", theirs) not in self._made

    def unpaired(self, collection: str, value: str) -> bool:
        """Whether the application made a row with this id, and we have none for it."""
        if value in self.tokens or value in self.serials.get(collection, ()):
            return False
        return ("", value) in self._made or (collection, value) in self._made

    def is_measured(self, place: Place, live: Json, ours: Json) -> bool:
        is_known = str(live) in self._background.vocabulary.tokens or str(live) in self._sent.tokens
        is_measured = self._background.measurements.covers(place, live, ours, is_known=is_known)
        if is_measured:
            self._counted("measurements")
        return is_measured

    def judge(self, live: str, ours: str, member: str, *, refusal: bool = False) -> Kind | None:
        """The difference that remains between two unequal texts once minted values are paired."""
        if mask_stand_ins(live) == mask_stand_ins(ours):
            self.opaque[live] = ours
            return self._counted("secrets")
        if is_recent(live) and is_recent(ours):
            return self._counted("clocks")
        if (plain := spelling.decoded(live)) and (other := spelling.decoded(ours)):
            self.opaque[live] = ours
            return "value" if plain == other else self.judge(plain, other, "")
        if spelling.instant(live) is not None and not (live.isdecimal() and spelling.is_id_name(member)):
            return self._counted("clocks", self.clocks.judge(live, ours, member))
        theirs, mine = spelling.PIECE.findall(live), spelling.PIECE.findall(ours)
        if len(theirs) == 1:
            return self._judge_token(live, ours, member, refusal)
        if spelling.is_base64(live) and self._is_ciphertext(live) and self._mint(live, ours, member, refusal):
            return self._counted("generated")
        return self._judge_pieces(theirs, mine, member, refusal)

    def _judge_token(self, live: str, ours: str, member: str, refusal: bool) -> Kind | None:
        if self.tokens.get(live) == ours or (self._is_serial(live, ours) and self._may_be_id(member)):
            return self._counted("ids")
        if live.isalnum() and is_stand_in(live) and self._is_fresh(ours) and spelling.same_format(live, ours):
            self.opaque[live] = ours
            return self._counted("secrets")
        theirs, mine = re.split("([_-])", live), re.split("([_-])", ours)
        is_compound = len(theirs) > 1 and any(len(part) > 2 and part.isalpha() and self._knows(part) for part in theirs)
        if is_compound and not self._judge_pieces(theirs, mine, member, refusal):
            self.opaque[live] = ours
            return None
        if not (is_compound and self._knows(theirs[0])) and self._mint(live, ours, member, refusal):
            return self._counted("generated")
        return "value"

    def _judge_pieces(self, theirs: list[str], mine: list[str], member: str, refusal: bool) -> Kind | None:
        if len(theirs) != len(mine):
            return "value"
        inner = member if spelling.is_id_name(member) else ""
        kinds = [self.judge(a, b, inner, refusal=refusal) for a, b in zip(theirs, mine, strict=True) if a != b]
        return next(filter(None, kinds), None)

    def _mint(self, live: str, ours: str, member: str, refusal: bool) -> bool:
        """Pair two new random tokens. A refusal leaves no trace, so ours may be one that was used before."""
        if live in self.tokens or not self._is_fresh(live) or not spelling.same_format(live, ours):
            return False
        if not spelling.looks_random(live, is_id=spelling.is_id_name(member)):
            return False
        if refusal and ("", live) not in self._made:
            return True
        is_used = ours in self._sent.tokens or (ours in self._background.vocabulary.tokens and not self._reseeded)
        return not is_used and self.tokens.pair(live, ours)

    def _is_serial(self, live: str, ours: str) -> bool:
        return any(pairs.get(live) == ours for pairs in self.serials.values())

    def _may_be_id(self, member: str) -> bool:
        return not member or member == "result" or spelling.is_id_name(member) or rows.noun(member) in self.serials

    def _is_own(self, token: str) -> bool:
        return not any(piece in self._answered and self._is_fresh(piece) for piece in spelling.PIECE.findall(token))

    def _is_fresh(self, token: str) -> bool:
        if self._may_write and token in self._background.inferred and token not in self._answered:
            return token not in self._sent.tokens  # A write is the first to show it, whatever the learner concluded.
        if token in self._background.vocabulary.tokens or token in self._sent.tokens:
            return False
        return not all(map(self._knows, re.findall("[A-Za-z0-9]*[A-Za-z][A-Za-z0-9]*", token) or [token]))

    def _is_ciphertext(self, text: str) -> bool:
        """Whether it is one random value although a slash or a plus cuts it up, as opposed to a path."""
        parts = re.findall(r"\w+", text)
        return len(text) >= 20 and not any(len(part) > 3 and self._knows(part) for part in parts[1:]) and text[0] != "/"

    def _knows(self, word: str) -> bool:
        return word.lower() in self._background.vocabulary.words or word.lower() in self._sent.words

    def _counted(self, what: str, remaining: Kind | None = None) -> Kind | None:
        if remaining is None:
            self.normalised[what] += 1
        return remaining
