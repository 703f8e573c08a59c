"""boto3 on IAM, which speaks the AWS query protocol: forms in, XML out. It runs in the virtualenv that has moto."""

import json
import re
import sys

import boto3
from botocore.exceptions import ClientError

script, url = sys.argv[1:]
iam = boto3.client(
    "iam", endpoint_url=url, region_name="us-east-1", aws_access_key_id="test", aws_secret_access_key="test"
)


def step(call, **arguments):
    try:
        outcome = call(**arguments)
    except ClientError as error:
        outcome = {"raised": type(error).__name__, **error.response["Error"]}
    outcome.pop("ResponseMetadata", None)
    print(re.sub(r'(?<="UserId": ")\w+', "RANDOM", json.dumps(outcome, default=str)))


if script == "seed":
    for name in ("amara", "bruno", "chen", "dilys", "emeka"):
        step(iam.create_user, UserName=name, Path="/staff/")
elif script == "record":
    step(iam.list_users)
    for name in ("amara", "chen", "nobody"):
        step(iam.get_user, UserName=name)
    for name, path in (("farid", "/guests/"), ("greta", "/staff/"), ("hana", "/bots/")):
        step(iam.create_user, UserName=name, Path=path)
        step(iam.get_user, UserName=name)
    step(iam.create_user, UserName="bruno", Path="/staff/")
    step(iam.list_users)
    for name in ("dilys", "greta"):
        step(iam.delete_user, UserName=name)
        step(iam.get_user, UserName=name)
        step(iam.list_users)
    step(iam.delete_user, UserName="nobody")
else:
    step(iam.get_user, UserName="emeka")
    step(iam.create_user, UserName="ivo", Path="/visitors/")
    step(iam.create_user, UserName="amara", Path="/staff/")
    step(iam.delete_user, UserName="bruno")
    step(iam.get_user, UserName="bruno")
    step(iam.get_user, UserName="ivo")
    step(iam.list_users)
    for name in ("amara", "chen", "dilys", "emeka"):
        step(iam.delete_user, UserName=name)
    step(iam.list_users)
    step(iam.delete_user, UserName="ivo")
    step(iam.list_users)
