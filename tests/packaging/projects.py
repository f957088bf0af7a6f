"""What the tests that build projects outside the checkout share."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
EXAMPLES = ROOT / "docs" / "examples"


def blocks_for(page, test_file):
    """The blocks of a page of the manual that are marked as run by that file."""
    pattern = rf"^<!-- run by tests/packaging/{Path(test_file).name} -->\n```\w+\n(.*?)^```$"
    return re.findall(pattern, (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def shell(script, folder, **variables):
    """Runs a script that sees `variables`, and returns its output."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(
        ["bash", "-e", "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, script + result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def compile_commands(build, part_of_path):
    entries = json.loads((build / "compile_commands.json").read_text())
    return [shlex.split(entry["command"]) for entry in entries if part_of_path in entry["file"]]


def check_resume(program):
    """A run that is stopped and resumed in a new process equals an unbroken one."""
    folder = program.parent
    unbroken = shell(f"./{program.name} unbroken.json", folder)
    assert unbroken.startswith("energy ")
    assert shell(f"./{program.name} stopped.json 2222", folder) == ""
    assert json.loads((folder / "stopped.json").read_text())["user"]["step"] == 2000
    assert shell(f"./{program.name} stopped.json 2>&1", folder) == (
        "resumed at step 2000\n" + unbroken
    )
    shell("cmp unbroken.json stopped.json && rm unbroken.json stopped.json", folder)


def needed_libraries(path):
    return re.findall(r"NEEDED +(\S+)", shell(f"objdump -p {path.name}", path.parent))


def standard_of(build, source):
    (command,) = compile_commands(build, source)
    return [word for word in command if word.startswith("-std=")][-1]


def commit(folder):
    identity = "-c user.name=test -c user.email=test@example.invalid"
    shell(f"git init -q && git add . && git {identity} commit -q -m Copy", folder)


def commit_working_tree(folder):
    """Makes a repository of the checkout's files as they are now."""
    for name in shell("git ls-files -z -co --exclude-standard", ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    commit(folder)
