"""Everything that the user and the team have decided about a review."""

from collections.abc import Collection

from msgspec import Struct, field
from msgspec.structs import replace

from codegate.checks.secrets import SecretScanner
from codegate.config.folders import FolderConfig, read_folder_configs, with_folders
from codegate.config.names import DISMISSALS_FILE
from codegate.config.schema import Config, Gate
from codegate.config.settings import Settings
from codegate.core.change import Change, Fetching, ProjectFiles
from codegate.core.errors import GitError
from codegate.core.finding import Severity, at_least
from codegate.core.phrase import Phrase
from codegate.git.selection import FileSelection
from codegate.review.gate.dismissals import Dismissal, parse_dismissals
from codegate.review.team.instructions import Instructions, find_instructions
from codegate.rules.book import LensesBelow, RuleBook, load_rules
from codegate.rules.presets import PRESETS

_IN_PART = Phrase("This partial clone lacks some files, so whether they use the changed code is unknown.")
_PROSE = ("title", "why", "bad", "good")


def grave_enough(severity: Severity, gate: Gate) -> bool:
    return gate.block_on != "never" and at_least(severity, gate.block_on)


class Policy(Struct):
    settings: Settings
    rules: RuleBook
    selection: FileSelection
    dismissals: list[Dismissal]
    project: ProjectFiles
    folders: list[FolderConfig]  # Their checks and rules are in `config` too.
    instructions: Instructions = field(default_factory=Instructions)  # For one change.

    @property
    def config(self) -> Config:
        return self.settings.config

    @property
    def what_is_shown(self) -> str:
        """The same for two policies that let a model see the same files."""
        configs = (self.config, *(folder.config(self.config) for folder in self.folders))
        return repr([(one.include, one.exclude, one.file_types, one.presets) for one in configs])

    def notices(self, change: Change) -> list[str]:
        of_folders = [notice for folder in self._entered(change) for notice in folder.notices(self.config)]
        in_part = isinstance(change.snapshot, Fetching) and change.snapshot.searched_in_part
        return [*self.settings.notices, *of_folders, *self.instructions.notices, *([_IN_PART] if in_part else [])]

    def gaps(self, change: Change) -> list[str]:
        return [_not_fetched(one.file) for one in self._entered(change) if one.unread]

    def _entered(self, change: Change) -> list[FolderConfig]:
        return [one for one in self.folders if any(file.path.startswith(one.folder) for file in change.files)]

    def for_change(self, change: Change) -> "Policy":
        """With the instructions that govern it: its base's, or else those that it is committed with."""
        paths = [file.path for file in change.files if not self.selection.left_out(file.path)]
        if not (paths and self.config.instructions):
            return self

        def visible(path: str) -> bool:
            return self.selection.visible(path) and path not in change.kept_local

        # A base is not checked out, so a partial clone may lack even the AGENTS.md at its root.
        earlier = change.base or change.instructed_by
        found = find_instructions(earlier or change.snapshot, paths, visible, may_fetch=bool(earlier))
        return replace(self, instructions=found)

    def with_dismissals(self, more: Collection[Dismissal], scanner: SecretScanner) -> "Policy":
        return replace(self, dismissals=[*self.dismissals, *more]).without_secrets(scanner) if more else self

    def without_secrets(self, scanner: SecretScanner) -> "Policy":
        """The team's own words go into prompts and reports, and may quote a key as any other file may."""
        team = [rule for rule in self.rules.known() if rule.team]
        words = [self.config.prompt, *(entry.reason for entry in self.dismissals)]
        text = "\n".join(words + [getattr(rule, name) for rule in team for name in _PROSE]).strip()
        if scanner.mask("policy.txt", text) == text:
            return self
        scrub = scanner.scrub
        config = replace(self.config, prompt=scrub(self.config.prompt))
        masked = [replace(rule, **{name: scrub(getattr(rule, name)) for name in _PROSE}) for rule in team]
        return replace(
            self,
            settings=replace(self.settings, config=config),
            rules=RuleBook([*self.rules.known(), *masked], config, _lenses_below(self.settings, self.folders)),
            dismissals=[replace(entry, reason=scrub(entry.reason)) for entry in self.dismissals],
        )


def load_policy(settings: Settings, project: ProjectFiles, languages: Collection[str] = ()) -> Policy:
    config = settings.config
    preset_excludes = [pattern for preset in config.presets for pattern in PRESETS[preset].excludes]
    selection = FileSelection(config, preset_excludes, languages, project.holds)

    def left_alone(folder: str) -> bool:
        return selection.excluded(folder) or bool(selection.not_authored(folder))

    folders = read_folder_configs(project.folder_configs(), project.read, left_alone)
    for folder in folders:
        selection.narrow(folder.folder, FileSelection(folder.config(config)))
    settings = replace(settings, config=with_folders(config, folders))
    rules = load_rules(settings.config, project, _lenses_below(settings, folders))
    try:
        dismissals = parse_dismissals(project.read(DISMISSALS_FILE))
    except GitError:  # Without them the gate is only stricter.
        dismissals, settings = [], replace(settings, notices=[*settings.notices, _not_fetched(DISMISSALS_FILE)])
    return Policy(settings, rules, selection, dismissals, project, folders)


def _not_fetched(path: str) -> str:
    return Phrase("{path} was not read: this partial clone lacks it, and its remote is out of reach", path=path)


def _lenses_below(settings: Settings, folders: list[FolderConfig]) -> LensesBelow:
    if settings.lenses_are_flags:
        return {}
    return {one.folder: one.config(settings.config).lenses for one in folders if "lenses" in one.values}
