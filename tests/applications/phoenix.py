"""Arize Phoenix on SQLite, with 7 datasets, 19 examples, 4 dataset labels, 6 prompts and 5 projects."""

from tests.applications.operations import GraphApplication
from tests.support.ports import free_port

DATASETS = {  # a description, and questions with their answers
    "fruit-facts": (
        "Questions about fruit",
        {"Is a quince sweet?": "Only cooked", "When are plums ripe?": "August", "Do pears keep?": "For weeks",
         "What is a damson?": "A small plum"},
    ),
    "delivery-questions": (
        "What customers ask about vans",
        {"When do you deliver?": "Each morning", "Can I collect?": "At the depot", "Is it free?": "Over 30 euros"},
    ),
    "refund-requests": (
        "Complaints and our replies",
        {"The box was wet": "We send another", "Two apples were bad": "We refund them", "It came late": "Sorry"},
    ),
    "recipe-ideas": (
        "What to cook with a box",
        {"Too many plums": "Make jam", "Soft apples": "Make crumble", "Hard pears": "Poach them"},
    ),
    "price-checks": ("Questions about prices", {"A crate of apples": "18 euros", "A punnet of cherries": "4 euros"}),
    "greetings": ("Small talk", {"Hello": "Good morning", "Thanks": "You are welcome"}),
    "old-catalogue": ("Last year's fruit", {"Any figs?": "Sold out", "Any melons?": "In July"}),
}  # fmt: skip
LABELS = {"golden": "Checked twice", "draft": "Not checked yet", "support": "From the help desk", "seasonal": "Expires"}
PROMPTS = {
    "answer-question": ("Answers a customer", "Answer briefly: {{question}}"),
    "sort-complaint": ("Picks a kind of complaint", "Is this about delivery or quality? {{text}}"),
    "suggest-recipe": ("Suggests a dish", "Name a dish made of {{fruit}}"),
    "write-label": ("Writes a crate's label", "Describe {{fruit}} in five words"),
    "translate-note": ("Translates for drivers", "Put this in Portuguese: {{note}}"),
    "summarise-week": ("Sums up the orders", "Summarise these orders: {{orders}}"),
}
PROJECTS = {
    "shop-assistant": "The chat on the shop",
    "recipe-bot": "Suggestions by mail",
    "depot-search": "Search for packers",
    "spring-trial": "Finished in May",
}
NEW_LABEL = "mutation ($input: CreateDatasetLabelInput!) { createDatasetLabel(input: $input) { __typename } }"


class Phoenix(GraphApplication):
    program = "phoenix"
    install = (
        "python -m venv $TOOLS/phoenix && "
        "$TOOLS/phoenix/bin/pip install arize-phoenix==20.26.1 opentelemetry-sdk==1.44.0"
    )
    usual_port = 6006
    health = "/healthz"

    def command(self):
        return ["serve"]

    def environment(self):
        return super().environment() | {
            "PHOENIX_HOST": "127.0.0.1",
            "PHOENIX_PORT": str(self.port),
            "PHOENIX_GRPC_PORT": str(free_port()),
            "PHOENIX_WORKING_DIR": str(self.data),
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
            "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
            "PHOENIX_ENABLE_MCP_SERVER": "false",
        }

    def seed(self, api):
        for name, (description, examples) in DATASETS.items():
            inputs = [{"question": question} for question in examples]
            outputs = [{"answer": answer} for answer in examples.values()]
            body = {"action": "create", "name": name, "description": description, "inputs": inputs, "outputs": outputs}
            api.post("/v1/datasets/upload?sync=true", body)
        for name, description in LABELS.items():
            label = {"name": name, "description": description, "color": "#33c5e8"}
            assert "errors" not in api.post("/graphql", {"query": NEW_LABEL, "variables": {"input": label}})
        for name, (description, text) in PROMPTS.items():
            version = {
                "model_provider": "OPENAI",
                "model_name": "gpt-4o-mini",
                "template": {"type": "chat", "messages": [{"role": "user", "content": text}]},
                "template_type": "CHAT",
                "template_format": "MUSTACHE",
                "invocation_parameters": {"type": "openai", "openai": {}},
            }
            api.post("/v1/prompts", {"prompt": {"name": name, "description": description}, "version": version})
        for name, description in PROJECTS.items():
            api.post("/v1/projects", {"name": name, "description": description})
