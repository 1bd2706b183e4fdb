"""Adds the jar and the bundled connectors to the sessions that a builder makes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ferrule._command import ask
from ferrule._files import CONNECTORS, JAR
from ferrule._packages import add_package, sources

if TYPE_CHECKING:
    from pyspark import SparkConf, SparkContext

    from ferrule._packages import Session

JARS = "spark.jars"
EXTENSIONS = "spark.sql.extensions"
EXTENSION = "dev.ferrule.spark.FerruleExtensions"
PATHS = "spark.sql.dataSource.native.paths"

Builder = TypeVar("Builder")


def configure(builder: Builder) -> Builder:
    """Returns `builder`, whose sessions now have Ferrule's jar and the bundled connectors.

    Your own jars, extensions and packages stay, wherever and whenever they are set, and a source
    of yours comes before a bundled one of the same name. A remote Connect server must already have
    the jar.
    """
    if not hasattr(builder, "getOrCreate"):
        raise TypeError("`configure` takes a builder: ferrule.configure(SparkSession.builder)")
    for name in ("getOrCreate", "create"):
        setattr(builder, name, _with_ferrule(builder, getattr(builder, name)))
    return builder


def _with_ferrule(builder: Any, make_session: Callable[[], Session]) -> Callable[[], Session]:
    @functools.wraps(make_session)
    def make() -> Session:
        import pyspark

        # The package `pyspark-client` has no JVM.
        if not hasattr(pyspark, "SparkContext"):
            return _upload_connectors(make_session())
        with _before_new_context(lambda conf: _extend_settings(conf, builder)):
            spark = make_session()
        context = pyspark.SparkContext._active_spark_context
        if context is None or context.applicationId != spark.conf.get("spark.app.id", None):
            return _upload_connectors(spark)
        # The context may be older than this call.
        if _load_jar(context._jvm) and JAR.name not in context._jsc.sc().listJars().mkString():
            context._jsc.addJar(JAR.as_uri())
        spark.conf.set(PATHS, _with_connectors(spark.conf.get(PATHS, None)))
        return spark

    return make


@contextmanager
def _before_new_context(change: Callable[[SparkConf], None]) -> Iterator[None]:
    """Steps in between the start of the JVM and that of the context, however PySpark gets there.

    Only then are the settings of `spark-submit` and `spark-defaults.conf` known. A setting on the
    builder would replace those, and under `spark-submit` a jar there never reaches the driver.
    """
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    def get_or_create(conf: SparkConf | None = None) -> SparkContext:
        if conf is not None and SparkContext._active_spark_context is None:
            SparkContext._ensure_initialized(conf=conf)
            change(conf)
        return original(conf)

    # The lock that PySpark takes first.
    with SparkSession.Builder._lock:
        method, original = vars(SparkContext)["getOrCreate"], SparkContext.getOrCreate
        setattr(SparkContext, "getOrCreate", staticmethod(get_or_create))  # noqa: B010
        try:
            yield
        finally:
            setattr(SparkContext, "getOrCreate", method)  # noqa: B010


def _extend_settings(conf: SparkConf, builder: Any) -> None:
    from pyspark import SparkConf, SparkContext

    submitted = SparkConf()
    jars, extensions, paths = (
        conf.get(key, submitted.get(key)) for key in (JARS, EXTENSIONS, PATHS)
    )
    if _load_jar(SparkContext._jvm):
        conf.set(JARS, _joined(jars, [JAR.as_uri()]))
    conf.set(EXTENSIONS, _joined(extensions, [EXTENSION]))
    conf.set(PATHS, _with_connectors(paths))
    # A later session starts from the builder's settings, over those of the context.
    builder.config(PATHS, conf.get(PATHS))


def _load_jar(jvm: Any) -> bool:
    """Puts our jar on the driver's class path. Returns false if the user has put another there."""
    loader = jvm.Thread.currentThread().getContextClassLoader()
    jar = jvm.java.io.File(str(JAR)).toURI().toURL()
    found = loader.getResource("dev/ferrule/spark/FerruleProvider.class")
    if found is None:
        loader.addURL(jar)
    return found is None or bool(found.openConnection().getJarFileURL().sameFile(jar))


def _with_connectors(paths: str | None) -> str:
    """The command leaves out each bundled connector whose name one of `paths` has."""
    rows = ask("list", paths or "")["sources"]
    bundled = [Path(row["path"]).as_uri() for row in rows if row["origin"] == "bundled connector"]
    return _joined(paths, bundled)


def _joined(setting: str | None, more: list[str]) -> str:
    return ",".join(dict.fromkeys([*(setting.split(",") if setting else []), *more]))


def _upload_connectors(spark: Session) -> Session:
    """For a server in another process, and perhaps on another machine."""
    taken = {row.name for row in sources(spark)}
    for package in sorted(CONNECTORS.iterdir()):
        if package.stem not in taken:
            add_package(spark, package)
    return spark
