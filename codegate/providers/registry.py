"""From the settings to a Provider: a built-in one, a plugin, or a server found on this machine.

Each kind is imported only when it is the one needed, because most of them load httpx.
"""

from collections.abc import Mapping

from msgspec import structs

from codegate.config import destinations
from codegate.config.schema import ProviderOptions
from codegate.config.settings import Settings
from codegate.core.choices import nearest
from codegate.core.deadline import Deadline
from codegate.core.errors import ModelError, ModelUnavailable
from codegate.core.memo import Memo, Transient
from codegate.core.phrase import Phrase
from codegate.core.system import find_program
from codegate.core.text import one_line
from codegate.providers.base import Meter, ModelInfo, Provider, Setup
from codegate.providers.errors import closed_on_error
from codegate.providers.lazy import LazyProvider

_ASSUMED_LOCAL_CONTEXT = 16_384


def connect(settings: Settings, memory: Memo, meter: Meter | None = None) -> Provider:
    """Does no work and never fails: whatever is wrong is raised, as a ModelError, by `describe` and `complete`."""
    config = settings.config
    name = config.provider or destinations.AUTO
    refusal = settings.remote_refusal
    if config.local_only and not refusal:
        refusal = Phrase("localOnly is set; choose a local model")
    options = config.provider_options.get(name, ProviderOptions())
    setup = Setup(name=name, options=options, memory=memory, keys=settings.keys, remote_refusal=refusal)
    setup = structs.replace(setup, meter=meter) if meter else setup

    def open_provider(setup: Setup, deadline: Deadline) -> Provider:
        if settings.model_refusal:
            raise ModelUnavailable(settings.model_refusal)
        if name != destinations.AUTO:
            return _open_named(setup, deadline)
        if options.base_url:
            return _open_named(structs.replace(setup, name="openaiCompatible"), deadline)
        return _discover(setup, config.provider_options, deadline)

    return LazyProvider(setup, open_provider)


def assumed_model(settings: Settings) -> ModelInfo:
    """What the settings alone say, for planning requests when the server cannot be asked."""
    from urllib.parse import urlsplit

    from codegate.providers.vendors import vendor_of

    name = settings.config.provider or destinations.AUTO
    options = settings.config.provider_options.get(name, ProviderOptions())
    vendor = vendor_of(name)
    remote_host = None
    if options.base_url and not destinations.is_plainly_loopback(options.base_url):
        remote_host = urlsplit(options.base_url).hostname
    elif name not in (*destinations.SERVERS, destinations.AUTO):
        remote_host = name
    return ModelInfo(
        provider=name,
        name=options.model or vendor.default_model or "an unknown model",
        identity="assumed",
        context_tokens=options.context_limit or (vendor.context_tokens if remote_host else _ASSUMED_LOCAL_CONTEXT),
        slots=options.concurrency_files or 1,
        remote_host=remote_host,
    )


def destination(settings: Settings, environment: Mapping[str, str]) -> list[object]:
    """All that decides where code would go, and on whose account, without asking anyone. It holds the keys.

    `environment` stands for whatever a program or a plugin may read, since only they know which variables matter.
    """
    name, configured = settings.config.provider or destinations.AUTO, settings.config.provider_options
    named = Setup(name=name, options=configured.get(name, ProviderOptions()), memory=Transient(), keys=settings.keys)
    setups = [named]
    if name == destinations.AUTO and named.options.base_url:
        setups = [structs.replace(named, name="openaiCompatible")]
    elif name == destinations.AUTO:
        setups = [
            _candidate_setup(named, one, configured.get(one, ProviderOptions())) for one in destinations.DISCOVERED
        ]
    facts: list[object] = []
    for setup in setups:
        options = setup.options
        facts += [setup.name, options.model, options.deployment, options.api_version, options.body]
        if setup.name not in destinations.OVER_HTTP:
            program = find_program(setup.name) if setup.name in destinations.PROGRAMS else None
            given = (options.base_url, options.endpoint, options.api_key, options.api_key_env, options.headers)
            facts += [program, given, sorted(environment.items())]
        else:
            facts += _way_over_http(setup, environment)
    return facts


def _way_over_http(setup: Setup, environment: Mapping[str, str]) -> list[object]:
    from codegate.providers.http.endpoint import locate
    from codegate.providers.http.proxy import proxy_for

    try:
        endpoint = locate(setup)
    except ModelUnavailable as error:
        return [str(error)]
    trusted = [environment.get(name) for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if endpoint.url.startswith("https")]
    return [endpoint, proxy_for(endpoint), trusted]


def _open_named(setup: Setup, deadline: Deadline) -> Provider:
    if setup.name in destinations.SERVERS:
        from codegate.providers.local.identify import open_server

        return open_server(setup, deadline)
    if setup.name in destinations.HOSTED:
        from codegate.providers.hosted import open_hosted

        return open_hosted(setup, deadline)
    if setup.name in destinations.PROGRAMS:
        from codegate.providers.agent_cli.provider import AgentCliProvider

        return AgentCliProvider(setup)
    known = destinations.provider_names()
    if setup.name in known:
        from codegate.providers.plugin import PluginProvider

        return PluginProvider(setup)
    near = nearest(setup.name, known)
    remedy = Phrase("did you mean {a}?", a=near) if near else Phrase("choose one of {a}", a=", ".join(known))
    raise ModelUnavailable(f"there is no provider `{one_line(setup.name)}`; {remedy}")


def _discover(setup: Setup, configured: Mapping[str, ProviderOptions], deadline: Deadline) -> Provider:
    """The first server on this machine that answers and has a model."""
    from codegate.providers.http.transport import ServerUnreachable

    problems: list[ModelError] = []
    for name in destinations.DISCOVERED:
        candidate = _candidate_setup(setup, name, configured.get(name, ProviderOptions()))
        try:
            provider = _open_named(candidate, deadline)
            with closed_on_error(provider):
                candidate.permit(provider.describe(deadline).remote_host)
            return provider
        except ServerUnreachable:
            continue
        except ModelError as error:
            problems.append(error)
    if problems:
        raise problems[0]
    raise ModelUnavailable(
        "neither Ollama nor LM Studio answers on this machine; "
        "start one (`ollama serve`), or set `provider` in .codegate.yaml"
    )


def _candidate_setup(auto: Setup, name: str, own_options: ProviderOptions) -> Setup:
    """Options given under `auto` beat the server's own. A server that nobody named does not get the shared key."""
    defaults = structs.asdict(ProviderOptions())
    given = {option: value for option, value in structs.asdict(auto.options).items() if value != defaults[option]}
    return structs.replace(
        auto,
        name=name,
        options=structs.replace(own_options, **given),
        keys={variable: key for variable, key in auto.keys.items() if variable != destinations.SHARED_KEY},
        remote_refusal="only this machine is searched; name the provider to use another",
    )
