"""An agent's side of the two hooks, without the agent."""

import json

CONFIG = "gate: {modelBlocks: always}\n"
DEBUGGER = "breakpoint()\n"


class Conversation:
    def __init__(self, repo, agent="claude", session="one"):
        self.repo, self.agent = repo, agent
        self.given = {"session_id": session, "cwd": str(repo.root), "stop_hook_active": False}
        self.told = ""  # To the person, at the last stop.

    def start(self, prompt="Make the change."):
        result = self.repo.codegate("hook", "--start", self.agent, stdin=json.dumps(self.given | {"prompt": prompt}))
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
        return self

    def after(self, user_edits):
        """A new turn, once the user has done something since the last."""
        assert self.stop() is None
        user_edits()
        return self.start()

    def stop(self, files=None, env=None):
        """Returns what the agent is sent back with, if it is."""
        self.repo.write(files or {})
        result = self.repo.codegate("hook", "--stop", self.agent, stdin=json.dumps(self.given), env=env)
        assert result.returncode == 0
        assert "a bug in codegate" not in result.stdout
        reply = json.loads(result.stdout)
        self.told = reply.get("systemMessage", "")
        return reply["reason"] if reply.get("decision") == "block" else None
