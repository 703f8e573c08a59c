"""For each real application: a recording session, and its rows as its own API shows them."""

from tests.applications.mailpit import person

V1 = "/api/v1"
MINE = f"{V1}/repos/mara"


def gitea_rows(api):
    tables = {name: {} for name in ("repos", "issues", "labels", "milestones", "comments")}

    def keep(table, row, **cells):
        tables[table][str(row["id"])] = {name: _reduced(value) for name, value in row.items()} | cells

    for repo in api.get(f"{V1}/user/repos"):
        keep("repos", repo)
        base = f"{MINE}/{repo['name']}"
        for table, listing in (("labels", "labels"), ("milestones", "milestones?state=all")):
            for row in api.get(f"{base}/{listing}"):
                keep(table, row, **{"@repo": repo["id"]})
        for issue in api.get(f"{base}/issues?state=all"):
            keep("issues", issue)
            for comment in api.get(f"{base}/issues/{issue['number']}/comments"):
                keep("comments", comment, **{"@issue": issue["id"]})
    return tables


def use_gitea(api):
    shop, status = f"{MINE}/storefront", f"{MINE}/status-page"

    def write(method, path, body, *looks):
        answer = api.call(method, path, body)
        for look in looks:
            api.request("GET", look)
        return answer

    gitea_rows(api)
    for path in ("", "/issues/1", "/issues/2", "/issues/5", "/labels/1", "/labels/2", "/milestones/1", "/milestones/2"):
        api.get(shop + path)
    api.get(f"{MINE}/billing-api")
    api.get(f"{MINE}/billing-api/issues/1")
    repos = f"{V1}/user/repos"
    write("POST", repos, {"name": "status-page", "description": "Public uptime page"}, repos, status)
    write("POST", repos, {"name": "payroll", "description": "Monthly salaries", "private": True}, repos)
    write("PATCH", status, {"description": "Uptime and incidents"}, repos, status)
    write("PATCH", f"{MINE}/mobile-app", {"description": "The shop in a pocket"}, repos)
    for base, name, color in ((shop, "security", "#d93f0b"), (status, "outage", "#5319e7")):
        labels, milestones, issues = f"{base}/labels", f"{base}/milestones", f"{base}/issues"
        all_milestones, all_issues = f"{milestones}?state=all", f"{issues}?state=all"
        label = write("POST", labels, {"name": name, "color": color}, labels)["id"]
        write("PATCH", f"{labels}/{label}", {"name": f"{name}-review"}, labels, f"{labels}/{label}")
        write("PATCH", f"{labels}/{label}", {"description": f"About {name}"}, labels)
        milestone = write("POST", milestones, {"title": f"The {name} sprint"}, all_milestones)["id"]
        write("PATCH", f"{milestones}/{milestone}", {"title": f"The {name} week"}, all_milestones)
        write("PATCH", f"{milestones}/{milestone}", {"state": "closed"}, all_milestones, f"{milestones}/{milestone}")
        number = write("POST", issues, {"title": f"Write the {name} guide", "body": "Keep it short."}, all_issues)[
            "number"
        ]
        issue, comments = f"{issues}/{number}", f"{issues}/{number}/comments"
        write("POST", issues, {"title": f"Plan the {name} drill", "labels": [label]}, all_issues)
        write("PATCH", issue, {"title": f"Finish the {name} guide"}, issue, all_issues)
        write("PATCH", issue, {"milestone": milestone}, issue, all_milestones)
        write("POST", f"{issue}/labels", {"labels": [label]}, issue, all_issues)
        write("DELETE", f"{issue}/labels/{label}", None, issue, all_issues)
        comment = write("POST", comments, {"body": f"The {name} draft is up."}, comments, issue)["id"]
        write("PATCH", f"{issues}/comments/{comment}", {"body": f"The {name} draft is final."}, comments)
        write("DELETE", f"{issues}/comments/{comment}", None, comments, issue)
        write("PATCH", issue, {"state": "closed"}, issue, all_issues, all_milestones)
        write("DELETE", issue, None, issue, all_issues, all_milestones)
        write("DELETE", f"{labels}/{label}", None, labels, all_issues)
        write("DELETE", f"{milestones}/{milestone}", None, all_milestones)
    write("DELETE", status, None, repos, status)
    gitea_rows(api)


def mailpit_rows(api):
    """The list comes first, since opening a message marks it as read."""
    rows = {}
    for listed in api.get(f"{V1}/messages")["messages"]:
        sender = {f"From.{name}": value for name, value in listed["From"].items()}
        rows[listed["ID"]] = listed | sender | {"Text": api.get(f"{V1}/message/{listed['ID']}")["Text"]}
    return {"messages": rows}


def use_mailpit(api):
    def look():
        api.get(f"{V1}/tags")
        return [message["ID"] for message in api.get(f"{V1}/messages")["messages"]]

    ids = look()
    for opened in ids[-3:]:
        api.get(f"{V1}/message/{opened}")
    for sender, subject, text, tag in (
        ("jonas", "Budget for the offsite", "Can we spend 800 euros?", "team"),
        ("lucia", "Flight change", "We now land at noon.", "travel"),
    ):
        message = {"From": person(sender), "To": [person("mara")], "Subject": subject, "Text": text, "Tags": [tag]}
        sent = api.post(f"{V1}/send", message)["ID"]
        look()
        api.get(f"{V1}/message/{sent}")
        look()
    for method, path, body in (
        ("PUT", "messages", {"IDs": ids[:2], "Read": True}),
        ("PUT", "messages", {"IDs": ids[-1:], "Read": False}),
        ("PUT", "messages", {"IDs": ids[4:5], "Read": True}),
        ("PUT", "tags", {"IDs": ids[3:4], "Tags": ["team", "travel"]}),
        ("PUT", "tags", {"IDs": ids[:2], "Tags": ["urgent"]}),
        ("PUT", "tags", {"IDs": ids[5:6], "Tags": ["orders"]}),
        ("PUT", "tags/billing", {"Name": "invoices"}),
        ("PUT", "tags/urgent", {"Name": "asap"}),
        ("DELETE", "tags/security", None),
        ("DELETE", "tags/travel", None),
        ("DELETE", "messages", {"IDs": ids[2:3]}),
        ("DELETE", "messages", {"IDs": ids[6:8]}),
    ):
        api.call(method, f"{V1}/{path}", body)
        look()


def _reduced(value):
    """An embedded row as its id."""
    if isinstance(value, list):
        return list(map(_reduced, value))
    return value.get("id", value) if isinstance(value, dict) else value
