"""The team's own rules: `checks` in the config, and Markdown files in the project."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator

from codegate.config.schema import Config, TeamChecks
from codegate.core.change import ProjectFiles
from codegate.core.errors import ConfigError
from codegate.core.text import digest
from codegate.rules.rule import Rule

RULES_FOLDER = ".codegate/rules"
_WORDS_IN_ID = 6


def team_rules(config: Config, project: ProjectFiles, taken: Iterable[str]) -> list[Rule]:
    owners = dict.fromkeys(taken, "a built-in rule")
    rules = []
    for path, rule in _from_files(project):
        if rule.id in owners:
            raise ConfigError(f"{path}: the id {rule.id!r} belongs to {owners[rule.id]}; choose another", file=path)
        owners[rule.id] = path
        rules.append(rule)
    return rules + _from_checks(config.checks, owners)


def _from_files(project: ProjectFiles) -> Iterator[tuple[str, Rule]]:
    for path in sorted(project.paths(RULES_FOLDER)):
        name = path.rpartition("/")[2].lower()
        if name.endswith(".md") and name != "readme.md" and not name.startswith("."):
            from codegate.rules.team_file import read_rule

            yield path, read_rule(path, project.read(path) or "")


def _from_checks(groups: Iterable[TeamChecks], taken: Container[str]) -> list[Rule]:
    """An id comes from the wording, so that reordering the checks keeps dismissals and overrides."""
    checks = {
        (" ".join(text.split()), group.pattern): group for group in groups for text in group.checks if text.strip()
    }
    uses = Counter(_first_words(sentence) for sentence, _ in checks)
    rules = []
    for (sentence, pattern), group in checks.items():
        id = _first_words(sentence)
        if uses[id] > 1 or id in taken or id == "team" or not sentence.isascii():
            id += "-" + digest(sentence, pattern)[:6]
        paths = () if pattern == "*" else tuple(filter(None, map(str.strip, pattern.split(","))))
        rules.append(Rule(id=id, lens=group.lens, severity=group.severity, title=sentence, paths=paths, team=True))
    return rules


def _first_words(sentence: str) -> str:
    words = re.sub(r"\S{24,}", "", sentence.lower())  # Something that long may be a key, and ids are never masked.
    return "-".join(["team", *re.findall(r"[a-z0-9]{1,20}", words)[:_WORDS_IN_ID]])
