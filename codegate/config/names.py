"""Where config lives."""

import os
from pathlib import Path

ENV_NAME = ".env"
DISMISSALS_FILE = ".codegate/dismissed.yaml"
PROJECT_NAME = ".codegate.yaml"
LOCAL_NAME = ".codegate.local.yaml"
LOCAL_NAMES = (LOCAL_NAME, ".codegate.local.yml", ".codegate.local.json")
PROJECT_NAMES = (PROJECT_NAME, ".codegate.yml", ".codegate.json")
# Code Gate's older names, in its order of preference. They count only where there is none of the above.
OLDER_NAMES = (
    *(f"code-gate.config.{suffix}" for suffix in ("json", "yaml", "yml")),
    *(f".code-gaterc{suffix}" for suffix in ("", ".json", ".yaml", ".yml")),
)
CONFIG_NAMES = (*PROJECT_NAMES, *OLDER_NAMES, *LOCAL_NAMES)
# Names that were surely meant as one of those.
MISSPELLED_NAME = r"(?i)\.?code-?gate(rc|ignore|([._-]local|\.config)?(rc)?\.(ya?ml|jsonc?|toml)(\.local|\.txt)?)"

SCRIPT_NAMES = tuple(
    f"{stem}.{end}" for stem in (".codegate", "code-gate.config") for end in ("ts", "js", "mjs", "cjs")
)
SCANNER_NAME = "code_scanner_config.toml"
CONVERTIBLE_NAMES = (*SCRIPT_NAMES, SCANNER_NAME)


def is_config(path: str) -> bool:
    """Whether a path from the project's root is that of the project's config, or of a sub-folder's."""
    return path in CONFIG_NAMES or path.rpartition("/")[2] in PROJECT_NAMES


def user_config_file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("codegate", appauthor=False) / "config.yaml"


def existing_user_config() -> Path | None:
    usual = user_config_file()
    # Path.is_file raises if the folder may not be read.
    return next(filter(os.path.isfile, (usual, usual.with_suffix(".yml"), usual.with_suffix(".json"))), None)
