"""The documents that real applications serve."""

import pytest

import reapipe
from tests.applications.gitea import Gitea
from tests.applications.jupyter import Jupyter
from tests.applications.kinto import Kinto
from tests.applications.mailpit import Mailpit
from tests.support.commands import invoke
from tests.support.paths import GITEA, capture_of, probes_of

pytestmark = [pytest.mark.integration, pytest.mark.live]

ADDRESSES = {
    "gitea": (Gitea, "/swagger.v1.json"),
    "jupyter": (Jupyter, "/api/spec.yaml"),
    "kinto": (Kinto, "/v1/__api__"),
    "mailpit": (Mailpit, "/api/v1/swagger.json"),
}


def fetched(name, folder):
    kind, address = ADDRESSES[name]
    with kind(folder) as application:
        answer = application.api.request("GET", address).raise_for_status()
    (folder / "document").write_bytes(answer.content)
    return answer


@pytest.mark.parametrize("name", ADDRESSES)
def test_agreement_does_not_fall(name, tmp_path):
    fetched(name, tmp_path)
    command = ["compare", capture_of(name), "--json", "--cache", "cache"]
    command += [part for probe in probes_of(name) for part in ("--probe", probe)]
    before, after = (invoke(*command, *more, cwd=tmp_path).json["score"] for more in ([], ["--openapi", "document"]))
    assert after["agreed"] >= before["agreed"] and after["false_successes"] <= before["false_successes"]


def test_every_gitea_tool_has_its_description_choices_and_required_members(tmp_path):
    document = fetched("gitea", tmp_path).json()
    copy = reapipe.load(GITEA, openapi=tmp_path / "document", cache=tmp_path / "cache")
    routes, choices, required = {tool.name: tool for tool in copy.served.catalog.api.tools}, 0, 0
    for tool in copy.tools:
        route, arguments = routes[tool.name], tool.input_schema["properties"]
        stated = document["paths"][route.template.removeprefix(document["basePath"])][route.method.lower()]
        assert stated["summary"] in tool.description
        for parameter in stated.get("parameters", []):
            if parameter["in"] == "body":
                body = document["definitions"][parameter["schema"]["$ref"].rpartition("/")[2]]
                assert set(arguments["body"].get("required", ())) == set(body.get("required", ()))
                pairs = [(arguments["body"]["properties"][name], theirs) for name, theirs in body["properties"].items()]
                required += len(body.get("required", ()))
            else:
                assert (parameter["name"] in tool.input_schema.get("required", ())) == parameter.get("required", False)
                pairs = [(arguments[parameter["name"]], parameter)]
            assert all(ours.get("enum") == theirs.get("enum") for ours, theirs in pairs)
            choices += sum("enum" in theirs for _, theirs in pairs)
    assert len(copy.tools) == 33 and choices and required
