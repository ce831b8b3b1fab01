"""Starting Spark, and running its jobs so that they report progress and can be cancelled."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import TypeVar

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkContext, inheritable_thread_target
from pyspark.errors import PySparkException, PySparkRuntimeError
from pyspark.sql import SparkSession

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress

Result = TypeVar("Result")
POLL_SECONDS = 0.2

_QUIET = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
_ONE_MACHINE = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    # The driver does all the work here. Out of memory, it would hang rather than fail.
    "spark.driver.memory": "4g",
    "spark.driver.defaultJavaOptions": "-XX:+ExitOnOutOfMemoryError",
}


@contextmanager
def own_session(master: str) -> Iterator[SparkSession]:
    """A session that is stopped afterwards. A local one listens on loopback only."""
    if SparkContext._active_spark_context is not None:  # getOrCreate would take it over, whatever its master
        raise InputError(
            "A Spark session is already running. Read the folder with it, and mine that DataFrame."
        )
    config = _QUIET | (_ONE_MACHINE if master.partition("[")[0] == "local" else {})
    try:
        session = SparkSession.builder.master(master).appName("RulEE-GARVis").config(map=config).getOrCreate()
    except PySparkRuntimeError as error:
        raise InputError(
            f"Spark did not start. Check the master {master!r}, which is like local[4], spark://HOST:7077 or "
            "yarn, and that Java 17 or later is on the PATH or at JAVA_HOME."
        ) from error
    except (PySparkException, Py4JJavaError) as error:
        raise InputError(f"Spark did not start on {master!r}: {_cause(error)} Check the master.") from error
    try:
        yield session
    except (Py4JError, ConnectionError) as error:
        raise InputError(
            "Spark stopped answering, most likely because it ran out of memory. Raise the support, or "
            'give it more, as in PYSPARK_SUBMIT_ARGS="--driver-memory 16g pyspark-shell".'
        ) from error
    finally:
        with suppress(Py4JError, ConnectionError):
            session.stop()


def watched(session: SparkSession, action: Callable[[], Result], progress: Progress, stage: str) -> Result:
    """Run ``action`` in a thread and job group of its own, so that a cancel spares all other jobs."""
    context, group = session.sparkContext, f"rulee-garvis-{uuid.uuid4()}"

    def run() -> Result:
        context.setJobGroup(group, stage, interruptOnCancel=True)
        return action()

    progress.report(stage)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(inheritable_thread_target(session)(run))
        try:
            share = 0.0
            while wait([job], POLL_SECONDS).not_done:
                share = max(share, _share_done(context, group))
                progress.report(stage, share)
        finally:
            while not job.done():  # One action may start several jobs.
                context.cancelJobGroup(group)
                wait([job], POLL_SECONDS)
    try:
        result: Result = job.result()
    except (PySparkException, Py4JJavaError) as error:
        raise InputError(
            f'Spark failed at "{stage}": {_cause(error)} Check the data and the settings of Spark.'
        ) from error
    return result


def _share_done(context: SparkContext, group: str) -> float:
    """Of the tasks known so far, counting one more for those still to come."""
    tracker = context.statusTracker()
    jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)))
    stages = list(filter(None, (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds)))
    done = sum(stage.numCompletedTasks for stage in stages)
    return float(done / (1 + sum(stage.numTasks for stage in stages)))


def _cause(error: Exception) -> str:
    """Spark's own words, without the stack trace."""
    java = getattr(error, "java_exception", None)
    text = str(error) if java is None else java.getMessage() or java.toString()
    return text.strip().partition("\n")[0][:400].rstrip(". ") + "."
