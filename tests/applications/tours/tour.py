"""What every tour has."""

from tests.applications.visitor import Visitor

WINDOW = {"viewport": {"width": 1440, "height": 900}, "locale": "en-US", "timezone_id": "UTC"}


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    return expect(locator)


class Tour(Visitor):
    """It sees only the page, so it cannot tell an application from a copy. Each method starts by loading a page."""

    application = None

    def sign_in(self):
        """Needed on the application alone."""

    def record(self):
        """Use the interface for a few minutes, as docs/recording.md advises."""
        raise NotImplementedError

    def expect_seed(self):
        """Nothing that `work` changes has been changed."""
        raise NotImplementedError

    def work(self):
        """Go through a list, a search, an item, and creates, edits and deletes, on other rows than `record` did."""
        raise NotImplementedError

    def expect_work(self):
        """All that `work` changed is there."""
        raise NotImplementedError

    def leave_mark(self, mark):
        """Make one quick change that holds this word."""
        raise NotImplementedError

    def marks(self):
        """The words of `leave_mark` that a fresh load of the page shows. They all match `mark\\d+`."""
        raise NotImplementedError
