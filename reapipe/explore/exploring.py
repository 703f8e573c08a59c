"""Ask the application what the copy does not know, learn again, and repeat."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random

from reapipe.episodes.loading import Served
from reapipe.explore.applications import Live
from reapipe.explore.choosing import Agenda
from reapipe.explore.guard import Forbidden, Guard, Permissions
from reapipe.explore.inventing import Inventor
from reapipe.explore.mirror import Mirror
from reapipe.explore.ownership import Ownership
from reapipe.explore.questions import questions_for
from reapipe.explore.survey import Survey
from reapipe.explore.target import Spent, Target
from reapipe.explore.templates import templates_of
from reapipe.explore.tidying import tidy
from reapipe.explore.visit import Visit


def explore(served: Served, target: Target, permissions: Permissions, relearn: Callable[[], Served], seed: int = 0):
    random, live, agenda = Random(seed), Live(target), Agenda()
    guard, inventor = (
        Guard(permissions, lambda call: target.reaches(served.wire.transport.request(call))),
        Inventor(random),
    )
    budget, recorded = target.left, len(served.catalog.api.exchanges)
    survey, surveyed, left = None, 0, []
    while target.left > 10:
        mirror = Mirror(served)
        visit = Visit(live, guard, templates_of(mirror, guard.watch, recorded), Ownership(mirror, inventor), random)
        if survey is None:
            survey = Survey(visit, budget // 3)
            survey.run()
            surveyed = len(live.records)
        else:
            seen = {row for record in live.records[:surveyed] for row in mirror.note(served.wire.plain([record])).seen}
            survey.seen = seen
            survey.settle(mirror)
            for record in live.records[surveyed:]:
                mirror.note(served.wire.plain([record]))
        questions = agenda.open_questions(visit, questions_for(visit))
        print("round", target.sent, len(questions), sum(questions.values()), flush=True)
        if not questions:
            break
        until = target.left - budget // 3
        topics = Counter()
        try:
            with suppress(Spent):
                for question in agenda.in_order(questions):
                    n = target.sent
                    with suppress(Forbidden):
                        question.ask(visit)
                    topics[question.topic.name] += target.sent - n
                    if target.left - visit.reserve <= until and until > 30:
                        break
        finally:
            n = target.sent
            left += tidy(visit)
        print(dict(topics), "tidy", target.sent - n, left, flush=True)
        served = relearn()
    return served
