from tests.support.model import CLEAN, claim, findings

GOOD = "def mean(values):\n    return sum(values) / len(values)\n\n\ndef first(values):\n    return values[0]\n"
BUG, MENDED = "    return sum(values) / (len(values) - 1)", "    return sum(values) / max(len(values), 1)"
BAD = GOOD.replace("    return sum(values) / len(values)", BUG)


def finds_the_bug(asked, severity="high"):
    said = claim(
        "a.py", BUG, problem="The mean divides by too little.", when="one value", fix=MENDED, severity=severity
    )
    return findings(said) if f"+{BUG}" in asked.code else CLEAN


def codes(diagnostics):
    return [one["code"] for one in diagnostics]


def lines(diagnostics):
    return [one["range"]["start"]["line"] for one in diagnostics]
