-- Every type goes through a sort, a shuffle, a join and an aggregate, as a key and beside one.
CACHE TABLE t AS
SELECT id, k, CAST(x AS FLOAT) AS f, CAST(s AS BINARY) AS b, timestamp_micros(k * 1000000007L) AS ts,
  CAST(timestamp_micros(-k * 999L) AS TIMESTAMP_NTZ) AS ntz, make_ym_interval(k, 1) AS ym, make_dt_interval(k, 2) AS dt,
  make_interval(k, 1, 0, id) AS cal, parse_json(CAST(k AS STRING)) AS v, NULL AS void,
  IF(id % 5 = 0, NULL, slice(array(k, NULL, k + 1), 1, id % 4)) AS ints,
  IF(id % 7 = 0, NULL, named_struct('s', s, 'x', x, 'd', CAST(k AS DECIMAL(30,2)), 'in', array(named_struct('b', k > 1)))) AS st,
  IF(id % 6 = 0, NULL, map(id % 2, array(s, NULL), 7, CAST(array() AS ARRAY<STRING>))) AS m,
  array(array(CAST(x AS FLOAT)), NULL, slice(array(1F), 1, id % 2)) AS deep, s COLLATE UTF8_LCASE AS lc
FROM (SELECT CAST(id AS INT) AS id, nullif(CAST(id % 4 AS INT), 3) AS k,
  CAST(element_at(array('0.0', '-0.0', 'NaN', '1.1', NULL), CAST(id % 5 + 1 AS INT)) AS DOUBLE) AS x,
  element_at(array('a', 'A', '', 'a\0', 'İ', 'B', NULL), CAST(id % 7 + 1 AS INT)) AS s FROM range(0, 150, 1, 2));

SELECT * FROM t WHERE id % 3 > 0 ORDER BY ints DESC, st, deep DESC NULLS FIRST, f, b, id;
-- callback: spark_partition_id
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(5, f, b, ts, ntz, ym, dt, ints, st, deep) */ * FROM t);
SELECT id, hash(f, b, ts, ntz, ym, dt, ints, st, deep), xxhash64(f, b, ts, ntz, ym, dt, ints, st, deep, void) FROM t;
SELECT /*+ SHUFFLE_HASH(r) */ l.*, r.* FROM t l FULL JOIN t r ON l.ints = r.ints AND l.ts = r.ts AND l.id < r.id - 100;
SELECT /*+ BROADCAST(r) */ l.id, r.* FROM t l LEFT JOIN t r ON l.ints = r.ints AND l.b = r.b AND l.ym = r.ym;
SELECT ints, b, ntz, dt, f, count(*), count(m) FROM t GROUP BY ALL;
SELECT l.id, r.id, l.ints < r.ints, l.st = r.st, l.st >= r.st, l.deep <=> r.deep, l.f > r.f, l.ts <= r.ts,
  coalesce(l.m, r.m), IF(l.k > 0, l.st, r.st), CASE WHEN l.k = 1 THEN l.deep WHEN l.k = 2 THEN r.deep END,
  l.ints = array(1), coalesce(l.m, map(1, array('x'))), coalesce(l.cal, make_interval(0, 1, 0, 2))
FROM t l JOIN t r ON l.id % 20 = r.id;
