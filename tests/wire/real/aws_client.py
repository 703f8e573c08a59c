"""boto3 on Glue's catalogue, which speaks the AWS JSON protocol. It runs in the virtualenv that has moto."""

import json
import sys

import boto3
from botocore.exceptions import ClientError

script, url = sys.argv[1:]
glue = boto3.client(
    "glue", endpoint_url=url, region_name="eu-west-1", aws_access_key_id="test", aws_secret_access_key="test"
)


def step(call, **arguments):
    try:
        outcome = call(**arguments)
    except ClientError as error:
        outcome = {"raised": type(error).__name__, **error.response["Error"]}
    outcome.pop("ResponseMetadata", None)
    print(json.dumps(outcome, default=str))


def database(name, description):
    return {"Name": name, "Description": description}


if script == "seed":
    for name in ("sales", "stock", "staff", "audit", "leads"):
        step(glue.create_database, DatabaseInput=database(name, f"All about {name}"))
elif script == "record":
    step(glue.get_databases)
    for name in ("sales", "staff", "nothing"):
        step(glue.get_database, Name=name)
    for name, text in (("orders", "What was bought"), ("returns", "What came back")):
        step(glue.create_database, DatabaseInput=database(name, text))
        step(glue.get_database, Name=name)
    step(glue.create_database, DatabaseInput=database("stock", "Again"))
    for name, text in (("stock", "On the shelves"), ("orders", "Paid for")):
        step(glue.update_database, Name=name, DatabaseInput=database(name, text))
        step(glue.get_database, Name=name)
    step(glue.get_databases)
    for name in ("audit", "returns"):
        step(glue.delete_database, Name=name)
        step(glue.get_database, Name=name)
        step(glue.get_databases)
else:
    step(glue.get_database, Name="leads")
    step(glue.create_database, DatabaseInput=database("visits", "Who came by"))
    step(glue.create_database, DatabaseInput=database("sales", "Twice"))
    step(glue.update_database, Name="staff", DatabaseInput=database("staff", "Who works here"))
    step(glue.delete_database, Name="stock")
    step(glue.get_database, Name="stock")
    step(glue.get_database, Name="visits")
    step(glue.get_databases)
