"""Errors as well-known frameworks shape them. Each style turns a call's faults into a status and a body."""

SENTENCES = {
    "required": "{member} is required",
    "blank": "{member} cannot be blank",
    "type": "{member} must be an integer",
    "url": "{member} is not a valid URL",
    "long": "{member} is too long (maximum is 40 characters)",
    "choice": "{member} must be one of unread, reading or done",
    "range": "{member} must be between 0 and 5",
    "reference": "folder {value} does not exist",
    "taken": "{member} has already been taken",
    "missing": "{noun} {value} not found",
    "in-use": "cannot delete {noun} {value}: it still has links",
    "sort": "cannot sort by '{value}'",
    "limit": "invalid {member}: {value}",
}
MESSAGES = {
    "required": "This field is required.",
    "blank": "This field may not be blank.",
    "type": "A valid integer is required.",
    "url": "Enter a valid URL.",
    "long": "Ensure this field has no more than 40 characters.",
    "choice": '"{value}" is not a valid choice.',
    "range": "Ensure this value is less than or equal to 5.",
    "reference": 'Invalid pk "{value}" - object does not exist.',
    "taken": "{noun} with this {member} already exists.",
    "sort": "Select a valid choice. {value} is not one of the available choices.",
    "limit": "A valid integer is required.",
}
STATUSES = {"missing": 404, "in-use": 409}


def say(fault, texts=SENTENCES):
    return (SENTENCES | texts)[fault.kind].format(**fault._asdict())


def django_rest(faults):
    first = faults[0]
    if first.kind == "missing":
        return 404, {"detail": f"No {first.noun.title()} matches the given query."}
    if first.kind == "in-use":
        return 409, {"detail": say(first)}
    return 400, {fault.member: [say(fault, MESSAGES)] for fault in faults}


def pydantic(faults):
    if faults[0].kind in ("missing", "in-use"):
        return STATUSES[faults[0].kind], {"detail": say(faults[0]).capitalize()}
    return 422, {
        "detail": [
            {
                "type": fault.kind,
                "loc": ["query" if fault.body is None else "body", fault.member],
                "msg": say(fault, MESSAGES),
                "input": fault.body if fault.kind == "required" else fault.value,
            }
            for fault in faults
        ]
    }


def laravel(faults):
    if faults[0].kind in STATUSES:
        return STATUSES[faults[0].kind], {"message": f"No query results for model [{faults[0].noun.title()}]."}
    errors = {fault.member: [f"The {say(fault)}."] for fault in faults}
    return 422, {"message": errors[faults[0].member][0], "errors": errors}


def pocketbase(faults):
    if faults[0].kind == "missing":
        return 404, {"status": 404, "message": "The requested resource wasn't found.", "data": {}}
    if faults[0].body is None:
        return 400, {"status": 400, "message": "Something went wrong while processing your request.", "data": {}}
    data = {f.member: {"code": f"validation_{f.kind}", "message": say(f, MESSAGES)} for f in faults}
    return 400, {"status": 400, "message": f"Failed to {faults[0].verb} record.", "data": data}


def zod(faults):
    if faults[0].kind in STATUSES:
        return STATUSES[faults[0].kind], {"error": {"name": "HttpError", "message": say(faults[0])}}
    issues = [{"code": fault.kind, "path": [fault.member], "message": say(fault, MESSAGES)} for fault in faults]
    return 400, {"error": {"name": "ZodError", "issues": issues}}


def rails(faults):
    if faults[0].kind == "missing":
        return 404, None
    return 422, {"errors": [say(fault).replace("_", " ").capitalize() for fault in faults]}


def joined(faults):
    return STATUSES.get(faults[0].kind, 400), {"message": "; ".join(map(say, faults))}


def first_only(faults):
    status = STATUSES.get(faults[0].kind, 400)
    code = f"rest_{faults[0].noun}_{faults[0].kind}"
    return status, {"code": code, "message": say(faults[0]), "data": {"status": status}}


def terse(faults):
    return (403, {"error": "forbidden"}) if faults[0].kind == "missing" else (400, {"error": "Bad Request"})


STYLES = (django_rest, pydantic, laravel, pocketbase, zod, rails, joined, first_only, terse)
