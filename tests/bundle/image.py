"""Carry out a bundle's Dockerfile without Docker: a folder stands for the image, and a virtualenv for its Python."""

import json
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.processes import run, virtualenv


@dataclass
class Image:
    root: Path
    programs: Path
    env: dict = field(default_factory=dict)
    users: list = field(default_factory=list)
    user: str = "root"
    command: list = field(default_factory=list)

    def inside(self, word):
        return str(self.root) + word if word.startswith("/") else word

    def program(self, words):
        return [str(self.programs / words[0]), *map(self.inside, words[1:])]


def instructions(dockerfile):
    return re.findall(r"^([^#\s]\S*) ?(.*)$", dockerfile, re.MULTILINE)


def build_image(context, root):
    image = Image(root, virtualenv(root / "python"))
    for keyword, rest in instructions((context / "Dockerfile").read_text()):
        match keyword:
            case "COPY":
                *sources, target = [word for word in rest.split() if not word.startswith("--")]
                Path(image.inside(target)).mkdir(exist_ok=True)
                for source in sources:
                    shutil.copy(context / source, image.inside(target))
            case "RUN":
                for command in rest.split(" && "):
                    _run(image, shlex.split(command))
            case "ENV":
                image.env |= dict(word.split("=") for word in rest.split())
            case "USER":
                image.user = rest
            case "CMD":
                image.command = image.program(json.loads(rest))
            case _:
                assert keyword in ("FROM", "EXPOSE"), f"cannot carry out {keyword}"
    return image


def _run(image, words):
    """Accounts belong to the whole machine, so those are noted and not made."""
    match words:
        case ["useradd", *_, user]:
            image.users.append(user)
        case ["install", "--directory", "--owner", user, folder]:
            assert user in image.users
            Path(image.inside(folder)).mkdir()
        case _:
            run(*image.program(words), cwd=image.root)
