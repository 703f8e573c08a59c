# The agentenv framework needs mcp 1.x, so it gets a virtualenv of its own. Its gateway imports psycopg2.
python3 -m venv "$TOOLS/agentenv"
install_into "$TOOLS/agentenv" --compile-bytecode agentenv-framework==0.9.1364 psycopg2-binary
export AGENTENV_VENV="$TOOLS/agentenv"
