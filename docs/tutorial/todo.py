"""The tutorial's application: a to-do list in memory. Run it with `python todo.py PORT`."""

import itertools
import sys
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

TITLES = ["Buy ink", "Call the printer", "Pay the rent", "Water the fern", "Book a van", "Renew the domain"]
todos = {n: {"id": n, "title": title, "done": n % 3 == 0} for n, title in enumerate(TITLES, 1)}
ids = itertools.count(len(todos) + 1)


async def collection(request):
    if request.method == "GET":
        done = request.query_params.get("done")
        return JSONResponse([todo for todo in todos.values() if done in (None, str(todo["done"]).lower())])
    if not (title := (await request.json()).get("title")):
        return JSONResponse({"error": "A title is required."}, 422)
    todo = {"id": next(ids), "title": title, "done": False}
    todos[todo["id"]] = todo
    return JSONResponse(todo, 201)


async def item(request):
    if not (todo := todos.get(request.path_params["id"])):
        return JSONResponse({"error": "No such to-do."}, 404)
    if request.method == "DELETE":
        del todos[todo["id"]]
        return Response(status_code=204)
    if request.method == "PATCH":
        todo |= {name: value for name, value in (await request.json()).items() if name in ("title", "done")}
    return JSONResponse(todo)


routes = [
    Route("/", lambda request: FileResponse(Path(__file__).with_name("todo.html"))),
    Route("/todos", collection, methods=["GET", "POST"]),
    Route("/todos/{id:int}", item, methods=["GET", "PATCH", "DELETE"]),
]
uvicorn.run(Starlette(routes=routes), port=int(sys.argv[1]), access_log=False)
