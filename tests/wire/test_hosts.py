import pytest

from tests.support.commands import invoke
from tests.support.dialects import Copy
from tests.support.har import entry
from tests.support.tables import rows

SHOP, BILLING, STRANGER = "https://shed.example.co.uk", "https://billing.example.co.uk", "https://maps.other.co.uk"
BILLS = [{"id": 501, "total": 30}, {"id": 502, "total": 12}]


@pytest.fixture
def copy(tmp_path):
    return Copy(
        tmp_path,
        entry("GET", f"{SHOP}/v1/tools", rows()),
        *(entry("GET", f"{SHOP}/v1/tools/{row['id']}", row) for row in rows()[:3]),
        entry("GET", f"{SHOP}/v1/version", {"service": "shed"}),
        entry("GET", f"{BILLING}/v1/version", {"service": "billing"}),
        entry("GET", f"{BILLING}/v1/bills", BILLS),
        entry("GET", f"{BILLING}/v1/bills/501", BILLS[0]),
        entry("GET", f"{STRANGER}/v1/places", [{"id": 8, "town": "Ely"}]),
    )


def test_the_hosts_of_one_site_give_tools_and_a_third_partys_do_not(copy):
    own, billing = {"get_tools", "get_tools_by_id", "get_version"}, {"bills", "bills_by_id", "version"}
    assert set(copy.tools) == own | {f"get_billing_{name}" for name in billing}
    assert copy.episode.call("get_billing_bills_by_id", {"id": 502}).body == BILLS[1]


def test_a_request_finds_its_host_and_names_it_where_paths_collide(copy):
    assert copy.http.get("/v1/bills/502").json() == BILLS[1]
    assert copy.http.get("/v1/version").json() == {"service": "shed"}
    billing = {"X-Forwarded-Host": "billing.example.co.uk"}
    assert copy.http.get("/v1/version", headers=billing).json() == {"service": "billing"}
    assert copy.http.get(f"{BILLING}/v1/version").json() == {"service": "billing"}
    assert copy.http.get("/v1/tools", headers=billing).status_code == 501


def test_the_user_may_name_the_origins(copy):
    def tools(*options):
        return invoke("manifest", copy.har, *options, cwd=copy.har.parent).stdout

    named = tools("--other-origin", "maps.other.co.uk")
    assert "get_maps_other_places" in named and "get_billing" not in named
    assert "get_billing" not in tools("--origin", SHOP)


def test_a_hosts_default_port_may_be_named(copy):
    named = {"X-Forwarded-Host": "billing.example.co.uk:443"}
    assert copy.http.get("/v1/version", headers=named).json() == {"service": "billing"}


def test_provenance_gives_the_path_as_it_was_recorded(copy):
    result = copy.episode.call("get_billing_bills_by_id", {"id": 502})
    assert result.meta["provenance"]["replay"]["recorded_path"] == "/v1/bills/501"


def test_a_route_of_two_hosts_finds_each_hosts_own_rows_though_their_ids_overlap(tmp_path):
    def calls(host, table, *new):
        yield entry("GET", f"{host}/items", table)
        for sent in new:
            table = [*table, row := {"id": len(table) + 1} | sent]
            yield entry("POST", f"{host}/items", row, sent=sent, status=201)
            yield entry("GET", f"{host}/items/{row['id']}", row)
            yield entry("GET", f"{host}/items", table)

    bills = [{"id": n, "total": 7 * n} for n in (1, 2, 3)]
    tools = ({"name": name, "rack": "AAA"} for name in ("Plane", "Rule", "Saw"))
    copy = Copy(tmp_path, *calls(SHOP, rows(), *tools), *calls(BILLING, bills, {"total": 50}, {"total": 90}))
    assert copy.http.get(f"{BILLING}/items/2").json() == bills[1]
