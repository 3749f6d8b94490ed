"""Every setting, with its type, default and description. Keys are spelled in camel case in files."""

from typing import Annotated as A
from typing import Any, Literal

from msgspec import Meta, Struct, field

from codegate.core.finding import Lens, Severity

Positive = A[int, Meta(ge=1)]
Count = A[int, Meta(ge=0)]
Seconds = A[float, Meta(gt=0)]
Dollars = A[float, Meta(ge=0)]
SPLIT_AT_COMMAS = Meta(extra={"commas": True})  # For a list that may be written as one string.
Words = A[list[str], SPLIT_AT_COMMAS]
Language = Literal["en", "zh-CN", "zh-TW", "ja", "ko", "de", "fr"]
Preset = Literal["go", "rust", "java", "cpp", "qt", "android", "ios"]
Analyser = Literal["ruff", "bandit", "eslint", "tsc", "npm-audit", "gitleaks", "zizmor", "hadolint", "shellcheck"]

# The limits that apply where the config names none. An audit has no limits.
CHANGE_LIMITS = {"maxFiles": 100, "maxDiffLines": 10_000}
AUDIT_TOKENS = 500_000  # To send a remote model more than this, an audit needs a yes or a limit.
HOOK_SECONDS = 90
HOOK_LIMITS = {**CHANGE_LIMITS, "maxSeconds": HOOK_SECONDS}
PUSH_LIMITS = {"maxFiles": 1000, "maxDiffLines": 100_000, "maxSeconds": 300}

_SAMPLING = ("temperature", "top_p", "max_tokens")


def doc(description: str) -> Meta:
    return Meta(description=description)


class Section(Struct, kw_only=True, frozen=True, rename="camel", forbid_unknown_fields=True):
    """A subclass may list `ignored_keys`, which a file can hold to no effect: Code Gate's, and `$schema`."""


class RequestOptions(Section, kw_only=True, frozen=True):
    ignored_keys = _SAMPLING

    timeout: A[Positive | None, doc("Milliseconds for one request. Absent: a working server is not cut off.")] = None
    retries: A[Count, doc("Further tries after a temporary failure.")] = 2
    backoff_ms: A[Count, doc("Milliseconds before the first retry; later ones wait longer.")] = 300


class ProviderOptions(Section, kw_only=True, frozen=True):
    ignored_keys = _SAMPLING

    base_url: A[str | None, doc("The server's address. Absent: the provider's usual one.")] = field(
        default=None, name="baseURL"
    )
    model: A[str | None, doc("The model's name. Absent, on a local server: the best installed chat model.")] = None
    api_key: A[str | None, doc("The API key itself. Use `apiKeyEnv` in any file that is committed.")] = None
    api_key_env: A[str | None, doc("The variable, in the environment or `.env`, that holds the API key.")] = None
    concurrency_files: A[Positive | None, doc("Requests in flight. Absent: a local server's slots, or 8.")] = None
    context_limit: A[Positive | None, doc("The model's context, in tokens. Absent: ask the server.")] = None
    request: A[RequestOptions, doc("Time-outs and retries.")] = RequestOptions()
    endpoint: A[str | None, doc("Azure OpenAI: the resource's address.")] = None
    deployment: A[str | None, doc("Azure OpenAI: the deployment's name.")] = None
    api_version: A[str | None, doc("Azure OpenAI: the API version, for the classic URL style.")] = None
    thinking: A[bool | Literal["low", "medium", "high"], doc("Let the model reason first, which is slower.")] = False
    keep_alive: A[str | int, doc("Ollama: how long the model stays loaded, as a duration or in seconds.")] = "30m"
    headers: A[dict[str, str], doc("More HTTP headers for each request.")] = {}
    body: A[dict[str, Any], doc("More fields for each request's JSON body.")] = {}


class Price(Section, kw_only=True, frozen=True):
    input: A[Dollars, doc("US dollars for a million tokens of input.")]
    output: A[Dollars, doc("The same for output.")]
    cached_input: A[Dollars | None, doc("For input that is read from the provider's cache. Absent: as `input`.")] = None
    cache_write: A[Dollars | None, doc("For input that is written to it. Absent: 1.25 times `input`.")] = None


class TeamChecks(Section, kw_only=True, frozen=True):
    pattern: A[str, doc("The files to check: gitignore patterns, separated by commas.")] = "*"
    checks: A[list[str], doc("What must hold, in plain English.")] = []
    severity: A[Severity, doc("The severity of a breach.")] = "medium"
    lens: A[Lens, doc("The lens under which a breach is reported.")] = "correctness"


class RuleOverride(Section, kw_only=True, frozen=True):
    rule: A[Words, doc("The ids of the rules to change.")]
    severity: A[Severity | Literal["off"], doc("Their new severity.")]
    paths: A[Words, doc("Where this applies: gitignore patterns. None means everywhere.")] = []


class Gate(Section, kw_only=True, frozen=True):
    block_on: A[Severity | Literal["never"], doc("The lowest severity that blocks. `never` only reports.")] = "high"
    model_blocks: A[
        Literal["earned", "always", "never"],
        doc("Whether a model's verified findings block. `earned`: once the model has passed the trial."),
    ] = "earned"
    on_incomplete: A[
        Literal["allow", "block"],
        doc("What the hook does when some code went unreviewed. The default is `block` when `CI` is set."),
    ] = "allow"
    new_suppressions: A[
        Literal["allow", "block"], doc("What the hook does with ignores, dismissals and looser config in the commit.")
    ] = "allow"
    authors_dismiss: A[bool, doc("Let an author with write access dismiss findings on their own pull request.")] = False
    confirm: A[bool, doc("Ask before the commit goes ahead, if there is a terminal.")] = False
    wait: A[
        Literal["auto", "always", "never"],
        doc("Whether a commit waits for the model. `auto`: only if it can block. `never` leaves the gate to the push."),
    ] = "auto"


class Background(Section, kw_only=True, frozen=True):
    enabled: A[bool, doc("Let a worker review while you carry on. Without it, every commit waits.")] = True
    on_staging: A[bool, doc("Start the review at `git add`, with a model on this machine.")] = True
    remote: A[bool, doc("Do that with a remote model too. Counts only in your own config.")] = False
    notify: A[bool, doc("Show a desktop notification for findings that come after the commit.")] = True


class Limits(Section, kw_only=True, frozen=True):
    """None means no limit. Each command brings its own defaults."""

    max_files: A[Positive | None, doc("Files that the model reviews. 100, or 1,000 at a push. None in an audit.")] = (
        None
    )
    max_diff_lines: A[Positive | None, doc("Changed lines that the model reviews: 100 for each of those files.")] = None
    max_seconds: A[Seconds | None, doc("Time for the checks and the model. 90 at a commit, 300 at a push.")] = None
    max_tokens: A[Positive | None, doc("Tokens that one review may spend.")] = None


class Agent(Section, kw_only=True, frozen=True):
    enabled: A[bool, doc("Let the model read and search the project before it answers.")] = False
    max_iterations: A[Positive, doc("Rounds of tool calls for one request.")] = 5
    max_tool_calls: A[Positive, doc("Tool calls for one request.")] = 10


class Fix(Section, kw_only=True, frozen=True):
    test_command: A[str | None, doc("The shell command that runs the project's tests.")] = None
    rounds: A[Positive, doc("Attempts at one fix.")] = 3
    test_seconds: A[Seconds, doc("Time for one run of the tests.")] = 300
    run_supplied_tests: A[bool, doc("Run tests that came from someone else. Counts only in your own config.")] = False


class Output(Section, kw_only=True, frozen=True):
    dir: A[str, doc("The folder for reports, from the project's root.")] = ".review-logs"
    keep: A[Positive, doc("How many reports to keep.")] = 200


class Ui(Section, kw_only=True, frozen=True):
    ignored_keys = ("showLogo",)

    open_browser: A[bool, doc("Open the report after each review.")] = False
    port: A[int, Meta(ge=0, le=65535, description="The port for live reports. 0 takes any free one.")] = 5175


class Config(Section, kw_only=True, frozen=True):
    ignored_keys = ("$schema",)

    version: A[Literal[1], doc("The version of this format.")] = 1
    extends: A[Words, doc("Config to build on: paths from this file, or `URL@COMMIT#FILE` in git.")] = []
    provider: A[str | None, doc("Who runs the model. Absent: the first of Ollama and LM Studio that answers.")] = None
    provider_options: A[dict[str, ProviderOptions], doc("Options by provider name.")] = {}
    prices: A[dict[str, Price], doc("What each model costs, by its name, for `status --usage`.")] = {}
    include: A[Words, doc("Gitignore patterns. If there are any, the model sees only files that match.")] = []
    exclude: A[Words, doc("Gitignore patterns that the model never sees. Wins over `include` and `fileTypes`.")] = []
    # Lower case, without the dot, once loaded.
    file_types: A[Words, doc("File extensions. If there are any, the model sees only those.")] = []
    lenses: A[list[Lens], doc("What to look for.")] = field(default_factory=lambda: ["correctness", "security"])
    presets: A[list[Preset], doc("More rules and exclusions for a language or platform.")] = []
    local_only: A[bool, doc("True in any layer: no code leaves this machine.")] = False
    checks: A[list[TeamChecks], doc("The team's own rules, in plain English.")] = []
    rules: A[list[RuleOverride], doc("Rules to switch off or give another severity.")] = []
    analysers: A[list[Analyser], doc("Outside analysers to run on the changed lines.")] = []
    prompt: A[str, doc("More guidance for the model. It cannot change the reply's format.")] = ""
    instructions: A[bool, doc("Show the model the team's AGENTS.md, CLAUDE.md, REVIEW.md and the like.")] = True
    depth: A[
        Literal["auto", "full", "lean"],
        doc("How much the model is shown. `auto`: lean only for a model on this machine that is known to read slowly."),
    ] = "auto"
    review_mode: A[Literal["summary", "files", "both"], doc("Findings by file, a summary, or both.")] = "files"
    language: A[Language, doc("The language of findings and reports.")] = "en"
    gate: A[Gate, doc("What blocks a commit.")] = Gate()
    background: A[Background, doc("Reviews that run ahead of a commit, and after it.")] = Background()
    limits: A[Limits, doc("Bounds on the model's work; null lifts one. The secret scan has none.")] = Limits()
    agent: A[Agent, doc("Agent mode.")] = Agent()
    fix: A[Fix, doc("`codegate fix`.")] = Fix()
    output: A[Output, doc("Where reports go.")] = Output()
    ui: A[Ui, doc("How reports are shown.")] = Ui()
