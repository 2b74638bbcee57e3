CACHE TABLE t AS
SELECT id, nullif(id % 7 - 3, 2) AS n, IF(id % 5 = 0, NULL, concat('s', id % 3)) AS s,
  IF(id % 9 = 4, NULL, slice(array(id % 3, 2, NULL, id % 4, 1), 1, id % 6)) AS a,
  IF(id % 8 = 5, NULL, map(id % 3, 'x', 3 + id % 2, NULL)) AS m,
  CAST(get(array('0.0', '-0.0', 'NaN'), id % 3) AS DOUBLE) AS x
FROM (SELECT CAST(id AS INT) AS id FROM range(0, 100, 1, 2));

SELECT sequence(n, id % 3), sequence(CAST(n AS TINYINT), 127Y, 50Y), sequence(9223372036854775807L - id % 3, 9223372036854775804L, -2),
  sequence(n, n, 0), size(sequence(id, n)), sequence(DATE'2024-02-27', date_add(DATE'2024-03-01', 2 * n)),
  sequence(date_add(DATE'2024-03-01', n), DATE'2024-03-09', INTERVAL 3 DAYS), array(), map(), struct(),
  array_join(array(s, NULL, ''), ','), array_join(array(s, NULL), ',', s),
  array_join(transform(a, e -> IF(e > 0, 'p', NULL)), s, s), map(1, 'one', -1, 'minus')[n],
  array_sort(transform(a, e -> e > 1)), array_distinct(transform(a, e -> NULL)), transform(a, e -> 1),
  map_zip_with(m, map(3, n, 0, id), (k, p, q) -> struct(k, p, q, s)), map_from_entries(array(IF(n > 0, NULL, struct(id, s))))
FROM t;
SELECT m, count(*) FROM (SELECT IF(n > 0, map(1, s, 2, s), map(2, s, 1, s)) AS m FROM t) GROUP BY m;

-- Rows and elements that Spark does not come to raise nothing.
SELECT IF(n BETWEEN 0 AND size(a) - 1, a[n], -1), IF(n <> 0, slice(a, n, 1), NULL), IF(id % 3 <> 1, map(id % 3, 0, 1, 0), NULL),
  IF(id = 0, sequence(0, id * 10000000000L), NULL), IF(id = 0, array_repeat(s, IF(id > 0, 2000000000, 2)), NULL),
  exists(array(1, 0), e -> 1 / e > 0 OR n > 9), forall(array(id + 1, 0), e -> 1 / e < 0),
  transform(IF(n = 0, NULL, a), e -> 1 / n), aggregate(IF(n = 0, NULL, a), 1 / n, (total, e) -> total + 1 / n, total -> total / n)
FROM t;

-- error: INVALID_ARRAY_INDEX
SELECT a[n] FROM t WHERE id = 8;
-- error: INVALID_ARRAY_INDEX_IN_ELEMENT_AT
SELECT element_at(a, n) FROM t WHERE id = 7;
-- error: DIVIDE_BY_ZERO
SELECT transform(a, e -> exists(a, f -> n / (e - f) > 9)) FROM t WHERE id = 1;
-- error: ARITHMETIC_OVERFLOW
SELECT aggregate(a, 2147483646, (total, e) -> total + e) FROM t WHERE id = 2;
-- fails: INVALID_INDEX_OF_ZERO
SELECT try_element_at(a, n) FROM t;
-- fails: INVALID_PARAMETER_VALUE.START
SELECT slice(a, n, 1) FROM t;
-- fails: NULL_MAP_KEY
SELECT map(n, 1) FROM t;
-- fails: DUPLICATED_MAP_KEY
SELECT transform_keys(m, (k, v) -> n) FROM t WHERE id = 1;
-- fails: _LEGACY_ERROR_TEMP_2128
SELECT map_from_arrays(array(id), a) FROM t;
-- fails: _LEGACY_ERROR_TEMP_3243
SELECT explode(sequence(1, 5, n)) FROM t WHERE id = 1;

-- More elements than a lambda takes at a time.
SELECT id, aggregate(filter(transform(sequence(1, 150 + id), (e, i) -> struct(s, e * n AS e)), p -> p.s = s), 0L, (total, p) -> total + p.e)
FROM t;
-- callback: a body that is not native, a long fold, a comparator that gives NULL no place, and Spark's interpreter
SELECT transform(a, e -> xpath_string(concat('<a>', s, e, '</a>'), 'a')),
  aggregate(sequence(0, IF(id = 1, 2000, 2)), id, (total, e) -> total + e), array_sort(a, (p, q) -> IF(p < q, 1, IF(p > q, -1, 0))),
  transform(array(a), e -> slice(e, 2, 2147483647)), transform(array(x), e -> map(e, 1)), transform(a, e -> array_join(array(s), ',', s))
FROM t;

SET spark.sql.mapKeyDedupPolicy=LAST_WIN;
SET spark.sql.legacy.negativeIndexInArrayInsert=true;
SET spark.sql.legacy.followThreeValuedLogicInArrayExists=false;
SELECT map_entries(map(id % 3, 'a', 1, s, id % 2, 'c')), map_entries(map_concat(m, map(3, s, 0, s))), transform_keys(m, (k, v) -> k % 2),
  map_from_arrays(array_compact(a), reverse(array_compact(a))), array_insert(a, nullif(n, 0), id), exists(a, e -> e > n)
FROM t;
-- callback: -0.0 as a key
SELECT map(x, 1), map(x, 1, 0D, 2), map_concat(map(x, 1)), map_zip_with(map(x, 1), map(0D, 2), (k, p, q) -> k) FROM t;

-- callback: the quirks of generated code, inside a call that is not native
SELECT xpath_string(concat('<a>', array_join(array(s), ',', xpath_string(concat('<a>', s, '</a>'), 'a')), '</a>'), 'a')
FROM t;
