# TRL, in a virtualenv of its own. The tests download their model into it.
export TRL_VENV="$TOOLS/trl"
python3 -m venv "$TRL_VENV"
"$TRL_VENV/bin/pip" install --quiet torch==2.13.0
"$TRL_VENV/bin/pip" install --quiet --editable '.[trl]' trl==1.21.0 transformers==5.27.1 datasets==5.2.0
