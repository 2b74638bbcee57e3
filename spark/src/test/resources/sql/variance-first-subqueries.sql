CREATE TABLE t USING parquet AS
SELECT /*+ COALESCE(1) */ id, IF(id = 99, 20, id % 11) AS g, IF(id % 11 = 3 OR id % 4 = 0, NULL, hash(id) / 7D) AS d,
  IF(id % 3 = 0, NULL, repeat('x', CAST(id % 13 AS INT))) AS s, CAST(nullif(id % 5, 0) AS DECIMAL(30,2)) AS m, nullif(id % 3, 1) = 0 AS flag
FROM range(200);

-- One file gives one order of rows, so every digit is Spark's.
SELECT g, stddev_samp(d), stddev_pop(d), var_samp(d), var_pop(id), stddev(m) FILTER (WHERE flag) FROM t GROUP BY g;
SELECT stddev_samp(d), var_pop(d) FROM t WHERE id < 0;
SELECT g, first(d), last(d), first(d, true), last(d, true), first(m), last(m, true), first(flag), last(flag),
  first(id) FILTER (WHERE flag), last(id) FILTER (WHERE id < 5)
FROM t GROUP BY g;
SELECT first(s), last(s), first(s, true), last(s, true) FILTER (WHERE id < 100) FROM t;
SELECT first(s), last(d) FROM t WHERE id < 0;
-- The user's sort decides which row is first.
SELECT g, first(s), last(s, true), max(id) FROM (SELECT * FROM t SORT BY g, id DESC) GROUP BY g;

-- Spark merges these subqueries into one, whose result is a struct.
SELECT id, (SELECT max(m) FROM t), (SELECT min(d) FROM t WHERE id < 0) FROM t WHERE id > (SELECT avg(id) FROM t) AND d < (SELECT max(d) FROM t);
