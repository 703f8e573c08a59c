"""GraphQL probes in a web UI's own words: they send the documents that the capture holds, with other variables."""

import json
import re
from functools import cache

from tests.applications.application import Api, Application


@cache
def recorded_bodies(har):
    """A request body for each operation in a HAR, by the operation's name."""
    requests = [entry["request"] for entry in json.loads(har.read_bytes())["log"]["entries"]]
    texts = [
        request["postData"]["text"] for request in requests if "/graphql" in request["url"] and "postData" in request
    ]
    return {re.search(r"(?:query|mutation) (\w+)", body["query"])[1]: body for body in map(json.loads, texts)}


class GraphApi(Api):
    def ask(self, operation, *, fails=False, **variables):
        """The `data` of an operation. It raises unless the answer has `errors` exactly when it `fails`."""
        body = recorded_bodies(self.capture)[operation] | {"variables": variables}
        answer = self.post(self.route.format(operation), body)
        assert ("errors" in answer) == fails, f"{operation} answered {str(answer)[:300]}"
        return answer.get("data")


class GraphApplication(Application):
    api_paths = ("/graphql",)
    route = "/graphql"
    """`{}` stands for the operation's name."""

    def client(self, url=None):
        api = GraphApi(url or self.url, self.headers, self.settle)
        api.route, api.capture = self.route, self.folder.parent / "capture.har"
        return api
