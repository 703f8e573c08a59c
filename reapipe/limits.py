"""The largest requests, states and responses that reapipe takes or gives when serving."""

MAX_HEADER_BYTES = 128 * 1024
MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_STATE_BYTES = 32 * 1024 * 1024
MAX_BATCH_MESSAGES = 100
DOWNLOAD_SECONDS = 30.0


def max_data_plane_bytes(max_state_bytes: int = MAX_STATE_BYTES) -> int:
    """For one request or response. It has room for the largest state, also in base64 or with a client's spacing."""
    return max(2 * max_state_bytes, MAX_REQUEST_BYTES)
