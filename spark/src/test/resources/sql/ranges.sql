-- runs: BellowsRange
-- callback: spark_partition_id
SELECT id, spark_partition_id() FROM range(9223372036854775807, -9223372036854775808, -1844674407370955161, 3)
UNION ALL SELECT id, spark_partition_id() FROM range(-5, 9, 3, 7)
UNION ALL SELECT id + 1, 0 FROM range(5, 0);
-- runs: BellowsRange
SELECT count(*), sum(id), max(id) FROM range(3, 10000, 7);
-- runs: BellowsOneRow
SELECT (SELECT max(id) FROM range(4)) + 1;
-- runs: BellowsOneRow
SELECT count(DISTINCT 3, 2);
