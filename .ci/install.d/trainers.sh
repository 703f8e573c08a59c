# verifiers pins an older mcp 2.x, so it shares a virtualenv with a second install of reapipe, Inspect AI and Ray.
# OpenEnv needs mcp 1.x, so its virtualenv gets reapipe without dependencies. verifiers runs its harness with uv.
python3 -m venv "$TOOLS/uv"
"$TOOLS/uv/bin/pip" install --quiet uv
export TRAINERS_VENV="$TOOLS/trainers" OPENENV_VENV="$TOOLS/openenv"
(
    export PATH="$TOOLS/uv/bin:$PATH"
    for venv in "$TRAINERS_VENV" "$OPENENV_VENV"; do
        [ -d "$venv" ] || uv venv --quiet --python "$(command -v python3)" "$venv"
    done
    uv pip install --quiet --python "$TRAINERS_VENV" --editable '.[inspect,ray,verifiers]' \
        inspect-ai==0.3.298 ray==2.61.0 verifiers==0.4.0 uv
    uv pip install --quiet --python "$OPENENV_VENV" openenv==0.10.0
    uv pip install --quiet --python "$OPENENV_VENV" --no-deps --editable .
)
