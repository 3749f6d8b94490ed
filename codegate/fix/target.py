"""What can be fixed."""

from collections.abc import Sequence
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from codegate.config.schema import Analyser
from codegate.git.scope import Files, Staged, Texts, Unstaged, WorkTree
from codegate.session import Options, Session


class FindingIds(Struct, frozen=True):
    """Findings by their ids, or the starts of them."""

    ids: Sequence[str]


# With Texts, the files that are the same in `old` are the siblings and the tests.
Target = Staged | Unstaged | WorkTree | Files | Texts | FindingIds


def options_for(target: Target, session: Session) -> Options:
    """Whole files have no limits, as in an audit. An audit's findings need the lenses and analysers that found them."""
    if isinstance(target, Files):
        return replace(session.options, defaults={})
    if not isinstance(target, FindingIds):
        return session.options
    config, findings = session.settings.config, [session.finding(start).finding for start in target.ids]
    sources = {finding.rule.partition("/")[0] for finding in findings if finding.source == "analyser"}
    return replace(
        session.options,
        lenses=list(dict.fromkeys([*config.lenses, *(finding.lens for finding in findings)])),
        analysers=[name for name in get_args(Analyser) if name in sources or name in config.analysers],
    )
