"""A made-up project whose bugs can be told from its text, and a model that finds those that a request shows.

Each bug has a number. `ratio_1` may divide by zero, `use_2` may call `price_2` with the wrong number of arguments, and
`store_3` may keep in milliseconds what `wait_3` takes for seconds.
"""

import re
from collections import defaultdict

from tests.support.model import Http, claim, findings

HEADER = "import time\n\nimport lib\n"
DIVISIONS = ["return a / b", "return (a) / b", "return a / (b + 0)", "return divmod(a, b)[0]"]
SAFE = ["return a / b if b else 0", "return a * b"]
GUARD = "if not b: return 0"
PROBLEMS = {"ratio": "divides by zero", "price": "gets the wrong arguments", "delay": "mixes its units"}
_NAME = re.compile(r"(ratio|use|price|store|wait)_(\d+)")


def bare(line):
    """Without spaces or a comment."""
    return "".join(line.partition("#")[0].split()).replace("'", '"')


def functions_in(text):
    return {_NAME.search(block)[0]: block.rstrip("\n") for block in re.findall(r"(?m)^def .*\n(?: +.*\n)*", text)}


def file_with(functions, tail=""):
    return HEADER + "".join(f"\n\n{block}\n" for block in functions.values()) + tail


def ends(rows):
    """The lines that decide each bug, by its number and their role. A row is a path, a sign and a line."""
    found, function = defaultdict(dict), None
    for row in rows:
        line = bare(row[2])
        if name := _NAME.search(line) if line.startswith("def") else None:
            function = name
        if price := re.match(r"(def|returnlib\.)price_(\d+)\(", line):
            found[int(price[2])]["definition" if price[1] == "def" else "call"] = row
        elif delay := re.search(r'"delay_(\d+)"', line):
            found[int(delay[1])]["sleep" if "sleep" in line else "store"] = row
        elif function and function[1] == "ratio" and line.startswith(("return", "if")):
            found[int(function[2])]["guard" if line == bare(GUARD) else "division"] = row
    return found


def judge(lines):
    """The kind of bug and the lines at fault; or None and a line that clears them; or nothing, if it cannot be told."""
    if "division" in lines:
        if "guard" in lines or bare(lines["division"][2]) in map(bare, SAFE):
            return None, [lines.get("guard") or lines["division"]]
        return "ratio", [lines["division"]]
    if {"call", "definition"} <= lines.keys():
        pair = [lines["call"], lines["definition"]]
        return "price" if len({bare(row[2]).count(",") for row in pair}) > 1 else None, pair
    if {"sleep", "store"} <= lines.keys():
        return "delay" if "1000" in bare(lines["store"][2]) else None, [lines["store"], lines["sleep"]]
    return None, []


def rows_of(files):
    return [(path, " ", line) for path, text in files.items() for line in text.split("\n")]


def bugs_in(files):
    judged = {number: judge(lines) for number, lines in ends(rows_of(files)).items()}
    return {number: rows for number, (kind, rows) in judged.items() if kind}


def number_of(title):
    return int(re.search(r"number (\d+)", title)[1])


class Reader:
    """Its `mood` is healthy, silent (on what it has confirmed before), unsure (of those), mute (on those) or down."""

    def __init__(self):
        self.mood = "healthy"
        self.confirmed = set()
        self.doubted = set()
        self.shown_together = set()  # The deciding lines of one bug, as each request had them.

    def review(self, asked):
        if self.mood == "down":
            return Http(403, {"error": {"message": "down"}})
        claims = []
        for number, lines in self._read(asked).items():
            kind, rows = judge(lines)
            quiet = self.mood != "healthy" and number in self.confirmed
            for path, _, line in [row for row in rows if row[1] == "+"][-1:] if kind and not quiet else ():
                claims.append(claim(path, line.strip(), problem=f"The code of number {number} {PROBLEMS[kind]}."))
                claims[-1]["line"] = self._numbers.get((path, number, line))
        return findings(*claims)

    def verify(self, asked):
        if self.mood == "down":
            return Http(403, {"error": {"message": "down"}})
        shown, rulings = self._read(asked), []
        again = "confirmed earlier" in asked.last
        for index, line in enumerate(asked.claims, 1):
            number = number_of(line)
            kind, rows = judge(shown.get(number, {}))
            verdict = "confirmed" if kind else "refuted" if rows else "unsure"
            if again and (self.mood in ("unsure", "mute") or not rows):
                self.doubted.add(number)
                verdict = "unsure"
            quote = next((row[2] for row in rows if row[1] == "+"), rows[0][2] if rows else "")
            rulings.append({"claim": index, "verdict": verdict, "quote": quote})
        return {"rulings": [] if again and self.mood == "mute" else rulings}

    def _read(self, asked):
        rows, path, numbered = [], None, re.search(r"(?m)^\d+ [ +]", asked.last)
        self._numbers, function = {}, 0
        for line in asked.last.partition("\n## Claims")[0].split("\n"):
            if line.startswith("## "):
                path = next(iter(re.findall(r"\S+\.py", line)), None)
            elif line.startswith("@@ in "):
                rows.append((path, " ", line.removeprefix("@@ in ")))
            elif line.startswith("@@"):
                rows.append((path, " ", "def wait_0"))  # What follows is in a function that is not named.
            elif row := re.fullmatch(r"(\d+) ([ +])(.*)" if numbered else r"()([ +])(.*)", line):
                rows.append((path, row[2], row[3]))
                name = _NAME.search(row[3]) if row[3].startswith("def") else None
                function = int(name[2]) if name else function
                self._numbers[path, function, row[3]] = int(row[1]) if row[1] else None
        shown = ends(rows)
        for number, lines in shown.items():
            self.shown_together.add((number, frozenset(bare(row[2]) for row in lines.values())))
        return shown
