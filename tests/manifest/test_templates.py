"""Route shapes of well-known APIs, written from their conventions. None is a recording."""

import pytest

from tests.support.routes import built, call, missing, routed

UUID = "7c2fd668-808e-4256-ad99-fc4d58553533"
OTHER_UUID = "32add4c6-db31-41c0-a1d9-bbdcac065c8a"


def row(id, **members):
    return {"id": id, **members}


def kinto(id, **members):
    return {"data": {"id": id, "last_modified": 1767225600000, **members}, "permissions": {"write": ["account:al"]}}


def file(path, type="file", content=None):
    return {"name": path.rpartition("/")[2], "path": path, "type": type, "content": content, "writable": True}


def secret(**data):
    return {"request_id": UUID, "lease_id": "", "renewable": False, "data": {"data": data, "metadata": {"version": 1}}}


def page(*rows):
    return {"count": len(rows), "next": None, "results": list(rows)}


def pocket(collection, id, **members):
    return {"id": id, "collectionId": "pbc_1125843985", "collectionName": collection, **members}


TASK = {"taskUid": 4, "indexUid": "movies", "status": "enqueued", "type": "indexUpdate"}

SHAPES = {
    "grafana": [
        call("GET /api/search?query=", [row(1, uid="cIBgcSjkk", title="Hosts"), row(2, uid="ops", title="Ops")]),
        call("GET /api/dashboards/uid/{cIBgcSjkk}", {"meta": {"slug": "hosts"}, "dashboard": row(1, uid="cIBgcSjkk")}),
        call("GET /api/dashboards/home", {"meta": {"slug": ""}, "dashboard": row(0, uid=None)}),
        call("GET /api/dashboards/tags", [{"term": "prod", "count": 1}]),
        call("POST /api/dashboards/db", row(3, uid="x1", status="success"), {"dashboard": {"title": "A"}}),
        missing("DELETE /api/dashboards/uid/{gone}"),
        call("GET /api/folders/{ops}", row(2, uid="ops", title="Ops")),
        call("GET /api/folders/{ops}/permissions", [{"role": "Viewer", "permission": 1}]),
        call("DELETE /api/folders/{aef30vrzxs3y8d}", {"message": "Folder deleted"}),
        call("GET /api/datasources/name/{Loki}", row(1, name="Loki", type="loki")),
        call("GET /api/datasources/{1}", row(1, name="Loki", type="loki")),
        call("GET /api/user/preferences", {"theme": "dark", "timezone": ""}),
        call("GET /api/org/preferences", {"theme": "dark", "timezone": ""}),
        call("GET /api/teams/search", {"totalCount": 1, "teams": [row(1, name="search")]}),
    ],
    "content types": [
        call("GET /admin/types", [{"uid": "api::tag.tag", "kind": "list"}, {"uid": "api::shop.shop", "kind": "list"}]),
        call("GET /admin/entries/api::tag.tag", page(row(1, name="Plums"), row(2, name="Pears"))),
        call("GET /admin/entries/api::shop.shop", page(row(1, name="Ashby"), row(2, name="Foxhill"))),
    ],
    "kinto": [
        call("GET /v1/", {"project_name": "kinto", "url": "http://app.test/v1/"}),
        call("GET /v1/__heartbeat__", {"storage": True}),
        call("GET /v1/buckets", {"data": [row("blog"), row("shop")]}),
        call("GET /v1/buckets/{blog}/collections", {"data": [row("articles"), row("comments")]}),
        call("GET /v1/buckets/{blog}/collections/{articles}/records", {"data": [row("first", title="A"), row("b")]}),
        call("GET /v1/buckets/{blog}/collections/{comments}/records", {"data": [row(UUID, text="A"), row("c")]}),
        call("GET /v1/buckets/{shop}/collections/{orders}/records", {"data": [row("a", total=1), row("b", total=2)]}),
        call("GET /v1/buckets/{default}/collections/{tasks}/records", {"data": []}),
        call("PUT /v1/buckets/{blog}/collections/{new-drafts}", kinto("new-drafts"), {}, 201),
        call("PUT /v1/buckets/{blog}/collections/{archive}", kinto("archive"), {}, 201),
        call("GET /v1/buckets/{blog}/collections/{articles}/records/{first}", kinto("first", title="A")),
        call(f"DELETE /v1/buckets/{{blog}}/collections/{{comments}}/records/{{{UUID}}}", kinto(UUID, deleted=True)),
        call("GET /v1/buckets/{blog}/groups/{editors}", kinto("editors", members=[])),
        call("GET /v1/buckets/{blog}/history", {"data": [row(UUID, action="create", resource_name="record")]}),
        call("GET /v1/buckets/{private}/collections", {"errno": 121}, status=403),
        missing("GET /v1/buckets/{blog}/collections/{nothing}/records/{either}"),
        call("POST /v1/batch", {"responses": []}, {"requests": []}),
    ],
    "jupyter": [
        call("GET /api/contents/{}", file("", "directory", [file("notes", "directory"), file("data.json")])),
        call("GET /api/contents/{notes}", file("notes", "directory", [file("notes/a.txt"), file("notes/old")])),
        call("GET /api/contents/{data.json}", file("data.json")),
        call("PUT /api/contents/{notes/2026/plan.md}", file("notes/2026/plan.md"), {"content": "x"}, 201),
        call("PATCH /api/contents/{notes/a.txt}", file("notes/b.txt"), {"path": "notes/b.txt"}),
        call("POST /api/contents/{notes}", file("notes/untitled"), {"type": "file"}, 201),
        call("DELETE /api/contents/{notes/old}", status=204),
        missing("GET /api/contents/{notes/nothing/here.txt}"),
        call("GET /api/contents/{data.json}/checkpoints", []),
        call("POST /api/contents/{notes/b.txt}/checkpoints", row("checkpoint", last_modified="x"), status=201),
        call("DELETE /api/contents/{notes/b.txt}/checkpoints/{checkpoint}", status=204),
        call(f"GET /api/sessions/{{{UUID}}}", row(UUID, path="a.ipynb", name="a")),
        call("GET /api/status", {"kernels": 0, "connections": 0}),
        call("GET /lab/api/workspaces/{lab}", {"data": {}, "metadata": {"id": "lab"}}),
        call("PUT /lab/api/workspaces/{mine}", None, {"data": {}, "metadata": {"id": "mine"}}, 204),
    ],
    "meilisearch": [
        call("GET /indexes", {"results": [{"uid": "movies"}, {"uid": "books"}], "total": 2}),
        call("POST /indexes", TASK, {"uid": "games"}, 202),
        call("GET /indexes/{movies}/documents", {"results": [row(1, title="A", year=1), row(2, title="B", year=2)]}),
        call("GET /indexes/{books}/documents", {"results": [{"isbn": "a", "author": "B"}, {"isbn": "b"}]}),
        call("POST /indexes/{games}/documents", TASK, [row(1, name="Go")], 202),
        call("GET /indexes/{movies}/documents/{1}", row(1, title="A", year=1)),
        call("GET /indexes/{books}/documents/{a}", {"isbn": "a", "author": "B"}),
        call("POST /indexes/{movies}/documents/fetch", {"results": [row(1, title="A")]}, {"limit": 1}),
        call("POST /indexes/{movies}/documents/delete-batch", TASK, [1], 202),
        call("POST /indexes/{books}/search", {"hits": [], "query": "x"}, {"q": "x"}),
        call("GET /indexes/{books}/stats", {"numberOfDocuments": 2, "isIndexing": False}),
        call("GET /indexes/{movies}/settings/stop-words", ["a", "the"]),
        call("GET /indexes/{movies}/settings/sortable-attributes", ["year"]),
        call("DELETE /indexes/{movies}/settings/stop-words", TASK, status=202),
        call("DELETE /indexes/{movies}/settings/synonyms", TASK, status=202),
        missing("GET /indexes/{nothing}/settings/stop-words"),
        call("GET /tasks/{4}", {"uid": 4, "status": "succeeded"}),
        call("POST /tasks/cancel?uids=4", TASK),
    ],
    "miniflux and vikunja": [
        call("GET /v1/me", row(1, username="admin")),
        call("GET /v1/users/{admin}", row(1, username="admin")),
        call("GET /v1/users/{1}", row(1, username="admin")),
        call("GET /v1/feeds/{3}", row(3, title="counters")),
        call("GET /v1/feeds/counters", {"reads": {"3": 1}, "unreads": {}}),
        call("PUT /v1/feeds/refresh", status=204),
        call("PUT /v1/feeds/{3}/refresh", status=204),
        call("PUT /v1/feeds/{3}/mark-all-as-read", status=204),
        call("PUT /v1/entries/{8}/bookmark", status=204),
        call("GET /v1/feeds/{abc}", {"error_message": "bad id"}, status=400),
        call("GET /v1/tasks/all", [row(1, title="A")]),
        call("POST /v1/tasks/{1}", row(1, title="A"), {"done": True}),
        call("POST /v1/tasks/bulk", [row(1, title="A")], {"task_ids": [1]}),
        call("PUT /v1/projects/{1}/tasks", row(2, title="B"), {"title": "B"}, 201),
        call("DELETE /v1/tasks/{1}/labels/{2}", {"message": "Deleted"}),
        call("GET /v1/projects/{-1}/views/{4}/tasks", [row(1, title="A")]),
    ],
    "pocketbase": [
        call("GET /api/collections/posts/records", {"items": [pocket("posts", "x2k9d0q1mz8w3ab", title="A")]}),
        call("GET /api/collections/authors/records", {"items": [pocket("authors", "qwertyuiopasdfg", bio="A")]}),
        call("GET /api/collections/posts/records/{x2k9d0q1mz8w3ab}", pocket("posts", "x2k9d0q1mz8w3ab", title="A")),
        call("DELETE /api/collections/authors/records/{qwertyuiopasdfg}", status=204),
        missing("GET /api/collections/posts/records/{missing12345678}"),
        call("GET /api/health", {"code": 200, "message": "Healthy", "data": {}}),
    ],
    "pocketbase with singular names": [
        call("GET /api/collections", {"items": [row("a1", name="staff"), row("a2", name="inventory")]}),
        call("GET /api/collections/{staff}", row("a1", name="staff")),
        call("GET /api/collections/staff/records", {"items": [pocket("staff", "x2k9d0q1mz8w3ab", role="A")]}),
        call("GET /api/collections/inventory/records", {"items": [pocket("inventory", "q1mz8w3abx2k9d0", stock=1)]}),
    ],
    "directus and strapi": [
        call("GET /collections/{articles}", {"data": {"collection": "articles", "meta": {}, "schema": {}}}),
        call("GET /items/articles", {"data": [row(1, title="A"), row(2, title="B")]}),
        call("GET /items/authors", {"data": [row(1, name="A"), row(2, name="B")]}),
        call("PATCH /items/articles/{1}", {"data": row(1, title="C")}, {"title": "C"}),
        call("PATCH /items/authors/{1}", {"data": row(1, name="C")}, {"name": "C"}),
        call("GET /users/me", {"data": row(UUID, email="a@b.test")}),
        call(f"GET /users/{{{UUID}}}", {"data": row(UUID, email="a@b.test")}),
        call("GET /api/tags/{hgvvnylpxmxqkrazbcdefghi}", {"data": row(1, documentId="hgvvnylpxmxqkrazbcdefghi")}),
        call("GET /api/homepage", {"data": row(1, documentId="b", title="Home")}),
        call("GET /api/footer", {"data": row(1, documentId="c", title="Foot")}),
    ],
    "redmine": [
        call("GET /issues.json", {"issues": [row(12, subject="A"), row(13, subject="B")], "total_count": 2}),
        call("GET /issues/{12}.json", {"issue": row(12, subject="A")}),
        call("PUT /issues/{13}.json", None, {"issue": {"subject": "C"}}, 204),
        call("GET /issues/{999}.json", status=404),
        call("POST /issues/{12}/watchers.json", None, {"user_id": 1}, 204),
        call("GET /projects/{website}.json", {"project": row(1, identifier="website")}),
        call("GET /projects/{1}.json", {"project": row(1, identifier="website")}),
        call("GET /projects/{intranet}/versions.json", {"versions": [row(1, name="1.0")]}),
        call("GET /projects/{website}/versions.json", {"versions": [row(2, name="2.0")]}),
        call("GET /projects/{website}/wiki/index.json", {"wiki_pages": [{"title": "Start"}, {"title": "FAQ"}]}),
        call("GET /projects/{website}/wiki/{Start}.json", {"wiki_page": {"title": "Start", "text": "Hi"}}),
        call("GET /users/current.json", {"user": row(1, login="al")}),
        call("GET /users/{1}.json", {"user": row(1, login="al")}),
        call("GET /enumerations/issue_priorities.json", {"issue_priorities": [row(1, name="Low")]}),
        call("GET /enumerations/time_entry_activities.json", {"time_entry_activities": [row(2, name="Design")]}),
    ],
    "memos": [
        call("GET /api/v1/memos", {"memos": [{"name": "memos/aBcDeFgHjKmNpQrStUvWxY"}], "nextPageToken": ""}),
        call("DELETE /api/v1/memos/{aBcDeFgHjKmNpQrStUvWxY}", {}),
        call("GET /api/v1/memos/{welcome}", {"name": "memos/welcome", "content": "Hi"}),
        call("POST /api/v1/memos/{welcome}:archive", {"name": "memos/welcome"}, {}),
        call("GET /api/v1/memos/{welcome}/comments", {"memos": []}),
        call("GET /api/v1/users:search", {"users": [{"name": "users/1"}]}),
        call("GET /api/v1/users/{1}:getStats", {"name": "users/1/stats", "totalMemoCount": 1}),
        call("GET /api/v1/users/{1}/shortcuts/{work}", {"name": "users/1/shortcuts/work", "title": "Work"}),
        missing("GET /api/v1/memos/{nothing}"),
    ],
    "keycloak": [
        call("GET /admin/realms/{demo}", row(UUID, realm="demo")),
        call("GET /admin/realms/{demo}/users", [row(UUID, username="admin")]),
        call("GET /admin/realms/{demo}/users/count", 1),
        call("GET /admin/realms/{demo}/users/profile", {"attributes": [{"name": "username"}]}),
        call("GET /admin/realms/{demo}/groups", [row(UUID, name="users", path="/users")]),
        call("GET /admin/realms/{demo}/client-scopes", [row(UUID, name="roles"), row(OTHER_UUID, name="profile")]),
        call("GET /admin/realms/{demo}/roles", [row(UUID, name="admin"), row(OTHER_UUID, name="create-realm")]),
        call("GET /admin/realms/{demo}/roles/{admin}", row(UUID, name="admin")),
        call("GET /admin/realms/{demo}/roles/{admin}/users", [row(UUID, username="admin")]),
        call("DELETE /admin/realms/{demo}/roles/{create-realm}", status=204),
        call(f"GET /admin/realms/{{demo}}/users/{{{UUID}}}/role-mappings/realm", [row(UUID, name="admin")]),
        call(f"PUT /admin/realms/{{demo}}/users/{{{UUID}}}/groups/{{{OTHER_UUID}}}", status=204),
    ],
    "netbox and django": [
        call("GET /api/", {"dcim": "http://app.test/api/dcim/"}),
        call("GET /api/dcim/sites/", page(row(1, name="A", slug="a"), row(2, name="B", slug="b"))),
        call("GET /api/dcim/regions/", page(row(1, name="sites", slug="sites"))),
        call("GET /api/dcim/sites/{1}/", row(1, name="A", slug="a")),
        call("GET /api/dcim/regions/{1}/", row(1, name="A", slug="a")),
        call("GET /api/circuits/providers/{1}/", row(1, name="A", slug="a")),
        call("GET /api/circuits/circuit-types/{1}/", row(1, name="A", slug="a")),
        call("GET /api/users/groups/", page(row(1, name="A"))),
        call("GET /api/users/permissions/", page(row(1, name="A"))),
        call("GET /api/ipam/prefixes/{3}/available-ips/", [{"address": "10.0.0.1/24"}]),
        call("GET /api/bookmarks/archived/", page(row(1, url="x"))),
        call("GET /api/bookmarks/shared/", page(row(1, url="x"))),
        call("POST /api/bookmarks/{1}/archive/", status=204),
        call("POST /api/bookmarks/{1}/unarchive/", status=204),
    ],
    "couchdb": [
        call("GET /_all_dbs", ["albums", "notes", "_users"]),
        call("GET /{albums}", {"db_name": "albums", "doc_count": 2}),
        call("PUT /{drafts}", {"ok": True}, status=201),
        call("GET /{albums}/_all_docs", {"total_rows": 2, "rows": [row("blue", key="blue"), row("red", key="red")]}),
        call("GET /{notes}/_all_docs", {"total_rows": 1, "rows": [row("todo", key="todo")]}),
        call("GET /{albums}/{blue}", {"_id": "blue", "_rev": "1-a", "year": 1971}),
        call("GET /{notes}/{note:first}", {"_id": "note:first", "_rev": "1-a", "text": "x"}),
        call("PUT /{drafts}/{green}", {"ok": True, "id": "green", "rev": "1-b"}, {"year": 1}, 201),
        call("POST /{albums}/_find", {"docs": []}, {"selector": {}}),
        call("GET /{albums}/_design/{reports}", {"_id": "_design/reports", "views": {}}),
        call("DELETE /{drafts}", {"ok": True}),
        missing("GET /{albums}/{nothing}"),
        missing("GET /{nowhere}"),
    ],
    "json-server and postgrest": [
        call("GET /tags", [row("1", name="labels"), row("a3f1", name="B")]),
        call("GET /labels", [row("1", name="A"), row("2", name="B")]),
        call("GET /tags/{1}", row("1", name="labels")),
        call("DELETE /tags/{a3f1}", row("a3f1", name="B")),
        call("GET /labels/{1}", row("1", name="A")),
        call("GET /labels/{1}/tags", [row("1", name="labels")]),
        call("GET /profile", {"name": "profile"}),
        call("PATCH /todos?id=eq.1", None, {"done": True}, 204),
        call("DELETE /todos?id=eq.1", status=204),
        call("DELETE /lists?id=eq.1", status=204),
        call("POST /rpc/add_them", 3, {"a": 1}),
        call("POST /rpc/multiply", 3, {"a": 1}),
        missing("GET /nothing"),
    ],
    "airflow": [
        call("GET /api/v1/dags", {"dags": [{"dag_id": "etl"}, {"dag_id": "load_users"}], "total_entries": 2}),
        call("PATCH /api/v1/dags/{etl}", {"dag_id": "etl", "is_paused": True}, {"is_paused": True}),
        call("GET /api/v1/dags/{etl}/details", {"dag_id": "etl", "catchup": False}),
        call("GET /api/v1/dags/{load_users}/dagRuns", {"dag_runs": [{"dag_run_id": "manual__2026-01-01T00:00:00"}]}),
        call("GET /api/v1/dags/{etl}/dagRuns/{manual__2026-01-01T00:00:00}/taskInstances/{load}", {"task_id": "load"}),
        call("GET /api/v1/variables/{region}", {"key": "region", "value": "eu"}),
        call("GET /api/v1/variables", {"variables": [{"key": "region"}, {"key": "batch_size"}]}),
        call("DELETE /api/v1/variables/{batch_size}", status=204),
        call("GET /api/v1/connections/{warehouse}", {"connection_id": "warehouse", "conn_type": "http"}),
        call("POST /api/v1/connections/test", {"status": True, "message": "ok"}, {"connection_id": "x"}),
    ],
    "consul": [
        call("PUT /v1/kv/{app/db/host}", True, "db1"),
        call("GET /v1/kv/{app/db/host}", [{"Key": "app/db/host", "Value": "ZGIx"}]),
        call("GET /v1/kv/{app/}?recurse", [{"Key": "app/db/host", "Value": "ZGIx"}, {"Key": "app/x", "Value": ""}]),
        call("GET /v1/kv/{}?keys", ["app/db/host"]),
        call("DELETE /v1/kv/{flag}", True),
        call("GET /v1/kv/{app/nothing}", status=404),
        call("GET /v1/catalog/services", {"web": [], "db": []}),
        call("GET /v1/catalog/service/{web}", [{"ID": UUID, "ServiceName": "web"}, {"ID": "b", "ServiceName": "web"}]),
        call("PUT /v1/agent/service/register", None, {"ID": "web-1", "Name": "web"}),
        call("PUT /v1/agent/service/deregister/{web-1}"),
    ],
    "vault": [
        call("POST /v1/secret/data/{app/db}", secret(), {"data": {"host": "a"}}),
        call("GET /v1/secret/data/{app/db}", secret(host="a")),
        call("GET /v1/secret/data/{shared}", secret(region="b")),
        call("DELETE /v1/secret/metadata/{app/db}", status=204),
        missing("GET /v1/secret/data/{app/no/such}"),
        call("GET /v1/sys/health", {"sealed": False, "version": "1"}),
        call("GET /v1/sys/policies/acl/{reader}", {"request_id": UUID, "data": {"name": "reader", "policy": "x"}}),
    ],
    "wordpress and jira": [
        call("GET /wp-json/wp/v2/posts", [row(1, slug="pages", type="post"), row(2, slug="b", type="post")]),
        call("GET /wp-json/wp/v2/pages", [row(3, slug="wp", type="page")]),
        call("POST /wp-json/wp/v2/posts/{1}", row(1, slug="pages"), {"title": "A"}),
        call("GET /wp-json/wp/v2/posts/{1}/revisions/{5}", row(5, parent=1)),
        call("GET /wp-json/wp/v2/types/{post}", {"slug": "post", "name": "Posts"}),
        call("GET /rest/api/2/issue/{OPS-12}", row("10001", key="OPS-12")),
        call("GET /rest/api/2/issue/{OPS-7}/comment", {"comments": [], "total": 0}),
        call("GET /rest/api/2/issue/createmeta", {"projects": [row("1", key="OPS")]}),
        call("GET /rest/api/2/project/{OPS}", row("1", key="OPS")),
    ],
    "forges": [
        call("GET /api/v4/projects/{acme%2Fshop}/issues/{3}", row(81, iid=3)),
        call("GET /api/v4/projects/{7}/repository/branches/{main}", {"name": "main", "merged": False}),
        call("GET /repos/{acme}/{issues}", row(1, name="issues", full_name="acme/issues", owner={"login": "acme"})),
        call("GET /repos/{acme}/{docs}/issues", [row(1, number=1), row(2, number=2)]),
        call("GET /repos/{acme}/{issues}/issues", [row(3, number=1), row(4, number=2)]),
        call("GET /repos/{acme}/{issues}/contents/{docs/a.md}", file("docs/a.md")),
        call("GET /repos/{acme}/{api}/issues", [row(5, number=1, repository={"name": "api"})]),
        call("GET /repos/search", {"ok": True, "data": [row(1, name="issues"), row(2, name="search")]}),
        missing("GET /repos/{nobody}/{nothing}"),
        call("GET /users/{acme}/repos", [row(1, name="issues")]),
        call("GET /archive/{2026-01-31}", {"total": 1, "rate": 2}),
    ],
    "brokers and stores": [
        call("GET /api/queues/{%2F}/{orders}", {"name": "orders", "vhost": "/", "messages": 0}),
        call("GET /api/queues/{%2F}/{orders}/bindings", [{"source": "", "destination": "orders"}]),
        call("PUT /api/queues/{%2F}/{mail}", None, {"durable": True}, 201),
        call("DELETE /api/queues/{%2F}/{mail}", status=204),
        call("GET /collections/{cities}", {"result": {"status": "green", "points_count": 1}, "time": 0.1}),
        call("GET /collections", {"result": {"collections": [{"name": "cities"}]}, "time": 0.1}),
        call("POST /collections/{cities}/points/scroll", {"result": {"points": [row(1)]}}, {"limit": 1}),
        call("POST /collections/{cities}/points/payload", {"result": {"operation_id": 1}}, {"points": [1]}),
        call("GET /collections/{cities}/points/{1}", {"result": row(1)}),
        call("PUT /flags/{dark-mode}", None, {"on": True}, 204),
        call("GET /flags/{dark-mode}", {"on": True}),
        call("GET /flags/{beta}", {"on": False}),
        call("GET /settings/general", {"title": "A", "theme": "dark"}),
        call("PUT /settings/general", {"title": "A", "theme": "dark"}, {"title": "A"}),
        call("GET /settings/mail", {"host": "a", "port": 25}),
    ],
    "procedures in paths": [
        call("GET /api/3/action/group_show?id=a", {"success": True, "result": row(UUID, name="a", title="A")}),
        call("GET /api/3/action/organization_show?id=b", {"success": True, "result": row(UUID, name="b", title="B")}),
        call("POST /api/models/alias", {}, {"name": "m", "alias": "best"}),
        call("DELETE /api/models/alias?name=m&alias=best", {}),
        call("POST /api/models/promote", {"model": {"name": "m", "tags": [{"key": "stage"}]}}, {"name": "m"}),
        call("POST /api/models/stage", {"model": {"name": "m", "tags": []}}, {"name": "m"}),
        call("POST /notes.v1.NoteService/PinNote", {"id": "1"}, {"id": "1"}),
        call("POST /notes.v1.NoteService/UnpinNote", {"id": "1"}, {"id": "1"}),
        call("GET /api/1.2.15/getText?padID=a", {"code": 0, "data": {"text": "A"}}),
    ],
    "conduit": [
        call("GET /api/articles", {"articles": [{"slug": "get-started", "title": "A"}, {"slug": "b"}], "count": 2}),
        call("GET /api/articles/feed", {"articles": [{"slug": "b", "title": "B"}], "count": 1}),
        call("GET /api/articles/{b}", {"article": {"slug": "b", "title": "B"}}),
        call("POST /api/articles/{get-started}/favorite", {"article": {"slug": "get-started", "title": "A"}}),
        call("POST /api/profiles/{jake}/follow", {"profile": {"username": "jake", "following": True}}),
        call("POST /api/users/login", {"user": {"username": "jake"}}, {"user": {"email": "a@b.test"}}),
    ],
}


@pytest.mark.parametrize("application", SHAPES)
def test_each_call_gets_the_template_a_person_would_choose(tmp_path, application):
    calls = SHAPES[application]
    expected = [(template, [value.replace("%2F", "/") for value in values]) for (template, values), _ in calls]
    assert [pair for pair in zip(routed(tmp_path, calls), expected, strict=True) if pair[0] != pair[1]] == []


@pytest.mark.parametrize("application", SHAPES)
def test_the_order_of_calls_does_not_change_the_tools(tmp_path, application):
    calls = SHAPES[application]
    forwards, backwards = (built(tmp_path, order).tools for order in (calls, calls[::-1]))
    assert [(tool.name, tool.template) for tool in forwards] == [(tool.name, tool.template) for tool in backwards]


@pytest.mark.parametrize(
    ("application", "template"),
    [
        ("grafana", "/api/dashboards/uid/{uid}"),
        ("grafana", "/api/folders/{uid}"),
        ("kinto", "/v1/buckets/{bucket_id}/collections/{collection_id}/records/{id}"),
        ("jupyter", "/api/contents/{path}"),
        ("meilisearch", "/indexes/{uid}/documents/{id}"),
        ("redmine", "/issues/{id}.json"),
        ("keycloak", "/admin/realms/{realm}/roles/{name}"),
        ("airflow", "/api/v1/dags/{dag_id}/dagRuns"),
        ("consul", "/v1/kv/{key}"),
        ("forges", "/repos/{owner}/{repo}/issues"),
        ("forges", "/archive/{date}"),
        ("conduit", "/api/articles/{slug}/favorite"),
    ],
)
def test_parameters_are_named_as_the_answers_name_them(tmp_path, application, template):
    assert template in [tool.template for tool in built(tmp_path, SHAPES[application]).tools]
