"""`codegate mcp`."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from codegate.cli.options import add_model_flags, max_seconds_variable, options_from
from codegate.core.errors import UsageError
from codegate.core.system import shell_command

_SDK = "mcp>=2,<3"


def configure(parser: argparse.ArgumentParser) -> None:
    folder = "the project of a call that names none (default: this folder)"
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help=folder)
    add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.folder.is_dir():
        raise UsageError(f"{arguments.folder} is not a folder; name the project to serve")
    options = options_from(arguments, max_seconds=max_seconds_variable())
    try:
        from codegate.mcp_server.server import serve
    except ImportError as error:
        raise UsageError(f"this needs the `mcp` extra ({error}); install it with: {installer()}") from None
    serve(arguments.folder.resolve(), options)
    return 0


def installer() -> str:
    """Only the SDK is named, because `codegate` on PyPI is another project."""
    if (Path(sys.prefix) / "pipx_metadata.json").exists():
        return shell_command(["pipx", "inject", Path(sys.prefix).name, _SDK])
    if find_spec("pip"):
        return shell_command([sys.executable, "-m", "pip", "install", _SDK])
    return shell_command(["uv", "pip", "install", "--python", sys.executable, _SDK])
