"""Shared fixtures. Tests that need an outside program skip without it, unless `--no-skips`."""

import contextlib
import gc
import os
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    """Says why tests were skipped, in one line for each reason."""
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ").partition(": No module")[0]
        for report in terminalreporter.stats.get("skipped", ())
    )
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:4} skipped: {reason}")


@pytest.fixture
def _ctrl_c_is_heard():
    """For a test that interrupts itself.

    A shell starts background jobs with Ctrl-C ignored. Python also drops an interrupt that comes
    during a garbage collection, in which Hypothesis runs a callback.
    """
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()
    yield
    gc.enable()
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session")
def data():
    """The folder of expected answers."""
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def real_matches():
    """A folder of real transcripts with their `expected.json`, named by BACKGAMMON_MATCHES."""
    folder = os.environ.get("BACKGAMMON_MATCHES")
    if not folder:
        pytest.skip("BACKGAMMON_MATCHES does not name a folder of real transcripts")
    return Path(folder)


@pytest.fixture(scope="session")
def analysed():
    """A folder of real .xg and SGF files with their `expected.json`: BACKGAMMON_ANALYSED."""
    folder = os.environ.get("BACKGAMMON_ANALYSED")
    if not folder:
        pytest.skip("BACKGAMMON_ANALYSED does not name a folder of real analysed files")
    return Path(folder)


@pytest.fixture(scope="session")
def gnubg():
    """The path of the GNU Backgammon program."""
    path = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
    if path is None:
        pytest.skip("GNU Backgammon is not installed")
    return path


@pytest.fixture(scope="module")
def driver():
    """Playwright. Its event loop must not outlive the module, or Dask would find it running."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver


def launch(kind, programs, **options):
    path = next(filter(None, map(shutil.which, programs)), None)
    if path is None:
        pytest.skip(f"{programs[0]} is not installed")
    return contextlib.closing(kind.launch(executable_path=path, **options))


@pytest.fixture(scope="module")
def chromium(driver):
    """Headless Chromium. It uses no proxy and looks up no name, so it calls nobody by itself."""
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with launch(driver.chromium, ["chromium", "chromium-browser"], args=offline) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def firefox(driver):
    """A stock Firefox, driven over WebDriver BiDi, as offline as `chromium`. It ignores taps."""
    offline = {"network.proxy.type": 0, "network.dns.disabled": True, "network.trr.mode": 5}
    options = {"channel": "moz-firefox", "firefox_user_prefs": offline}
    with launch(driver.firefox, ["firefox-esr", "firefox"], **options) as firefox:
        yield firefox


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """Each of the two browsers in turn."""
    return request.getfixturevalue(request.param)
