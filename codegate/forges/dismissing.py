"""`/codegate dismiss REASON`: which of these comments count."""

import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from codegate.config.schema import Gate
from codegate.core.phrase import Phrase
from codegate.core.text import clip, digest
from codegate.forges.base import Comment, Forge, ForgeError, Thread
from codegate.forges.threads import Posted
from codegate.review.gate.dismissals import Dismissal, dismissal_of
from codegate.review.gate.identity import key_of

COMMAND = "/codegate dismiss"
_COMMAND = re.compile(r"\s*/codegate[ \t]+dismiss(?:[ \t]+([0-9a-f]{8}(?:-[0-9a-f]{12})?))?(?:\s+(.*))?", re.DOTALL)
_LONGEST_REASON = 500


class Command(Struct):
    comment: Comment
    name: str  # The id or key that it gives, if any.
    reason: str
    under: Posted | None  # The thread of codegate's in which it was written.

    @property
    def digest(self) -> str:
        return digest(self.comment.id, self.comment.author, self.comment.body)[:32]


class Decisions(Struct):
    dismissals: list[Dismissal] = []
    accepted: list[Command] = []
    answered: set[str] = set()  # The ids of the threads whose findings they dismiss.
    refusals: list[str] = []

    def accepted_in(self, thread: Thread) -> list[Command]:
        """The plain replies, which name no other finding."""
        replies = (command for command in self.accepted if not command.name)
        return [reply for reply in replies if reply.under and reply.under.thread.id == thread.id]


def commands_in(threads: Sequence[Thread], posted: Sequence[Posted]) -> list[Command]:
    """A command begins its comment, so that quoting one does nothing."""
    own = {one.thread.id: one for one in posted}
    commands = []
    for thread in threads:
        for comment in thread.comments:
            if found := _COMMAND.fullmatch(comment.body):
                under = own.get(thread.id) if thread.on_diff else None
                commands.append(Command(comment, found[1] or "", " ".join((found[2] or "").split()), under))
    return commands


def decide(
    commands: Sequence[Command], posted: Sequence[Posted], forge: Forge, account: str, author: str, gate: Gate
) -> Decisions:
    @cache
    def lacks_the_right(name: str) -> str | None:
        if name == account:  # Whoever can run the job can write as its account.
            return Phrase("codegate's own account cannot dismiss")
        if name == author and not gate.authors_dismiss:
            return Phrase("an author cannot dismiss on their own pull request")
        try:
            return None if forge.can_write(name) else Phrase("it takes write access")
        except ForgeError as error:
            return Phrase("write access could not be checked: {cause}", cause=str(error))

    decisions = Decisions()
    for command in commands:
        about = _thread_meant(command, posted)
        dismissal = _dismissal(command, about, posted)
        refusal = _flaw(command, dismissal) or lacks_the_right(command.comment.author)
        if refusal:
            name = command.comment.author
            decisions.refusals.append(
                Phrase("A dismissal by {name} does not count: {cause}.", name=name, cause=refusal)
            )
        elif dismissal:
            decisions.dismissals.append(dismissal)
            decisions.accepted.append(command)
            decisions.answered.update([about.thread.id] if about else [])
    decisions.refusals = list(dict.fromkeys(decisions.refusals))
    return decisions


def _flaw(command: Command, dismissal: Dismissal | None) -> str | None:
    # Gitea makes a reply look edited when a push moves its line, so the thread remembers what it has accepted.
    accepted_before = command.under is not None and command.digest in command.under.record.accepted
    if command.comment.editor and not accepted_before:
        return Phrase("the comment has changed since it was written, so write a new one")
    if dismissal is None:
        return Phrase("it is not in an unedited thread of codegate's, and gives no finding's key")
    return None if command.reason else Phrase("it gives no reason")


def _thread_meant(command: Command, posted: Sequence[Posted]) -> Posted | None:
    """A bare id means the first thread that had it, since a later one shows code that came after the command."""
    return (
        next((one for one in posted if one.record.finding.id == command.name), None) if command.name else command.under
    )


def _dismissal(command: Command, about: Posted | None, posted: Sequence[Posted]) -> Dismissal | None:
    reason = f"{command.comment.author}: {clip(command.reason, _LONGEST_REASON)}"
    finding_id, dash, _ = command.name.partition("-")
    if dash:
        return Dismissal(finding_id, reason, lines=command.name)
    if about is None:
        return None
    entry = dismissal_of(about.record.open_finding, reason, (one.record.open_finding for one in posted))
    return entry if entry.place else replace(entry, lines=key_of(about.record.finding))
