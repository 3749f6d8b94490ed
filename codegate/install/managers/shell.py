"""The shell lines that run codegate beside a hook that is already there.

That hook goes first, so that codegate reviews what a formatter has staged.
"""

import re

from codegate.background.entries import STAGED_NOTE
from codegate.git.merges import UNDER_WAY
from codegate.install.launcher import HAS_ALIAS, Event, hook_command

SHEBANG = "#!/bin/sh"

# Git runs this at every write of any index, so Python starts only once something new is staged. A checkout passes 1,
# and a stash or a tool has an index of its own. `git status` here would run the hook again; `diff --cached` does not.
_ON_STAGING = f"""\
if [ "${{1:-0}}" = 0 ] && [ -z "${{GIT_INDEX_FILE:-}}" ] && [ -z "${{CODEGATE_NO_MODEL:-}}" ]; then
  (
    dir=$(git rev-parse --git-dir) || exit
    for name in {" ".join(UNDER_WAY)}; do test ! -e "$dir/$name" || exit; done
    staged=$(git --no-optional-locks diff --cached --raw --no-abbrev --no-renames) || exit
    test "$staged" != "$(cat "$dir/{STAGED_NOTE}")" && {HAS_ALIAS} || exit
    mkdir -p "$dir/codegate" && printf %s "$staged" >"$dir/{STAGED_NOTE}"
    test -z "$staged" || exec git codegate hook --staging
  ) </dev/null >/dev/null 2>&1 &
fi"""
_CATCH_UP = f"({HAS_ALIAS} && exec git codegate hook --post-commit) </dev/null >/dev/null 2>&1 &"
# A rebase is looked for before git goes on, or it could be over by then.
_AFTER_COMMIT = f"""\
codegate_dir=$(git rev-parse --git-dir)
if [ ! -e "$codegate_dir/rebase-merge" ] && [ ! -e "$codegate_dir/rebase-apply" ]; then
  {_CATCH_UP}
fi"""
_AFTER_REBASE = f"""\
if [ "${{1:-}}" = rebase ]; then
  {_CATCH_UP}
fi"""


def runs_codegate(script: str | None) -> bool:
    """Whether a script has the command, from `init` or written by hand."""
    return bool(re.search(r"^[^#\n]*\bcodegate[\"']? hook\b", script or "", re.MULTILINE))


def review_line(event: Event, *, shared: bool) -> str:
    return hook_command(event, shared=shared) + (' "$@"' if event == "pre-push" else "")


def quiet_lines(event: Event) -> str:
    """They keep none of git's pipes, never fail, and do nothing for a teammate who has not run `init`."""
    return {"post-index-change": _ON_STAGING, "post-commit": _AFTER_COMMIT, "post-rewrite": _AFTER_REBASE}[event]


def rerun_then(event: Event, itself: str, review: str) -> str:
    """Run the rest of this script as a child, where it may exit or exec as it likes, and then the review."""
    mark = f'"$PWD:{event}"'
    steps = in_turn(event, f'CODEGATE_INSIDE={mark} {itself} "$@"', review)
    indented = "".join(f"  {line}\n" for line in steps.splitlines())
    return (
        f'# Runs the rest of this file, then codegate.\nif [ "${{CODEGATE_INSIDE:-}}" != {mark} ]; then\n{indented}fi'
    )


def in_turn(event: Event, first: str, review: str) -> str:
    if event == "pre-commit":
        return f"{first} || exit\n{review}\nexit"
    # Both need the refs on stdin. The dot keeps the last newline.
    feed = 'printf %s "${refs%.}" |'
    return f'refs="$(cat; echo .)"\n{feed} {first} || exit\n{feed} {review}\nexit'
