"""Running an agent program for each request, in an empty folder, and ending it with the review."""

import contextlib
import importlib
import re
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

import msgspec

from codegate.core.deadline import Deadline
from codegate.core.errors import MalformedReply, ModelError, ModelUnavailable, OutOfTime, RequestTimedOut
from codegate.core.phrase import Phrase
from codegate.core.spending import Spent
from codegate.core.system import RUN_BY_CODEGATE, environment_without_git, find_program, run_program
from codegate.core.text import decode
from codegate.providers.agent_cli import text_tools
from codegate.providers.agent_cli.program import SYSTEM_FILE, AgentProgram, Invocation, ProgramOutput
from codegate.providers.base import ModelInfo, Reply, Request, Setup
from codegate.providers.errors import (
    brief,
    declined,
    mentions,
    mentions_overflow,
    overflow,
    reached_cap,
    require_content,
)
from codegate.providers.remembered import RememberedFact

_CONTEXT_TOKENS = 65_536
_SLOTS = 3  # Each request is a large process.
_EXIT_SECONDS = 1
_SHORTEST_KEY = 8  # Hiding a shorter value would garble messages.
# Options become arguments. On Windows these programs are batch files, so a shell reads them.
_SAFE_ARGUMENT = re.compile(r"\w[\w.:/@+\[\]-]*")
_CHOOSES_MODEL = re.compile(r"(ANTHROPIC|OPENAI)_(BASE_URL|MODEL)$|CLAUDE_CODE_USE_")
_PERMANENT_ERRORS = (
    r"log(ged)? ?in|api.key|unauthori[sz]ed|authenticat",
    r"credit|quota|usage limit|hit your",
    r"not.?found|unknown option",
)


class AgentCliProvider:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._program: AgentProgram = importlib.import_module(f"codegate.providers.agent_cli.{setup.name}").PROGRAM
        setup.permit(self._program.remote_host)  # Where the program sends a prompt cannot be checked.
        path = find_program(setup.name)
        if not path:
            install = f"npm install -g {self._program.npm_package}"
            raise ModelUnavailable(f"`{setup.name}` is not on the PATH; run `{install}`")
        self._path = Path(path)
        for key, value in (("model", setup.options.model), ("baseURL", setup.options.base_url)):
            if value and not _SAFE_ARGUMENT.fullmatch(value):
                raise ModelUnavailable(f"{setup.setting(key)} has a character that {setup.name} cannot take; remove it")
        self._key = _configured_key(setup) if self._program.key_variables else None
        self._environment = _environment(self._program.key_variables, self._key)
        self._running = 0
        self._finished = threading.Condition()

    def describe(self, deadline: Deadline) -> ModelInfo:
        setup = self._setup
        options = setup.options
        refused_from = self._program.refused_from_version
        if refused_from and self._major_version(deadline) >= refused_from:
            raise ModelUnavailable(
                f"this version of {setup.name} may not switch its own tools off when told; "
                f"run `npm install -g {self._program.npm_package}`, or choose another provider"
            )
        # Through another gateway, or with another default model, its answers are another model's.
        chosen = [f"{name}={value}" for name, value in self._environment.items() if _CHOOSES_MODEL.match(name)]
        return ModelInfo(
            provider=setup.name,
            name=options.model or "default",
            identity=setup.identity(setup.name, options.base_url or "", options.model or "", *sorted(chosen)),
            context_tokens=options.context_limit or _CONTEXT_TOKENS,
            slots=options.concurrency_files or _SLOTS,
            remote_host=self._program.remote_host,
            chosen_because="configured" if options.model else f"whichever model {setup.name} is set to use",
        )

    def warm_up(self) -> None:
        """There is nothing to load."""

    def complete(self, request: Request, deadline: Deadline) -> Reply:
        system = text_tools.system_text(request)
        invocation = self._program.invocation(self._setup, system)
        if self._setup.options.model:
            invocation.arguments.extend(["--model", self._setup.options.model])
        deadline.check()
        try:
            process = self._run(invocation, deadline, system, text_tools.prompt_text(request))
        except (OutOfTime, RequestTimedOut):
            self._count(Spent(unanswered=1))
            raise
        output = self._read_output(process)
        message, spent = text_tools.read_turn(output.text, request), output.spent
        reply = Reply(message=message, input_tokens=spent.input_tokens, output_tokens=spent.output_tokens)
        return require_content(reply, request)

    def is_logged_in(self, deadline: Deadline) -> bool:
        quiet = self._program.invocation(self._setup, "").variables
        process = self._run(Invocation(list(self._program.login_status), quiet), deadline)
        return not (process.returncode or mentions(decode(process.stdout + process.stderr), self._program.logged_out))

    def close(self) -> None:
        """Waits for the programs to be ended, since they would outlive this process."""
        self._setup.closed.set()
        with self._finished:
            self._finished.wait_for(lambda: not self._running, _EXIT_SECONDS)

    def _count(self, spent: Spent) -> None:
        self._setup.meter(self._setup.name, self._setup.options.model or "default", spent)

    def _major_version(self, deadline: Deadline) -> int:
        file = self._path.stat()
        fact = RememberedFact(self._setup.memory, int, "version", f"{self._path} {file.st_size} {file.st_mtime_ns}")
        major = fact.get()
        if major is None:
            printed = decode(self._run(Invocation(["--version"]), deadline).stdout)
            version = re.search(r"(?<!\d)(\d+)\.\d+", printed)
            if not version:
                raise ModelUnavailable(f"`{self._setup.name} --version` prints no version; install it again")
            major = int(version[1])
            fact.put(major)
        return major

    def _run(
        self, invocation: Invocation, deadline: Deadline, system: str = "", prompt: str = ""
    ) -> subprocess.CompletedProcess[bytes]:
        setup = self._setup
        with self._finished:
            self._running += 1
        try:
            with tempfile.TemporaryDirectory(prefix="codegate-", ignore_cleanup_errors=True) as folder:
                Path(folder, SYSTEM_FILE).write_bytes(system.encode("utf-8", "replace"))
                return run_program(
                    [str(self._path), *invocation.arguments],
                    cwd=Path(folder),
                    env=self._environment | {"PWD": folder, "OLDPWD": folder} | invocation.variables,
                    deadline=Deadline(setup.request_timeout, setup.closed, within=deadline),
                    stdin=prompt.encode("utf-8", "replace"),
                )
        except OutOfTime:
            deadline.check()
            if setup.closed.is_set():
                raise
            raise RequestTimedOut(f"{setup.name} took too long; raise {setup.setting('request.timeout')}") from None
        except OSError as error:
            raise ModelUnavailable(f"cannot run {setup.name} ({error.strerror}); try it by hand") from None
        finally:
            with self._finished:
                self._running -= 1
                self._finished.notify_all()

    def _read_output(self, process: subprocess.CompletedProcess[bytes]) -> ProgramOutput:
        name = self._setup.name
        try:
            output = self._program.read_output(_json_lines(process.stdout))
        except (KeyError, TypeError, AttributeError):
            raise MalformedReply(f"the output of {name} cannot be read; update it and codegate") from None
        if output.error or process.returncode:
            problem = self._hide_keys(str(output.error) or _error_line(process))
            if mentions_overflow(problem):
                raise overflow(self._setup, brief(problem))
            if mentions(problem, *_PERMANENT_ERRORS):
                remedy = Phrase(
                    "check the model's name and your plan, update {a}, or run `{b}`",
                    a=name,
                    b=self._program.login_command,
                )
                raise ModelUnavailable(f"{name} failed ({brief(problem)}); {remedy}")
            raise ModelError(f"{name} failed ({brief(problem)}); check that it works by hand")
        self._count(output.spent)
        if output.cut_off:
            raise reached_cap(thought=False, tokens=(output.spent.input_tokens, output.spent.output_tokens))
        if not output.finished:
            raise declined(f"{name} ended before the model finished")
        return output

    def _hide_keys(self, text: str) -> str:
        if self._key:
            text = text.replace(self._key, "***")
        for name, value in self._setup.keys.items():
            if len(value) >= _SHORTEST_KEY and name.endswith(("_KEY", "_TOKEN")):
                text = text.replace(value, "***")
        return text


def _configured_key(setup: Setup) -> str | None:
    variable = setup.options.api_key_env
    key = setup.options.api_key or setup.keys.get(variable or "")
    if variable and not key:
        raise ModelUnavailable(f"{setup.name} needs an API key; set {variable} in the environment or in .env")
    return key


def _environment(key_variables: tuple[str, ...], key: str | None) -> dict[str, str]:
    environment = {name: value for name, value in environment_without_git().items() if name not in key_variables}
    if key:
        environment[key_variables[0]] = key
    return environment | {RUN_BY_CODEGATE: "1"}


def _json_lines(output: bytes) -> list[dict[str, Any]]:
    events = []
    for line in output.split(b"\n"):
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            events.append(msgspec.json.decode(line, type=dict[str, Any]))
    return [event for event in events if "type" in event]


def _error_line(process: subprocess.CompletedProcess[bytes]) -> str:
    """The first line that speaks of an error, or else the last line. From stdout, if stderr has none."""
    without_colours = re.sub(r"\x1b\[[0-9;]*m", "", decode(process.stderr.strip() or process.stdout))
    lines = without_colours.strip().split("\n")
    for line in lines:
        if "error" in line.lower():
            return line
    return lines[-1] or f"exit code {process.returncode}"
