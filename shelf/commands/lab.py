"""`shelf lab`: make or update a working folder, then open JupyterLab on the first lesson."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from shelf.bundled import PACKAGE
from shelf.commands import init
from shelf.course import workspace
from shelf.course.doctor import use_our_kernel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, help="your working folder (default: here, or ./workbook)")
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 8888)")
    parser.epilog = "Other options, such as --no-browser, go to JupyterLab. Write their values as --name=value."
    parser.set_defaults(passed_on=[])


def run(args: argparse.Namespace) -> int:
    folder = args.folder or workspace.default_folder()
    init.prepare(folder)
    use_our_kernel()
    programs = str(Path(sys.executable).parent)  # So that `shelf` works in JupyterLab, with no environment activated.
    os.environ["PATH"] = os.pathsep.join([programs, os.environ.get("PATH", os.defpath)])
    from jupyterlab.labapp import LabApp

    options = [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{workspace.FIRST_LESSON}",
        f"--LabApp.app_settings_dir={PACKAGE / 'course' / 'lab_settings'}",
        "--allow-root",  # In a container, everyone is root.
        *([] if args.port is None else [f"--port={args.port}"]),
    ]
    if os.name == "posix":  # Left to choose, Jupyter may open a login shell, which sets PATH afresh.
        options.append(f"--ServerApp.terminado_settings=shell_command={shlex.quote(os.environ.get('SHELL') or 'sh')}")
    LabApp.launch_instance([*options, *args.passed_on])
    return 0
