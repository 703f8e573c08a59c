"""What a credential looks like."""


def is_credential_header(name: str) -> bool:
    return any(word in name for word in ("csrf", "xsrf", "authorization", "api-key", "auth-token"))
