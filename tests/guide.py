"""Running the guide's commands as they stand."""

import re
import shlex
import sys
from pathlib import Path

from tests.helpers import ROOT, run, succeeds

CASES, IN_PRODUCTION = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8").split("## In production")
FILE = re.compile(r"cat > (?P<name>\S+) <<EOF\n(?P<content>.*?)EOF\n", re.DOTALL)


def run_shell_blocks(markdown):
    """Write the files and run the commands; ours in this process, which spares each its start."""
    script = "".join(re.findall(r"```sh\n(.*?)```", markdown, re.DOTALL))
    for file in FILE.finditer(script):
        Path(file["name"]).write_text(file["content"])
    for line in FILE.sub("", script).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "python":
            run(sys.executable, *arguments)
        elif arguments[:1] == ["compare"]:
            printed = succeeds(*arguments, "--jobs", 1, *([] if "--register" in arguments else ["--no-track"])).out
            Path(arguments[arguments.index("--out") + 1], "terminal.txt").write_text(printed)
        elif arguments[:1] in (["predict"], ["evaluate"]):
            succeeds(*arguments)
        elif arguments[:1] == ["export"]:
            Path("exported.sql").write_text(succeeds(*arguments).out)
