"""Checks an installed copy that has no extras: python -m tests.installed PATH/TO/selectai-tui"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from selectai_tui import __version__
from tests.standin import StandIn
from tests.terminal import Terminal


def check(command):
    # On a slow line, a step that waits for the wrong thing fails every time.
    with tempfile.TemporaryDirectory() as home, StandIn(latency=0.08) as database:
        os.chdir(home)
        env = {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        assert __version__ in subprocess.check_output([command, "--version"], env=env, text=True)
        with Terminal("--local", command=[command], env=env) as terminal:
            terminal.see("[local]")
        with Terminal(command=[command], env=env | database.environment) as terminal:
            terminal.see("GENAI")
            terminal.send("My dog is called Biscuit.\r")
            terminal.see("echo: My dog is called Biscuit.")
            terminal.send("What is my dog called?\r")
            terminal.see("Your dog is called Biscuit")
            terminal.send("\x10Choose the theme\r")
            terminal.see("high-contrast")
            terminal.send("\x11")
            assert terminal.finish() == 0
    print(f"{command} works.")


if __name__ == "__main__":
    check(str(Path(sys.argv[1]).absolute()))
