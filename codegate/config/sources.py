"""Finding the layers: the user's file, the project's files, `.env`, the environment and the flags."""

import io
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from codegate.config import names
from codegate.config.destinations import AUTO
from codegate.config.document import located
from codegate.config.document.problems import MAX_CHARACTERS, check_text
from codegate.config.layer import Layer, Values, merge, provider_name, read_layer, tidy_url
from codegate.core.change import ProjectFiles
from codegate.core.errors import ConfigError
from codegate.core.text import UNICODE, decode_file

_OTHER_KEYS = "AZURE_OPENAI_KEY|AWS_BEARER_TOKEN_BEDROCK|CLOUDSDK_AUTH_ACCESS_TOKEN"
_KEY_VARIABLE = rf"\w+_API_(KEY|TOKEN)|{_OTHER_KEYS}"


def user_layers(text: str | None = None) -> list[Layer]:
    path = names.existing_user_config()
    if text is not None:
        path = path or names.user_config_file()
        return [Layer(str(path), read_layer(text, str(path)), file=path)]
    return [read_file(path)] if path else []


def project_layers(project: ProjectFiles, config_file: Path | None) -> list[Layer]:
    """The shared file, or the one named in its place, then the local ones: the main work tree's, and this one's."""
    layers = [read_file(config_file)] if config_file else _shared_file(project)
    for name in reversed(names.LOCAL_NAMES):
        inherited = project.read_inherited(name)
        if inherited is not None:
            shown = f"the main work tree's {name}"
            layers.append(Layer(shown, read_layer(inherited, shown)))
    # `init` writes to the first name, so a file under another is read beside it.
    for name in reversed(names.LOCAL_NAMES):
        own = project.read(name)
        if own is not None:
            layers.append(Layer(name, read_layer(own, name), project.came_with_project(name)))
    return layers


def misspelled_file(root: Path, layers: list[Layer]) -> str | None:
    """A file that looks like config and is not read. Beside a shared file, only one that would add to it counts."""
    has_shared = any(not layer.name.endswith(names.LOCAL_NAMES) for layer in layers)
    for file in sorted(root.glob("*[Gg]ate*")):
        name = file.name
        if name in names.CONFIG_NAMES or not re.fullmatch(names.MISSPELLED_NAME, name) or not file.is_file():
            continue
        if not has_shared or "local" in name or "ignore" in name:
            return name
    return None


def chosen_layer(files: list[Layer], flags: Mapping[str, object]) -> Layer:
    """The environment and the flags. Their model and address go to whichever provider is in force."""
    values: Values = {key: value for key, value in flags.items() if value is not None}
    for source, word in (("--provider", values.get("provider")), ("CODEGATE_PROVIDER", _variable("PROVIDER"))):
        if word:
            with located(source):
                values["provider"] = provider_name(word, ())
            break
    options = {}
    if model := values.pop("model", None) or _variable("MODEL"):
        options["model"] = model
    if address := _variable("BASE_URL"):
        with located("CODEGATE_BASE_URL"):
            options["baseURL"] = tidy_url(address, ())
    if options:
        provider = merge([*(layer.values for layer in files), values]).get("provider", AUTO)
        values = merge([{"providerOptions": {provider: options}}, values])
    return Layer("the environment or flags", values)


def in_ci() -> bool:
    return os.environ.get("CI", "").strip().lower() not in ("", "0", "false", "no")


def _variable(name: str) -> str:
    return os.environ.get(f"CODEGATE_{name}", "").strip()


def _shared_file(project: ProjectFiles) -> list[Layer]:
    found = [name for name in names.PROJECT_NAMES if project.read(name) is not None]
    if len(found) > 1:
        raise ConfigError(f"{' and '.join(found)} are both here, and only one can count; merge them into one")
    for name in found or names.OLDER_NAMES:
        text = project.read(name)
        if text is not None:
            return [Layer(name, read_layer(text, name), supplied=True)]
    for name in names.PROJECT_NAMES:  # One that is kept out of git is in no linked work tree.
        text = project.read_inherited(name)
        if text is not None:
            return [Layer(name, read_layer(text, name), supplied=True)]
    return []


def read_file(path: Path) -> Layer:
    try:
        with path.open("rb") as file:
            text = decode_file(file.read(4 * MAX_CHARACTERS + 4), UNICODE)[0]  # A character takes up to four bytes.
    except OSError as error:
        raise ConfigError(f"{path}: cannot read the config: {error.strerror}") from None
    if path.suffix in (".js", ".mjs", ".cjs", ".ts", ".toml"):
        raise ConfigError(f"{path}: config is YAML or JSON, and is never run; `codegate init` converts other kinds")
    return Layer(str(path), read_layer(text, str(path)), file=path)


def is_key_variable(name: str) -> bool:
    return bool(re.fullmatch(_KEY_VARIABLE, name))


def read_keys(text: str, named: Collection[str]) -> dict[str, str]:
    """The variables that look like API keys or are `named` by the config. Values are taken as written."""
    with located(names.ENV_NAME):
        check_text(text)
    if not re.search(f"API_|{_OTHER_KEYS}", text) and not any(name in text for name in named):
        return {}
    # The parser, not `dotenv_values`, which logs each line that it cannot read: the file is the application's.
    from dotenv.parser import parse_stream

    found = {line.key: line.value for line in parse_stream(io.StringIO(text.removeprefix("\ufeff"))) if line.key}
    return {name: key.strip() for name, key in found.items() if key and (name in named or is_key_variable(name))}
