"""Further probes of Isso, for its copy in examples/. They publish no waiting comment that the capture never showed."""

from tests.applications.isso import Isso
from tests.applications.scripts.isso import Moderator, count, edit, more, preview, remove, source, thread, vote, write

APPLICATION = Isso


def reads(api):
    for post in ("cider", "pruning", "fair", "frost", "jam", "bees"):
        thread(api, post)
    for post, offset in (("pruning", 0), ("pruning", 2), ("jam", 1), ("jam", 4), ("cider", 1), ("bees", 0)):
        more(api, post, offset)
    for post, offset, parent in (("pruning", 2, 1), ("jam", 1, 11), ("frost", 0, 24), ("bees", 0, 17)):
        more(api, post, offset, parent)
    for posts in (("cider",), ("pruning", "fair"), ("frost", "jam", "frost"), ("bees", "cider", "jam", "pruning")):
        count(api, *posts)
    for text in (
        "Bring a basket.",
        "It was **far** too wet.",
        "A *late* spring, and a **dry** one.",
        "Who picks them?",
    ):
        preview(api, text)
    api.get("/config")


def writes(api):
    first = write(api, "jam", "Mara", "Greengages are *better* still.")
    more(api, "jam", 3)
    edit(api, first, "Greengages are **much** better.")
    source(api, first)
    reply = write(api, "cider", "Owen", "Bruised ones too?", 21, "orchard.example")
    vote(api, 22)
    vote(api, 21, "dislike")
    thread(api, "cider")
    remove(api, reply)
    write(api, "cider", "Priya", "We have a press to lend.")
    thread(api, "cider")
    waiting = write(api, "fair", "Bruno", "May dogs come along?")
    thread(api, "fair")
    count(api, "fair", "cider", "jam")
    moderator = Moderator(api)
    moderator.act(waiting, "activate")
    thread(api, "fair")
    moderator.correct(24, "Priya", "We lost *half* the apricot blossom.")
    thread(api, "frost")
    moderator.act(3, "delete")
    vote(api, 2)
    thread(api, "pruning")
    vote(api, 10)
    vote(api, 14, "dislike")
    thread(api, "jam")
    count(api, "pruning", "fair")


def errors(api):
    write(api, "cider", "Tom", "Our press is for sale.", website="ask at the gate", status=400)
    write(api, "pruning", "Owen", "See my notes.", 5, "notes on pruning", status=400)
    write(api, "bees", "Mara", "No", status=400)
    write(api, "fair", "Ines", "", status=400)
    count(api, "cider", "pruning", "bees", "fair")
    own = write(api, "frost", "Ines", "Straw helps the strawberries.")
    edit(api, own, "Hm", status=400)
    vote(api, own, "dislike")
    vote(api, 25)
    vote(api, 25)
    vote(api, 25, "dislike")
    thread(api, "frost")
    source(api, 10, status=403)
    edit(api, 19, "Is the honey for sale?", status=403)
    remove(api, 7, status=403)
    source(api, 91, status=404)
    remove(api, own)
    source(api, own, status=404)
    moderator = Moderator(api)
    moderator.correct(21, "Tom", "", status=400)
    moderator.correct(22, "Ines", "May we bring apples?", "the old barn", status=400)
    moderator.act(15, "delete")
    moderator.act(15, "delete", status=404)
    thread(api, "jam")
    more(api, "cider", 9)
    thread(api, "frost")


def tasks(api):
    # Answer the newest comment on bees, and vote for it.
    newest = thread(api, "bees")[0]
    preview(api, "Yes, in **September**.")
    write(api, "bees", "Owen", "Yes, in **September**.", newest["id"])
    vote(api, newest["id"])
    thread(api, "bees")

    # Announce something, have it answered, and withdraw it and then the answer.
    news = write(api, "fair", "Tom", "The fair starts at nine.")
    answer = write(api, "fair", "Mara", "I heard *ten*.", news)
    remove(api, news)
    thread(api, "fair")
    remove(api, answer)
    thread(api, "fair")
    count(api, "fair", "bees")

    # Remove the comment on jam that is liked least, and reword the best.
    moderator = Moderator(api)
    best = thread(api, "jam")[0]
    moderator.act(more(api, "jam", 4)[-1]["id"], "delete")
    moderator.correct(best["id"], "Tom", "Add two sticks of **cinnamon**.", "https://tom.example/garden")
    thread(api, "jam")

    # Publish a newcomer's question, and answer it.
    question = write(api, "frost", "Elif", "Do heaters pay for themselves?")
    Moderator(api).act(question, "activate")
    write(api, "frost", "Priya", "Not in a mild year.", question)
    write(api, "frost", "Elif", "Thank you.", question)
    thread(api, "frost")
    count(api, "frost", "jam")
