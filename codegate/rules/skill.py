"""The rules that are on, as an Agent Skill."""

import re
from collections.abc import Collection
from pathlib import Path

from codegate.config.schema import Config
from codegate.core.errors import UsageError
from codegate.core.paths import matcher
from codegate.core.system import replace_file
from codegate.core.templating import environment
from codegate.core.text import backticks, printable
from codegate.git.project_files import refuse_supplied_link
from codegate.rules.book import RuleBook
from codegate.rules.catalogue import catalogue, describe_override
from codegate.syntax.languages import language_of

DEFAULT_NAME = "codegate-rules"
_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*")
_MARK = "<!-- Written by `codegate rules --export-skill`. The next export replaces this file. -->"


def export_skill(book: RuleBook, config: Config, folder: Path, paths: Collection[str]) -> Path:
    """For a project of these files. Returns the path of SKILL.md. Replaces or removes only an earlier export."""
    refuse_supplied_link(folder)
    folder = folder.resolve()
    # A skill's name is its folder's, and a folder called "skills" is where agents look for such folders.
    if folder.name == "skills" or not _NAME.fullmatch(folder.name):
        folder /= DEFAULT_NAME
    pages = {folder / name: text for name, text in _pages(book, config, folder.name, paths).items()}
    refuse_supplied_link(folder / "references")
    for path in pages:
        if path.exists() and not _is_exported(path):
            raise UsageError(f"{path} was not written by codegate; move it, or export to another folder")
    for path, text in pages.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, printable(text).encode())
    for path in folder.glob("references/*.md"):
        if path not in pages and _is_exported(path):
            path.unlink()
    return folder / "SKILL.md"


def _pages(book: RuleBook, config: Config, name: str, paths: Collection[str]) -> dict[str, str]:
    entries = [entry for entry in catalogue(book) if entry.enabled]
    built_in = [
        entry
        for entry in entries
        if entry.origin != "team" and (not entry.paths or any(map(matcher(*entry.paths), paths)))
    ]
    topics = {
        "team": ("The team's own rules and guidance", [entry for entry in entries if entry.origin == "team"]),
        "general": ("Defects to avoid in any language", [entry for entry in built_in if not entry.languages]),
    }
    for language in sorted(set(filter(None, map(language_of, paths)))):
        topics[language] = f"Defects to avoid in {language}", [one for one in built_in if language in one.languages]
    guidance = {"team": config.prompt.strip()}
    titles = {topic: title for topic, (title, rules) in topics.items() if rules or guidance.get(topic)}

    def render(template: str, **values: object) -> str:
        page = environment().get_template(f"skill/{template}.md.jinja")
        return page.render(values, mark=_MARK, fenced=_fenced, describe_override=describe_override).rstrip() + "\n"

    pages = {
        f"references/{topic}.md": render("rules", title=title, rules=topics[topic][1], guidance=guidance.get(topic))
        for topic, title in titles.items()
    }
    return {**pages, "SKILL.md": render("skill", name=name, titles=titles, config=config)}


def _is_exported(path: Path) -> bool:
    return path.is_file() and _MARK.encode() in path.read_bytes()


def _fenced(code: str) -> str:
    """Indented, so that an example of a conflict marker is not taken for one when the skill is committed."""
    fence = backticks(code, 3)
    return "\n".join(f"  {line}".rstrip() for line in [fence, *code.split("\n"), fence])
