-- each: LEGACY=false VERSION=PARQUET_1_0 DICTIONARY=true
-- each: LEGACY=true VERSION=PARQUET_2_0 DICTIONARY=false
SET spark.sql.parquet.writeLegacyFormat=$LEGACY;
CREATE TABLE t USING parquet
OPTIONS (parquet.writer.version '$VERSION', parquet.enable.dictionary '$DICTIONARY', parquet.page.row.count.limit '110')
AS SELECT id,
  IF(id % 7 = 0, NULL, transform(filter(sequence(0, 5), x -> x < id % 6), x -> nullif(x * id, 8))) AS numbers,
  array(CAST(id AS FLOAT), 0.1F) AS dense,
  IF(id % 11 = 3, NULL, named_struct('a', nullif(id % 4, 1), 'inner', IF(id % 3 = 0, NULL, named_struct('flag', id % 2 = 0, 'text', concat('t', id % 5))))) AS s,
  transform(filter(sequence(0, 3), x -> x < id % 4), x -> IF(x = id % 5, NULL,
    named_struct('price', CAST(id / 7 AS DECIMAL(25,3)), 'tags', IF(x = 1, NULL, array_repeat(nullif(concat('g', x), 'g2'), CAST(id % 3 AS INT)))))) AS items,
  IF(id % 9 = 0, NULL, IF(id % 9 = 1, map(), map(concat('k', id), array(array(id), NULL, array()), 'z', NULL))) AS m,
  map(named_struct('day', DATE'2020-01-01' + CAST(id AS INT), 'n', 1), named_struct('at', timestamp_seconds(id), 'raw', X'00ff')) AS keyed,
  CAST(IF(id < 0, array('x'), array()) AS ARRAY<STRING>) AS empty
FROM range(0, 400, 1, 1);

SELECT * FROM t;
-- counts: pagesPruned
SELECT * FROM t WHERE id BETWEEN 230 AND 240 OR id = 399;

-- These read some fields, in another order and case, and some that the files lack.
CREATE TABLE other (s STRUCT<INNER: STRUCT<gone: INT>, absent: ARRAY<INT>, A: DECIMAL(22,1)>, items ARRAY<STRUCT<gone: STRING>>,
  dense ARRAY<DOUBLE>, keyed MAP<STRUCT<n: BIGINT, day: TIMESTAMP_NTZ>, STRUCT<raw: BINARY, gone: MAP<INT, INT>>>, absent STRUCT<x: INT>)
USING parquet LOCATION 't';
SELECT * FROM other;
SET spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing=true;
SELECT * FROM other;
