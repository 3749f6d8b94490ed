"""`codegate lsp`."""

import argparse

from codegate.cli.options import add_model_flags, options_from
from codegate.core.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")
    add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.no_cache:
        raise UsageError("lsp cannot take --no-cache: each save would send the whole change again")
    options = options_from(arguments)
    from codegate.lsp.server import serve

    serve(options)
    return 0
