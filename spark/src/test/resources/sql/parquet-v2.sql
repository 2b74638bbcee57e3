-- each: CODEC=snappy
-- each: CODEC=zstd
CREATE TABLE t USING parquet OPTIONS (compression '$CODEC', parquet.writer.version 'PARQUET_2_0', parquet.page.row.count.limit '300')
AS SELECT id, IF(id % 5 = 0, NULL, id % 3 = 0) AS b, nullif(id % 9, 4) AS few, id / 3 AS d, CAST(id % 7 AS DECIMAL(33,9)) AS m,
  IF(id BETWEEN 500 AND 1200, NULL, repeat('ab', CAST(id % 6 AS INT))) AS s,
  IF(id % 7 = 0, NULL, concat('row ', id * 37)) AS unique, CAST(xxhash64(id) AS DECIMAL(33,9)) AS wide, unhex(md5(CAST(id AS STRING))) AS raw,
  array(xxhash64(id), NULL, -id) AS ids
FROM range(0, 2000, 1, 1);

SELECT b, few, d, m, s FROM t;
-- Where a dictionary does not pay, this writer uses a delta encoding.
SELECT id, unique, wide, raw, ids FROM t;
