"""Turn a HAR recording into a stateful copy of an application's API."""
