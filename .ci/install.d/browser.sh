# A browser, with a screen and a keyboard.
if ! { command -v chromium && command -v Xvfb && command -v xdotool; } >/dev/null; then
    as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium xvfb xdotool
fi
