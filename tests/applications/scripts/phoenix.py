"""Arize Phoenix: datasets with their examples and labels, prompts and projects. The capture is clicked."""

import json
import re
from base64 import b64decode, b64encode

from tests.applications.phoenix import DATASETS, LABELS, PROJECTS, PROMPTS, Phoenix
from tests.applications.visitor import Visitor

APPLICATION = Phoenix


class User(Visitor):
    @property
    def dialog(self):
        return self.page.get_by_role("dialog").last

    def section(self, name):
        self.click(self.page.get_by_role("link", name=name).first)

    def search(self, *words):
        for word in (*words, ""):
            self.page.get_by_role("searchbox").last.fill(word)
            self.page.wait_for_timeout(700)
            self.rest()

    def close(self):
        while self.page.get_by_role("dialog").count():
            self.dialog.focus()
            self.key("Escape")

    def act(self, name, action):
        self.press(re.compile("actions"), self.row(name))
        self.choose("menuitem", action)

    def confirm(self, name):
        self.press(name, self.dialog)

    def describe(self, name, description, button):
        self.fill("Name", name)
        self.fill("Description", description)
        self.confirm(button)
        self.close()

    def dataset(self, name):
        self.section("Datasets")
        self.choose("link", name)
        self.choose("tab", "Examples")

    def example(self, question, answer):
        for position, value in enumerate(({"question": question}, {"answer": answer})):
            self.dialog.locator(".cm-content").nth(position).fill(json.dumps(value))
        self.rest()


def look_around(user):
    user.go("/datasets")
    user.search("re", "fruit")
    for name in ("fruit-facts", "refund-requests", "price-checks"):
        user.dataset(name)
    user.choose("tab", "Versions")
    user.dataset("delivery-questions")
    user.search("depot")
    user.click(user.page.get_by_text("Is it free").first)
    user.close()


def manage_datasets(user):
    user.section("Datasets")
    for name, description in (("ripeness", "Is it ready?"), ("greetings", "Hello again"), ("allergies", "Nuts")):
        user.press("Create a new dataset")
        user.choose("tab", "From scratch")
        user.describe(name, description, "Create Dataset")
    for old, name, description in (("ripeness", "ripeness-checks", "Is it ripe?"), ("price-checks", "prices", "Costs")):
        user.act(old, "Edit")
        user.describe(name, description, "Save")
    for name in ("allergies", "old-catalogue"):
        user.act(name, "Delete")
        user.confirm("Delete")


def manage_labels(user):
    user.go("/settings/datasets")
    for name, description in (("urgent", "Look at it this week"), ("golden", "The best"), ("spoken", "From calls")):
        user.press("New Label")
        user.describe(name, description, "Create Label")
    user.press("Delete Dataset Label", user.row("spoken"))
    user.confirm("Delete")
    user.section("Datasets")
    for name, labels in (("fruit-facts", ["golden", "urgent"]), ("refund-requests", ["support"])):
        user.act(name, "Label")
        for label in labels:
            user.choose("menuitemcheckbox", label)
        user.close()


def manage_examples(user):
    for name, question, answer in (
        ("ripeness-checks", "A green banana", "Wait"),
        ("fruit-facts", "Is a sloe sour?", "Very"),
    ):
        user.dataset(name)
        user.press("Add Dataset Example")
        user.choose("menuitem", "Add Example Manually")
        user.example(question, answer)
        user.confirm("Add Example")
        user.close()
    for name, question, answer in (
        ("fruit-facts", "Do pears keep?", "For a month"),
        ("recipe-ideas", "Soft apples", "Make sauce"),
    ):
        user.dataset(name)
        user.click(user.page.get_by_text(question).first)
        user.confirm("Edit")
        user.example(question, answer)
        user.confirm("Save")
        user.close()
    for name, question in (("refund-requests", "It came late"), ("fruit-facts", "What is a damson?")):
        user.dataset(name)
        user.page.get_by_role("row").filter(has_text=question).get_by_role("checkbox").click(force=True)
        user.press("Delete")
        user.confirm("Delete")
    user.choose("tab", "Versions")


def manage_prompts(user):
    user.section("Prompts")
    user.search("write")
    for name, description in (("write-label", "Five words for a crate"), ("answer-question", "Answers in the chat")):
        user.section("Prompts")
        user.choose("link", name)
        user.press("configure prompt")
        user.fill("Description", description)
        user.confirm("Save")
        user.close()
    for name in ("answer-briefly", "write-label"):
        user.press("Clone")
        user.describe(name, "A copy to try things on", "Clone")
    user.section("Prompts")
    user.act("translate-note", "Delete")
    user.confirm("Delete")


def manage_projects(user):
    user.section("Tracing")
    user.search("bot")
    for name, description in (("van-helper", "Answers the drivers"), ("recipe-bot", "Another one")):
        user.section("Tracing")
        user.press("New Project")
        user.describe(name, description, "Create")
    user.section("Tracing")
    user.click(user.page.get_by_role("link", name="spring-trial").get_by_role("button").last)
    user.choose("menuitem", "Delete")
    user.confirm("Delete")


def browse(page, url):
    user = User(page, url)
    page.set_default_timeout(180_000)
    look_around(user)
    manage_datasets(user)
    manage_labels(user)
    manage_examples(user)
    manage_prompts(user)
    manage_projects(user)
    user.go(f"/datasets/{node('Dataset', 7)}/examples")  # a bookmark of one that is gone
    user.go("/datasets")


def node(kind, number):
    return b64encode(f"{kind}:{number}".encode()).decode()


def numbered(kind, names, start=1):
    return {name: node(kind, number) for number, name in enumerate(names, start)}


DATASET, LABEL, PROMPT = numbered("Dataset", DATASETS), numbered("DatasetLabel", LABELS), numbered("Prompt", PROMPTS)
EXAMPLE = numbered("DatasetExample", (question for _, examples in DATASETS.values() for question in examples))
PROJECT = numbered("Project", PROJECTS, 2)
CONNECTIONS = ["client:root:__DatasetLabelsTable__datasetLabels_connection"]


def made(data, kind):
    """The first id of a kind in an answer."""
    ids = re.findall(r'"id": "([\w=]+)"', json.dumps(data))
    return next(found for found in ids if b64decode(found).startswith(f"{kind}:".encode()))


def named(word):
    return None if word is None else {"col": "name", "value": word}


def datasets(api, word=None):
    order = {"col": "createdAt", "dir": "desc"}
    return api.ask("DatasetsTableDatasetsQuery", after=None, filter=named(word), first=100, sort=order)


def examples(api, dataset, word=""):
    return api.ask(
        "ExamplesTableQuery", after=None, datasetVersionId=None, filter=word, first=100, splitIds=[], id=dataset
    )


def example(api, key, fails=False):
    api.ask("ExampleDetailsDialogQuery", fails=fails, exampleId=key, datasetVersionId=None)


def prompts(api, word=None):
    return api.ask("PromptsTablePromptsQuery", after=None, filter=named(word), first=100, labelIds=None)


def projects(api, word=""):
    order = {"col": "endTime", "dir": "desc"}
    api.ask("ProjectsPageProjectsQuery", after=None, filter=named(word), first=10, sort=order)


def new_dataset(api, name, description, fails=False):
    data = api.ask("CreateDatasetFormMutation", fails=fails, name=name, description=description, metadata={})
    return fails or made(data, "Dataset")


def edit_dataset(api, key, name, description, fails=False):
    api.ask("EditDatasetFormMutation", fails=fails, datasetId=key, name=name, description=description, metadata={})


def new_label(api, name, description, fails=False):
    label = {"name": name, "description": description, "color": "#33c5e8"}
    data = api.ask("useDatasetLabelMutationsAddLabelMutation", fails=fails, input=label, connections=CONNECTIONS)
    return fails or made(data, "DatasetLabel")


def set_labels(api, dataset, *labels):
    api.ask("DatasetLabelConfigButtonSetLabelsMutation", datasetId=dataset, datasetLabelIds=labels)


def delete_label(api, key):
    api.ask("DeleteDatasetLabelButtonMutation", input={"datasetLabelIds": [key]}, connections=CONNECTIONS)


def new_example(api, dataset, question, answer):
    row = {"input": {"question": question}, "output": {"answer": answer}, "metadata": {}}
    api.ask("AddExampleFromScratchFormMutation", input={"datasetId": dataset, "examples": [row]})


def edit_example(api, dataset, key, question, answer):
    values = {"INPUT": {"question": question}, "OUTPUT": {"answer": answer}, "METADATA": {}}
    changes = [{"replace": {"exampleId": key, "field": field, "value": value}} for field, value in values.items()]
    api.ask("EditExampleFormMutation", input={"datasetId": dataset, "operations": changes})


def delete_example(api, key):
    api.ask("ExampleSelectionToolbarDeleteExamplesMutation", input={"exampleIds": [key]})


def edit_prompt(api, key, description, fails=False):
    changes = {"promptId": key, "description": description, "metadata": {}}
    api.ask("EditPromptButtonPatchPromptMutation", fails=fails, input=changes)


def clone(api, key, name, description, fails=False):
    copy = {"promptId": key, "name": name, "description": description, "metadata": {}}
    data = api.ask("ClonePromptDialogMutation", fails=fails, input=copy)
    return fails or made(data, "Prompt")


def new_project(api, name, description, fails=False):
    colours = {"gradientStartColor": "#3B82F6", "gradientEndColor": "#6366F1"}
    api.ask(
        "NewProjectButtonCreateProjectMutation", fails=fails, input={"name": name, "description": description} | colours
    )


def reads(api):
    for word in ("que", "ing", "banana"):
        datasets(api, word)
    for name in ("recipe-ideas", "greetings", "old-catalogue"):
        api.ask("DatasetPageQuery", id=DATASET[name])
    for name, word in (
        ("recipe-ideas", ""),
        ("fruit-facts", "plum"),
        ("refund-requests", "apples"),
        ("price-checks", ""),
    ):
        examples(api, DATASET[name], word)
    for question in ("When are plums ripe?", "The box was wet", "Hard pears"):
        example(api, EXAMPLE[question])
    api.ask("datasetVersionsLoaderQuery", id=DATASET["refund-requests"])
    api.ask("datasetStore_latestVersionQuery", datasetId=DATASET["delivery-questions"])
    api.ask("DatasetLabelConfigButtonQuery", datasetId=DATASET["greetings"])
    api.ask("SettingsDatasetsPageQuery")
    for word in ("su", "note", "poem"):
        prompts(api, word)
    for name in ("suggest-recipe", "sort-complaint"):
        api.ask("promptLoaderQuery", id=PROMPT[name])
    for word in ("shop", "s"):
        projects(api, word)
    api.ask("projectLoaderQuery", id=PROJECT["depot-search"])


def writes(api):
    api.ask("DatasetPageQuery", id=new_dataset(api, "storage-tips", "How to keep fruit"))
    edit_dataset(api, DATASET["greetings"], "small-talk", "Hellos and goodbyes")
    api.ask("DeleteDatasetDialogMutation", datasetId=DATASET["price-checks"])
    datasets(api)
    delivery = DATASET["delivery-questions"]
    new_example(api, delivery, "On Sundays?", "Never")
    edit_example(api, delivery, EXAMPLE["Can I collect?"], "Can I collect it?", "Until six")
    example(api, EXAMPLE["Can I collect?"])
    delete_example(api, EXAMPLE["When do you deliver?"])
    examples(api, delivery)
    set_labels(api, delivery, LABEL["support"], new_label(api, "short", "One line each"))
    api.ask("DatasetLabelConfigButtonQuery", datasetId=delivery)
    delete_label(api, LABEL["seasonal"])
    api.ask("SettingsDatasetsPageQuery")
    edit_prompt(api, PROMPT["suggest-recipe"], "Suggests a pudding")
    api.ask("promptLoaderQuery", id=PROMPT["suggest-recipe"])
    clone(api, PROMPT["sort-complaint"], "sort-praise", "Picks a kind of thanks")
    api.ask("DeletePromptDialogMutation", promptId=PROMPT["summarise-week"])
    prompts(api)
    new_project(api, "label-printer", "Text for crates")
    projects(api)
    api.ask("ProjectActionMenuDeleteMutation", projectId=PROJECT["recipe-bot"])
    projects(api, "r")


def errors(api):
    api.ask("DatasetPageQuery", fails=True, id=node("Dataset", 41))
    api.ask("datasetVersionsLoaderQuery", id=node("Dataset", 52))
    api.ask("promptLoaderQuery", fails=True, id=node("Prompt", 30))
    example(api, node("DatasetExample", 88), fails=True)
    new_dataset(api, "fruit-facts", "More facts", fails=True)
    new_dataset(api, "pests", "What eats the fruit")
    new_dataset(api, "pests", "What else eats it", fails=True)
    datasets(api, "pests")
    api.ask("DeleteDatasetDialogMutation", datasetId=DATASET["greetings"])
    api.ask("DatasetPageQuery", fails=True, id=DATASET["greetings"])
    api.ask("DeleteDatasetDialogMutation", fails=True, datasetId=DATASET["greetings"])
    new_dataset(api, "greetings", "Begun again")
    new_label(api, "draft", "Unfinished", fails=True)
    delete_label(api, LABEL["draft"])
    new_label(api, "draft", "Unfinished")
    new_label(api, "support", "From the phones", fails=True)
    clone(api, PROMPT["suggest-recipe"], "sort-complaint", "A copy", fails=True)
    api.ask("DeletePromptDialogMutation", promptId=PROMPT["sort-complaint"])
    api.ask("promptLoaderQuery", fails=True, id=PROMPT["sort-complaint"])
    edit_prompt(api, PROMPT["sort-complaint"], "Too late", fails=True)
    prompts(api, "sort")
    new_project(api, "shop-assistant", "A second chat", fails=True)
    new_project(api, "gate-keeper", "Opens the gate")
    new_project(api, "gate-keeper", "Shuts the gate", fails=True)
    projects(api, "gate")


def tasks(api):
    # Start a dataset, fill it, correct it and label it.
    dataset = new_dataset(api, "opening-hours", "When the shop is open")
    new_example(api, dataset, "On Mondays?", "From nine")
    new_example(api, dataset, "At Easter?", "Closed")
    easter = made(examples(api, dataset, "Easter"), "DatasetExample")
    edit_example(api, dataset, easter, "At Easter?", "Until noon")
    examples(api, dataset)
    set_labels(api, dataset, LABEL["draft"])
    datasets(api, "hours")

    # Move an example to another dataset, and retire the first.
    old = made(datasets(api, "old"), "Dataset")
    delete_example(api, made(examples(api, old, "melons"), "DatasetExample"))
    new_example(api, DATASET["fruit-facts"], "Any melons?", "In July")
    edit_dataset(api, old, "retired-catalogue", "Do not use")
    set_labels(api, old, new_label(api, "retired", "Kept for reference"))
    api.ask("DatasetPageQuery", id=old)
    examples(api, DATASET["fruit-facts"], "melons")

    # Replace a prompt with a copy.
    first = made(prompts(api, "week"), "Prompt")
    copy = clone(api, first, "summarise-month", "Sums up a month")
    edit_prompt(api, copy, "Sums up four weeks")
    api.ask("DeletePromptDialogMutation", promptId=first)
    prompts(api, "summarise")
    new_project(api, "monthly-report", "Uses summarise-month")
    projects(api, "report")
