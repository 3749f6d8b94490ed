"""The real Claude Code, Codex, Gemini CLI and Copilot CLI, each driven by a scripted model.

Make an `Agent` in a fixture, which installs it, and use it in a test that is marked `tools` and `@isolated`.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from scripts import installs
from tests.support import agent_models, tools
from tests.support.isolation import require_isolation

SECONDS = 240
PROMPT = "Make the change."
DUMMY_KEY = "not-a-key"
# All that an agent, and so its hooks, inherit. The developer's own agents' settings and keys stay out.
INHERITED = ("HOME", "CODEGATE_", "GIT_CONFIG_", "KF_RULE_CACHE_DIR")


@dataclass
class Run:
    returncode: int
    stdout: str
    stderr: str
    sent_back: list  # What the model was told each time that a hook kept it from stopping, in the agent's wrapping.
    results: list  # What the shell tool returned for each step that was taken.
    tools: set  # The names of the tools that the model was offered.
    requests: list

    @property
    def output(self):
        return self.stdout + self.stderr


class Agent:
    name: str
    package: str
    protocol: object
    variables = {}

    def __init__(self, repo):
        self.repo = repo
        self.home = Path.home()
        self.program = tools.npm(self.package) / self.name

    def turn(self, *steps, prompt=PROMPT, options=(), folder=".", env=None, trusted=True):
        """One non-interactive turn. The model runs a step's shell command and stops; sent back, it takes the next.

        A step of None, like the end of the steps, stops without running anything.
        """
        if trusted:
            self.trust()
        with agent_models.AgentModel(self.protocol, steps) as model:
            arguments, aim = self._aimed_at(model.origin, prompt)
            result = self.run(*arguments, *options, folder=folder, env=aim | (env or {}))
        assert model.told, f"{self.name} never asked its model:\n{result.stdout}{result.stderr}"
        seen = (model.told[1:], model.results, model.tools, model.requests)
        return Run(result.returncode, result.stdout, result.stderr, *seen)

    def run(self, *arguments, folder=".", env=None):
        """Any other command of the program, such as `mcp list`."""
        # Files, since a pipe stays open for as long as anything that the agent left running.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            with self._started(arguments, folder, env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr) as agent:
                agent.wait()
            return subprocess.CompletedProcess(agent.args, agent.returncode, _read(stdout), _read(stderr))

    def trust(self):
        """Record what the user answers on first opening the folder."""
        raise NotImplementedError

    def _aimed_at(self, origin, prompt):
        """The arguments and variables for one turn against the model at `origin`."""
        raise NotImplementedError

    @contextlib.contextmanager
    def _started(self, arguments, folder=".", env=None, **streams):
        require_isolation()
        inherited = {name: value for name, value in os.environ.items() if name.startswith(INHERITED)}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        env = inherited | {"PATH": path, "LANG": "C.UTF-8", "NO_COLOR": "1"} | self.variables | (env or {})
        command = [self.program, *arguments]
        with subprocess.Popen(
            command, cwd=self.repo.root / folder, env=env, start_new_session=True, **streams
        ) as agent:

            def kill():
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(agent.pid, signal.SIGKILL)

            deadline = threading.Timer(SECONDS, kill)
            deadline.start()
            try:
                yield agent
            finally:
                deadline.cancel()
                kill()

    def _set(self, file, settings):
        path = self.home / file
        path.parent.mkdir(parents=True, exist_ok=True)
        # Copilot starts its file with comments.
        lines = path.read_text().splitlines() if path.exists() else ["{}"]
        before = json.loads("\n".join(line for line in lines if not line.startswith("//")))
        path.write_text(json.dumps(before | settings))


def _read(file):
    file.seek(0)
    return file.read().decode(errors="replace")


class Claude(Agent):
    name, package, protocol = "claude", "@anthropic-ai/claude-code@2.1.358", agent_models.Messages()

    def trust(self):
        self._set(".claude.json", {"projects": {str(self.repo.root): {"hasTrustDialogAccepted": True}}})

    def _aimed_at(self, origin, prompt):
        # This format includes what a hook tells the person.
        output = ["--output-format", "stream-json", "--verbose"]
        # With tool search, the model would not be offered MCP tools until it looked for them.
        env = {"ANTHROPIC_BASE_URL": origin, "ANTHROPIC_API_KEY": DUMMY_KEY, "ENABLE_TOOL_SEARCH": "false"}
        arguments = ["-p", prompt, "--permission-mode", "default", "--allowedTools", "Bash", *output]
        return arguments, env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


class Codex(Agent):
    name, package, protocol = "codex", "@openai/codex@0.177.4", agent_models.Responses()

    def trust(self):
        config = self.home / ".codex/config.toml"
        config.parent.mkdir(exist_ok=True)
        before = config.read_text() if config.exists() else ""
        if (table := f"[projects.{json.dumps(str(self.repo.root))}]") not in before:
            config.write_text(f'{before}\n{table}\ntrust_level = "trusted"\n')

    def hooks(self):
        """Codex's own account of the hooks here, each with its `key`, `currentHash` and `trustStatus`."""
        [listed] = self._request("hooks/list", {"cwds": [str(self.repo.root)]})["data"]
        return listed["hooks"]

    def approve_hooks(self):
        """Approve the hooks as they now are, as the user does under /hooks. Until then Codex skips them."""
        self.trust()
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        assert state, "Codex found no hooks"
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self._request("config/batchWrite", {"edits": [edit]})

    def _request(self, method, params):
        with self._started(["app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

            def ask(method, params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                reply = next((m for m in map(json.loads, server.stdout) if m.get("id") == method), {})
                assert "result" in reply, f"{method}: {reply or 'no reply'}"
                return reply["result"]

            ask("initialize", {"clientInfo": {"name": "tests", "version": "0"}})
            return ask(method, params)

    def _aimed_at(self, origin, prompt):
        provider = f'model_providers.scripted={{name="scripted",base_url="{origin}/v1",wire_api="responses"}}'
        model = ["-c", provider, "-c", "model_provider=scripted", "-m", "scripted"]
        # Otherwise it waits seconds for hosts that it cannot reach.
        offline = ["--disable", "plugins", "-c", "analytics.enabled=false"]
        # Its sandbox cannot start in many containers.
        return ["exec", *model, *offline, "--sandbox", "danger-full-access", prompt], {}


class Gemini(Agent):
    name, package, protocol = "gemini", "@google/gemini-cli@0.72.0", agent_models.GenerateContent()

    def trust(self):
        self._set(".gemini/trustedFolders.json", {str(self.repo.root): "TRUST_FOLDER"})

    def _aimed_at(self, origin, prompt):
        auth = {"auth": {"selectedType": "gemini-api-key"}}
        self._set(".gemini/settings.json", {"security": auth, "privacy": {"usageStatisticsEnabled": False}})
        env = {"GOOGLE_GEMINI_BASE_URL": origin, "GEMINI_API_KEY": DUMMY_KEY}
        return ["-m", "scripted", "--approval-mode", "yolo", "-p", prompt], env


class Copilot(Agent):
    name, package, protocol = "copilot", "@github/copilot@1.0.102", agent_models.ChatCompletions()
    # It would unpack over 200 MB of itself into every test's home.
    variables = {"COPILOT_PKG_CACHE_HOME": str(installs.CACHE / "copilot-unpacked"), "COPILOT_OFFLINE": "true"}

    def trust(self):
        self._set(".copilot/config.json", {"trustedFolders": [str(self.repo.root)]})

    def _aimed_at(self, origin, prompt):
        env = {"COPILOT_PROVIDER_BASE_URL": f"{origin}/v1", "COPILOT_MODEL": "scripted"}
        return ["-p", prompt, "--allow-all-tools"], env


AGENTS = {agent.name: agent for agent in (Claude, Codex, Gemini, Copilot)}
