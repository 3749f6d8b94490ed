"""Which language a file is in."""

from functools import lru_cache

_EXTENSIONS = {
    "python": "py pyi pyw ipynb",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts tsx mts cts",
    "php": "php phtml",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "swift": "swift",
    "c": "c",
    "cpp": "cc cpp cxx h hh hpp hxx",
    "csharp": "cs",
    "ruby": "rb rake ru gemspec",
    "scala": "scala",
    "lua": "lua",
    "bash": "sh bash",
    "css": "css",
    "html": "html htm",
    "json": "json",
    "yaml": "yaml yml",
    "objc": "m mm",
    "qml": "qml",
    "vue": "vue",
    "svelte": "svelte",
    "sql": "sql",
    "powershell": "ps1 psm1",
    "toml": "toml",
    "xml": "xml plist",
    "ini": "ini cfg conf properties env",
    "text": "md rst txt adoc",
}
WITHOUT_GRAMMAR = {"objc", "qml", "vue", "svelte", "sql", "powershell", "toml", "xml", "ini", "text"}
_DATA = {None, "css", "html", "json", "yaml", "sql", "toml", "xml", "ini", "text"}
_FAMILIES = (("javascript", "typescript", "vue", "svelte"), ("java", "kotlin"), ("c", "cpp", "objc"))
_BY_EXTENSION = {extension: name for name, listed in _EXTENSIONS.items() for extension in listed.split()}
_INTERPRETERS = {
    **dict.fromkeys(("python", "pypy", "uv", "pipx"), "py"),
    **dict.fromkeys(("node", "nodejs", "zx"), "js"),
    **dict.fromkeys(("deno", "bun", "tsx", "ts-node"), "ts"),
    **dict.fromkeys(("sh", "bash", "dash", "zsh", "ksh"), "sh"),
    "ruby": "rb",
    "php": "php",
    "perl": "pl",
    "lua": "lua",
    "pwsh": "ps1",
}
_OTHER_NAMES = {
    "golang": "go",
    "c++": "cpp",
    "c#": "csharp",
    "shell": "bash",
    "node": "javascript",
    "nodejs": "javascript",
    "python3": "python",
    "objective-c": "objc",
}
# Languages that only a model reads.
_UNPARSED = {
    "Clojure": "clj cljs",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Erlang": "erl",
    "F#": "fs",
    "Groovy": "groovy",
    "Haskell": "hs",
    "Julia": "jl",
    "OCaml": "ml",
    "Perl": "pl pm",
    "R": "r",
    "Solidity": "sol",
    "Terraform": "tf",
    "Visual Basic": "vb",
    "Zig": "zig",
    "Astro": "astro",
    "ERB": "erb",
    "JSP": "jsp",
    "Razor": "cshtml razor",
}
_UNPARSED_BY_EXTENSION = {extension: name for name, listed in _UNPARSED.items() for extension in listed.split()}

_COMMENTS = {
    ("#", ""): "python ruby bash yaml",
    ("//", ""): "javascript typescript php go rust java kotlin swift c cpp csharp scala",
    ("--", ""): "lua",
    ("/*", "*/"): "css",
}

LANGUAGES = tuple(_EXTENSIONS)


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


@lru_cache(maxsize=1024)
def language_of(path: str) -> str | None:
    return _BY_EXTENSION.get(extension_of(path))


def unparsed_language_of(path: str) -> str | None:
    """The name of a program's language, where `language_of` has none."""
    return _UNPARSED_BY_EXTENSION.get(extension_of(path))


def extensions_meant_by(word: str) -> list[str]:
    """The word itself and, if it is a language's name and no known extension, that language's extensions."""
    if word in _BY_EXTENSION:
        return [word]
    by_name = {name.lower(): listed for name, listed in _UNPARSED.items()} | _EXTENSIONS | {"markdown": "md"}
    return [word, *by_name.get(_OTHER_NAMES.get(word, word), "").split()]


def is_notebook(path: str) -> bool:
    return extension_of(path) == "ipynb"


def script_extension(text: str) -> str | None:
    """The extension that a script with this `#!` line would have."""
    words = text[2:200].partition("\n")[0].replace("/", " ").split() if text.startswith("#!") else []
    programs = (word.rstrip("0123456789.") for word in words)
    return next((_INTERPRETERS[program] for program in programs if program in _INTERPRETERS), None)


def comment_marks(path: str) -> tuple[str, str] | None:
    """What starts and ends a comment of one line, in the languages whose grammar can tell where one may stand."""
    return next((marks for marks, listed in _COMMENTS.items() if language_of(path) in listed.split()), None)


def is_program(path: str) -> bool:
    return language_of(path) not in _DATA


def grammar_of(path: str) -> str | None:
    """The name of ast-grep's grammar for the file, if it has one."""
    language = language_of(path)
    if language in WITHOUT_GRAMMAR:
        return None
    return "tsx" if extension_of(path) == "tsx" else language


def related_extensions(path: str) -> list[str]:
    """Those of the files that can use what this file defines."""
    language = language_of(path) or ""
    family = next((family for family in _FAMILIES if language in family), (language,))
    return [extension for name in family for extension in _EXTENSIONS.get(name, "").split()]
