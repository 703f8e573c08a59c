"""The address of the application to record."""

from urllib.parse import urlsplit

from reapipe.refusal import Refusal

DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """The scheme, host and port of a URL, as a browser spells them."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError as error:
        raise Refusal("record", "invalid_request", f"The application's URL is malformed: {error}.") from error
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        advice = "Give it in full, as in http://localhost:3000."
        raise Refusal(
            "record", "invalid_request", "The application's URL needs http:// or https:// and a host.", advice
        )
    if parts.username is not None:
        advice = "Leave it out, and sign in from the browser or the client."
        raise Refusal("record", "invalid_request", "The application's URL holds a user name.", advice)
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}")
