"""A project opened for review: its config, its store and the pipeline, as every command and the API use them."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from codegate.checks.helper import HelperProcess
from codegate.checks.secrets import SecretScanner, is_secret_file
from codegate.config.load import load_settings
from codegate.config.names import DISMISSALS_FILE
from codegate.config.schema import CHANGE_LIMITS, Output
from codegate.config.settings import Settings
from codegate.core.budget import TokenBudget
from codegate.core.change import Base, Change, ProjectFiles
from codegate.core.deadline import Deadline
from codegate.core.errors import ConfigError, UsageError
from codegate.core.events import Listener
from codegate.core.finding import Finding, Lens
from codegate.core.memo import Memo, Transient
from codegate.core.open_finding import OpenFinding
from codegate.core.phrase import Phrase
from codegate.core.review import Review, Run
from codegate.core.system import replace_file, wait_for_lock
from codegate.core.text import printable
from codegate.core.wait import Priority, Wait
from codegate.git.opening import open_change
from codegate.git.patterns import refuse_mistyped_patterns
from codegate.git.pinned import fetch_pinned
from codegate.git.project_files import BaseFiles, WorkTreeFiles
from codegate.git.repository import Repository, find_repository
from codegate.git.scope import Branch, Files, PullRequest, Range, Scope, Staged, Texts
from codegate.recording import Recorder
from codegate.review import pipeline
from codegate.review.gate.dismissals import Dismissal, dismissal_of, parse_dismissals, with_dismissal
from codegate.review.gate.verdict import Decision
from codegate.review.pipeline import Records, Task
from codegate.review.policy import Policy, load_policy
from codegate.rules.book import RuleBook
from codegate.store.applied import unstaged_fixes
from codegate.store.cache import Cache
from codegate.store.commits import CommitStore
from codegate.store.database import StoreError
from codegate.store.findings import FindingStore
from codegate.store.history import History
from codegate.store.ledger import Ledger
from codegate.store.places import folder_store, moved_cache, user_store

if TYPE_CHECKING:
    from codegate.providers.base import Meter, ModelInfo, Provider, Request
    from codegate.review.model.client import ModelClient
    from codegate.review.model.trial import Trial

_LOCK_SECONDS = 10

log = logging.getLogger(__name__)


class Options(Struct, kw_only=True, frozen=True):
    """What a command's flags add to the config files."""

    provider: str | None = None
    model: str | None = None
    lenses: Sequence[Lens] = ()
    languages: Sequence[str] = ()
    agent: bool = False
    no_model: bool = False
    no_cache: bool = False
    config_file: Path | None = None
    max_seconds: float | None = None
    max_tokens: int | None = None
    any_cost: bool = False  # Let an audit send a remote model more than AUDIT_TOKENS with no limit.
    defaults: dict[str, object] | None = None  # The command's own weakest config layer, if not CHANGE_LIMITS.
    analysers: Sequence[str] | None = None  # In place of the config's.
    record: bool = True  # Go by the open findings, and add to them.
    history: bool = True  # With `record`, also add the run to the history.
    report: bool = True  # Write the HTML report.
    store: Path | None = None  # Where the cache and the history are, if not in the usual place.
    reports_root: Path | None = None  # For a project whose folder will not last: where reports go instead.
    program: str = "codegate"  # How the user starts codegate.
    next_command: str | None = None  # What finishes an incomplete review.
    warm_up: bool = True  # Have the server load the model while git is being read.
    remote_refusal: str | None = None  # Why no code may leave this machine.
    surely_staged: bool = False  # The caller has just asked git whether anything is staged.

    def flags(self) -> dict[str, object]:
        limits = {"maxSeconds": self.max_seconds, "maxTokens": self.max_tokens}
        flags: dict[str, object] = {
            "provider": self.provider,
            "model": self.model,
            "lenses": list(self.lenses),
            "agent": self.agent and {"enabled": True},
            "limits": {key: value for key, value in limits.items() if value},
        }
        return {key: value for key, value in flags.items() if value}


class Session:
    """The config is read once. Open another session to read it again."""

    def __init__(self, root: Path, repository: Repository | None, options: Options) -> None:
        self.root, self.repository, self.options = root, repository, options
        self.project = WorkTreeFiles(root, repository)
        # Each work tree has its own history. All share the answers and the open findings.
        self.store = options.store or (repository.git_dir / "codegate" if repository else folder_store(root))
        self._shared = repository.common_dir / "codegate" if repository and not options.store else self.store
        self.history, self.findings = History(self.store, self._shared), FindingStore(self._shared)
        self.ledger = Ledger(self._shared)
        self._rules_source: ProjectFiles = self.project
        self._closing = ExitStack()

    @classmethod
    def open(cls, path: Path, options: Options | None = None) -> Self:
        """The repository that holds the folder, or else the folder itself."""
        repository = find_repository(path)
        return cls(repository.root if repository else path.resolve(), repository, options or Options())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @cached_property
    def settings(self) -> Settings:
        return self._load_settings(self.project)

    @cached_property
    def policy(self) -> Policy:
        return self._load_policy(self.settings, self._rules_source)

    @property
    def rules(self) -> RuleBook:
        return self.policy.rules

    @cached_property
    def cache(self) -> Memo:
        """Answers about this project's code."""
        moved = self._moved_cache  # Checked even if no answers are kept, since the scanner's rules are there too.
        if self.options.no_cache:
            return Transient()
        return self._closing.enter_context(closing(Cache(moved or self._shared)))

    def migrate(self) -> None:
        """Have an earlier release's stores hand over their findings. Call it before reading `findings`."""
        self.history.migrate()
        if self.repository:
            CommitStore(self.repository.common_dir).migrate()

    def finding(self, id_start: str) -> OpenFinding:
        self.migrate()
        return self.findings.one(id_start)

    @cached_property
    def memory(self) -> Memo:
        """What is known of models and servers, whatever the project."""
        return self._closing.enter_context(closing(Cache(self._moved_cache or user_store())))

    def use_config_of(self, tree: Base) -> None:
        """For code that is no longer checked out. What the work tree's config keeps from a model is still kept."""
        here, project = self.settings, BaseFiles(tree, self.project)
        self.settings = self._load_settings(project)
        self.settings.remote_refusal = self.settings.remote_refusal or here.remote_refusal
        kept_back = [pattern for pattern in here.config.exclude if not pattern.startswith("!")]
        more = [pattern for pattern in kept_back if pattern not in self.settings.config.exclude]
        self.settings.config = replace(self.settings.config, exclude=[*self.settings.config.exclude, *more])
        self._rules_source = project

    def use_gate_of(self, project: ProjectFiles, user_config: str | None) -> None:
        """Go by earlier config, rules and dismissals. The present ones choose the model, and what it is sent."""
        try:
            settings = self._load_settings(project, user_config)
        except ConfigError:  # It has been mended since, or else this raises too.
            settings = self.settings
        try:
            here, shown_here = self.settings, self.policy.what_is_shown
        except ConfigError as error:  # The checks, and the blocks that are known, need no model.
            here, shown_here = replace(settings, model_refusal=str(error)), ""
        model = {name: getattr(here.config, name) for name in ("provider", "provider_options", "local_only")}
        trusted = here.trusted and set(settings.config.analysers) <= set(here.config.analysers)
        policy = self._load_policy(replace(here, config=replace(settings.config, **model), trusted=trusted), project)
        if policy.what_is_shown != shown_here and not here.remote_refusal:
            policy.settings.remote_refusal = Phrase("the config has just changed which files a model may see")
        self.policy, self.settings = policy, policy.settings

    def keep_to_local_models(self) -> None:
        """For a change that is opened for a local model, so that no other may turn up in its place."""
        self.settings.remote_refusal = self.settings.remote_refusal or Phrase("the model has moved; trying again")

    def dismiss(self, records: Sequence[OpenFinding], reason: str) -> None:
        """Add them to the team's file of dismissals, in the work tree."""
        path = self.root / DISMISSALS_FILE
        if not path.resolve().is_relative_to(self.root.resolve()):
            raise UsageError(f"{DISMISSALS_FILE} links to a place outside the project; remove the link")
        with (self.store / "dismissals.lock").open("ab") as lock:
            if not wait_for_lock(lock, _LOCK_SECONDS):
                raise UsageError("another `dismiss` is still running; try again")
            text = self.project.read(DISMISSALS_FILE)
            others = self.findings.concerning({record.finding.path for record in records})
            for entry in (dismissal_of(record, reason, others) for record in records):
                if not any((entry.id, entry.place) == (known.id, known.place) for known in parse_dismissals(text)):
                    text = with_dismissal(text, entry)
            assert text
            ending = "\r\n" if path.is_file() and b"\r\n" in path.read_bytes() else "\n"
            path.parent.mkdir(exist_ok=True)
            replace_file(path, text.replace("\n", ending).encode("utf-8", "replace"))

    def runs(self) -> list[Run]:
        return self.history.runs()

    def provider(self) -> "Provider":
        from codegate.providers.registry import connect

        return self._closing.enter_context(closing(connect(self.settings, self.memory, self._meter)))

    def last_model(self) -> "ModelInfo | None":
        """The one that last answered under these settings. The server is not asked."""
        from codegate.review.model.connection import last_model

        return last_model(self.settings, self.memory)

    def trial(self, deadline: Deadline | None = None, priority: Priority = Priority.WAITING) -> "Trial":
        """Hold the trial that earns a model the right to block, or recall its outcome."""
        from codegate.review.model.trial import RightToBlock

        with self._client(deadline or Deadline(), priority) as client:
            return RightToBlock(client, self.memory).trial()

    def measure_model(self, deadline: Deadline, priority: Priority = Priority.WAITING) -> float:
        """The tokens that it reads in a second, which is kept until the next measurement."""
        from codegate.review.model.measure import measure_speed
        from codegate.review.plan.speed import keep_speed

        with self._client(deadline, priority) as client:
            speed = measure_speed(client)
            keep_speed(self.memory, client.info, speed)
        return speed

    @contextmanager
    def _client(self, deadline: Deadline, priority: Priority) -> Iterator["ModelClient"]:
        """For requests that belong to no review. They take their turn at the server like any other."""
        from codegate.review.model.client import ModelClient
        from codegate.review.model.runner import Runner

        provider = self.provider()
        info = provider.describe(deadline)
        runner = Runner(info, priority, deadline, "")
        with runner.wanting([]):
            yield ModelClient(provider, info, self.settings.config, deadline, runner=runner)

    def ask_about(self, finding: Finding, question: str) -> str:
        """The model's answer, from the finding's file as it is in the work tree."""
        from codegate.review.model.client import ModelClient
        from codegate.review.model.follow_up import answer_question
        from codegate.review.plan.budget import budget_for

        policy, scanner, path = self.policy, SecretScanner(self.cache), finding.path
        if is_secret_file(path) or not policy.selection.visible(path):
            raise UsageError(f"the model may not see {path}; leave the question out to see the evidence")
        provider, deadline = self.provider(), Deadline(policy.config.limits.max_seconds)
        client = ModelClient(provider, provider.describe(deadline), policy.config, deadline, scrub=scanner.scrub)
        budget = budget_for(client.info, policy.config, self.memory)
        scope = Files([path]) if (self.root / path).is_file() else Texts({})
        with open_change(scope, self.repository, self.root) as change:
            return answer_question(finding, question, change.snapshot, policy, scanner, client, budget)

    def review(
        self, what: Scope | Change, listener: Listener | None = None, cancel: threading.Event | None = None
    ) -> Review:
        """Setting `cancel` stops the review: with OutOfTime during the checks, as an incomplete one after them."""
        with self.opened(what, cancel) as opened:
            return opened.keep(opened.run(Wait(), listener).review)

    def records_for(self, change: Change) -> Records:
        if not self.options.record:
            return Records(self.cache)
        try:
            paths = {path for file in change.files for path in (file.path, file.old_path) if path}
            return Records(self.cache, self.findings.concerning(paths))
        except StoreError as error:
            return Records(self.cache, gaps=[Phrase("earlier blocks could not be read: {cause}", cause=str(error))])

    def review_draft(
        self,
        change: Change,
        scanner: SecretScanner,
        listener: Listener | None = None,
        cancel: threading.Event | None = None,
        helper: HelperProcess | None = None,
    ) -> Decision:
        """One of a series that stores nothing but its answers. With one scanner, a secret seen once stays masked."""
        with self._task(change, scanner, cancel) as task:
            return pipeline.review(replace(task, helper=helper), self.records_for(change), Wait(), listener)

    @contextmanager
    def opened(
        self,
        what: Scope | Change,
        cancel: threading.Event | None = None,
        spending: TokenBudget | None = None,
        not_asked: str | None = None,
    ) -> Iterator["OpenedReview"]:
        """For a caller who has something to decide between reading the change, reviewing it and keeping the result.

        With `not_asked`, which is the reason, the model's part is only what it has answered before.
        """
        options = self.options
        with self._task(what, SecretScanner(self.cache), cancel, spending, not_asked) as task:
            has_content = bool(task.change.files or task.change.has_commits)
            history = self.history if options.record and options.history and has_content else None
            root, config, reports = self.root, task.policy.config, options.report and has_content
            if options.reports_root:  # `output.dir` was checked against the project's root, not this one.
                root, config = options.reports_root, replace(config, output=Output(keep=config.output.keep))
            with Recorder(root, self.repository, config, history, reports, task.scanner.scrub) as recorder:
                log.info(
                    "%s: %d files; config from %s",
                    task.change.label,
                    len(task.change.files),
                    task.policy.settings.files,
                )
                yield OpenedReview(self, task, recorder, isinstance(what, Staged))

    @contextmanager
    def _task(
        self,
        what: Scope | Change,
        scanner: SecretScanner,
        cancel: threading.Event | None,
        spending: TokenBudget | None = None,
        not_asked: str | None = None,
    ) -> Iterator[Task]:
        options = self.options
        with ExitStack() as stack:

            def read() -> Change:
                opened = what if isinstance(what, Change) else open_change(what, self.repository, self.root)
                return opened if isinstance(opened, Change) else stack.enter_context(opened)

            unsure = isinstance(what, Staged) and not options.surely_staged
            nothing_staged = unsure and self.repository and not self.repository.has_staged_changes()
            if not nothing_staged:
                scanner.start_warming_up()
            # The model wakes while git is being read, unless git must first say whose config applies.
            change = read() if isinstance(what, Range | Branch | PullRequest | Change) else None
            project = BaseFiles(change.base, self.project) if change and change.base else None
            settings = self._load_settings(project) if project else self.settings
            connection = None
            if not (options.no_model or nothing_staged):
                from codegate.review.model.connection import Connection

                deadline = Deadline(settings.config.limits.max_seconds, cancel)
                connection = Connection(
                    settings,
                    self.memory,
                    deadline,
                    self._meter,
                    warm_up=options.warm_up,
                    spending=spending,
                    not_asked=not_asked,
                )
                stack.callback(connection.provider.close)
            policy = self._load_policy(settings, project) if project else self.policy
            change = change or read()
            yield Task(
                change=change,
                policy=policy.for_change(change),
                model=connection,
                checks_only=options.no_model,
                root=self.root,
                scanner=scanner,
                analysers=policy.config.analysers if options.analysers is None else options.analysers,
                cancel=Deadline(None, cancel),
                program=options.program,
                next_command=options.next_command,
                project=printable(self.root.name) if self.repository else "",
                any_cost=options.any_cost,
            )

    @property
    def _meter(self) -> "Meter | None":
        """`status` shows the ledger, and needs a repository."""
        return self.ledger.add if self.repository else None

    def _load_policy(self, settings: Settings, project: ProjectFiles) -> Policy:
        refuse_mistyped_patterns(settings.config, self.root, self.repository)
        policy = load_policy(settings, project, self.options.languages)
        return policy.without_secrets(SecretScanner(self.cache))

    def _load_settings(self, project: ProjectFiles, user_config: str | None = None) -> Settings:
        options = self.options
        settings = load_settings(
            self.root,
            project,
            flags=options.flags(),
            config_file=options.config_file,
            defaults={"limits": CHANGE_LIMITS} if options.defaults is None else options.defaults,
            program=options.program,
            fetch=fetch_pinned,
            user_config=user_config,
        )
        settings.remote_refusal = settings.remote_refusal or options.remote_refusal
        return settings

    @cached_property
    def _moved_cache(self) -> Path | None:
        folder = moved_cache()
        if folder and self.repository:
            for place in (folder, folder.resolve()):
                inside = place.is_relative_to(self.root) and place.relative_to(self.root).as_posix()
                if inside and (inside == "." or self.repository.is_tracked(inside)):
                    raise UsageError(
                        f"CODEGATE_CACHE_DIR is {folder}, where the repository has files of its own that could forge "
                        "a review; remove them, or name another folder"
                    )
        return folder


class OpenedReview:
    """A change that has been read, with its policy and its model. `run` it, and then `keep` the result."""

    def __init__(self, session: Session, task: Task, recorder: Recorder, is_staged: bool) -> None:
        self.task, self._session, self._recorder, self._is_staged = task, session, recorder, is_staged

    def run(
        self,
        wait: Wait,
        listener: Listener | None = None,
        records: Records | None = None,
        dismissals: Sequence[Dismissal] = (),
    ) -> Decision:
        """A pull request gives its own `records`, and `dismissals` beside the project's."""
        session, task = self._session, self.task
        task = replace(task, policy=task.policy.with_dismissals(dismissals, task.scanner))
        decision = pipeline.review(task, records or self._records(), wait, self._recorder.showing_live(listener))
        if task.model:
            task.model.provider.close()
        review = decision.review
        if session.options.record:
            shown = {finding.id for finding in review.findings if wait.priority != Priority.BEHIND}
            shown |= {finding.id for finding in review.remarks}  # They are not worth an interruption later.
            shown |= {silenced.finding.id for silenced in review.silenced}
            found = [replace(one, told=one.finding.id in shown) for one in decision.open_findings]
            if records:  # The request keeps them open itself. Here they are only for `explain` and `dismiss`.
                found = [replace(one, branches={}) for one in found]
            try:
                session.findings.save(found)
            except StoreError as error:
                review.notices.append(Phrase("The findings of this review were not stored: {cause}", cause=str(error)))
        if self._is_staged:
            fixed = unstaged_fixes(session.store, session.root, task.change.snapshot.read)
            review.notices += map(_fix_is_unstaged, fixed)
        return decision

    def rehearse(self) -> tuple[Review, list["Request"]]:
        """The checks' results, and the requests that `run` would start with."""
        return pipeline.rehearse(self.task, self._records())

    def keep(self, review: Review) -> Review:
        """Write its history and its report, unless it was cancelled."""
        return review if self.task.cancel.cancelled else self._recorder.keep(review)

    def _records(self) -> Records:
        with self._recorder.noting_failure():  # Trouble with the other stores is no reason to go without this one.
            if self._session.options.record:
                self._session.migrate()
        return self._session.records_for(self.task.change)


def _fix_is_unstaged(path: str) -> str:
    return Phrase("The fix in {path} is unstaged, so this commit lacks it. Stage it with `git add`.", path=path)
