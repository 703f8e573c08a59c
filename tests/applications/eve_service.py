"""A fruit market's API in Eve: python eve_service.py PORT MONGODB_PORT"""

import sys

from eve import Eve


def text(**rules):
    return {"type": "string", **rules}


def link(resource):
    return {"type": "objectid", "required": True, "data_relation": {"resource": resource, "embeddable": True}}


SCHEMAS = {
    "growers": {
        "name": text(required=True, unique=True, minlength=2),
        "region": text(allowed=["north", "south", "east", "west"]),
        "organic": {"type": "boolean", "default": False},
    },
    "products": {
        "name": text(required=True, unique=True),
        "grower": link("growers"),
        "price": {"type": "number", "required": True, "min": 0},
        "stock": {"type": "integer", "min": 0, "default": 0},
        "tags": {"type": "list", "schema": text(), "default": []},
    },
    "shops": {
        "name": text(required=True, unique=True),
        "address": {"type": "dict", "schema": {"street": text(), "town": text(required=True)}},
    },
    "orders": {
        "shop": link("shops"),
        "product": link("products"),
        "crates": {"type": "integer", "required": True, "min": 1},
        "status": text(allowed=["open", "packed", "delivered"], default="open"),
    },
    "reviews": {
        "product": link("products"),
        "stars": {"type": "integer", "required": True, "min": 1, "max": 5},
        "comment": text(),
    },
}

if __name__ == "__main__":
    port, database_port = sys.argv[1:]
    settings = {
        "MONGO_URI": f"mongodb://127.0.0.1:{database_port}/market",
        "RESOURCE_METHODS": ["GET", "POST"],
        "ITEM_METHODS": ["GET", "PATCH", "PUT", "DELETE"],
        "DOMAIN": {name: {"schema": schema} for name, schema in SCHEMAS.items()},
    }
    Eve(settings=settings).run("127.0.0.1", int(port))
