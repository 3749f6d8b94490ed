"""What each agent program's module provides, as its `PROGRAM`."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, field

from codegate.core.spending import Spent
from codegate.providers.base import Setup

SYSTEM_FILE = "instructions.txt"  # Holds the system prompt, in the otherwise empty folder where the program runs.


class Invocation(Struct, frozen=True):
    arguments: list[str]
    variables: dict[str, str] = {}


class ProgramOutput(Struct, kw_only=True):
    text: str = ""
    error: str = ""
    finished: bool = False
    cut_off: bool = False
    spent: Spent = field(default_factory=Spent)


class AgentProgram(Struct, kw_only=True, frozen=True):
    """How to run a coding agent as a plain model, with its own tools off, and how to read what it prints."""

    invocation: Callable[[Setup, str], Invocation]  # Given the system prompt.
    read_output: Callable[[list[dict[str, Any]]], ProgramOutput]  # Given the JSON lines that it printed.
    remote_host: str  # In words, since only the program knows the address.
    npm_package: str
    login_command: str
    login_status: tuple[str, ...]  # Arguments with which it says, on this machine alone, whether it is logged in,
    logged_out: str  # and a pattern for its words if it is not. It may also exit with an error.
    # It prefers a key in these to its login, and then bills the API. A configured key is given in the first.
    key_variables: tuple[str, ...] = ()
    refused_from_version: int | None = None  # A major version whose tools the invocation may not switch off.
