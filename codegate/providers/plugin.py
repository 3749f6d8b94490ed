"""A provider from another package, whose faults leave code unreviewed instead of crashing the hook."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import entry_points

from codegate.core.deadline import Deadline
from codegate.core.errors import CodegateError, ModelError, ModelUnavailable
from codegate.core.spending import Spent
from codegate.providers.base import ModelInfo, Provider, Reply, Request, Setup
from codegate.providers.errors import brief, require_content


class PluginProvider:
    def __init__(self, setup: Setup) -> None:
        self._name, self._meter = setup.name, setup.meter
        self._model = ""
        with self._faults_as(ModelUnavailable):
            create = entry_points(group="codegate.providers")[setup.name].load()
            self._provider: Provider = create(setup)

    def describe(self, deadline: Deadline) -> ModelInfo:
        with self._faults_as(ModelUnavailable):
            info = self._provider.describe(deadline)
            self._model = info.name
            return info

    def warm_up(self) -> None:
        with suppress(Exception):
            self._provider.warm_up()

    def complete(self, request: Request, deadline: Deadline) -> Reply:
        with self._faults_as(ModelError):
            reply = self._provider.complete(request, deadline)
            spent = Spent(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
            self._meter(self._name, self._model, spent)
            return require_content(reply, request)

    def close(self) -> None:
        with suppress(Exception):
            self._provider.close()

    @contextmanager
    def _faults_as(self, kind: type[ModelError]) -> Iterator[None]:
        try:
            yield
        except CodegateError:
            raise
        except Exception as error:
            problem = brief(f"{type(error).__name__}: {error}")
            raise kind(f"the plugin {self._name} failed ({problem}); update or remove it") from error
