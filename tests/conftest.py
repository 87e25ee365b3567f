"""Live R, and the tables that the tests run on."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from parity.cli import run
from r_reference.workers import RWorkers

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whatever is imported, so the order of the tests would
# change the examples. It has no setting for that.
providers._get_local_constants = providers.Constants


@pytest.fixture(scope="session")
def r():
    """A live R. Without one the test is skipped, or fails where R is required."""
    with RWorkers(1) as workers:
        if not workers.ready():
            required = os.environ.get("PARITY_REQUIRE_R") or os.environ.get("CI")
            (pytest.fail if required else pytest.skip)(f"R is not usable. {workers.advice()}")
        yield workers.sessions[0]


@pytest.fixture(scope="session")
def oracle(r):
    r.call("source", str(Path(__file__).with_name("oracle.R")))
    return r


@pytest.fixture(scope="session")
def workers(r):
    """For comparisons without a script, which would leave its functions behind."""
    with RWorkers(1) as started:
        yield started


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: the exit code, standard output and standard error."""

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return code, *capfd.readouterr()

    return call
