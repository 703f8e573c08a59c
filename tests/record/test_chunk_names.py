"""The names of a front end's other files, in the forms that bundlers write."""

import pytest

from reapipe.record.chunk_names import named_in_script, named_in_style
from tests.applications.application import tools
from tests.support.needs import need

SCRIPTS = {
    "webpack 5": (
        'n.u=e=>"static/js/"+({7:"editor"}[e]||e)+"."+{7:"1f3a",2e3:"c09b"}[e]+".chunk.js",'
        'n.miniCssF=function(e){return"static/css/"+e+"."+{7:"77aa"}[e]+".chunk.css"}',
        [
            "/app/static/js/editor.1f3a.chunk.js",
            "/app/static/js/2000.c09b.chunk.js",
            "/app/static/css/7.77aa.chunk.css",
        ],
    ),
    "webpack 4": (
        'i.src=function(e){return a.p+"js/"+({}[e]||e)+"."+{"chunk-2d0":"9e1c"}[e]+".js"}(e)',
        ["/app/static/js/chunk-2d0.9e1c.js"],
    ),
    "Next.js": (
        'r.u=e=>88===e?"static/chunks/"+e+"-5be1.js":9===e?"work.4d2f.js":"static/chunks/"+e+"."+({12:"ab01"})[e]+".js"',
        ["/app/work.4d2f.js", "/app/static/chunks/88-5be1.js", "/app/static/chunks/12.ab01.js"],
    ),
    "Vite": (
        'const d=["static/js/Edit-Bx1.css"];import("./Edit-CkQz.js");new URL("/logo.svg",x);say("index.js")',
        ["/app/static/js/Edit-Bx1.css", "/app/static/js/Edit-CkQz.js", "/logo.svg"],
    ),
}


@pytest.mark.parametrize(("script", "paths"), SCRIPTS.values(), ids=SCRIPTS)
def test_a_script_s_chunks(script, paths):
    named = named_in_script(script, "http://app.test/app/static/js/main.js")
    assert [url.removeprefix("http://app.test") for url in named] == paths


def test_a_name_that_is_no_url_leads_nowhere():
    assert not any(named_in_script('load("//[host]/embed.js")', "http://app.test/main.js"))
    assert not any(named_in_style("a{src:url(http://[host]/a.png)}", "http://app.test/main.css"))


def test_a_style_s_fonts_and_imports():
    style = '@import "more.css"; a{src:url(../fonts/a.woff2?v=1),url("data:font/woff;base64,AA"),url(#id)}'
    named = named_in_style(style, "http://app.test/css/main.css")
    assert list(named) == ["http://app.test/css/more.css", "http://app.test/fonts/a.woff2?v=1"]


@pytest.mark.integration
@pytest.mark.live
@pytest.mark.parametrize("pattern", ["mlflow/lib/*/site-packages/mlflow/server/js/build", "n8n/*/n8n-editor-ui/dist"])
def test_nearly_every_chunk_of_a_real_front_end_is_reached_from_its_page(pattern):
    root = need(next(tools().glob(pattern), None), f"{pattern} is not installed: see .ci/full")
    shipped = {
        f"http://app.test/{path.relative_to(root)}": path for path in root.rglob("*") if path.suffix in (".js", ".css")
    }
    page = (root / "index.html").read_text()
    reached = [url for url, path in shipped.items() if path.name in page]
    for url in reached:
        read = named_in_script if url.endswith(".js") else named_in_style
        reached += {*read(shipped[url].read_text(errors="replace"), url)} & shipped.keys() - {*reached}
    print(f"{len(reached)} of {len(shipped)}")
    assert len(reached) > 0.95 * len(shipped)
