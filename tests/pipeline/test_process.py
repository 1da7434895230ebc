import subprocess
import sys


def test_arrow_does_not_import_pandas_but_a_job_can():
    program = """
import sys, pyarrow
from siyaq.pipeline.process import prevent_pandas_import
prevent_pandas_import()
assert pyarrow.array([1]).to_pylist() == [1] and "pandas" not in sys.modules
import pandas
"""
    subprocess.run([sys.executable, "-c", program], check=True)
