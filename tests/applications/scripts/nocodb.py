"""NocoDB: tables, columns, rows, comments, views, sorts and filters. The capture clicks through its web UI."""

import re
from functools import cached_property

from tests.applications.nocodb import ACCOUNT, META, NocoDB
from tests.applications.visitor import Visitor

APPLICATION = NocoDB
LONG_POLL = re.compile("/poll|/socket.io/|/jobs/listen")
NEW_COLUMNS = (
    {"column_name": "id", "title": "Id", "dt": "integer", "uidt": "ID", "pk": True, "ai": True, "rqd": True}
    | {"dtx": "integer", "ct": "int(11)", "nrqd": False, "cdf": None, "clen": None, "ns": 0},
    {"column_name": "title", "title": "Title", "dt": "varchar", "ct": "varchar", "uidt": "SingleLineText", "cdf": None},
    {"column_name": "created_at", "title": "CreatedAt", "uidt": "CreatedTime", "system": True},
    {"column_name": "updated_at", "title": "UpdatedAt", "uidt": "LastModifiedTime", "system": True},
)
COLUMN_DEFAULTS = (
    dict.fromkeys(("rqd", "ck", "pk", "un", "ai"), False)
    | dict.fromkeys(("dtxp", "dtxs", "uip", "uicn"), "")
    | {"dt": "datetime", "dtx": "specificType", "ct": "datetime", "nrqd": True, "clen": 45, "np": None, "ns": None}
    | {"altered": 1}
)


def tagged(name):
    return f'[data-testid="{name}"]'


class Screen(Visitor):
    """The web UI. Its grid is a canvas, so cells are found by position. Each action waits for its calls."""

    def _pending_changes(self, change):
        note = super()._pending_changes(change)
        return lambda request: None if LONG_POLL.search(request.url) else note(request)

    def wait(self, seconds=0.4):
        self.page.wait_for_timeout(seconds * 1000)
        self.rest()

    def click(self, *selectors):
        for selector in selectors:
            self.page.locator(selector).locator("visible=true").first.click(force=True)
            self.wait()

    def point(self, column, row, **options):
        """Click in the grid, where row 0 is the heading."""
        self.page.mouse.click(400 + 200 * column + (50 if row else 0), 108 + 32 * row, **options)
        self.wait()

    def enter(self, text):
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text, delay=30)
        self.page.keyboard.press("Enter")
        self.wait(1)

    def open(self, table):
        self.click(tagged(f"nc-tbl-title-{table}"))
        self.wait()

    def table_button(self, table, button):
        self.page.hover(tagged(f"nc-tbl-title-{table}"))
        self.click(f"{tagged(f'nc-tbl-side-node-{table}')} {button}")

    def open_view(self, table, view):
        self.open(table)
        if not self.page.is_visible(tagged(f"view-sidebar-view-{view}")):
            self.table_button(table, ".nc-sidebar-expand")
        self.click(tagged(f"view-sidebar-view-{view}"))
        self.wait()

    def view_command(self, view, command):
        self.page.hover(tagged(f"view-sidebar-view-{view}"))
        self.click(f"{tagged(f'view-sidebar-view-{view}')} .nc-sidebar-view-node-context-btn", f"text={command}")

    def confirm(self):
        self.click(tagged("nc-delete-modal-delete-btn"))
        self.wait()

    def search(self, text):
        if not self.page.locator(tagged("search-data-input")).is_visible():
            self.click(tagged("nc-global-search-show-input"))
        for value in (text, ""):
            self.page.fill(tagged("search-data-input"), value)
            self.wait(1.2)

    def expand(self, row):
        self.point(1, row)
        self.page.keyboard.press("Space")
        self.wait(1.2)

    def close(self):
        self.click(tagged("nc-expanded-form-close"))

    def save(self, **values):
        for name, value in values.items():
            self.page.locator(tagged(f"nc-expand-col-{name}")).locator("input, textarea").first.fill(str(value))
        self.wait(0.5)
        self.click(tagged("nc-expanded-form-save"))
        self.wait()
        self.close()

    def add_row(self, **values):
        self.click(".nc-add-record-more-info", "text=/New record.*form/i")
        self.save(**values)

    def edit_cell(self, column, row, text):
        self.point(column, row)
        self.page.keyboard.press("Enter")
        self.wait(0.6)
        self.enter(text)

    def delete_row(self, row):
        self.point(1, row)
        self.point(1, row, button="right")
        self.click("text=Delete record")


def browse(page, url):
    screen = Screen(page, url)
    page.set_default_navigation_timeout(120_000)
    page.goto(f"{url}/dashboard/#/signin")
    page.locator("input").first.fill(ACCOUNT["email"])
    page.fill("input[type=password]", ACCOUNT["password"])
    page.keyboard.press("Enter")
    page.wait_for_selector(tagged("nc-tbl-title-Fruit"))
    screen.wait(2)
    for part in (_look_around, _browse_rows, _browse_comments, _browse_views, _browse_tables, _follow_bad_links):
        part(screen)


def _look_around(screen):
    screen.click(tagged("nc-sidebar-base-title-Workshop"))
    screen.open_view("Tools", "Top shelf")
    for table in ("Repairs", "Plots", "Orders"):
        screen.open(table)
    screen.search("shop")
    screen.open("Fruit")
    screen.search("berry")
    for row in (1, 6):
        screen.expand(row)
        screen.close()


def _browse_rows(screen):
    screen.add_row(Name="Fig", Colour="purple", Price=13)
    screen.add_row(Name="Mirabelle", Colour="yellow", Price=15)
    screen.edit_cell(2, 2, "14")
    screen.expand(5)
    screen.save(Colour="gold", Price=16)
    screen.delete_row(9)
    screen.open("Orders")
    screen.add_row(Customer="Village bakery", Status="open", Crates=3)
    screen.edit_cell(1, 1, "packed")
    screen.expand(3)
    screen.save(Crates=24)
    screen.delete_row(4)
    screen.open("Plots")
    screen.add_row(Name="New nursery", Soil="peat", Trees=60)
    screen.edit_cell(2, 3, "45")
    screen.delete_row(4)


def _browse_comments(screen):
    for table, row, text in (
        ("Orders", 2, "Ring twice"),
        ("Fruit", 3, "Good for jam"),
        ("Fruit", 7, "Mind the thorns"),
    ):
        screen.open(table)
        screen.expand(row)
        screen.click(".ProseMirror")
        screen.enter(text)
        screen.close()
    for row, text in ((7, "Mind the thorns"), (4, "Net the trees in June")):
        screen.expand(row)
        screen.page.get_by_text(text).hover()
        screen.click(".nc-comment-more-actions", r"text=/^\s*Delete\s*$/")
        screen.close()


def _browse_views(screen):
    for table, saved, title, column, value in (
        ("Fruit", "Red fruit", "Cheapest", "Price", "Plum"),
        ("Orders", "Open orders", "Largest", "Crates", "Hill hotel"),
    ):
        screen.open_view(table, saved)
        screen.click(f".nc-base-tree-tbl-{table} .nc-create-view-btn")
        screen.click(tagged("sidebar-view-create-grid"), ".nc-view-input")
        screen.enter(title)
        screen.wait()
        screen.click(".nc-sort-menu-btn", f".nc-sort-create-modal >> text={column}")
        screen.click(".nc-sort-dir-select", ".nc-dropdown-sort-dir:visible .ant-select-item >> nth=1")
        if table == "Orders":
            screen.click(".nc-sort-item-remove-btn")
        screen.click(".nc-sort-menu-btn", ".nc-filter-menu-btn", tagged("add-filter"))
        screen.page.locator(".nc-filter-value-select input:visible").fill(value)
        screen.wait(2)
        screen.click(".nc-filter-item-remove-btn", ".nc-filter-menu-btn")
        screen.view_command(title, "Rename view")
        screen.enter(f"{title} first")
        screen.view_command(saved if table == "Orders" else f"{title} first", "Delete view")
        screen.confirm()


def _browse_tables(screen):
    for table, position, title in (("Plots", 3, "Keeper"), ("Tools", 3, "Maker")):
        screen.open(table)
        screen.point(position, 0)
        screen.page.fill(".nc-column-name-input", title)
        screen.click(tagged("SingleLineText"), tagged("nc-field-modal-submit-btn"))
        screen.wait()
    screen.point(3, 0, button="right")
    screen.click(".nc-column-delete")
    screen.confirm()
    for title in ("Pickers", "Bees"):
        screen.page.hover(tagged("nc-sidebar-base-title-Orchard"))
        screen.click(f"{tagged('nc-sidebar-base-Orchard')} {tagged('nc-sidebar-add-base-entity')}")
        screen.click(tagged("create-table-title-input"))
        screen.enter(title)
        screen.wait(1)
    screen.add_row(Title="Hive by the gate")
    for title, new_title in (("Bees", "Hives"), ("Plots", "Fields")):
        screen.table_button(title, ".nc-tbl-context-menu")
        screen.click(tagged(f"sidebar-table-rename-{title}"))
        screen.enter(new_title)
    for title in ("Pickers", "Repairs"):
        screen.table_button(title, ".nc-tbl-context-menu")
        screen.click(tagged(f"sidebar-table-delete-{title}"))
        screen.confirm()


def _follow_bad_links(screen):
    screen.open("Fruit")
    link = screen.page.url
    screen.page.goto(f"{link}?rowId=9")
    screen.wait(2)
    base, _, table = link.partition("/nc/")[2].partition("/")
    screen.page.goto(f"{link.partition('/nc/')[0]}/nc/{base}/{table[:14]}")
    screen.wait(2)


class Table:
    """Calls about one table, in the form that the web UI gives them. Ids are looked up when first needed."""

    def __init__(self, api, row):
        self.api, self.row, self.id = api, row, row["id"]
        self.meta = f"{META}/tables/{self.id}"
        self.data = f"/api/v1/db/data/noco/{row['base_id']}/{self.id}"

    @cached_property
    def views(self):
        return self.list_views()

    @cached_property
    def columns(self):
        return {column["title"]: column["id"] for column in self.api.get(self.meta)["columns"]}

    def list_views(self):
        rows = self.api.get(f"{self.meta}/views")["list"]
        return {None if view["is_default"] else view["title"]: view["id"] for view in rows}

    def grid(self, view=None):
        return f"{self.data}/views/{self.views[view]}"

    def rows(self, view=None, where=""):
        query = "offset=0&limit=100&includeSortAndFilterColumns=true" + (where and f"&where={where}")
        return self.api.get(f"{self.grid(view)}?{query}")["list"]

    def count(self, view=None, where=""):
        self.api.get(f"{self.grid(view)}/count" + (where and f"?where={where}"))

    def get(self, row, **options):
        self.api.get(f"{self.data}/{row}?getHiddenColumn=true", **options)

    def add(self, **values):
        return self.api.post(self.data, values)["Id"]

    def comments(self, row):
        return self.api.get(f"{META}/comments?row_id={row}&fk_model_id={self.id}")["list"]

    def count_comments(self, *rows):
        self.api.get(f"{META}/comments/count?{''.join(f'ids[]={row}&' for row in rows)}fk_model_id={self.id}")

    def comment(self, row, text):
        return self.api.post(f"{META}/comments", {"fk_model_id": self.id, "row_id": str(row), "comment": text})["id"]

    def add_view(self, title):
        body = {"title": title, "type": 3, "copy_from_id": None, "fk_grp_col_id": None, "fk_geo_data_col_id": None}
        view = self.api.post(f"{self.meta}/grids", body | {"calendar_range": [], "description": ""})
        return self.views.setdefault(title, view["id"])

    def sort(self, view, column):
        body = {"fk_column_id": self.columns[column], "direction": "asc"}
        return self.api.post(f"{META}/views/{self.views[view]}/sorts", body)

    def filter(self, view, column, value):
        body = {"comparison_op": "eq", "value": value, "status": "create", "logical_op": "and"}
        return self.api.post(f"{META}/views/{self.views[view]}/filters", body | {"fk_column_id": self.columns[column]})

    def add_column(self, title):
        body = {"custom": {}, "title": title, "column_name": title, "uidt": "SingleLineText", "meta": {}, "cdf": None}
        body |= dict.fromkeys(("userHasChangedTitle", "rqd", "pk", "ai", "un"), False)
        body |= {"dtx": "specificType", "dt": "varchar", "dtxp": "", "altered": 2}
        self.api.post(
            f"{self.meta}/columns", body | {"table_name": self.row["table_name"], "view_id": self.views[None]}
        )

    def rename(self, title):
        self.api.patch(self.meta, {"base_id": self.row["base_id"], "table_name": title, "title": title})


def bases(api):
    return {base["title"]: base["id"] for base in api.get(f"{META}/projects/")["list"]}


def tables(api, base):
    return {row["title"]: Table(api, row) for row in api.get(f"{META}/projects/{base}/tables?includeM2M=false")["list"]}


def add_table(api, beside, title, **options):
    columns = [COLUMN_DEFAULTS | column for column in NEW_COLUMNS]
    body = {"title": title, "table_name": title, "description": "", "columns": columns, "is_hybrid": True}
    return api.post(f"{META}/projects/{beside.row['base_id']}/{beside.row['source_id']}/tables", body, **options)


def like(column, text):
    return f"({column},like,%25{text}%25)"


def reads(api):
    base = bases(api)
    fruit, orders, _ = tables(api, base["Orchard"]).values()
    tools, _ = tables(api, base["Workshop"]).values()
    fruit.rows(where=like("Name", "ea"))
    fruit.count(where=like("Name", "ea"))
    fruit.rows("Red fruit", like("Name", "rry"))
    for row in (2, 11):
        fruit.get(row)
    fruit.comments(4)
    fruit.comments(8)
    fruit.count_comments(4, 5, 6)
    orders.rows("Open orders")
    orders.count("Open orders")
    orders.rows(where=like("Customer", "ho"))
    orders.get(7)
    orders.count_comments(1, 6, 8)
    api.get(f"{META}/views/{orders.views['Open orders']}/sorts")
    tools.rows(where=like("Name", "ra"))
    tools.count(where=like("Name", "saw"))
    tools.get(4)
    api.get(f"{META}/views/{tools.views['Top shelf']}/filters")
    api.get(tools.meta)


def writes(api):
    base = bases(api)["Orchard"]
    fruit, orders, plots = tables(api, base).values()
    fruit.get(fruit.add(Name="Damson", Colour="blue", Price=18, Ripe="0"))
    api.patch(f"{fruit.grid()}/8", {"Colour": "black"})
    api.patch(f"{fruit.data}/11", {"Name": "White peach", "Price": 17})
    fruit.get(11)
    api.delete(f"{fruit.grid()}/6")
    fruit.rows()
    fruit.count()
    orders.get(orders.add(Customer="Ferry bar", Status="packed", Crates=5))
    orders.comment(5, "Bring the crates back")
    orders.comments(5)
    api.delete(f"{META}/comment/{fruit.comments(1)[0]['id']}/")
    fruit.comments(1)
    api.patch(f"{META}/views/{fruit.views['Red fruit']}", {"title": "Reds", "order": 2})
    fruit.add_view("For jam")
    fruit.list_views()
    plots.add_column("Aspect")
    plots.get(2)
    orders.rename("Deliveries")
    tables(api, base)


def errors(api):
    base = bases(api)["Orchard"]
    fruit, orders, plots = tables(api, base).values()
    fruit.get(40, status=404)
    orders.get(17, status=404)
    api.patch(f"{orders.data}/23", {"Crates": 6}, status=404)
    orders.comments(23)
    fruit.rows(where=like("Name", "banana"))
    api.delete(f"{fruit.grid()}/10")
    fruit.get(10, status=404)
    api.patch(f"{fruit.grid()}/10", {"Price": 19}, status=404)
    plots.get(12, status=404)
    fruit.count()
    api.get(f"{META}/tables/m4q8zt1xk7c2vhe", status=404)
    api.get(f"{META}/tables/m0w6ya3nd9r5bju/views", status=404)
    add_table(api, fruit, "Orders", status=400)
    fruit.count(where=like("Name", "mango"))
    api.delete(f"{META}/views/{fruit.views['Red fruit']}")
    api.get(f"{META}/views/{fruit.views['Red fruit']}/filters", status=404)
    api.delete(plots.meta)
    api.get(plots.meta, status=404)
    api.get(f"{plots.meta}/views", status=404)
    plots.get(1, status=404)
    api.delete(plots.meta, status=404)
    tables(api, base)


def tasks(api):
    base = bases(api)["Orchard"]
    _, orders, plots = tables(api, base).values()

    # Pack the largest open order.
    largest = max(orders.rows("Open orders"), key=lambda row: row["Crates"])["Id"]
    api.patch(f"{orders.grid('Open orders')}/{largest}", {"Status": "packed"})
    orders.comment(largest, "Packed on two pallets")
    orders.count_comments(2, largest)
    orders.rows("Open orders")

    # Save a view of the plots on clay, with the most trees first.
    view = plots.add_view("Clay")
    plots.filter("Clay", "Soil", "clay")
    order = plots.sort("Clay", "Trees")
    api.patch(f"{META}/sorts/{order['id']}", order | {"direction": "desc"})
    api.get(f"{META}/views/{view}/sorts")
    plots.rows("Clay")

    # Start a table, and fill it.
    buyers = Table(api, add_table(api, plots, "Buyers"))
    first = buyers.add(Title="Corner shop")
    buyers.add(Title="Jam kitchen")
    buyers.get(first)
    api.delete(f"{buyers.grid()}/{first}")
    buyers.rows()
    tables(api, base)
