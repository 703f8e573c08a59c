"""Remove names of ours that outlived their rows, as a tag may outlive the last message that had it."""

from collections.abc import Callable

from reapipe.explore.calls import Call, Template
from reapipe.explore.driver import Driver
from reapipe.explore.reading_back import documents
from reapipe.explore.sending import Reply
from reapipe.model.values import as_list


def remove_stray_names(driver: Driver, send: Callable[[Call], Reply | None]) -> dict[str, Template]:
    """Each DELETE that takes nothing but a name is tried. Gives the names that stay, with the reads that show them."""

    def marked_in(read: Template) -> list[str]:
        names = as_list(reply.exchange.response.body.value) if (reply := send(Call(read, read.parts))) else []
        return [name for name in names if isinstance(name, str) and driver.inventor.is_marked(name)]

    deletes = [template for template in driver.templates if _deletes_by_name(driver, template)]
    left: dict[str, Template] = {}
    for read in (read for read in documents(driver) if _lists_names(driver, read)):
        for name in (names := marked_in(read)):
            for delete in deletes:
                send(Call(delete, delete.parts).with_value(delete.slots[0].pointer, name))
        left |= dict.fromkeys(marked_in(read) if names and deletes else names, read)
    return left


def _deletes_by_name(driver: Driver, template: Template) -> bool:
    is_delete = template.tool.method == "DELETE" and template.kind == "update"
    return is_delete and len(template.slots) == 1 and driver.values.is_name(template.slots[0])


def _lists_names(driver: Driver, read: Template) -> bool:
    return any(isinstance(one, str) for one in as_list(driver.mirror.predict(read.recorded).response.body.value))
