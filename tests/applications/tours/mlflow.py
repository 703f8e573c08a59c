"""MLflow's experiments, runs and registered models, in its "Model training" view."""

import re

from tests.applications.mlflow import EXPERIMENTS, MODELS, MLflow
from tests.applications.tours.tour import Tour, expect


class MLflowTour(Tour):
    application = MLflow

    def __init__(self, page, url):
        super().__init__(page, url)
        self.main = page.get_by_role("main").first
        self.dialog = page.get_by_role("dialog")
        self.names = self.main.get_by_role("row").locator("a:not([href*='/versions/'])")
        advert = self.dialog.filter(has_text="new Model Registry UI")
        page.add_locator_handler(advert, lambda: self.button("Close", advert).click())
        page.on("request", self.ignore_worker)

    def ignore_worker(self, request):
        """The page never hears that a shared worker's script has arrived, so `rest` must not wait for it."""
        if request.url.endswith(".worker.js"):
            self._pending.discard(request)

    def record(self):
        self.load_models()
        for word in ("churn", "fraud", "daily", ""):
            self.search(word)
        for name in ("churn-classifier", "demand-daily", "fraud-screen"):
            self.show_models()
            self.open(name)
        self.load_experiments()
        for word in ("churn", "fraud", "review", ""):
            self.search(word)
        for name in ("review-sentiment", "fraud-detection", "demand-forecast", "churn-prediction"):
            self.show_experiments()
            self.open(name)
        for query in ("metrics.accuracy > 0.85", "metrics.accuracy > 0.7", ""):
            self.search_runs(query)
        self.open("boost-tuned")
        self.record_runs("churn-prediction", "forest-small", "forest-baseline", "The one to beat", "tree-single")
        self.record_runs("fraud-detection", "isolation-deep", "isolation-final", "Few false alarms", "isolation-wide")
        self.record_experiments()
        self.record_models()

    def record_runs(self, experiment, run, name, description, unwanted):
        self.show_experiments()
        self.open(experiment)
        self.open(run)
        self.rename_run(name)
        self.reload()
        self.show_runs()
        self.open(name)
        self.describe(description)
        self.reload()
        self.show_runs()
        self.open(unwanted)
        self.delete()
        self.reload()

    def record_experiments(self):
        self.show_experiments()
        for name in ("price-elasticity", "route-planning"):
            self.create_experiment(name)
            self.reload()
            self.show_experiments()
        for old, new in (("price-elasticity", "price-testing"), ("fraud-detection", "fraud-scoring")):
            self.open(old)
            self.rename_experiment(new)
            self.reload()
            self.show_experiments()
        for name in ("route-planning", "review-sentiment"):
            self.open(name)
            self.delete()
            self.reload()

    def record_models(self):
        self.show_models()
        for name in ("price-advisor", "route-picker"):
            self.create_model(name)
            self.reload()
            self.show_models()
        for name, description, key, value in (
            ("churn-classifier", "Scores subscribers each night", "owner", "jonas"),
            ("fraud-screen", "Holds payments for a check", "region", "europe"),
        ):
            self.open(name)
            self.describe(description)
            self.show_models()
            self.open(name)
            self.tag_model(key, value)
            self.reload()
            self.show_models()
        for name in ("route-picker", "review-tagger"):
            self.open(name)
            self.delete()
            self.reload()

    def expect_seed(self):
        self.load_models()
        self.expect_names(*MODELS)
        expect(self.row("demand-weekly")).not_to_contain_text("cadence")
        self.open("demand-weekly")
        self.expect_text("Plans next week's stock")
        self.show_experiments()
        self.expect_names("Default", *EXPERIMENTS)
        self.open("demand-forecast")
        self.expect_names("daily-seasonal", "daily-naive", "weekly-seasonal", "weekly-naive")
        self.open("weekly-seasonal")
        self.expect_text("No description")

    def work(self):
        """The recording has demand-holidays, churn-survey, both runs and both seeded models only in lists."""
        self.load_experiments()
        self.search("demand")
        self.expect_names("demand-forecast", "demand-holidays")
        self.open("demand-holidays")
        self.expect_text("Orders around public holidays")
        self.rename_experiment("demand-festivals")
        self.show_experiments()
        self.create_experiment("basket-analysis")
        self.show_experiments()
        self.open("churn-survey")
        self.delete()
        self.expect_worked_experiments()

        self.open("demand-forecast")
        self.search_runs("metrics.accuracy > 0.8")
        self.expect_names("daily-seasonal", "weekly-seasonal")
        self.search_runs("")
        self.open("weekly-seasonal")
        expect(self.row("accuracy")).to_contain_text("0.86")
        expect(self.row("depth")).to_contain_text("5")
        self.rename_run("weekly-chosen")
        self.describe("Best over the winter")
        self.show_runs()
        self.open("daily-naive")
        self.delete()
        self.expect_worked_runs()

        self.show_models()
        self.search("demand")
        self.expect_names("demand-daily", "demand-weekly")
        self.open("demand-weekly")
        self.describe("Plans stock a fortnight ahead")
        self.tag_model("cadence", "mondays")
        self.show_models()
        self.create_model("stock-alert")
        self.show_models()
        self.open("churn-explainer")
        self.delete()
        self.expect_worked_models()

    def expect_work(self):
        self.load_experiments()
        self.expect_worked_experiments()
        self.open("demand-forecast")
        self.expect_worked_runs()
        self.open("weekly-chosen")
        self.expect_text("Best over the winter")
        self.show_models()
        self.expect_worked_models()
        self.open("demand-weekly")
        self.expect_text("Plans stock a fortnight ahead")
        expect(self.row("cadence")).to_contain_text("mondays")

    def expect_worked_experiments(self):
        kept = EXPERIMENTS.keys() - {"demand-holidays", "churn-survey"}
        self.expect_names("Default", "demand-festivals", "basket-analysis", *kept)

    def expect_worked_runs(self):
        self.expect_names("daily-seasonal", "weekly-chosen", "weekly-naive")

    def expect_worked_models(self):
        self.expect_names("stock-alert", *MODELS.keys() - {"churn-explainer"})
        expect(self.row("demand-weekly")).to_contain_text("cadence: mondays")

    def leave_mark(self, mark):
        self.load_models()
        self.create_model(mark)

    def marks(self):
        self.load_models()
        return [name for name in self.names.all_inner_texts() if re.fullmatch(r"mark\d+", name)]

    def load(self, path):
        self.page.goto("about:blank")  # going to another fragment alone would load nothing
        self.go(path)
        self.names.first.wait_for()

    def reload(self):
        self.page.reload()
        self.main.get_by_role("heading").first.wait_for()
        self.rest()

    def load_models(self):
        self.load("/#/models")

    def load_experiments(self):
        self.load("/#/experiments")
        self.button("Model training").click()

    def show_models(self):
        self.go("/#/models")

    def show_experiments(self):
        self.go("/#/experiments")
        self.button("Model training").click()

    def show_runs(self):
        self.click(self.link("Runs"))

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.main.get_by_role("link", name=name, exact=True)

    def open(self, name):
        self.link(name).click()
        self.button("Open header dropdown menu").wait_for()
        self.rest()

    def menu(self, item):
        self.button("Open header dropdown menu").click()
        self.page.get_by_role("menuitem", name=item).click()

    def submit(self, field, text, button):
        self.dialog.get_by_role("textbox", name=field).fill(text)
        self.confirm(button)

    def confirm(self, button):
        self.button(button, self.dialog).click()
        expect(self.dialog).to_be_hidden()
        self.rest()

    def search(self, word):
        self.main.get_by_role("textbox", name="Search").fill(word)
        self.key("Enter")

    def search_runs(self, query):
        self.main.get_by_role("combobox", name="metrics.rmse").fill(query)
        self.key("Enter")

    def create_experiment(self, name):
        self.button("Create").click()
        self.submit("Experiment Name", name, "Create")
        expect(self.link(name)).to_be_visible()

    def rename_experiment(self, name):
        self.menu("Edit experiment")
        self.submit("Experiment name", name, "Save")
        expect(self.link(name)).to_be_visible()

    def rename_run(self, name):
        self.menu("Rename")
        self.submit("New run name", name, "Save")
        expect(self.main.get_by_role("heading", name=name)).to_be_visible()

    def create_model(self, name):
        self.button("Create Model").click()
        self.submit("Model name", name, "Create")
        expect(self.main.get_by_role("heading", name=name)).to_be_visible()

    def tag_model(self, key, value):
        form = self.main.locator("form").filter(has=self.page.get_by_role("textbox", name="tag name"))
        form.get_by_role("textbox", name="tag name").fill(key)
        form.get_by_role("textbox", name="tag value").fill(value)
        self.click(self.button("Add", form))
        expect(self.row(key)).to_contain_text(value)

    def describe(self, text):
        self.button(re.compile("^Edit( description)?$"), self.main).click()
        self.main.locator("textarea").fill(text)
        self.click(self.button("Save"))
        expect(self.main.get_by_role("paragraph").filter(has_text=text)).to_be_visible()

    def delete(self):
        """Delete the item that is open, which leads back to its list."""
        self.menu("Delete")
        self.confirm(re.compile("^Delete"))

    def expect_text(self, text):
        expect(self.main.get_by_text(text, exact=True)).to_be_visible()

    def expect_names(self, *names):
        """The list has these rows and no others, in any order."""
        for name in names:
            expect(self.link(name)).to_be_visible()
        expect(self.names).to_have_count(len(names))


TOUR = MLflowTour
