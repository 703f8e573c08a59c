"""What HTTP calls each status. `http.client` has the same table, but is slow to import."""

from http import HTTPStatus

PHRASES = {status.value: status.phrase for status in HTTPStatus}
