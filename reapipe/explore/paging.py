"""Read a list to its end."""

from collections.abc import Callable, Iterator, Sequence

from reapipe.episodes.task import Step
from reapipe.explore.calls import Call, Template
from reapipe.explore.sending import Reply
from reapipe.model import lexicon
from reapipe.model.values import number
from reapipe.model.words import stems
from reapipe.tasks.generator.paging import Pager, pagers_in

_ROUND_SIZE = 5


def pages_of(call: Call, templates: Sequence[Template], send: Callable[[Call], Reply | None]) -> Iterator[Reply]:
    """The answer to a call, and each further page that has new rows. `send` gives None to stop."""
    if not (reply := send(call)):
        return
    yield reply
    shown, size, pager = set(reply.outcome.shown), len(reply.outcome.shown), _pager(call.template, templates)
    while pager and len(reply.outcome.shown) == size and may_go_on(call, reply):
        answers = ((following, send(following)) for following in _next_calls(call, reply, pager))
        new = (pair for pair in answers if pair[1] and not shown.issuperset(pair[1].outcome.shown))
        call, reply = next(new, (call, None))
        if reply is None:
            return
        yield reply
        shown.update(reply.outcome.shown)


def may_go_on(call: Call, reply: Reply) -> bool:
    """Whether a list may have been cut short. Pages have round sizes, unless the call chose one."""
    size = len(reply.outcome.shown)
    return size > 0 and (size % _ROUND_SIZE == 0 or any(number(slot.value) == size for slot in call.template.slots))


def _pager(template: Template, templates: Sequence[Template]) -> Pager | None:
    """A list that was never paged is likely to page as its siblings do."""
    own = pagers_in(one.parts for one in templates if one.tool is template.tool)
    found = own or pagers_in({"query": one.parts["query"]} for one in templates if one.lists)
    return next((pager for pager in found if pager.pointer[0] != "path"), None) if template.lists else None


def _next_calls(call: Call, reply: Reply, pager: Pager) -> Iterator[Call]:
    for step in pager.next_steps(Step("", call.parts), reply.exchange.response.body.value, len(reply.outcome.shown)):
        if all(lexicon.CURSORS.intersection(stems(str(take.at[-1]))) for take in step.takes):
            yield call._replace(parts=step.arguments)
