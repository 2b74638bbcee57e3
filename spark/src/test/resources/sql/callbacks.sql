CREATE TABLE t USING parquet AS
SELECT id, nullif(id % 4, 3) AS k, concat('<a><b>', id, '</b></a>') AS xml,
  IF(id % 4 = 0, 'x', CAST(id AS STRING)) AS n
FROM range(0, 100, 1, 2);

-- callback: XPath. The filter and the aggregate around it stay native.
SELECT k, sum(xpath_int(xml, 'a/b') + id), max(length(xpath_string(xml, 'a/b'))), count(xpath(xml, 'a/b/text()')) FROM t WHERE k > 0 GROUP BY k;
-- callback: a nested result, and the errors of rows that a conditional excludes
SELECT id, xpath(xml, 'a/b/text()'), CASE WHEN k > 0 THEN ascii(hex(aes_encrypt(xml, IF(n = 'x', n, lpad(n, 16)), 'ECB'))) END,
  k IS NOT NULL AND k <> 0 AND ascii(hex(aes_encrypt(xml, IF(n = 'x', n, lpad(n, 16)), 'ECB'))) > 55 FROM t;
-- callback: a later conjunct
SELECT id FROM t WHERE k = 1 AND ascii(hex(aes_encrypt(xml, IF(n = 'x', n, lpad(n, 16)), 'ECB'))) > 50;
-- callback: a state for each partition, which a row that is skipped must not advance
SELECT id, rand(1), rand(1), k + rand(2), IF(k = 1, randn(3), 0), monotonically_increasing_id(), spark_partition_id() FROM t WHERE k < 2 OR k IS NULL;
-- fails: INVALID_FORMAT.MISMATCH_INPUT
SELECT to_number(n, '999') FROM t WHERE id > 60;
-- fails: INVALID_TIMEZONE
-- spark: a zone is unknown, which Spark says even though no row has a time
SELECT to_utc_timestamp(try_to_timestamp(xml), 'Mars/Olympus') FROM t;
-- fails: INTERVAL_DIVIDED_BY_ZERO
SELECT INTERVAL '2' YEAR / k FROM t WHERE k = 0;
