"""Questions about a path from a project's root, as git writes it."""

import re
from collections.abc import Callable
from functools import lru_cache

from codegate.core.text import linear

_FEW_WILDCARDS = 2  # With `re`, each further one multiplies the time by the length of the path.
_TEST_WORDS = "tests?|testing|testdata|specs?|fixtures?|mocks?"
_EXAMPLE_WORDS = "examples?|samples?"
_TEST_FILE = r"(?:test[-_][^/]*|tests?|conftest|[^/]*(?:[-_.](?:tests?|spec)|Tests?))\.\w+$"
# A folder such as tests, __tests__, unit-tests or ShopTests, or a test's file.
_TEST_PLACE = rf"(?:^|/)(?:(?i:_*(?:[a-z0-9]+[-_.])?(?:{{}})_*)|\w+Tests?)/|(?:^|/){_TEST_FILE}"
_PROSE = r"\.(?:md|markdown|rst|adoc)"
_DOCUMENT_NAME = "(?i:change_?log|changes|news|history|release[-_]?notes|readme|licen[cs]e|notice|authors|contributing)"
# A bare name must start with a capital: `bin/changelog` is a script.
_DOCUMENT = (
    rf"\A(?:[^/]{{1,255}}|(?:docs?|changelog(?:\.d)?|\.changeset)/.{{1,4096}}){_PROSE}\Z"
    rf"|(?:\A|/)(?:{_DOCUMENT_NAME}(?:{_PROSE}|\.txt)|(?=[A-Z]){_DOCUMENT_NAME})\Z"
)
_SUITE_WORDS, _NOT_SHIPPED_WORDS = f"{_TEST_WORDS}|e2e|snapshots", f"{_TEST_WORDS}|e2e|examples|benches|benchmarks?"


@lru_cache(maxsize=256)
def folders_above(path: str) -> tuple[str, ...]:
    """Nearest first, each ending in "/"; last the root, which is empty."""
    folders = [path[: index + 1] for index in range(1, len(path)) if path[index] == "/"]
    return (*reversed(folders), "")


@lru_cache(maxsize=256)
def matcher(*patterns: str) -> Callable[[str], bool]:
    """Gitignore patterns as a test on paths."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    # The other backends, which pathspec takes if they are installed, rank `!` patterns differently.
    spec = GitIgnoreSpec.from_lines(patterns, backend="simple")
    for pattern, written in zip(spec.patterns, filter(None, patterns), strict=True):
        if pattern.regex and len(re.findall(r"\*+", written)) > _FEW_WILDCARDS:
            pattern.regex = linear(pattern.regex.pattern)
    return spec.match_file


def is_document(path: str) -> bool:
    """Prose for people. Markdown elsewhere may be a prompt or a page of the product, and other text a build's input."""
    return re.search(_DOCUMENT, path) is not None


def is_test(path: str) -> bool:
    """Part of a test suite. Examples are not, or else every com/example/ package would be."""
    return re.search(_TEST_PLACE.format(_SUITE_WORDS), path) is not None


def is_test_or_example(path: str) -> bool:
    """Tests, fixtures, examples and benchmarks, which do unsafe things on purpose."""
    # Maven and Gradle ship all that is under src/main, and a package's folders only spell a domain's name.
    shipped = re.match(r"(.*/)?src/main/", path)
    path = shipped[0] if shipped else re.sub(r"(?:^|(?<=/))(?:com|org|net|io)/[^/]+/", "", path)
    # Further down, `samples` or `demo` is as likely to be what the product is about.
    if re.match(rf"(?:docs?/)?(?:{_EXAMPLE_WORDS}|demos?|bench)/", path, re.IGNORECASE):
        return True
    return re.search(_TEST_PLACE.format(_NOT_SHIPPED_WORDS), path) is not None
