CREATE TABLE t USING parquet AS
SELECT id, CAST(id % 7 AS TINYINT) AS y, CAST(nullif(id % 300, 5) AS SMALLINT) AS h, CAST(IF(id % 7 = 3, NULL, hash(id)) AS INT) AS i,
  id / 4D AS d, CAST(id / 8 AS DECIMAL(15,3)) AS m, CAST(id * 1e20BD AS DECIMAL(30,2)) AS w,
  IF(id % 11 = 0, NULL, concat('key', id % 13)) AS s, date_add(DATE'2020-01-01', CAST(id % 5 AS INT)) AS day, id % 2 = 0 AS even
FROM range(0, 1000, 1, 3);

SELECT count(*), count(i), sum(y), sum(h), sum(i), sum(id), sum(d), sum(m), sum(w), avg(y), avg(i), avg(d), avg(m), avg(w),
  min(y), max(h), min(i), max(id), min(d), max(m), min(w), max(day), min(even)
FROM t;
SELECT y, count(*), count(i), sum(h), sum(i), sum(d), sum(m), sum(w), avg(i), avg(d), avg(m), avg(w), min(i), max(w), min(day) FROM t GROUP BY y;
SELECT s, day, even, h, m, w, count(*) FROM t GROUP BY ALL;
SELECT id % 3, year(day), sum(i) + 1, sum(i) FILTER (WHERE even), avg(m) FILTER (WHERE id < 0), count(*) FILTER (WHERE i > 0) FROM t GROUP BY 1, 2;
SELECT y, sum(h) AS total FROM t GROUP BY y HAVING count(i) > 0 ORDER BY total LIMIT 4;

-- No rows.
SELECT count(*), sum(i), sum(m), avg(d), avg(m), min(s) FROM t WHERE id % 2 = 2;
SELECT y, count(*) FROM t WHERE id % 2 = 2 GROUP BY y UNION ALL SELECT 0Y, count(*) FROM t;

SELECT DISTINCT y, s FROM t;
SELECT y, count(DISTINCT s), sum(i), avg(m) FROM t GROUP BY y;
SELECT sum(DISTINCT h), avg(DISTINCT h), max(w) FROM t;
SELECT y, count(DISTINCT s), count(DISTINCT h) FROM t GROUP BY y;
SELECT y, even, sum(m) FROM t GROUP BY ROLLUP(y, even);
SELECT s, h, day, grouping_id(), count(*), count(h), sum(i), avg(i), avg(w), min(s), max(m) FROM t GROUP BY ROLLUP(s, h, day);
SELECT y, s, sum(i), count(DISTINCT h) FROM t GROUP BY GROUPING SETS ((y, s), (y, s), (y));
SELECT y, count(*) FROM t WHERE id % 2 = 2 GROUP BY ROLLUP(y) UNION ALL SELECT 0Y, count(*) FROM t;
SELECT n, count(*) FROM (SELECT h, count(*) AS n FROM t GROUP BY h) GROUP BY n;
SELECT count(*) FROM t WHERE m > (SELECT avg(m) FROM t) AND s <> (SELECT min(s) FROM t) AND (i > (SELECT max(i) FROM t WHERE id % 2 = 2) OR even);

-- Spark plans these with sorts, and the join counts on their order.
SELECT h, min(s), max(s) FROM t GROUP BY h;
SELECT /*+ MERGE(l) */ l.h, least, most FROM (SELECT h, min(s) AS least FROM t GROUP BY h) l
  JOIN (SELECT h, max(s) AS most FROM t GROUP BY h) r ON l.h = r.h;

-- Every type crosses the socket from Spark's rows.
-- spark: the query asks for the input file
-- runs: BellowsHashAggregate
SELECT s, even, day, sum(y), sum(h), sum(i), sum(id), sum(d), sum(m), sum(w) FROM t WHERE input_file_name() <> '' GROUP BY ALL;
SELECT /*+ BROADCAST(r) */ l.s, l.even, l.day, sum(l.y), sum(r.h), sum(r.i), sum(l.d), sum(l.m), sum(r.w) FROM t l JOIN t r ON l.id = r.id GROUP BY ALL;
SELECT y, bround(avg(d), 1) FROM t GROUP BY y;
-- spark: the aggregate function histogram_numeric is not native
SELECT avg(i), size(histogram_numeric(y, 2)) FROM t WHERE id < 2;
SELECT y, sum(bit_length(s) * m), avg(bit_length(s)), avg(m), count(s) FROM t GROUP BY y;
SELECT y, bround(avg(m), 1), bround(avg(m), 1) + sum(w), avg(i), count(s) FROM t GROUP BY y;
