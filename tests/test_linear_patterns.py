"""No regular expression in codegate can be made slow by the text that it runs on."""

import ast
import importlib
import re
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest

import codegate
from codegate.config.schema import Analyser
from tests.support.backtracking import slow_word

ROOT = Path(codegate.__file__).parent
FLAGS_AT = {"compile": 1, "split": 3, "sub": 4, "subn": 4}  # The other functions take them third.
ANCHORED = {"match", "fullmatch"}


def analysers(*fields):
    modules = (f"codegate.checks.analysers.{name.replace('-', '_')}" for name in get_args(Analyser))
    return [getattr(importlib.import_module(name).ANALYSER, field) for name in modules for field in fields]


def ecosystems(stack):
    return [ecosystem for _, ecosystem in stack._STACKS.values() if ecosystem]


def values(module, name):
    return getattr(importlib.import_module(f"codegate.{module}"), name)


# The patterns that a call can get, where the call alone does not say. Each row gets the module that the call is in.
TABLES = {
    "checks/analysers/base.py config_name": lambda _: [values("checks.analysers.eslint", "_CONFIG"), r"tsconfig\.json"],
    "checks/analysers/run.py analyser.reads": lambda _: analysers("reads"),
    "checks/analysers/run.py analyser.settings": lambda _: analysers("settings"),
    "checks/analysers/workspace.py analyser.settings": lambda _: analysers("settings"),
    "checks/analysers/workspace.py analyser.needs": lambda _: analysers("needs"),
    "checks/analysers/workspace.py comment": lambda _: analysers("ignore_comment"),
    "checks/references/tasks.py self.defined": lambda module: [kind.defined for kind in module.KINDS],
    "checks/references/tasks.py self.called": lambda module: [kind.called for kind in module.KINDS],
    "checks/secrets/private_keys.py header": lambda module: module._OTHER_HEADERS.values(),
    "checks/secrets/private_keys.py part": lambda module: module._NUMBERS.values(),
    "checks/secrets/private_keys.py word": lambda module: module._BARE_STARTS,
    "checks/secrets/readers/logins.py pattern": lambda module: [place[2] for place in module._PLACES],
    "checks/secrets/readers/logins.py _BY_FILE_NAME[name]": lambda module: module._BY_FILE_NAME.values(),
    "checks/secrets/readers/tables.py _CELL.format(separator)": lambda module: map(module._CELL.format, ",;\t"),
    "checks/structural.py regex": lambda _: [rule.regex for rule in values("rules.builtin", "builtin_rules")()],
    "config/layer.py mistake": lambda module: module._NEVER_MATCHING,
    "providers/local/models.py pattern": lambda module: module._FAMILIES,
    "providers/agent_cli/provider.py self._program.logged_out": lambda _: [
        values(f"providers.agent_cli.{name}", "PROGRAM").logged_out for name in ("claude", "codex", "opencode")
    ],
    "rules/stack.py ecosystem.version": lambda module: [one.version for one in ecosystems(module)],
    "rules/stack.py mention": lambda module: [word for one in ecosystems(module) for word in one.frameworks.values()],
    "syntax/layout.py layout.free_breaks": lambda module: [one.free_breaks for one in module.LAYOUTS.values()],
    "syntax/layout.py layout.free_spaces": lambda module: [one.free_spaces for one in module.LAYOUTS.values()],
    "syntax/script_paths.py before + _PATH": lambda module: [
        before + module._PATH
        for table in (
            module._IN_COMMANDS,
            module._IN_YAML,
            module._IN_REQUIREMENTS,
            *module._BY_NAME.values(),
            *module._BY_EXTENSION.values(),
        )
        for _, before in table
    ],
    "providers/errors.py pattern": lambda _: [],  # The calls of `mentions` are read as calls of `re.search`.
    "providers/protocols/stepdown.py words": lambda module: module._REJECTED_WITH.values(),
    "providers/protocols/stepdown.py _REJECTED_WITH[step.feature]": lambda module: module._REJECTED_WITH.values(),
}
# The local names that hold a fixed or escaped word, and go into a pattern.
WORDS = {"context.by_name": {"name"}, "review.team.scopes": {"key"}, "install.managers.lefthook": {"flag"}}


class Names(dict):
    """A module's names, and a word for each local one that may hold no pattern."""

    def __missing__(self, name):
        return "word" if name in self["words"] else getattr(importlib.import_module("builtins"), name)


def evaluate(node, module):
    if isinstance(node, ast.IfExp):
        return [*evaluate(node.body, module), *evaluate(node.orelse, module)]
    if isinstance(node, ast.Starred):
        return list(evaluate(node.value, module)[0])
    escapes = (one for one in ast.walk(node) if isinstance(one, ast.Call) and ast.unparse(one.func) == "re.escape")
    words = {one.id for call in escapes for one in ast.walk(call) if isinstance(one, ast.Name)} - {"re"}
    names = Names(
        vars(module),
        words=words | WORDS.get(module.__name__.removeprefix("codegate."), set()),
        self=SimpleNamespace(_private_values=["word"]),
    )
    return [eval(ast.unparse(node), {}, names)]


def patterns_in(path, tree, methods):
    """Each place, pattern, flags and method."""
    name = path.relative_to(ROOT).as_posix()
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for call in (node for node in parents if isinstance(node, ast.Call)):
        function = ast.unparse(call.func)
        if not re.fullmatch(r"mentions|re\.(?!escape|error)\w+", function):
            continue
        module = importlib.import_module(
            f"codegate.{name.removesuffix('.py').replace('/', '.')}".removesuffix(".__init__")
        )
        used, arguments = {function.removeprefix("re.")}, call.args[:1]
        given = [*call.args[FLAGS_AT.get(function[3:], 2) :][:1], *(k.value for k in call.keywords if k.arg == "flags")]
        if function == "mentions":
            arguments, given = call.args[1:], [ast.parse("__import__('re').IGNORECASE").body[0].value]
        elif isinstance(parents[call], ast.Attribute) and function == "re.compile":
            used = {parents[call].attr}
        elif isinstance(parents[call], ast.Assign) and function == "re.compile":
            variable = ast.unparse(parents[call].targets[0])
            used = methods[variable] if variable.isupper() and variable[0] != "_" else uses_in(tree)[variable]
        flags = evaluate(given[0], module)[0] if given else 0
        for argument in arguments:
            table = TABLES.get(f"{name} {ast.unparse(argument)}")
            try:
                found = table(module) if table else evaluate(argument, module)
            except (NameError, AttributeError, KeyError):
                found = ["unknown: add a row to TABLES (a*)*b"]
            for pattern in filter(None, found):
                for method in {one if one in ANCHORED else "search" for one in used or {"search"}}:
                    yield f"{name}:{call.lineno}", pattern, flags, method


def uses_in(tree):
    """The methods that are called on each name. One that is passed on could be searched with."""
    uses = defaultdict(set)
    for node in ast.walk(tree):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Load):
                uses[child.id].add(node.attr if isinstance(node, ast.Attribute) else "search")
    return uses


def test_every_pattern_is_linear():
    trees = {path: ast.parse(path.read_text("utf-8")) for path in sorted(ROOT.rglob("*.py"))}
    methods = uses_in(ast.Module(body=[node for tree in trees.values() for node in tree.body]))
    patterns = list(dict.fromkeys(one for path, tree in trees.items() for one in patterns_in(path, tree, methods)))
    assert len(patterns) > 400
    slow = [
        f"{place} {method} {pattern!r}: {why}"
        for place, pattern, flags, method in patterns
        if (why := slow_word(pattern, flags, method))
    ]
    assert not slow, "\n".join(slow)


def test_no_pattern_escapes_the_proof_by_another_spelling():
    for path in ROOT.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            assert not (isinstance(node, ast.ImportFrom) and node.module == "re"), path
            assert not (isinstance(node, ast.alias) and node.name == "re" and node.asname), path


@pytest.mark.parametrize(
    ("pattern", "method", "growth"),
    [
        (r"(a+)+$", "match", "exponential"),
        (r"(?:\s*'\w*'\s*)+%", "match", "exponential"),
        (r"(a|aa){1,50}b", "match", "exponential"),
        (r"(?:a|aa|a?a){13}b", "match", "exponential"),
        (r"\w+=", "search", "polynomial"),
        (r"\w{0,9999}=", "search", "polynomial"),
        (r"\s*$", "search", "polynomial"),
        (r"a*a*b", "match", "polynomial"),
        (r"(?:a*b|a)*", "match", "polynomial"),
        (r"(?:a[ab]*c|ab)*", "match", "polynomial"),
        (r"a(?=.*b)", "search", "polynomial"),
        (r".*a.*", "fullmatch", "polynomial"),
        (r"\w+=", "match", None),
        (r"\b\w+=", "search", None),
        (r"a*+a*b", "match", None),
        (r"a{0,50}b", "search", None),
        (r"(?m)#.*$", "search", None),
    ],
)
def test_the_proof_tells_slow_patterns_from_quick_ones(pattern, method, growth):
    assert (slow_word(pattern, method=method) or [None])[0] == growth
