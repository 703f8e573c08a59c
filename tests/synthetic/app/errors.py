"""How an application words and shapes its refusals."""

from http import HTTPStatus

from tests.synthetic.app.conventions import Verbatim

# Each kind's possible statuses, then its possible wordings.
KINDS = {
    "not_found": (
        [404],
        ["{Noun} not found", "No {noun} with id {value}", "Not found.", "Could not find {noun} '{value}'"],
    ),
    "bad_reference": (
        [400, 404, 422],
        ["{Noun} {value} does not exist", "Invalid {field}", "{field} refers to an unknown {noun}: {value}"],
    ),
    "required": ([400, 422], ["{field} is required", "Missing required parameter '{field}'", "Validation failed"]),
    "wrong_type": ([400, 422], ["{field} must be a number", "Invalid value '{value}' for {field}"]),
    "wrong_choice": ([400, 422], ["{field} must be one of: {choices}", '"{value}" is not a valid choice.']),
    "wrong_format": ([400, 422], ["{field} must be a date (YYYY-MM-DD)", "Cannot parse '{value}' as a date"]),
    "duplicate": (
        [409, 400, 422],
        ["{Noun} '{value}' already exists", "{field} has already been taken", "Duplicate {field}: {value}"],
    ),
    "in_use": ([409, 400], ["{Noun} is still in use", "Cannot delete {noun} {value}: it is not empty"]),
    "stale": ([409, 412], ["The {noun} was changed by someone else", "Version conflict: got {value}"]),
    "no_page": ([404, 400], ["Invalid page.", "Page {value} is out of range"]),
}


class ApiError(Exception):
    def __init__(self, kind, *, noun="", field="", value="", choices=()):
        super().__init__(kind)
        self.kind, self.noun, self.field, self.value, self.choices = kind, noun, field, value, choices


class Errors:
    def __init__(self, conventions, rng):
        self.conventions = conventions
        self.chosen = {kind: (rng.choice(statuses), rng.choice(texts)) for kind, (statuses, texts) in KINDS.items()}

    def status(self, error):
        return self.chosen[error.kind][0]

    def field(self, error):
        return self.conventions.spell(error.field) if error.field else None

    def message(self, error):
        return self.chosen[error.kind][1].format(
            noun=error.noun,
            Noun=error.noun.capitalize(),
            field=self.field(error),
            value=error.value,
            choices=", ".join(error.choices),
        )

    def body(self, error):
        status, message, field = self.status(error), self.message(error), self.field(error)
        return {
            "message": {"message": message},
            "coded": {"error_code": error.kind.upper(), "error_message": message, "status_code": status},
            "nested": {"error": {"type": error.kind, "message": message, "param": field}},
            "listed": {"errors": [{"status": str(status), "code": error.kind, "detail": message}]},
            "problem": {"type": "about:blank", "title": HTTPStatus(status).name, "status": status, "detail": message},
            "by_field": Verbatim({field: [message]}) if field else {"detail": message},
        }[self.conventions.error_shape]
