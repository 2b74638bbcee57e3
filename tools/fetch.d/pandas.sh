# What PySpark needs for pandas and Arrow UDFs: put $dir on PYTHONPATH. Spark 4.1 does not support pandas 3.
pip_install --no-compile pandas==2.3.3 pyarrow==27.0.0 numpy==2.4.6
