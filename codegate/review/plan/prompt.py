"""The words around the code: the system prompt, and what follows the code."""

from collections.abc import Iterable, Sequence

from codegate.config.schema import Config, Language
from codegate.core.templating import environment
from codegate.core.text import one_line
from codegate.review.plan.listing import as_data
from codegate.rules.book import RuleBook
from codegate.rules.rule import GENERAL_RULE, Rule

_LANGUAGE_NAMES: dict[Language, str] = {
    "zh-CN": "Simplified Chinese",
    "zh-TW": "Traditional Chinese",
    "ja": "Japanese",
    "ko": "Korean",
    "de": "German",
    "fr": "French",
}


def render_prompt(name: str, config: Config, **values: object) -> str:
    template = environment().get_template(f"prompts/{name}.txt")
    language = _LANGUAGE_NAMES.get(config.language)
    return template.render(language=language, guidance=config.prompt.strip(), **values).strip()


def judged_rules(rules: RuleBook, paths: Iterable[str]) -> list[Rule]:
    """The rules that a model judges in any of these files. General ones come first, so that prompts share a prefix."""
    applying = {rule.id for path in paths for rule in rules.for_file(path) if not rule.structural}
    return [rule for rule in rules.known() if rule.id in applying]


def review_prompt(config: Config, rules: Sequence[Rule], *, fast: bool, whole_files: bool = False) -> str:
    """The system prompt of a review, and of the request that confirms its claims."""
    # Asked for every kind of defect, a capable model needs the common kinds only as labels.
    as_labels = fast and not whole_files and any(rule.id == GENERAL_RULE for rule in rules)
    by_id = [rule.id for rule in rules if as_labels and _is_common(rule)]
    return render_prompt("review", config, rules=rules, by_id=by_id, fast=fast, whole_files=whole_files)


def _is_common(rule: Rule) -> bool:
    return rule.lens in ("correctness", "security") and not (rule.team or rule.languages or rule.paths or rule.preset)


def closing(*, tools: bool) -> str:
    """What follows the code in a review."""
    if tools:
        return "\n\nUse the tools when a doubt can be settled by looking."
    # Without a reminder, small models indent their JSON, which costs a fifth of the reply's tokens.
    return '\n\nReply on one line, starting {"findings":['


def bullets(title: str, items: Sequence[str]) -> str:
    if not items:
        return ""
    return "\n".join([f"\n\n{title}", *(as_data(f"* {one_line(item)}") for item in items)])
