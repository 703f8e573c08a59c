"""n8n's editor: workflows, tags and credentials. No workflow is run."""

import re

from tests.applications.n8n import ACCOUNT, CREDENTIALS, TAGS, WORKFLOWS, N8n
from tests.applications.tours.tour import Tour, expect


class N8nTour(Tour):
    application = N8n

    def sign_in(self):
        self.go("/signin")
        for name, value in ACCOUNT.items():
            self.part(name).locator("input").fill(value)
        self.press("Sign in")
        expect(self.part("resources-list")).to_be_visible()

    def record(self):
        self.load_tags()
        self.load("credentials")
        self.search("login", ["Shop login", "Warehouse login"])
        self.search("weather", ["Weather query"])
        self.search("", CREDENTIALS)
        for name in ("Shop login", "Courier header", "Weather query"):
            self.look_at_credential(name)
        self.load("workflows")
        self.search("report", ["Weekly sales report", "Monthly stock report"])
        self.search("tickets", ["Sort support tickets", "Archive old tickets"])
        self.search("", WORKFLOWS)
        for name in ("Send invoices", "Weekly sales report", "Sort support tickets"):
            self.open_workflow(name)
            self.home()
        self.record_workflows()
        self.record_credentials()
        self.record_tags()

    def record_workflows(self):
        for name in ("Count visitors", "Order paper"):
            self.create_workflow(name)
            self.reload_workflow(name)
        for old, new in (("Count visitors", "Count guests"), ("Weekly sales report", "Daily sales report")):
            self.rename_workflow(old, new)
            self.reload_workflow(new)
        for name in ("Order paper", "Back up the database"):
            self.delete_workflow(name)
            self.load("workflows")

    def record_credentials(self):
        self.load("credentials")
        for name, kind, values in (
            ("Printer header", "Header Auth", {"name": "X-Printer", "value": "throwaway-6"}),
            ("Archive login", "Basic Auth", {"user": "archive", "password": "throwaway-7"}),
        ):
            self.create_credential(name, kind, values)
            self.load("credentials")
            self.look_at_credential(name)
        for old, new in (("Printer header", "Scanner header"), ("Shop login", "Market login")):
            self.rename_credential(old, new)
            self.load("credentials")
            self.look_at_credential(new)
        for name in ("Archive login", "Weather query"):
            self.delete_credential(name)
            self.load("credentials")

    def record_tags(self):
        self.load_tags()
        for name in ("drafts", "nightly"):
            self.create_tag(name)
            self.load_tags()
        for old, new in (("drafts", "sketches"), ("reports", "figures")):
            self.rename_tag(old, new)
            self.load_tags()
        for name in ("nightly", "sales"):
            self.delete_tag(name)
            self.load_tags()

    def expect_seed(self):
        self.load("credentials")
        self.expect_cards(CREDENTIALS)
        self.load_tags()
        self.expect_cards(WORKFLOWS)
        self.expect_names(self.tag_names(), TAGS)

    def work(self):
        self.load("workflows")
        self.search("invoices", ["Send invoices", "Chase late invoices"])
        self.open_workflow("Chase late invoices")  # The recording has it only in a list, which leaves out nodes.
        expect(self.part("workflow-tags-container")).to_contain_text("urgent")
        self.home()
        self.create_workflow("Water the plants")
        self.home()
        self.rename_workflow("Send invoices", "Send receipts")
        self.expect_names(self.part("canvas-node-box-title"), ["Start by hand", "Send invoices"])
        self.home()
        self.delete_workflow("Welcome new customers")

        self.open_tags()
        self.create_tag("garden")
        self.rename_tag("billing", "money")
        self.delete_tag("legacy")
        self.press("Done")

        self.choose("link", "Credentials")
        self.search("header", ["Courier header", "Helpdesk header"])
        self.search("", CREDENTIALS)
        self.create_credential("Greenhouse header", "Header Auth", {"name": "X-Greenhouse", "value": "throwaway-8"})
        self.rename_credential("Courier header", "Parcel header")
        self.delete_credential("Warehouse login")

    def expect_work(self):
        self.load("credentials")
        self.expect_cards({*CREDENTIALS, "Greenhouse header", "Parcel header"} - {"Courier header", "Warehouse login"})
        self.open_credential("Greenhouse header")
        expect(self.credential_field("name")).to_have_value("X-Greenhouse")
        self.load_tags()
        self.expect_names(self.tag_names(), {*TAGS, "garden", "money"} - {"billing", "legacy"})
        self.press("Done")
        self.expect_cards(
            {*WORKFLOWS, "Water the plants", "Send receipts"} - {"Send invoices", "Welcome new customers"}
        )
        expect(self.card("Send receipts")).to_contain_text("money")
        expect(self.card("Archive old tickets")).not_to_contain_text("legacy")
        self.open_workflow("Water the plants")
        expect(self.part("canvas-node")).to_have_count(1)

    def leave_mark(self, mark):
        self.load_tags()
        self.create_tag(mark)

    def marks(self):
        self.load_tags()
        return re.findall(r"mark\d+", " ".join(self.tag_names().all_inner_texts()))

    def part(self, name, within=None):
        return (within or self.page).locator(f'[data-test-id="{name}"]:visible')

    def expect_names(self, elements, names):
        """The elements show these names and no others, in any order."""
        for name in names:
            expect(elements.filter(has_text=name)).to_be_visible()
        expect(elements).to_have_count(len(names))

    def load(self, kind):
        self.go(f"/home/{kind}")
        expect(self.part("resources-list-item").first).to_be_visible()

    def home(self):
        self.click(self.part("project-home-menu-item"))

    def card(self, name):
        return self.part("resources-list-item").filter(has_text=name)

    def expect_cards(self, names):
        self.expect_names(self.part("resources-list-item"), names)

    def search(self, word, found):
        self.part("resources-list-search").fill(word)
        self.expect_cards(found)

    def delete_card(self, name, menu):
        self.click(self.part(menu, self.card(name)))
        self.click(self.part("action-delete"))
        self.press("Yes, delete")
        expect(self.card(name)).to_have_count(0)

    def enter(self, field, text):
        field.fill(text)
        self.key("Enter")

    def expect_workflow(self, name):
        expect(self.part("workflow-name-input")).to_have_attribute("title", name)
        expect(self.part("workflow-save-button")).to_have_text("Saved")

    def open_workflow(self, name):
        self.click(self.part("workflow-card-name", self.card(name)))
        self.expect_workflow(name)

    def reload_workflow(self, name):
        """Load the open workflow afresh, then its list."""
        self.page.reload()
        self.rest()
        self.expect_workflow(name)
        self.home()
        expect(self.card(name)).to_be_visible()

    def save_workflow_as(self, name):
        self.click(self.part("workflow-name-input"))
        self.enter(self.part("workflow-name-input").locator("input:enabled"), name)
        self.expect_workflow(name)

    def create_workflow(self, name):
        self.click(self.part("resources-list-add"))
        self.click(self.part("canvas-plus-button"))
        self.click(self.page.get_by_text("Trigger manually"))
        expect(self.part("canvas-node")).to_have_count(1)
        self.save_workflow_as(name)

    def rename_workflow(self, old, new):
        self.open_workflow(old)
        self.save_workflow_as(new)

    def delete_workflow(self, name):
        self.delete_card(name, "workflow-card-actions")

    def credential_field(self, name):
        return self.part(f"parameter-input-{name}").locator("input")

    def open_credential(self, name):
        self.choose("heading", name, self.card(name))
        expect(self.part("credential-name")).to_contain_text(name)

    def close_credential(self):
        self.press("Close this dialog")
        expect(self.part("editCredential-modal")).to_have_count(0)

    def look_at_credential(self, name):
        self.open_credential(name)
        self.close_credential()

    def save_credential_as(self, name):
        self.click(self.part("credential-name"))
        self.enter(self.part("credential-name").locator("input"), name)
        self.click(self.part("credential-save-button"))
        expect(self.part("credential-save-button")).to_have_text("Saved")
        self.close_credential()
        expect(self.card(name)).to_be_visible()

    def create_credential(self, name, kind, values):
        self.click(self.part("resources-list-add"))
        self.part("new-credential-type-select").locator("input").fill(kind)
        self.click(self.page.get_by_role("option", name=kind, exact=True))
        self.click(self.part("new-credential-type-button"))
        for field, value in values.items():
            self.credential_field(field).fill(value)
        self.save_credential_as(name)

    def rename_credential(self, old, new):
        self.open_credential(old)
        self.save_credential_as(new)
        expect(self.card(old)).to_have_count(0)

    def delete_credential(self, name):
        self.delete_card(name, "credential-card-actions")

    def tag_names(self):
        return self.part("tags-table").locator("td:first-child")

    def open_tags(self):
        self.part("resources-list-filters-trigger").click()
        self.part("tags-dropdown").click()
        self.click(self.page.get_by_text("Manage tags"))
        expect(self.tag_names().first).to_be_visible()

    def load_tags(self):
        self.load("workflows")
        self.open_tags()

    def save_tag_as(self, name):
        self.enter(self.part("tags-table").get_by_role("textbox"), name)
        expect(self.row(name)).to_be_visible()

    def create_tag(self, name):
        self.press("Add new")
        self.save_tag_as(name)

    def rename_tag(self, old, new):
        self.row(old).hover()
        self.press("Edit Tag", self.row(old))
        self.save_tag_as(new)
        expect(self.row(old)).to_have_count(0)

    def delete_tag(self, name):
        count = self.tag_names().count()
        self.row(name).hover()
        self.press("Delete tag", self.row(name))
        self.click(self.part("tags-table").get_by_text("Delete tag", exact=True))
        expect(self.tag_names()).to_have_count(count - 1)
        expect(self.row(name)).to_have_count(0)


TOUR = N8nTour
