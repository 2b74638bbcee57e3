-- Every type through the aggregates and the window functions that choose a value, and sums of the rarer numbers.
SET spark.sql.session.timeZone=America/Los_Angeles;
CACHE TABLE t AS
SELECT id, g, k, CAST(x AS FLOAT) AS f, CAST(s AS BINARY) AS b, TIMESTAMP'2024-03-08 02:30:00' + make_dt_interval(0, id * 5) AS ts,
  TIMESTAMP_NTZ'2024-01-29 00:00:00' + make_dt_interval(k * id) AS ntz, make_ym_interval(k, 1) AS ym, make_dt_interval(k, 2) AS dt,
  make_interval(k, 1, 0, id) AS cal, NULL AS void, IF(id % 5 = 0, NULL, slice(array(k, NULL, id), 1, id % 4)) AS ints,
  IF(id % 7 = 0, NULL, named_struct('s', s, 'x', x, 'd', CAST(k AS DECIMAL(30,2)))) AS st,
  IF(id % 6 = 0, NULL, map(id % 2, array(s, NULL))) AS m, s COLLATE UTF8_LCASE AS lc, array(s COLLATE UTF8_LCASE) AS lcs,
  IF(g = 1, 9223372036854775807L, k) AS big, IF(g = 2, INTERVAL '178956970' YEAR, INTERVAL '1' YEAR) AS years
FROM (SELECT CAST(id AS INT) AS id, CAST(id % 11 AS INT) AS g, IF(id % 11 = 3, NULL, nullif(CAST(id % 4 AS INT), 3)) AS k,
  CAST(element_at(array('0.0', '-0.0', 'NaN', '1.1', NULL, '-2.5'), CAST(id % 6 + 1 AS INT)) AS DOUBLE) AS x,
  element_at(array('a', 'A', '', 'b', 'İ', 'B', NULL), CAST(id % 7 + 1 AS INT)) AS s FROM range(0, 60, 1, 1));

SELECT g, min(f), max(b), min(ts), max(ntz), min(ym), max(dt), min(ints), max(ints), min(st), max(st), max(void),
  first(f), last(b), first(ints), first(ints, true), last(st), last(m, true), first(cal), max_by(m, k), min_by(st, ints),
  max_by(id, f), min_by(b, k) FILTER (WHERE id > 20), any_value(ts), sum(f), avg(f), sum(ym), sum(dt), try_sum(big), try_avg(big),
  try_sum(years), try_sum(dt)
FROM t GROUP BY g;
SELECT min(ints), first(m), max_by(st, k), sum(ym), try_sum(k), try_sum(dt) FROM t WHERE id * 2 = 1;
SELECT g, avg(ym), avg(dt), try_avg(years) FROM t GROUP BY g;
-- fails: INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION
SELECT g, sum(years) FROM t GROUP BY g;

SELECT lc, lcs, count(*), count(DISTINCT k), max(id) FROM t WHERE id > 0 GROUP BY lc, lcs;
SELECT g, min(lc), max(lc), max(lcs), max_by(id, lc), count(DISTINCT lc), approx_count_distinct(lc) FROM t GROUP BY g;

SELECT id, min(f) OVER w, max(b) OVER w, min(ts) OVER w, max(ints) OVER w, min(st) OVER w, first(m, true) OVER w, last(st) OVER w,
  nth_value(ints, 2) IGNORE NULLS OVER w, sum(f) OVER w, avg(f) OVER w, count(m) OVER w,
  try_sum(big) OVER w, try_avg(years) OVER w, try_sum(dt) OVER o, sum(ym) OVER w, avg(dt) OVER o, stddev(f) OVER w, kurtosis(k) OVER o,
  min(lc) OVER w, max(lcs) OVER o,
  lag(ints, 1, array(7)) OVER o, lead(m) OVER o, lag(lc) OVER o, lead(cal, 2) OVER o, lag(void) OVER o
FROM t WINDOW o AS (PARTITION BY g ORDER BY id), w AS (PARTITION BY g ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING);
SELECT id, count(*) OVER (ORDER BY ts RANGE BETWEEN INTERVAL '24' HOUR PRECEDING AND INTERVAL '10' HOUR FOLLOWING),
  sum(dt) OVER (ORDER BY ntz DESC RANGE BETWEEN INTERVAL '1' MONTH PRECEDING AND CURRENT ROW)
FROM t;
-- fails: INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION
SELECT sum(years) OVER (PARTITION BY g ORDER BY id) FROM t;
