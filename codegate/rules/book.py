"""Which rules apply to which file, and how severely."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import get_args

from msgspec.structs import replace

from codegate.config.schema import Analyser, Config, RuleOverride
from codegate.core.change import ProjectFiles
from codegate.core.choices import best_guess
from codegate.core.errors import ConfigError
from codegate.core.finding import LENSES, Lens, Severity
from codegate.core.paths import folders_above, is_test_or_example, matcher
from codegate.rules.builtin import builtin_rules
from codegate.rules.code import program_path
from codegate.rules.rule import GENERAL_RULE, INSTRUCTION_RULE, Rule
from codegate.rules.team import RULES_FOLDER, team_rules
from codegate.syntax.languages import language_of

__all__ = ["RULES_FOLDER", "RuleBook", "load_rules"]

# The secret scanner, the analysers and the instruction files bring ids of their own, which cannot be listed here.
_SOURCES = ("secret", *get_args(Analyser), INSTRUCTION_RULE)

LensesBelow = Mapping[str, Sequence[Lens]]  # By the sub-folder, ending in "/", whose config chooses them.


class RuleBook:
    def __init__(self, rules: Iterable[Rule], config: Config, lenses_below: LensesBelow | None = None) -> None:
        self._lenses = {"": config.lenses, **(lenses_below or {})}
        lenses = {lens for chosen in self._lenses.values() for lens in chosen}
        self._known = {rule.id: rule for rule in sorted(rules, key=_general_first)}
        self._overrides = config.rules
        presets = {None, *config.presets}
        self._chosen = [
            rule for rule in self._known.values() if rule.team or (rule.lens in lenses and rule.preset in presets)
        ]
        self._by_language: dict[str | None, list[Rule]] = {}
        for override in self._overrides:
            for name in override.rule:
                self._require_known(name)

    def all(self) -> list[Rule]:
        """The rules that are on somewhere, each with the severity that it has where no path says otherwise."""
        everywhere = [override for override in self._overrides if not override.paths]
        raised = [override for override in self._overrides if override.paths and override.severity != "off"]
        rules = []
        for rule in self._chosen:
            severity = _overridden(rule.id, rule.severity, everywhere) or _overridden(rule.id, None, raised)
            if severity:
                rules.append(replace(rule, severity=severity))
        return rules

    def known(self) -> list[Rule]:
        """Every rule as written, on or off."""
        return list(self._known.values())

    def get(self, id: str) -> Rule | None:
        """A rule as written, on or off."""
        return self._known.get(id)

    def for_file(self, path: str, language: str | None = None) -> list[Rule]:
        """General rules come first, so that prompts for different files share a prefix."""
        language = language or language_of(path)
        if language not in self._by_language:
            self._by_language[language] = [r for r in self._chosen if not r.languages or language in r.languages]
        overrides = self._overrides_at(path)
        in_tests, lenses = is_test_or_example(path), self.lenses_at(path)
        rules = []
        for rule in self._by_language[language]:
            if not _is_for_path(rule, path) or not (rule.team or rule.lens in lenses):
                continue
            usual = rule.in_tests if in_tests and rule.in_tests else rule.severity
            severity = _overridden(rule.id, None if usual == "off" else usual, overrides)
            if severity:
                rules.append(rule if severity == rule.severity else replace(rule, severity=severity))
        return rules

    def structural_for(self, path: str, text: str) -> list[Rule]:
        """Also those for the language of a page's scripts, or of a `#!` line."""
        rules = self.for_file(path)
        inner = language_of(program_path(path, text))
        if inner != language_of(path):
            # A page's scripts are parsed as TypeScript, and may be in either language.
            languages = [inner, "javascript"] if language_of(path) else [inner]
            rules = list(dict.fromkeys(rules + [rule for name in languages for rule in self.for_file(path, name)]))
        return [rule for rule in rules if rule.structural and not rule.across_files]

    def covers(self, language: str | None) -> bool:
        """Whether any built-in rule looks for security flaws in the language without a model."""
        rules = (rule for rule in self._known.values() if rule.structural and rule.lens == "security")
        return any(language in rule.languages for rule in rules if not rule.team)

    def lenses_at(self, path: str) -> Sequence[Lens]:
        return next(self._lenses[folder] for folder in folders_above(path) if folder in self._lenses)

    def severity(self, rule_id: str, path: str, default: Severity) -> Severity | None:
        """`default` after the config's overrides; None if the rule is off there."""
        return _overridden(rule_id, default, self._overrides_at(path))

    def overrides(self, rule_id: str) -> list[RuleOverride]:
        """The config's entries that name a rule, weakest first."""
        return [override for override in self._overrides if _names_rule(override, rule_id)]

    def _overrides_at(self, path: str) -> list[RuleOverride]:
        return [override for override in self._overrides if not override.paths or matcher(*override.paths)(path)]

    def _require_known(self, name: str) -> None:
        if name.partition("/")[0] in _SOURCES or any(fnmatchcase(id, name) for id in self._known):
            return
        meant = best_guess(name, [*self._known, *_SOURCES])
        raise ConfigError(
            f"`rules` in the config names the unknown rule {name!r}; the nearest is {meant!r}", value=name
        )


def load_rules(config: Config, project: ProjectFiles, lenses_below: LensesBelow | None = None) -> RuleBook:
    builtin = builtin_rules()
    return RuleBook([*builtin, *team_rules(config, project, taken=[rule.id for rule in builtin])], config, lenses_below)


def _general_first(rule: Rule) -> tuple[object, ...]:
    is_specific = bool(rule.languages or rule.paths)
    return rule.id != GENERAL_RULE, rule.team, is_specific, LENSES.index(rule.lens), rule.id


def _is_for_path(rule: Rule, path: str) -> bool:
    if not rule.paths:
        return True
    # Loading the matcher would slow every commit. Built-in patterns are only words, slashes and `*`.
    words = (pattern.replace("*", "/").split("/") for pattern in rule.paths)
    may_match = rule.team or any(all(word in path for word in needed) for needed in words)
    return may_match and matcher(*rule.paths)(path)


def _names_rule(override: RuleOverride, rule_id: str) -> bool:
    """A source's name stands for all its rules. Only an entry that says "secret" reaches the secret scan."""
    source = rule_id.partition("/")[0]
    for name in override.rule:
        may_apply = source != "secret" or name.startswith("secret/")
        if name == source or (may_apply and fnmatchcase(rule_id, name)):
            return True
    return False


def _overridden(rule_id: str, severity: Severity | None, overrides: Iterable[RuleOverride]) -> Severity | None:
    for override in overrides:
        if _names_rule(override, rule_id):
            severity = None if override.severity == "off" else override.severity
    return severity
