CREATE TABLE t USING parquet AS
SELECT id, nullif(id % 4, 3) AS k, IF(id % 4 = 0, '<a', concat('<a><b>', id, '</b></a>')) AS xml FROM range(0, 200, 1, 2);

-- callback: XPath. The filter, the aggregate and the join around it stay native.
SELECT k, sum(xpath_int(xml, 'a/b') + id), max(length(xpath_string(xml, 'a/b'))) FROM t WHERE k > 0 GROUP BY k;
-- callback: a nested result, and the errors of rows that a conditional excludes
SELECT id, CASE WHEN k > 0 THEN xpath(xml, 'a/b/text()') END, k <> 0 AND k IS NOT NULL AND xpath_boolean(xml, 'a/b') FROM t;
-- callback: a later conjunct
SELECT id FROM t WHERE k = 1 AND xpath_int(xml, 'a/b') > 50;
-- callback: a state for each partition, which a row that is skipped must not advance
SELECT id, rand(1), rand(1), k + rand(2), IF(k = 1, randn(3), 0), monotonically_increasing_id(), spark_partition_id() FROM t WHERE k < 2 OR k IS NULL;
