CREATE TABLE spans USING parquet AS
SELECT id, TIMESTAMP'2024-01-01' AS since, IF(id = 1, TIMESTAMP'9999-12-31', TIMESTAMP'2024-01-02') AS till, IF(id = 1, 2000000000, 3) AS n
FROM range(0, 3, 1, 1);

-- callback: the whole conditional, since the row that it excludes would fill the heap
SELECT id, IF(year(till) < 9999, sequence(since, till, INTERVAL 5 MINUTES), NULL), IF(n < 100, repeat('x', n), NULL),
  CASE WHEN n < 100 THEN lpad(id, n, '0') || rpad(id, n, '0') END, n < 100 AND space(n) > '',
  IF(n < 100, sequence(1, n), array_repeat(n, 2))
FROM spans;
-- callback: the same for a filter
SELECT max(repeat('x', n)) FILTER (WHERE n < 100) FROM spans;
SELECT IF(n < 100, repeat('*', length(id) + 1), NULL) FROM spans;
