"""Tests in a network namespace that has only loopback, for programs that would call their makers."""

import functools
import inspect
import os
import socket
import struct
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from scripts import installs

_INSIDE = "ISOLATED_TEST"


def isolated(test):
    """Run the test in a second pytest inside the namespace, so that programs can reach the test's own servers.

    Fixtures are set up twice: first outside, then inside. So install programs in a fixture, while there is a
    network, and start them only in the test's body.
    """
    if _INSIDE in os.environ:
        return test

    @functools.wraps(test)
    def outside(request, **_):
        _run_inside(request)

    names = dict.fromkeys([*inspect.signature(test).parameters, "request"])
    outside.__signature__ = inspect.Signature([inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY) for n in names])
    return outside


def require_isolation():
    """Call this before starting a program that must not get out."""
    assert _INSIDE in os.environ, "this test needs @isolated"


def _run_inside(request):
    __tracebackhide__ = True
    unshare = _unshare()
    if not unshare:
        pytest.skip("needs a network namespace, and `unshare --net` cannot make one here")
    folder = request.getfixturevalue("tmp_path_factory").mktemp("isolated")
    report = folder / "report.xml"
    options = ["-q", "-m", "", "-p", "no:cacheprovider", f"--basetemp={folder / 'tmp'}", f"--junitxml={report}"]
    test = f"{request.path}::{request.node.nodeid.partition('::')[2]}"
    # The second pytest starts from the user's environment, as this one did, and shares its caches.
    env = {name: value for name, value in installs.USER_ENVIRONMENT.items() if not name.startswith("PYTEST_")}
    env |= {name: value for name, value in os.environ.items() if name == "KF_RULE_CACHE_DIR"}
    env |= {_INSIDE: "1", installs.CACHE_VARIABLE: str(installs.CACHE)}
    result = subprocess.run(
        [*unshare, sys.executable, "-m", __name__, *options, test],
        cwd=request.config.rootpath,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        pytest.fail(result.stdout, pytrace=False)
    if (skipped := ElementTree.parse(report).find(".//skipped")) is not None:
        pytest.skip(skipped.get("message"))


@functools.cache
def _unshare():
    """The command that makes a namespace here. Anyone but root needs a user namespace around it."""
    for command in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
        try:
            subprocess.run([*command, "true"], capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return command
    return None


def _bring_loopback_up():
    """`ip link set lo up`, which not every machine has."""
    import fcntl

    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


if __name__ == "__main__":
    _bring_loopback_up()
    sys.exit(pytest.main())
