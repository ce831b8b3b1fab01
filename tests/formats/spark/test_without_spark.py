"""What must hold whether or not the extra is installed."""

import subprocess
import sys

import pandas as pd
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.formats.spark import is_spark_frame, mine_parquet


def test_asking_whether_a_value_is_a_spark_frame_does_not_import_spark():
    code = (
        "import sys, rulee_garvis.api, rulee_garvis.formats.spark as spark;"
        "assert not spark.is_spark_frame([]) and not {'pyspark', 'py4j'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_pandas_frame_is_not_a_spark_frame():
    assert not is_spark_frame(pd.DataFrame())


def test_without_the_extra_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(InputError, match=r'Java 17.*pip install "\.\[spark\]"'):
        mine_parquet(tmp_path, "local[1]", MiningSettings(), basket="order", item="item")
