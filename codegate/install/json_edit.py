"""Adding to and taking from another program's JSON settings, leaving its layout and comments as they are."""

import json
import re
from typing import Any

from ast_grep_py import SgNode, SgRoot

from codegate.core.errors import UsageError

JsonStep = str | int  # A key, or a place in a list.
_NOT_ITEMS = ("{", "}", "[", "]", ",", "comment")


class JsonText:
    def __init__(self, text: str | None, name: str) -> None:
        """`text` is as `read_exactly` gives it. Raises UsageError unless it is an object, or blank."""
        text = text or ""
        self._name, self._mark = name, "\ufeff" if text.startswith("\ufeff") else ""
        self._ending = "\r\n" if "\r\n" in text else "\n"
        self._text = text.removeprefix(self._mark) if text.removeprefix(self._mark).strip() else "{}" + self._ending
        if re.search("[\0\ud800-\udfff]", text):
            raise UsageError(f"{name} is not UTF-8 text; save it as UTF-8")
        self._parse()

    @property
    def text(self) -> str:
        return self._mark + self._text

    def get(self, *path: JsonStep) -> Any:
        """None if it is not there."""
        value = self._value
        for step in path:
            if isinstance(step, str) and isinstance(value, dict):
                value = value.get(step)
            else:
                value = value[step] if isinstance(step, int) and isinstance(value, list) else None
        return value

    def put(self, *path: str, value: object) -> None:
        """A key that is not there yet, with the objects on the way to it."""
        *above, key = path
        if self.get(*above) is None:
            self.put(*above, value={key: value})
        else:
            self._insert(tuple(above), "object", f"{json.dumps(key)}: ", value)

    def append(self, *path: str, value: object) -> None:
        if self.get(*path) is None:
            self.put(*path, value=[value])
        else:
            self._insert(path, "array", "", value)

    def remove(self, *path: JsonStep) -> None:
        """Along with the lists and objects that this leaves empty."""
        if len(path) > 1 and len(self.get(*path[:-1])) == 1:
            self.remove(*path[:-1])
            return
        holder = self._node(path[:-1])
        item, parts = _item(holder, path[-1]), holder.children()
        commas = [part for part in parts if part.kind() == ","]
        comma = next((one for one in commas if _start(one) > _start(item)), commas[-1] if commas else None)
        before = next(part for part in reversed(parts) if _end(part) <= _start(item))
        # The line break after a comment is part of its end.
        spans = [(_start(item) if before.kind() == "comment" else _end(before), _end(item))]
        for start, end in sorted(spans + ([(_start(comma), _end(comma))] if comma else []), reverse=True):
            self._text = self._text[:start] + self._text[end:]
        self._parse()

    def _insert(self, path: tuple[str, ...], kind: str, prefix: str, value: object) -> None:
        holder = self._node(path)
        if holder.kind() != kind:
            raise UsageError(f"{self._name}: `{'.'.join(path)}` is not a JSON {kind}; correct it")
        text, items, last = self._text, _items(holder), holder.children()[-2]
        first_indent = re.search(r'(?m)^[ \t]+(?=")', text)
        step = first_indent[0] if first_indent else "  "
        line = text[text.rfind("\n", 0, _start(holder)) + 1 :]
        outer = self._ending + line[: len(line) - len(line.lstrip(" \t"))]
        new = outer + step + prefix + json.dumps(value, indent=step).replace("\n", outer + step)
        at = len(text[: _end(last)].rstrip("\r"))
        is_closed_below = "\n" in text[at : _end(holder)]
        text = text[:at] + new + ("" if is_closed_below else outer) + text[at:]
        self._text = text[: _end(items[-1])] + "," + text[_end(items[-1]) :] if items else text
        self._parse()

    def _node(self, path: tuple[JsonStep, ...]) -> SgNode:
        node = _items(self._root)[0]
        for step in path:
            item = _item(node, step)
            node = item.field("value") or item
        return node

    def _parse(self) -> None:
        self._root, plain = SgRoot(self._text, "json").root(), self._text
        for comment in self._root.find_all(kind="comment"):
            plain = plain[: _start(comment)] + re.sub(r"[^\n]", " ", comment.text()) + plain[_end(comment) :]
        try:
            self._value = json.loads(plain, object_pairs_hook=self._without_duplicates)
        except json.JSONDecodeError as error:
            raise UsageError(f"{self._name}:{error.lineno}: not valid JSON: {error.msg}; correct it") from None
        except RecursionError:
            raise UsageError(f"{self._name} is nested too deeply; correct it") from None
        if not isinstance(self._value, dict):
            raise UsageError(f"{self._name} is not a JSON object; correct it")

    def _without_duplicates(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs]
        if len(set(keys)) < len(keys):
            raise UsageError(f"{self._name} has the key `{max(keys, key=keys.count)}` twice; correct it")
        return {key: False if value is None else value for key, value in pairs}  # So that None means absent.


def _items(holder: SgNode) -> list[SgNode]:
    return [part for part in holder.children() if part.kind() not in _NOT_ITEMS]


def _item(holder: SgNode, step: JsonStep) -> SgNode:
    if isinstance(step, int):
        return _items(holder)[step]
    return next(pair for pair in _items(holder) if json.loads(pair.children()[0].text()) == step)


def _start(node: SgNode) -> int:
    return node.range().start.index


def _end(node: SgNode) -> int:
    return node.range().end.index
