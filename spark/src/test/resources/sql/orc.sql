CREATE TABLE edges (
  id INT, b BOOLEAN, i8 TINYINT, i16 SMALLINT, i32 INT, i64 BIGINT, f FLOAT, d DOUBLE, small DECIMAL(5, 2), long DECIMAL(18, 0),
  wide DECIMAL(38, 10), s STRING, c CHAR(4), v VARCHAR(3), bytes BINARY, day DATE, ts TIMESTAMP, ntz TIMESTAMP_NTZ,
  months INTERVAL YEAR TO MONTH, micros INTERVAL DAY TO SECOND, list ARRAY<ARRAY<STRING>>, pairs MAP<STRING, STRUCT<x: INT, y: DATE>>,
  nest STRUCT<a: INT, Inner: STRUCT<p: STRING, q: DECIMAL(4, 1)>>, part STRING) USING orc PARTITIONED BY (part);
INSERT INTO edges SELECT /*+ COALESCE(1) */ * FROM VALUES
  (1, true, -128, -32768, -2147483648, -9223372036854775808, float('NaN'), double('-Infinity'), -999.99, -999999999999999999,
   -9999999999999999999999999999.9999999999, '', 'a', 'é€😀', X'', DATE'0001-01-01', TIMESTAMP'1950-06-01 01:02:03.000004',
   TIMESTAMP_NTZ'0001-01-01 00:00:00', INTERVAL '-3-2' YEAR TO MONTH, INTERVAL '-1 02:03:04.000005' DAY TO SECOND,
   array(array('a', NULL), NULL, array()), map('z', named_struct('x', 1, 'y', DATE'1582-10-04'), 'a', NULL),
   named_struct('a', 1, 'Inner', named_struct('p', 'deep', 'q', 1.5)), 'x'),
  (2, false, 127, 32767, 2147483647, 9223372036854775807, -0.0F, double('NaN'), 100.00, 999999999999999999,
   0.0000000001, CAST(X'ff80' AS STRING), 'abcd', '', X'00ff', DATE'9999-12-31', TIMESTAMP'9999-12-31 23:59:59.999999',
   TIMESTAMP_NTZ'2021-03-14 02:30:00', INTERVAL '0-1' YEAR TO MONTH, INTERVAL '0 00:00:01' DAY TO SECOND,
   array(), map(), named_struct('a', NULL, 'Inner', NULL), 'x'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'x'),
  (4, true, 0, 0, 0, 0, 1.1F, -0.0D, 0, 0, 0, 'text ', '', 'a ', X'41', DATE'1000-03-01', TIMESTAMP'1969-12-31 23:59:59.5',
   TIMESTAMP_NTZ'1969-12-31 23:59:59.5', NULL, NULL, array(array('')), map('k', named_struct('x', NULL, 'y', NULL)),
   named_struct('a', 4, 'Inner', named_struct('p', NULL, 'q', -0.1)), 'x'),
  (5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

SELECT * FROM edges;

SELECT count(*), count(part) FROM edges;

-- Each condition holds at an edge of the statistics, or only for NaN.
SELECT id FROM edges WHERE d > 1D AND f = 0F AND i8 = 127 AND i64 >= 9223372036854775807 AND small >= 100 AND NOT b AND s > 'z'
  AND day = DATE'9999-12-31' AND wide > 0 AND c = 'abcd';

-- counts: stripesPruned
SELECT id FROM edges WHERE id > 5 OR small > 100 OR wide < -9999999999999999999999999999.9999999999;

SELECT nest.inner.q, pairs['z'].y, size(list) FROM edges WHERE nest.a >= 4 OR nest.inner.p IS NULL OR nest.inner.q = 1.5;

-- counts: stripesPruned
SELECT id FROM edges WHERE nest.a > 4 OR nest.inner.p < 'deep';

-- counts: stripesPruned
SELECT /*+ BROADCAST(few) */ edges.id, edges.s FROM edges JOIN (SELECT CAST(id + 5 AS INT) AS id FROM range(2)) few USING (id);

-- A struct's fields match by name, in any case, and a file may lack any column.
CREATE TABLE evolving USING orc AS SELECT 1 AS id, 2Y AS tiny, 1.5 AS price, array(named_struct('a', 1, 'B', 'x'), NULL) AS items;
ALTER TABLE evolving ADD COLUMNS (later ARRAY<INT>, filled STRING DEFAULT 'by default');
INSERT INTO evolving SELECT 2, 3Y, 2.5, array(), array(1), 'given';

SELECT * FROM evolving WHERE filled IS NOT NULL;

CREATE TEMPORARY VIEW widened (ID BIGINT, tiny INT, price DECIMAL(20, 3), items ARRAY<STRUCT<b: STRING, gone: MAP<INT, INT>, A: BIGINT>>)
  USING orc OPTIONS (path '${spark.sql.warehouse.dir}/cases.db/evolving');

SELECT * FROM widened WHERE price > 1.499;

SET spark.sql.caseSensitive=true;

SELECT * FROM widened;

RESET spark.sql.caseSensitive;

CREATE TEMPORARY VIEW converted (id STRING, price DECIMAL(2, 0)) USING orc OPTIONS (path '${spark.sql.warehouse.dir}/cases.db/evolving');

-- counts: splitsReadBySpark
SELECT * FROM converted;

-- Hive's names give way to the table's.
CREATE TABLE hive USING orc AS SELECT 1 AS _col0, named_struct('x', 2, 'y', 'why') AS _col1;
CREATE TEMPORARY VIEW named (one INT, two STRUCT<y: STRING, x: INT>, three DATE) USING orc
  OPTIONS (path '${spark.sql.warehouse.dir}/cases.db/hive');

SELECT three, two FROM named WHERE one = 1;

CREATE TEMPORARY VIEW renamed (a INT, b TINYINT, c DECIMAL(2, 1), d INT, e INT, f STRING) USING orc
  OPTIONS (path '${spark.sql.warehouse.dir}/cases.db/evolving', 'orc.force.positional.evolution' 'true');

SELECT c, f, a FROM renamed;

-- The row reader gives the same values, but for the order of a map's keys.
SET spark.sql.orc.enableVectorizedReader=false;

SELECT id, wide, day, ts, nest, list FROM edges;

-- spark: sorts their keys
SELECT id, pairs FROM edges WHERE id < 3;
