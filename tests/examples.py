"""The examples in the README and the reference, and the files that they expect."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMANDS_PAGE = ROOT / "book" / "reference" / "commands.md"
# In the order of the contents, since each page's examples use the files that earlier ones wrote.
_LISTED = re.findall(r"book/reference/commands\S*", (ROOT / "_toc.yml").read_text("utf-8"))
COMMAND_PAGES = [ROOT / f"{name}.md" for name in _LISTED]
PAGES = [ROOT / "README.md", *sorted(COMMANDS_PAGE.parent.rglob("*.md"))]


def blocks(page):
    """The (language, code) of each fenced block of Python or shell."""
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [block for block in found if block[0] in ("python", "sh", "bash")]


def shell_lines(code):
    """A block's commands, with continued lines joined and comments dropped."""
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in code.replace("\\\n", " ").splitlines())
    return [line.strip() for line in lines if line.strip()]


def runs_offline(line):
    """Whether a line calls a command of ours that neither installs nor downloads."""
    command = re.search(r"(?:^|\| *|=\S+ )alignlib (\S+)", line)
    return bool(command) and (command[1] != "data" or "--list" in line)


def run_shell(line, folder, programs, environment=os.environ):
    """Run a line in a folder, with the programs of another folder first on the PATH."""
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        cwd=folder,
        env={**environment, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    # 141 is a command whose reader, such as head, has left.
    assert done.returncode in (0, 141), f"{line}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    return done.stdout
