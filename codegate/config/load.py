"""Every layer merged, less what the project asks for and the user has not approved."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from codegate.config import approvals, names, sources, trust
from codegate.config.destinations import AUTO, DISCOVERED, SERVERS, SHARED_KEY, is_plainly_loopback
from codegate.config.extends import Extender, Fetch, is_named_by_user
from codegate.config.layer import Layer, Values, merge, read_layer, to_config
from codegate.config.names import ENV_NAME
from codegate.config.schema import Config
from codegate.config.settings import Settings
from codegate.config.trust import SensitiveValue
from codegate.core.change import ProjectFiles
from codegate.core.errors import ConfigError
from codegate.core.phrase import Phrase
from codegate.core.text import clip


def parse_config(text: str, name: str) -> Config:
    """One file alone, with no other layer and no trust rule."""
    return to_config(read_layer(text, name))


def load_settings(
    root: Path,
    project: ProjectFiles,
    *,
    flags: Mapping[str, object] | None = None,
    config_file: Path | None = None,
    defaults: Mapping[str, object] | None = None,
    program: str = "codegate",
    fetch: Fetch | None = None,
    user_config: str | None = None,
) -> Settings:
    """`flags` and `defaults` are layers spelled like a file. `program` starts the commands that messages suggest.

    `user_config` is text to take in place of the user's own file.
    """
    in_project = sources.project_layers(project, config_file)
    approved = approvals.approved(root)

    def may_leave(layer: Layer) -> bool:
        item = _outside_sources(layer)
        return not layer.supplied or trust.part(item) in approved or all(map(is_named_by_user, item.value))

    extender = Extender(
        project.read, root=root, came_with_project=project.came_with_project, may_leave=may_leave, fetch=fetch
    )
    files = [layer for named in (*sources.user_layers(user_config), *in_project) for layer in extender.layers(named)]
    chosen = sources.chosen_layer(files, flags or {})
    ci_defaults = {"gate": {"onIncomplete": "block"}} if sources.in_ci() else {}
    weakest = merge([ci_defaults, dict(defaults or {})])
    dotenvs, notices = _dotenv(project, files)
    environment = Layer("the environment", {"variables": {name: value for name, value in os.environ.items() if value}})
    layers = [Layer("the defaults", weakest), *files, *dotenvs, environment, chosen]

    own = merge(layer.values for layer in layers if not layer.supplied)
    values = merge(layer.values for layer in layers)
    requested = trust.sensitive_values(layers, root)
    settings = Settings(
        config=Config(),
        files=[layer.name for layer in files],
        notices=notices,
        requested=[item.shown() for item in requested],
        fingerprint=trust.fingerprint(requested),
        parts=trust.parts(requested),
        extended=extender.in_project,
        lenses_are_flags="lenses" in chosen.values,
    )
    changed = _check_approval(settings, requested, root, approved)
    if not settings.trusted:
        _withhold(settings, requested, changed, values, own, program)
    elif _is_local(values):  # Only the server knows whether it forwards the new model.
        used = trust.in_use(values.get("provider"))
        models = [item for item in _in_force(changed, values, own) if item.chooses_model(used)]
        settings.remote_refusal = _refusal(models[0], program) if models else None
    _do_without_missing_sources(settings, extender, values, program)
    _keep_the_users_limits(settings, layers, values, own)
    if not in_project:
        _point_to_conversion(settings, project, program, has_choice="provider" in chosen.values)
    misspelled = sources.misspelled_file(root, in_project)
    if misspelled:  # It may exclude code, or keep it on this machine.
        settings.model_refusal = Phrase(
            "{file} is not read: put its settings in .codegate.yaml or .codegate.local.yaml", file=misspelled
        )
    settings.keys = values.pop("variables")
    settings.config = to_config(values)
    return settings


def _check_approval(
    settings: Settings, requested: list[SensitiveValue], root: Path, approved: set[str]
) -> list[SensitiveValue]:
    """Returns the values that are new to the user."""
    if settings.fingerprint in approved:
        settings.trusted = True
        if not approved.issuperset(settings.parts):  # Release 0.1.0 kept only the fingerprint.
            with suppress(OSError):
                approvals.approve(root, settings.fingerprint, settings.parts)
        return []
    changed = [item for item in requested if trust.part(item) not in approved]
    settings.trusted = trust.differs_only_in_models(requested, approved)
    settings.unapproved = [item.shown() for item in changed]
    return changed


def _outside_sources(layer: Layer) -> SensitiveValue:
    return SensitiveValue(layer.name, ("extends",), layer.values["extends"])


def _do_without_missing_sources(settings: Settings, extender: Extender, values: Values, program: str) -> None:
    """A file that was not read may exclude code, or keep it on this machine, so no model is asked without it."""
    reasons = [*(_refusal(_outside_sources(layer), program) for layer in extender.refused), *extender.failures]
    if reasons:
        settings.model_refusal = reasons[0]
        settings.notices.append(reasons[0])
        # It may also hold the checks that these name.
        rules = [rule for rule in values.get("rules", []) if not any(name.startswith("team-") for name in rule["rule"])]
        values["rules"] = rules


def _dotenv(project: ProjectFiles, files: list[Layer]) -> tuple[list[Layer], list[str]]:
    """The keys in `.env`, and any notice. The file is the application's, so a fault in it must not stop a commit."""
    named = set()
    for layer in files:
        for options in layer.values.get("providerOptions", {}).values():
            if "apiKeyEnv" in options:
                named.add(options["apiKeyEnv"])
    try:
        keys = sources.read_keys(project.read(ENV_NAME) or "", named)
        inherited = sources.read_keys(project.read_inherited(ENV_NAME) or "", named)
    except (ConfigError, OSError) as error:
        reason = str(error).removeprefix(f"{ENV_NAME}: ")
        return [], [Phrase("No keys were read from .env: {reason}", reason=reason)]
    supplied = bool(keys) and project.came_with_project(ENV_NAME)
    return [Layer(ENV_NAME, {"variables": inherited}), Layer(ENV_NAME, {"variables": keys}, supplied)], []


def _withhold(
    settings: Settings,
    requested: list[SensitiveValue],
    changed: list[SensitiveValue],
    values: Values,
    own: Values,
    program: str,
) -> None:
    """Put the user's own value, or none, in place of each that needs trust, and say what that costs."""
    used = trust.in_use(values.get("provider"))
    options = [values.get("providerOptions", {}).get(name, {}) for name in used]
    wants_key = used[0] not in (AUTO, *DISCOVERED) or any("apiKeyEnv" in entry for entry in options)
    in_force = _in_force(requested, values, own)
    refused = [item for item in in_force if trust.needs_trust(item.key, values, own, own["variables"])]
    # The analysers stay listed: the runner knows that the project is not trusted, and reports them as not run.
    refused = [item for item in refused if item.section != "analysers"]
    for item in refused:
        _restore(item.key, values, own)

    routing = [item for item in in_force if item.chooses_model(used)]
    stopping_the_model = [item for item in routing if item in refused]
    if own["variables"].get(SHARED_KEY):  # The user has given a key, as a CI job does, so the project's is not missed.
        stopping_the_model = [item for item in stopping_the_model if item.name not in ("apiKey", "apiKeyEnv")]
    worth_showing = ("fix", "output", "variables") if wants_key else ("fix", "output")
    others = [item for item in refused if item.section in worth_showing]
    settings.withheld = [item.shown() for item in (*stopping_the_model, *others)]
    if stopping_the_model:
        # After an earlier approval, what has changed since is the cause, even if it has nothing to do with the model.
        causes = [item for item in stopping_the_model if item in changed]
        causes += [item for item in changed if item in refused] + changed + stopping_the_model
        settings.model_refusal = _refusal(causes[0], program)
    settings.notices += [_refusal(item, program) for item in others if item.section != "fix"][:2]

    allowed = {item.name: item for item in routing if item not in refused}
    if "baseURL" in allowed or "endpoint" in allowed:  # The project's loopback server gets no key, by any name.
        variables = values["variables"].items()
        values["variables"] = {name: value for name, value in variables if not sources.is_key_variable(name)}
    elif "provider" in allowed and not any("baseURL" in entry for entry in options):
        values["variables"].pop(SHARED_KEY, None)
    # Only the server knows whether it forwards a model, so the adapter is told to refuse one that it does.
    if allowed and _is_local(values):
        settings.remote_refusal = _refusal(list(allowed.values())[-1], program)


def _in_force(requested: list[SensitiveValue], values: Values, own: Values) -> list[SensitiveValue]:
    """Those that no stronger layer overrides, and that differ from the user's own choice."""
    winning = []
    merged = []  # Headers and bodies add up over the layers, so part of a weaker one may still count.
    for item in requested:
        if item.value == trust.value_at(values, item.key) and item.value != trust.value_at(own, item.key):
            winning.append(item)
        elif item.name in ("headers", "body"):
            merged.append(item)
    return winning + merged


def _is_local(values: Values) -> bool:
    used = trust.in_use(values.get("provider"))
    addresses = [trust.value_at(values, ("providerOptions", name, "baseURL")) for name in used]
    return used[0] in (AUTO, *SERVERS) and all(is_plainly_loopback(url) for url in addresses if url)


def _restore(key: trust.Key, values: Values, own: Values) -> None:
    holder = trust.value_at(values, key[:-1])
    value = trust.value_at(own, key)
    if value is None:
        holder.pop(key[-1], None)
    else:
        holder[key[-1]] = value


def _refusal(item: SensitiveValue, program: str) -> str:
    shown = item.shown()
    return Phrase(
        "{file} sets {key} to {value}, which needs your approval: check it and run `{command}`",
        file=shown.file,
        key=shown.key,
        value=clip(shown.value, 200),
        command=f"{program} trust",
    )


def _keep_the_users_limits(settings: Settings, layers: list[Layer], values: Values, own: Values) -> None:
    """What no other layer can undo, trusted or not."""
    strict = [layer.name for layer in layers if layer.values.get("localOnly")]
    if strict:
        values["localOnly"] = True
        settings.remote_refusal = Phrase("localOnly is set in {file}", file=strict[0])
    if "fix" in values:
        _restore(("fix", "runSuppliedTests"), values, own)
    if "background" in values:
        _restore(("background", "remote"), values, own)
    # The last pattern that matches wins, so a project's `!pattern` cannot bring back what the user excluded.
    ordered = sorted(layers, key=lambda layer: not layer.supplied)
    values["exclude"] = [pattern for layer in ordered for pattern in layer.values.get("exclude", [])]


def _point_to_conversion(settings: Settings, project: ProjectFiles, program: str, has_choice: bool) -> None:
    name = next((name for name in names.CONVERTIBLE_NAMES if project.read(name) is not None), None)
    if name is None:
        return
    notice = Phrase("{file} is not read as it is: run `{command}` to convert it", file=name, command=f"{program} init")
    if has_choice:
        settings.notices.append(notice)
    else:  # The file may name a provider, or exclude code, so no other choice is made in its place.
        settings.model_refusal = notice
