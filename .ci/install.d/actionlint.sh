# actionlint checks the workflow in docs/ci.md.
if [ ! -x "$TOOLS/actionlint/bin/actionlint" ]; then
    micromamba create --yes --quiet --prefix "$TOOLS/actionlint" --channel conda-forge actionlint
fi
export ACTIONLINT="$TOOLS/actionlint/bin/actionlint"
