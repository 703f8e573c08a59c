"""Hold exported tools against each provider's own types: `provider_types.py TOOLS.json`. Any misfit raises."""

import json
import sys
import warnings
from pathlib import Path

from anthropic.types import ToolParam
from google.genai import types
from openai.types.chat import ChatCompletionFunctionToolParam
from pydantic import TypeAdapter


def check(exported):
    for key, kind in (("openai", ChatCompletionFunctionToolParam), ("anthropic", ToolParam)):
        assert TypeAdapter(list[kind]).validate_python(exported[key], strict=True) == exported[key]
    for tool in types.GenerateContentConfig(tools=exported["gemini"]).tools:
        (declaration,) = tool.function_declarations
        schema = declaration.parameters_json_schema
        types.FunctionDeclaration(name=declaration.name, parameters=schema)
        # This is how the SDK reads the tools of an MCP server.
        types.Schema.from_json_schema(json_schema=types.JSONSchema(**schema), raise_error_on_unsupported_field=True)


if __name__ == "__main__":
    warnings.simplefilter("error")  # Gemini's types only warn of a `type` that they do not know.
    catalogs = json.loads(Path(sys.argv[1]).read_bytes())
    for catalog in catalogs:
        check(catalog)
    print(sum(len(catalog["gemini"]) for catalog in catalogs))
