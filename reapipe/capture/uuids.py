"""The form of a UUID. It stands apart so that recognising a stand-in does not load the search for secrets."""

import re

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
