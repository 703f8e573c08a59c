# Each framework gets a virtualenv with reapipe in it: verifiers pins mcp 2.0.0 and an older openai than Inspect AI takes,
# and OpenEnv needs mcp 1.x. verifiers runs its harness with uv.
export INSPECT_VENV="$TOOLS/inspect" OPENENV_VENV="$TOOLS/openenv" RAY_VENV="$TOOLS/ray" VERIFIERS_VENV="$TOOLS/verifiers"
install_into "$INSPECT_VENV" --editable '.[inspect]' inspect-ai==0.3.298
install_into "$OPENENV_VENV" openenv==0.10.0
install_into "$OPENENV_VENV" --no-deps --editable .
install_into "$RAY_VENV" --editable '.[ray]' ray==2.61.0 --compile-bytecode  # A node gives its agent 15 seconds to start.
install_into "$VERIFIERS_VENV" --editable '.[verifiers]' verifiers==0.4.0 uv
