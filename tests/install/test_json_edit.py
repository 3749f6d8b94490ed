import json

from hypothesis import given
from hypothesis import strategies as st

from codegate.install.json_edit import JsonText

TEXT = st.text('a"/\\é😀{,', max_size=4)
VALUES = st.recursive(
    st.integers() | TEXT, lambda one: st.lists(one, max_size=2) | st.dictionaries(TEXT, one, max_size=2)
)
COMMENTS = st.sampled_from(["", " // a, }", " /* ] */"])


@given(
    st.dictionaries(TEXT, VALUES, max_size=3),
    st.sampled_from([None, 2, "\t"]),
    COMMENTS,
    st.sampled_from(["\n", "\r\n"]),
)
def test_adding_and_removing_leave_the_rest_as_it_was(own, indent, comment, ending):
    text = (json.dumps(own, indent=indent, ensure_ascii=False) + "\n").replace("\n", comment + ending)
    settings = JsonText(text, "settings.json")
    for number in (1, 2):
        settings.append("hooks", "Stop", value={"number": number})
    assert settings.get() == own | {"hooks": {"Stop": [{"number": 1}, {"number": 2}]}}
    assert ending == "\n" or "\n" not in settings.text.replace(ending, "")
    for _ in (1, 2):
        settings.remove("hooks", "Stop", 0)
    assert settings.get() == own
    assert "".join(settings.text.split()) == "".join(text.split())
