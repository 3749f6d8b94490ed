import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegate.syntax.tokens import code_at, locate, meaning

TWINS = "def run(done):\n    if done:\n        release()\n        return\n    work()\n    release()\n"


def whole(path, text):
    return meaning(path, text, range(1, 100))


@pytest.mark.parametrize(
    ("path", "one", "other", "same"),
    [
        ("a.py", "f(a, 'b')\n", 'f(\n    a,  # first\n    "b",\n)\n', True),
        ("a.py", "if a:\n  b()\n", "if a:\n\tb()\n", True),
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", False),
        ("a.py", "f((a))\n", "f((a,))\n", False),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n", False),
        ("a.py", "x = '# a'\n", "x = '# b'\n", False),
        ("a.js", "f(a) /* why */;\n", "f(\n  a,\n); // why not\n", True),
        ("a.js", "m = /https?:\\/\\// && a;\n", "m = /https?:\\/\\// && b;\n", False),
        ("a.rb", "x = a / b # why\n", "x = a/b\n", True),
        ("a.rb", "run('ls #{a}')\n", 'run("ls #{a}")\n', False),
        ("a.js", "f(`Bearer${t}`);\n", "f(`Bearer ${t}`);\n", False),
        ("a.js", "function f() { return\n a; }\n", "function f() { return a; }\n", False),
        ("a.py", 'q = """\na = "b"\n"""\n', 'q = """\na = \'b\'\n"""\n', False),
        ("a.vue", "<script>\nf(`a${t}`) // why\n</script>\n", "<script>\nf(`a${t}`)\n</script>\n", True),
        ("a.sh", 'cut -d"  "\n', 'cut -d" "\n', False),
        ("a.sh", "[ $a=$b ]\n", "[ $a = $b ]\n", False),
        ("a.yaml", "a:\n  b: 1\n", "a:\nb: 1\n", False),
        ("Makefile", "a:\n\tb\n", "a:\n    b\n", False),
    ],
)
def test_only_a_change_of_meaning_counts(path, one, other, same):
    assert (whole(path, one) == whole(path, other)) == same


def test_a_twin_is_not_taken_for_a_line_that_is_gone():
    first, second = (code_at("a.py", TWINS, range(line, line + 1)) for line in (3, 6))
    assert locate(first, "a.py", TWINS.replace("        release()\n", "")) is None
    assert locate(second, "a.py", TWINS.replace("    if", "    release()\n    if")) == range(7, 8)


@given(st.lists(st.sampled_from(["a = 1", "b = f(a)", "# é", "c = 'x'", "a = 1"]), min_size=1), st.data())
def test_each_line_is_found_again_below_new_ones_and_with_other_spaces(lines, data):
    number = data.draw(st.integers(1, len(lines)))
    text = "def f():\n" + "".join(f"    {line}\n" for line in [*lines, "pass"])
    code = code_at("a.py", text, range(number + 1, number + 2))
    assert locate(code, "a.py", "import os\n\n" + text.replace(" = ", "=")) == range(number + 3, number + 4)
