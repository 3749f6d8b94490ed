"""The flags and environment variables that the reviewing commands share."""

import argparse
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from codegate.cli.messages import program
from codegate.core.errors import UsageError
from codegate.core.finding import LENSES
from codegate.report.formats import FORMATS
from codegate.session import Options
from codegate.syntax.languages import LANGUAGES


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--provider", metavar="NAME", help="the provider to use instead of the config's")
    add("--model", metavar="NAME", help="the model to use instead of the config's")
    add("--lens", metavar="NAME", choices=LENSES, action="append", help="use only this lens; may be repeated")
    add("--lang", metavar="NAME", choices=LANGUAGES, action="append", help="only files in this programming language")
    add("--agent", action="store_true", help="let the model look around the project before it answers")
    add("--no-model", action="store_true", help="run only the secret scan, the structural rules and the analysers")
    add("--no-cache", action="store_true", help="neither use nor keep earlier answers")
    add("--config", metavar="FILE", type=Path, help="read this file instead of the project's config")


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=FORMATS, default="text", help="what goes to stdout (default: text)")
    add("--output", metavar="FILE", type=Path, help="write that to a file instead")
    add("--dry-run", action="store_true", help="show the plan, the tokens and the exact text, and send nothing")


def options_from(arguments: argparse.Namespace, **more: Any) -> Options:
    return Options(
        provider=arguments.provider,
        model=arguments.model,
        lenses=arguments.lens or (),
        languages=arguments.lang or (),
        agent=arguments.agent,
        warm_up=not getattr(arguments, "dry_run", False),
        no_model=arguments.no_model or no_model_variable(),
        no_cache=arguments.no_cache,
        config_file=arguments.config,
        program=program(),
        **more,
    )


def no_model_variable() -> bool:
    value = os.environ.get("CODEGATE_NO_MODEL", "").strip().lower()
    if value not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise UsageError(f"CODEGATE_NO_MODEL is {value!r}; set it to 1 or 0")
    return value in ("1", "true", "yes", "on")


def max_seconds_variable() -> float | None:
    value = os.environ.get("CODEGATE_MAX_SECONDS", "").strip()
    if not value:
        return None
    with suppress(ValueError):
        if 0 < float(value) < math.inf:
            return float(value)
    raise UsageError(f"CODEGATE_MAX_SECONDS is {value!r}; set it to a number of seconds above 0")


def format_variable() -> str:
    value = os.environ.get("CODEGATE_FORMAT", "").strip().lower() or "text"
    if value not in FORMATS:
        raise UsageError(f"CODEGATE_FORMAT is {value!r}; choose from {', '.join(FORMATS)}")
    return value
