"""Mailpit's inbox. It learns of changes through a WebSocket, so the page is loaded again after each write."""

import re

from tests.applications.mailpit import MESSAGES, Mailpit
from tests.applications.tours.tour import Tour, expect

SUBJECTS = [subject for _, _, subject, _, _ in reversed(MESSAGES)]
SHIPPED, DESIGN, HOLIDAY = "Your order has shipped", "Revisión del diseño", "Holiday plans"
DELAYED, RETRO, MAY = "Your order is delayed", "Notes from the retro", "Invoice for May"


def without(*subjects):
    return [subject for subject in SUBJECTS if subject not in subjects]


class MailpitTour(Tour):
    application = Mailpit

    @property
    def tags(self):
        return self.page.locator("a.list-group-item[href*='q=tag']:visible")

    @property
    def view(self):
        return self.page.locator("#message-view")

    def message(self, subject):
        return self.page.locator("#message-page a.message", has_text=subject)

    def inbox(self):
        self.page.goto(self.url)
        expect(self.message(SHIPPED)).to_be_visible()

    def search(self, words):
        self.fill("Search", words)
        self.key("Enter")

    def open(self, subject):
        """This marks the message as read. The rest after the click matters: the page ignores tags typed at once."""
        self.inbox()
        self.click(self.message(subject).locator(".subject"))
        expect(self.view).to_contain_text(subject)

    def reload(self):
        self.page.reload()
        self.rest()

    def writing(self):
        return self.page.expect_response(lambda response: response.request.method != "GET")

    def write(self, button):
        with self.writing():
            self.page.get_by_role("button", name=button).click()
        self.rest()

    def add_tag(self, subject, tag):
        self.open(subject)
        box = self.view.get_by_role("combobox", name="Type a value")
        box.fill(tag)
        with self.writing():
            box.press("Enter")

    def with_selected(self, button, *subjects):
        self.inbox()
        for subject in subjects:
            self.message(subject).locator(".subject").click(modifiers=["Control"])
        self.write(button)

    def with_open(self, button, subject):
        self.open(subject)
        self.write(button)

    def tag_editor(self, tag):
        self.inbox()
        self.page.get_by_role("button", name="Tags").click()
        self.press("Edit tags")
        rows = self.page.locator("#EditTagsModal .input-group")
        return rows.nth([box.input_value() for box in rows.get_by_role("textbox").all()].index(tag))

    def rename_tag(self, tag, name):
        box = self.tag_editor(tag).get_by_role("textbox")
        box.fill(name)
        with self.writing():
            box.press("Enter")
        self.rest()

    def delete_tag(self, tag):
        button = self.tag_editor(tag).get_by_role("button")
        button.click()
        expect(button).to_contain_text("Confirm")
        with self.writing():
            button.click()
        self.rest()

    def expect_list(self, subjects):
        expect(self.page.locator("#message-page a.message .subject")).to_have_text(subjects)

    def expect_message(self, subject, *tags, read):
        message = self.message(subject)
        expect(message.locator(".badge")).to_have_text(list(tags))
        expect(message.and_(self.page.locator(".read" if read else ":not(.read)"))).to_be_visible()

    def expect_unread(self, count):
        expect(self.page.get_by_title("Unread messages").last).to_have_text(str(count))

    def record(self):
        self.go("/")
        for words in ("invoice", "meetings", "platform"):
            self.search(words)
        for tag in ("billing", "urgent"):
            self.click(self.tags.filter(has_text=tag))
        for subject in (SHIPPED, "Lunch on Friday?", "Train tickets", "Disk almost full"):
            self.open(subject)
            self.reload()

        for subject, tag in (("Lunch on Friday?", "food"), ("Disk almost full", "servers")):
            self.add_tag(subject, tag)
            self.rest()
            self.reload()
        for subject in ("Train tickets", "Invoice for March"):
            self.with_open("Mark unread", subject)
        for subjects in (["Reset your password", "Invoice for April"], ["Invoice for March"]):
            self.with_selected("Mark read", *subjects)
        for subjects in (["Lunch on Friday?", "Invoice for April"], ["Disk almost full"]):
            self.with_selected("Mark unread", *subjects)
        for tag, name, subject in (("travel", "trips", "Train tickets"), ("urgent", "soon", "Disk almost full")):
            self.rename_tag(tag, name)
            self.open(subject)
        for tag, subject in (("security", "Reset your password"), ("food", "Lunch on Friday?")):
            self.delete_tag(tag)
            self.open(subject)

        for subject in ("Reset your password", "Train tickets"):
            self.with_open("Delete", subject)
        for subjects in (["Invoice for April", "Lunch on Friday?"], ["Disk almost full", "Invoice for March"]):
            self.with_selected("Delete selected", *subjects)
        self.go("/")

    def expect_seed(self):
        self.inbox()
        self.expect_list(SUBJECTS)
        expect(self.tags).to_have_text(["billing", "orders", "security", "team", "travel", "urgent"])
        self.expect_message(SHIPPED, "orders", read=True)
        self.expect_message(DESIGN, "team", read=True)
        self.expect_message(HOLIDAY, read=False)
        self.expect_message(DELAYED, "orders", read=False)
        self.expect_message(RETRO, "team", read=False)
        self.expect_message(MAY, "billing", read=False)
        self.expect_unread(8)

    def work(self):
        self.inbox()
        self.search("order")
        self.expect_list([DELAYED, SHIPPED])
        self.click(self.tags.filter(has_text="team"))
        self.expect_list([RETRO, DESIGN, "Lunch on Friday?"])
        self.open(SHIPPED)
        expect(self.view).to_contain_text("Parcel 4471 is on its way.")

        # The recording shows this message only in lists.
        self.add_tag(HOLIDAY, "summer")
        self.reload()
        expect(self.view).to_contain_text("lucia@example.com")
        expect(self.view.locator(".tags-badge")).to_have_text(["summer"])
        self.inbox()
        self.expect_message(HOLIDAY, "summer", read=True)

        self.with_selected("Mark read", DELAYED, RETRO)
        self.inbox()
        self.expect_message(DELAYED, "orders", read=True)
        self.expect_message(RETRO, "team", read=True)
        self.expect_unread(5)

        self.with_open("Mark unread", DESIGN)
        self.inbox()
        self.expect_message(DESIGN, "team", read=False)
        self.expect_unread(6)

        self.rename_tag("orders", "parcels")
        self.inbox()
        self.expect_message(DELAYED, "parcels", read=True)

        self.delete_tag("team")
        self.inbox()
        self.expect_message(RETRO, read=True)

        self.with_open("Delete", MAY)
        self.inbox()
        self.expect_list(without(MAY))

        self.with_selected("Delete selected", DELAYED, RETRO)
        self.inbox()
        self.expect_list(without(MAY, DELAYED, RETRO))

    def expect_work(self):
        self.inbox()
        self.expect_list(without(MAY, DELAYED, RETRO))
        expect(self.tags).to_have_text(["billing", "parcels", "security", "summer", "travel", "urgent"])
        self.expect_message(SHIPPED, "parcels", read=True)
        self.expect_message(DESIGN, read=False)
        self.expect_message(HOLIDAY, "summer", read=True)
        self.expect_unread(5)

    def leave_mark(self, mark):
        self.add_tag(SHIPPED, mark)

    def marks(self):
        self.inbox()
        return re.findall(r"mark\d+", " ".join(self.message(SHIPPED).locator(".badge").all_inner_texts()))


TOUR = MailpitTour
