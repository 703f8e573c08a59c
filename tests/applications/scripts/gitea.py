"""Gitea: repositories, with their issues, comments, labels, milestones and stars. All is scripted."""

from itertools import count

from tests.applications.gitea import Gitea

APPLICATION = Gitea
CLOCKS = ("updated_at", "last_login")
COUNTERS = (
    *("comments", "open_issues", "closed_issues", "open_issues_count", "open_pr_counter", "release_counter", "size"),
    *("stars_count", "forks_count", "watchers_count", "followers_count", "following_count", "starred_repos_count"),
)
V1 = "/api/v1"
SHOP, BILLING, TOKENS, PHONE = (
    f"repos/mara/{name}" for name in ("storefront", "billing-api", "design-tokens", "mobile-app")
)


def get(api, *paths, status=None):
    """The last answer."""
    return [api.get(f"{V1}/{path}", status=status) for path in paths][-1]


def post(api, path, status=None, **values):
    return api.post(f"{V1}/{path}", values, status=status)


def patch(api, path, status=None, **values):
    api.patch(f"{V1}/{path}", values, status=status)


def delete(api, path, status=None):
    api.delete(f"{V1}/{path}", status=status)


def star(api, name):
    api.put(f"{V1}/user/starred/mara/{name}")


def casual(api):
    get(api, "user/repos", "user/starred")
    get(api, SHOP, f"{SHOP}/issues?state=all", f"{SHOP}/labels", f"{SHOP}/milestones")
    get(api, BILLING, f"{BILLING}/issues", f"{BILLING}/labels", f"{BILLING}/milestones")
    get(api, f"{BILLING}/issues/3", f"{BILLING}/issues/1/comments", f"{SHOP}/issues/5/comments")
    first, second = get(api, f"{SHOP}/issues/2", f"{SHOP}/issues/2/comments")
    for query in ("labels=bug", "q=checkout", "milestones=v1.1", "assigned_by=jonas", "page=2&limit=3"):
        get(api, f"{SHOP}/issues?{query}")
    get(api, "repos/search?q=app", "repos/search?sort=alpha&order=desc", "repos/search?page=2&limit=2")

    post(api, "user/repos", name="status-page", description="Public uptime page", private=False)
    get(api, "repos/mara/status-page")
    patch(api, PHONE, description="The shop in a pocket")
    get(api, PHONE)
    star(api, "billing-api")
    get(api, "user/starred")
    label = post(api, f"{SHOP}/labels", name="security", color="#d93f0b", description="Handle with care")["id"]
    get(api, f"{SHOP}/labels")
    patch(api, f"{SHOP}/labels/3", name="manual")
    get(api, f"{SHOP}/labels/3")
    milestone = post(api, f"{SHOP}/milestones", title="v1.2", description="The autumn release")["id"]
    get(api, f"{SHOP}/milestones/{milestone}")
    patch(api, f"{SHOP}/milestones/1", state="closed")
    get(api, f"{SHOP}/milestones?state=all")
    issue = {"title": "Sessions never end", "body": "Sign out after a day.", "labels": [label], "milestone": milestone}
    made = f"{SHOP}/issues/{post(api, f'{SHOP}/issues', **issue, assignees=['lucia'])['number']}"
    get(api, made)
    post(api, f"{made}/comments", body="A week would do.")
    get(api, f"{made}/comments")
    patch(api, f"{SHOP}/issues/comments/{first['id']}", body="It happens with more than twelve items.")
    get(api, f"{SHOP}/issues/comments/{first['id']}")
    post(api, f"{SHOP}/issues/7/labels", labels=[1])
    get(api, f"{SHOP}/issues/7/labels")
    patch(api, f"{SHOP}/issues/4", state="closed")
    get(api, f"{SHOP}/issues/4")
    for path, look in (
        (f"{SHOP}/issues/5/labels/2", f"{SHOP}/issues/5"),
        (f"{SHOP}/issues/comments/{second['id']}", f"{SHOP}/issues/2/comments"),
        (f"{SHOP}/issues/3", f"{SHOP}/issues"),
        (f"{BILLING}/labels/5", f"{BILLING}/labels"),
        (f"{BILLING}/milestones/3", f"{BILLING}/milestones"),
        ("user/starred/mara/billing-api", "user/starred"),
        (TOKENS, "user/repos"),
    ):
        delete(api, path)
        get(api, look)


def reads(api):
    get(api, TOKENS, PHONE, f"{SHOP}/issues/6", f"{SHOP}/issues/3", f"{BILLING}/issues/1", f"{SHOP}/labels/2")
    get(api, f"{BILLING}/labels/4", f"{SHOP}/milestones/2", f"{BILLING}/milestones/3", f"{SHOP}/issues/4/comments")
    (comment,) = get(api, f"{SHOP}/issues/5/labels", f"{SHOP}/issues/5/comments")
    get(api, f"{SHOP}/issues/comments/{comment['id']}")
    for query in (
        *("labels=feature", "labels=bug&state=closed", "q=cart&state=all", "q=blockchain"),
        *("milestones=v1.0&state=all", "assigned_by=lucia", "state=all&page=2&limit=4"),
    ):
        get(api, f"{SHOP}/issues?{query}")
    get(api, f"{BILLING}/issues?state=closed", f"{BILLING}/issues?labels=tax", f"{BILLING}/milestones?state=closed")
    get(api, "repos/search?q=api", "repos/search?sort=alpha&order=asc&limit=3")


def writes(api):
    base = "repos/mara/loyalty-api"
    post(api, "user/repos", name="loyalty-api", description="Points and vouchers", private=True)
    label = post(api, f"{base}/labels", name="vouchers", color="#c2e0c6")["id"]
    milestone = post(api, f"{base}/milestones", title="Pilot", description="Ten shops")["id"]
    post(api, f"{base}/issues", title="Points expire early", body="After a week.", labels=[label], milestone=milestone)
    get(api, f"{base}/issues", base)
    comment = post(api, f"{base}/issues/1/comments", body="The job counts days.")["id"]
    patch(api, f"{base}/issues/comments/{comment}", body="The nightly job counts days.")
    get(api, f"{base}/issues/1/comments")
    patch(api, f"{base}/labels/{label}", name="rewards", color="#bfd4f2")
    patch(api, f"{base}/issues/1", title="Points expire after 7 days", state="closed")
    get(api, f"{base}/milestones/{milestone}")
    delete(api, f"{base}/issues/comments/{comment}")
    get(api, f"{base}/issues/1")
    post(api, f"{SHOP}/issues/4/labels", labels=[2])
    delete(api, f"{SHOP}/issues/3/labels/2")
    get(api, f"{SHOP}/issues?labels=feature")
    delete(api, f"{SHOP}/labels/1")
    patch(api, f"{SHOP}/milestones/2", title="Someday")
    get(api, f"{SHOP}/issues/2")
    delete(api, f"{BILLING}/issues/2")
    get(api, f"{BILLING}/milestones")
    patch(api, TOKENS, description="Colours, type and spacing")
    delete(api, PHONE)
    get(api, "user/repos")


def errors(api):
    lost = "repos/mara/no-such-repo"
    get(api, lost, f"{lost}/labels", status=404)
    post(api, f"{lost}/issues", 404, title="Lost")
    post(api, "user/repos", 409, name="mobile-app", description="A second one")
    post(api, "user/repos", 422, private=True)
    get(api, "user/repos")
    get(api, f"{BILLING}/issues/7", status=404)
    patch(api, f"{BILLING}/issues/77", 404, state="closed")
    post(api, f"{BILLING}/issues", 422, body="Forgot the title", labels=[4])
    get(api, f"{BILLING}/issues?state=all")
    post(api, f"{SHOP}/issues/3/comments", 422)
    patch(api, f"{SHOP}/issues/comments/5000", 404, body="Edited")
    get(api, f"{BILLING}/labels/2", status=404)
    patch(api, f"{SHOP}/labels/321", 404, name="ghost")
    post(api, f"{BILLING}/labels", 422, name="refunds", description="No colour")
    post(api, f"{BILLING}/labels", 422, color="#112233")
    get(api, f"{BILLING}/labels")
    patch(api, f"{SHOP}/milestones/88", 404, state="closed")
    for path in (f"{SHOP}/milestones/1", f"{SHOP}/issues/7", PHONE):
        delete(api, path)
        delete(api, path, 404)
    get(api, f"{SHOP}/issues/7", status=404)
    get(api, f"{SHOP}/milestones?state=all")


def tasks(api):
    # Close the issue about the footer, and say why.
    (issue,) = get(api, f"{SHOP}/issues?q=footer")
    path = f"{SHOP}/issues/{issue['number']}"
    post(api, f"{path}/comments", body="Fixed: the links are new.")
    patch(api, path, state="closed")
    get(api, f"{path}/comments", SHOP)

    # Carry a milestone's open issues over to a new one.
    milestone = post(api, f"{SHOP}/milestones", title="v1.5", description="Carried over from v1.1")["id"]
    for issue in get(api, f"{SHOP}/issues?milestones=v1.1"):
        patch(api, f"{SHOP}/issues/{issue['number']}", milestone=milestone)
    patch(api, f"{SHOP}/milestones/2", state="closed")
    get(api, f"{SHOP}/milestones", f"{SHOP}/issues?milestones=v1.5")

    # Flag every bug in billing for the finance team.
    label = post(api, f"{BILLING}/labels", name="finance", color="#f9d0c4", description="Waits for finance")["id"]
    for issue in get(api, f"{BILLING}/issues?labels=bug&state=all"):
        post(api, f"{BILLING}/issues/{issue['number']}/labels", labels=[label])
    get(api, f"{BILLING}/issues?labels=finance")

    # Start the successor of a repository, and move a star to it.
    star(api, get(api, "repos/search?q=tokens")["data"][0]["name"])
    post(api, "user/repos", name="design-system", description="Tokens and components")
    post(api, "repos/mara/design-system/issues", title="Import the tokens", assignees=["mara"])
    patch(api, TOKENS, description="Moved to mara/design-system")
    star(api, "design-system")
    delete(api, "user/starred/mara/design-tokens")
    get(api, "user/starred")


def all_rows(api):
    """An embedded row is shown by its id. A label or a milestone gets its repository's."""
    kinds = ("users", "repos", "stars", "collaborators", "labels", "milestones", "issues", "comments")
    tables = {kind: {} for kind in kinds}

    def listed(path, **query):
        for page in count(1):
            answer = api.get(f"{V1}/{path}", params=query | {"page": page, "limit": 50})
            found = answer["data"] if isinstance(answer, dict) else answer
            yield from found
            if len(found) < 50:
                return

    def keep(kind, found, **more):
        for row in found:
            tables[kind][str(row["id"])] = {name: reduced(value) for name, value in row.items()} | more

    keep("users", listed("admin/users"))
    keep("stars", ({"id": repo["id"]} for repo in listed("user/starred")))
    for repo in listed("repos/search"):
        base = f"repos/{repo['full_name']}"
        keep("repos", [repo])
        keep("collaborators", ({"id": f"{repo['id']}/{user['id']}"} for user in listed(f"{base}/collaborators")))
        if repo["has_issues"]:
            keep("labels", listed(f"{base}/labels"), repository=repo["id"])
            keep("milestones", listed(f"{base}/milestones", state="all"), repository=repo["id"])
            keep("issues", listed(f"{base}/issues", state="all"))
            keep("comments", listed(f"{base}/issues/comments"))
    return tables


def reduced(value):
    if isinstance(value, list):
        return list(map(reduced, value))
    return value.get("id", value) if isinstance(value, dict) else value
