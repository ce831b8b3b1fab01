from contextlib import ExitStack

import pytest


class SharedSpark:
    """One small session on loopback, started when it is first wanted."""

    def __init__(self):
        self._stack, self._session = ExitStack(), None

    def start(self):
        from rulee_garvis.formats.spark.session import own_session

        if self._session is None:
            self._session = self._stack.enter_context(own_session("local[2]"))
            self._session.conf.set("spark.sql.shuffle.partitions", "2")
            # On tiny data, compiling and replanning each query take longer than running it.
            self._session.conf.set("spark.sql.adaptive.enabled", "false")
            self._session.conf.set("spark.sql.codegen.wholeStage", "false")
        return self._session

    def stop(self):
        self._stack.close()
        self._session = None


@pytest.fixture(scope="session")
def shared_spark():
    pytest.importorskip("pyspark", reason='install the spark extra and Java: pip install ".[spark]"')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        # Java's quick compiler alone is the faster over a short run.
        patch.setenv(
            "PYSPARK_SUBMIT_ARGS",
            "--driver-memory 700m --driver-java-options -XX:TieredStopAtLevel=1 pyspark-shell",
        )
        shared = SharedSpark()
        yield shared
        shared.stop()


@pytest.fixture
def spark(shared_spark):
    return shared_spark.start()


@pytest.fixture
def no_session(shared_spark):
    shared_spark.stop()
