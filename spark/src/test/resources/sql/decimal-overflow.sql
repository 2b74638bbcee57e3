CREATE TABLE t (g INT, v DECIMAL(38,3), m DECIMAL(15,2), s DECIMAL(7,2)) USING parquet;
INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES
  (1, 6e34BD, 9999999999999.99, 99999.99), (1, 5e34BD, -0.01, 0.01), (2, 1.25, 127.99, 1), (2, 2.5, -128.5, 2), (3, NULL, NULL, NULL);

-- error: ARITHMETIC_OVERFLOW
SELECT g, sum(v) FROM t GROUP BY g;
-- error: ARITHMETIC_OVERFLOW
SELECT sum(v) FROM t;
-- error: ARITHMETIC_OVERFLOW
SELECT g, avg(v) FROM t GROUP BY g;
-- error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT avg(v) FROM t WHERE v > 5.5e34BD;
-- error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT g, v * 300000, v + v FROM t;
-- error: CAST_OVERFLOW
SELECT CAST(m AS INT), CAST(m AS TINYINT), CAST(v AS BIGINT) FROM t;
SELECT g, sum(v), avg(v), sum(m), avg(m), sum(s), sum(m * (1 - s)) FROM t WHERE g > 1 GROUP BY g;

-- Each file's sum fits, and their total does not.
CREATE TABLE halves (v DECIMAL(38,3), n BIGINT) USING parquet;
INSERT INTO halves VALUES (6e34BD, 9223372036854775807);
INSERT INTO halves VALUES (6e34BD, 9223372036854775807);
-- error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT sum(v) FROM halves;
-- error: ARITHMETIC_OVERFLOW
SELECT n, sum(v) FROM halves GROUP BY n;
-- error: ARITHMETIC_OVERFLOW
SELECT sum(n) FROM halves;
-- error: ARITHMETIC_OVERFLOW
SELECT g, sum(9223372036854775800 + g) FROM t GROUP BY g;

SELECT g, try_sum(v) FROM t GROUP BY g;
SELECT g, try_avg(v) FROM t GROUP BY g;
-- Spark averages a small decimal as a double.
SELECT g, avg(s) FROM t GROUP BY g;
SELECT try_cast(v AS INT) FROM t;
SELECT try_cast(try_cast(v AS DECIMAL(38,7)) AS INT) FROM t;
-- callback: Spark rounds these to 34 digits
SELECT -(v + 0.001), abs(0.001 - v) FROM t;
SELECT m % 2 FROM t;

SET spark.sql.decimalOperations.allowPrecisionLoss=false;
SELECT try_multiply(v, m), try_divide(v, m), try_add(v, m) FROM t;
