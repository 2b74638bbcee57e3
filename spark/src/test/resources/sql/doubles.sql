CREATE TABLE t USING parquet AS
WITH v AS (SELECT explode(CAST(array('0.0', '-0.0', '1.5', '-2.5', '0.1', '127.9', '-128.9', '32768', '2147483647.5', '-2147483649',
  '9.223372036854775807E18', '-9.3E18', '4.9E-324', '1.7976931348623157E308', 'Infinity', '-Infinity', 'NaN', NULL) AS ARRAY<DOUBLE>)) AS x)
SELECT /*+ COALESCE(1) */ l.x AS a, r.x AS b FROM v l, v r;

SELECT a, b, a = b, a <> b, a < b, a <= b, a > b, a >= b, a <=> b, a = 0D, a > 1e308, a = double('NaN'),
  a IN (0D, double('NaN')), a IN (0D, 1D, 2D, 3D, 4D, 5D, 6D, 7D, 8D, 9D, 1.5D, double('NaN')),
  a + b, a - b, a * b, try_divide(a, b), try_mod(a, b), -a, abs(a), coalesce(a, b), CAST(a AS BOOLEAN),
  try_cast(a AS TINYINT), try_cast(a AS SMALLINT), try_cast(a AS INT), try_cast(a AS BIGINT)
FROM t;
-- error: DIVIDE_BY_ZERO
SELECT a, b, a / b FROM t;
-- error: REMAINDER_BY_ZERO
SELECT a, b, a % b FROM t;
-- error: CAST_OVERFLOW
SELECT a, CAST(a AS TINYINT), CAST(a AS SMALLINT), CAST(a AS INT), CAST(a AS BIGINT) FROM t WHERE b = 1.5D;

-- NaN is the largest value, and is in no row group's statistics.
SELECT a, b FROM t WHERE a > 1.7976931348623157E308 AND b >= 0D;
-- The zeros are one group, and so are the NaNs.
SELECT a, count(*), min(b), max(b), sum(b), avg(b) FROM t GROUP BY a;
SELECT min(a), max(a), sum(a), avg(a) FROM t WHERE a = 0D;
SELECT sum(a), avg(a), sum(-abs(b)) FROM t WHERE a IN (1.5D, -2.5D, 32768D) AND b = 0D;
SELECT count(DISTINCT a) FROM t;
SELECT try_cast(a AS DECIMAL(10,2)), round(a), round(a, 14), sqrt(a) FROM t;
-- callback: versions of Java print large numbers with different digits
SELECT try_cast(a AS DECIMAL(30,2)) FROM t;
-- The guard proves that the division cannot fail, so it is native even where Spark may skip rows.
SELECT CASE b WHEN 0 THEN NULL ELSE a / b END FROM t LIMIT 1000;
