"""JSON:API, as jsonapi.org specifies it."""

from reapipe.wire.json_api.convention import JsonApi

__all__ = ["JsonApi"]
