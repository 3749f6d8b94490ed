import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygls.workspace import PositionCodec

from codegate.core.finding import Finding
from codegate.lsp.actions import IGNORE, edit_for
from codegate.lsp.placing import Placed, moved

LINES = [f"value_{number} = {number}" for number in range(8)]


def finding_at(line, end_line=None, path="a.py"):
    place = {"path": path, "line": line, "end_line": end_line or line}
    return Finding(**place, severity="high", source="model", rule="rule", lens="security", title="", suggestion="new")


@given(
    st.integers(0, 6),
    st.integers(1, 2),
    st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2), st.integers(0, 2)), max_size=4),
)
def test_a_finding_stays_on_its_code_and_keeps_its_suggestion_only_while_that_is_the_same(start, height, edits):
    lines, own = LINES[:], LINES[start : start + height]
    for number, (at, removed, added) in enumerate(edits):
        lines[at : at + removed] = [f"edit_{number}({more})" for more in range(added)]
    found = moved([Placed(finding_at(start + 1, start + height))], "\n".join(LINES) + "\n", "\n".join(lines) + "\n")
    shown = [line for one in found for line in lines[one.finding.line - 1 : one.finding.end_line]]
    assert [line for line in shown if line in LINES] == [line for line in own if line in lines]
    assert any(one.finding.suggestion for one in found) == (shown == own)


@pytest.mark.parametrize(
    ("path", "text", "comment"),
    [
        ("a.go", "package a\n\tvar b = 1\n", "\t// codegate: ignore[rule]\n"),
        ("a.css", "a {\r\n  top: 0 }\r\n", "  /* codegate: ignore[rule] */\r\n"),
        ("deploy", "#!/bin/sh\nrm $1\n", "# codegate: ignore[rule]\n"),
        ("a.py", 'query = """\nSELECT 1\n"""\n', None),
        ("a.sh", "rm \\\n  $1\n", None),
        ("a.jsx", "const a = <p>\n  {b}\n</p>;\n", None),
        ("a.yaml", "run: |\n  echo 1\n", None),
        ("a.py", "# codegate: ignore[other]\nbreakpoint()\n", ", rule"),
        ("a.php", "<?php\necho $a;\n", "// codegate: ignore[rule]\n"),
        ("a.php", "<p>\n<?php echo $a; ?>\n", None),
        ("a.toml", 'a = """\nb\n"""\n', None),
        ("a.json", '{\n"a": 1}\n', None),
    ],
)
def test_an_ignore_comment_is_added_only_where_it_is_a_comment(path, text, comment):
    edit = edit_for(IGNORE, finding_at(2, path=path), text, PositionCodec())
    assert (edit and edit.new_text) == comment
