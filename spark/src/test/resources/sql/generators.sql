CACHE TABLE t AS
SELECT id, nullif(id % 5 - 1, 2) AS n, IF(id % 4 = 0, NULL, repeat('s', id % 40)) AS s,
  IF(id % 9 = 4, NULL, transform(slice(sequence(1, 70), 1, IF(id = 50, 70, id % 7)),
    i -> IF(i = 3, NULL, named_struct('i', nullif(i, 2), 'odd', i % 2 = 1, 'in', array_repeat(concat('e', i), i % 3))))) AS a,
  IF(id % 8 = 5, NULL, map_filter(map('k', id, 'l', NULL), (k, v) -> id % 3 > 0)) AS m
FROM (SELECT CAST(id AS INT) AS id FROM range(0, 100, 1, 2));

-- runs: BellowsGenerate
SELECT id, s, a, posexplode(a) FROM t;
-- runs: BellowsGenerate
SELECT id, s, i, odd, explode_outer(`in`) FROM (SELECT id, s, inline_outer(a) FROM t WHERE id % 6 <> 1);
-- runs: BellowsGenerate
SELECT s, posexplode_outer(m) FROM t;
-- runs: BellowsGenerate
SELECT id, explode_outer(filter(a, e -> e.i > 99)) FROM t;
-- runs: BellowsGenerate
SELECT s, count(*), sum(e.i) FROM t LATERAL VIEW explode(a) AS e GROUP BY s;
-- runs: BellowsGenerate
SELECT id, stack(3, n, s, NULL, 'b', id) FROM t;
-- runs: BellowsGenerate
SELECT id, p, e, d FROM t LATERAL VIEW OUTER posexplode(sequence(n, 1)) AS p, e
LATERAL VIEW explode(sequence(date_add(DATE'2024-01-01', id % 3), DATE'2024-01-05', INTERVAL 2 DAYS)) AS d;
-- runs: BellowsGenerate
SELECT n, s FROM t EXCEPT ALL SELECT n, s FROM t WHERE id % 3 = 0;
-- error: INVALID_ARRAY_INDEX
SELECT explode(a[1].in) FROM t WHERE id < 2;
-- spark: its input comes from Spark
SELECT explode(array(1 / (9 - id))) FROM t LIMIT 2;

-- runs: BellowsSample
SELECT * FROM (SELECT * FROM t WHERE id <> 9) TABLESAMPLE (30 PERCENT) REPEATABLE (7);
-- runs: BellowsSample
SELECT id FROM (SELECT id FROM t WHERE id % 4 > 0 UNION ALL SELECT n FROM t WHERE id > 3) TABLESAMPLE (80 PERCENT) REPEATABLE (123456789);
