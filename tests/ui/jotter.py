"""A small single-page application with the habits of large ones, and the second host that it loads a style from."""

import base64
import hashlib
import json
import time
from contextlib import contextmanager

from tests.support.loopback_server import serving
from tests.support.recording import Notes

PASSWORD, SIGNATURE, SESSION = (
    "Quince-orchard-77",
    "Vx3kQ9mZr7Tb2LwYp5NcH8sJd4Gf6AeU1oRiKt0BqWn",
    "s9Xk2LmQ7vRt4WzB8nYc",
)
TITLES = ["Water the plants", "Oil the gate", "Order seeds", "Mend the hose"]
PAGE = """<!doctype html><html><head><meta charset=utf-8><title>Jotter</title>
<meta http-equiv=Content-Security-Policy content="script-src 'self'">
<link rel=stylesheet href="{cdn}/theme.css"><script defer src="/static/js/main.js" integrity="{digest}"></script></head>
<body><main></main><a href="{cdn}/help" target=_blank>Help</a></body></html>"""
MAIN = """
const chunk = e => "static/js/" + e + "." + {41: "77aa", 52: "c09b"}[e] + ".js";
const main = document.querySelector("main"), token = () => JSON.parse(localStorage.getItem("access_token"));
const call = (method, path, body) => fetch("ORIGIN/api" + path, {
  method, body: JSON.stringify(body), headers: {"Content-Type": "application/json", Authorization: "Bearer " + token()},
}).then(answer => answer.status == 204 ? null : answer.json());
const claims = () => JSON.parse(atob(token().split(".")[1]));

async function show() {
  if (!token() || claims().exp * 1000 < Date.now()) {
    main.innerHTML = "<input type=password><button>Sign in</button>";
    main.querySelector("button").onclick = async () => {
      const {access} = await call("POST", "/login", {user: "mara", password: main.querySelector("input").value});
      localStorage.setItem("access_token", JSON.stringify(access));
      show();
    };
  } else if (location.pathname == "/settings") {
    document.head.append(Object.assign(document.createElement("script"), {src: "/" + chunk(41)}));
  } else if (location.pathname != "/") {
    main.innerHTML = `<h1>${(await call("GET", location.pathname)).title}</h1>`;
  } else {
    const notes = await call("GET", "/notes");
    const items = notes.map(note => `<li><span>${note.title}</span><button value=${note.id}>Remove</button>`);
    main.innerHTML = `<h1>Hello ${claims().name}</h1><ul>${items.join("")}</ul><input><button id=add>Add</button>`;
    add.onclick = () => call("POST", "/notes", {title: main.querySelector("input").value}).then(show);
    for (const button of main.querySelectorAll("li button")) {
      button.onclick = () => call("DELETE", "/notes/" + button.value).then(show);
    }
  }
}
show();
"""
STYLE = "h1 { color: rgb(1, 2, 3) } @font-face { font-family: unused; src: url(unused.woff2) }"


class Jotter(Notes):
    def answer(self):
        script = MAIN.replace("ORIGIN", self.server.url)
        digest = "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        match self.path.split("/")[1:]:
            case ["api", "login"]:
                self.rfile.read(int(self.headers["Content-Length"]))
                claims = json.dumps({"name": "Mara", "sid": SESSION, "exp": int(time.time()) + 60}).encode()
                payload = base64.urlsafe_b64encode(claims).decode().rstrip("=")
                self.send(200, {"access": f"eyJhbGciOiJIUzI1NiJ9.{payload}.{SIGNATURE}", "user_name": "mara"})
            case ["api", *_]:
                super().answer()
            case ["static", "js", "main.js"]:
                self.send(200, script, "text/javascript")
            case ["static", "js", "41.77aa.js"]:
                self.send(200, "main.innerHTML = '<h1>Settings</h1>'", "text/javascript")
            case _:
                self.send(200, PAGE.format(cdn=self.server.cdn.url, digest=digest), "text/html")

    do_GET = do_POST = do_DELETE = answer


class Cdn(Notes):
    def answer(self):
        self.server.seen.append(self.path)
        self.send(200, *((STYLE, "text/css") if self.path == "/theme.css" else (b"wOF2\x00", "font/woff2")))

    do_GET = do_POST = answer


@contextmanager
def cdn_host():
    with serving(Cdn) as server:
        server.seen = []
        yield server


@contextmanager
def jotter(cdn):
    with serving(Jotter) as server:
        server.cdn, server.seen = cdn, []
        server.notes = {str(key): {"id": key, "title": title} for key, title in enumerate(TITLES, 41)}
        yield server


def scenario(url):
    def add(title):
        return [{"action": "fill", "locator": "main input", "value": title}, {"action": "click", "locator": "#add"}]

    removals = [{"action": "click", "locator": f"button[value='{key}']"} for key in (42, 45)]
    return {
        "start_url": url,
        "secrets": [{"secret_id": "password", "environment_variable": "JOTTER_PASSWORD"}],
        "actions": [
            {"action": "fill", "locator": "input[type=password]", "value": "${password}"},
            {"action": "click", "locator": "main button", "awaits": "GET /api/notes"},
            {"action": "goto", "destination": "/notes/41", "awaits": "GET /api/notes/41"},
            {"action": "goto", "destination": "/notes/42", "awaits": "GET /api/notes/42"},
            {"action": "goto", "destination": "/", "awaits": "GET /api/notes"},
            *add("Rake the leaves"),
            *add("Prune the pear"),
            *removals,
        ],
    }
