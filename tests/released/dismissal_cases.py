"""The change whose findings each release dismissed in its `dismissed-cases.yaml`. Every case has its own file."""

import json
from typing import NamedTuple

from tests.support.fake_secrets import stripe_key
from tests.support.model import claim, findings

BUG = "return items[len(items)]"
STEPS = "total = sum(items)\n    return total / len(items)"
STEP = "total += items[len(items)]"
GUARD = "check_owner(user, order)"
LONG = "return " + " + ".join(f"items[{number}]" for number in range(30))
ACCENTED = 'return "café crème à côté" + items[len(items)]'
BASE = {"removed.py": f"def cancel(user, order):\n    {GUARD}\n    order.cancel()\n"}


class Case(NamedTuple):
    content: str | bytes
    source: str  # Of the finding that was dismissed.
    line: int
    quote: str = ""  # What the model reports.
    twin: int = 0  # An identical line, whose finding was not dismissed.


def notebook(*lines):
    cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": lines}
    metadata = {"kernelspec": {"language": "python", "name": "python3"}}
    return json.dumps({"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1) + "\n"


def function(*lines, name="last"):
    return f"def {name}(items):\n" + "".join(f"    {line}\n" for line in lines)


def cases(key_seed=1):
    def key(number):
        return stripe_key(100 * key_seed + number)

    # 0.1.0 does not mask this password, and so writes it into the dismissal. Hence a plain word.
    login = 'db.setPassword("tangerine")'
    load, loads = "yaml.load(items)", "import yaml\n\n\n"
    ruby, csharp = "prices.sum / prices.size", "return items[items.Length];"
    means = "\n".join(f"  def {name}(prices)\n    {ruby}\n  end\n" for name in ("mean", "average"))
    methods = "".join(f"    int {name}(int[] items)\n    {{\n        {csharp}\n    }}\n" for name in ("Last", "Final"))
    return {
        "one_line.py": Case(function(BUG), "model", 2, BUG),
        "several_lines.py": Case(function(STEPS), "model", 2, STEPS),
        "two_functions.py": Case(function(BUG) + "\n\n" + function(BUG, name="final"), "model", 6, BUG, twin=2),
        "first_twin.py": Case(function("total = 0", STEP, "total *= 2", STEP), "model", 3, STEP, twin=5),
        "second_twin.py": Case(function("total = 0", STEP, "total *= 2", STEP), "model", 5, STEP, twin=3),
        "rule.py": Case(loads + function(f"return {load}"), "rule", 5),
        "rule_twin.py": Case(loads + function(load, "items += '1'", load), "rule", 7, twin=5),
        "rule_lines.py": Case(loads + function("return yaml.load(", "    items,", ")"), "rule", 5),
        "cart.rb": Case(f"class Cart\n{means}end\n", "model", 7, ruby, twin=3),
        "Cart.cs": Case(f"class Cart\n{{\n{methods}}}\n", "model", 9, csharp, twin=5),
        "removed.py": Case("def cancel(user, order):\n    order.cancel()\n", "model", 2, GUARD),
        "long_line.py": Case(function(LONG), "model", 2, LONG),
        "secret.py": Case(function(f'return "{key(1)}"'), "secret", 2),
        "secret_and_password.py": Case(function(f'pay("{key(2)}", {login})'), "secret", 2),
        "model_and_password.py": Case(function(f"{BUG}, {login}"), "model", 2, BUG),
        "rule_and_password.py": Case(loads + function(f"return {load}, {login}"), "rule", 5),
        "model.ipynb": Case(notebook("def last(items):\n", f'    {BUG} + "a"\n'), "model", 10, BUG),
        "rule.ipynb": Case(notebook("import yaml\n", 'yaml.load(open("a"))\n'), "rule", 10),
        "secret.ipynb": Case(notebook("import shop\n", f'shop.pay("{key(3)}")\n'), "secret", 10),
        "model_1252.py": Case(function(ACCENTED).encode("cp1252"), "model", 2, "items[len(items)]"),
        "rule_1252.py": Case((loads + function(f"return {load}  # déjà vérifié")).encode("cp1252"), "rule", 5),
        "secret_1252.py": Case(function(f'return "{key(4)}"  # clé privée').encode("cp1252"), "secret", 2),
    }


def reports(chosen):
    """A scripted answer with the model's findings, in the words that were dismissed."""

    def answer(asked):
        return findings(
            *(
                claim(path, case.quote, problem="It fails on an empty list.", line=line)
                for path, case in chosen.items()
                if case.quote and path in asked.code and case.quote.partition("\n")[0] in asked.code
                for line in (case.line, case.twin)
                if line
            )
        )

    return answer
