# Real applications for the integration tests, and a browser with a screen and a keyboard.
if ! { command -v chromium && command -v Xvfb && command -v xdotool; } >/dev/null; then
    as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium xvfb xdotool
fi

if [ ! -x "$TOOLS/applications/bin/meilisearch" ]; then
    micromamba create --yes --quiet --prefix "$TOOLS/applications" --channel conda-forge \
        gitea=1.25.5 mailpit=1.30.1 meilisearch=1.5.1
fi

python3 -m venv "$TOOLS/python-applications"
"$TOOLS/python-applications/bin/pip" install --quiet jupyterlab==4.7.0 jupyter-server==2.21.3 kinto==26.5.0
