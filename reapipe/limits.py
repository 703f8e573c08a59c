"""The largest requests, states and responses that reapipe takes or gives when serving."""

MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_STATE_BYTES = 32 * 1024 * 1024
MAX_RESPONSE_BYTES = 2 * MAX_STATE_BYTES
MAX_BATCH_MESSAGES = 100
DOWNLOAD_SECONDS = 30.0
