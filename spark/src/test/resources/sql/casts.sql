SET spark.sql.session.timeZone = America/Los_Angeles;
CREATE TABLE numerals USING parquet AS SELECT /*+ COALESCE(1) */ explode(array('0', '-0', '+7', ' 12\t', '\u007f3', '127', '128', '-129', '32768', '2147483647',
  '-2147483649', '9223372036854775807', '9223372036854775808', '-9223372036854775808', '-9223372036854775809', '92233720368547758070',
  '000000000000000000000001', '1.', '.5', '.', '-.', '-', '+', '', ' ', '1.9', '-1.5', '1.2.3', '1.5x', '1 2', '1,000', '--1', '1_0', '1e3', '1E-2', '1e',
  '1e+', 'e1', '.e1', '1.e2', '1e400', '-1e-400', '4.9e-324', '3.4028236e38', '1.00000017881393432617187499', '1.5f', '2D', '1e2d', '1dd', '1L',
  'NaN', '-NaN', 'nan', '+nan', 'Infinity', '-INF', '+inf', 'infinit', '0.005', '-0.00499', '999.995', '0e37', '0.0e38', '1e37', '1e38',
  '99999999999999999999999999999999999999', '99999999999999999999999999999999999999.5', '0.123456789012345678901234567890123456789012345',
  't', 'TRUE', ' Yes ', 'n', 'fAlSe', 'no', 'on', 'truee', 'é', '1é', NULL)) AS s;
SELECT s, try_cast(s AS TINYINT), try_cast(s AS SMALLINT), try_cast(s AS INT), try_cast(s AS BIGINT), try_cast(s AS FLOAT), try_cast(s AS DOUBLE),
  try_cast(s AS DECIMAL(5,2)), try_cast(s AS DECIMAL(38,0)), try_cast(s AS DECIMAL(38,38)), try_cast(s AS DECIMAL(20,1)), try_cast(s AS BOOLEAN),
  CAST(s AS BINARY), CAST(CAST(s AS BINARY) AS STRING COLLATE UTF8_LCASE), try_cast(CAST(s AS STRING COLLATE UTF8_LCASE) AS INT)
FROM numerals;
-- error: CAST_INVALID_INPUT
SELECT s, CAST(s AS TINYINT), CAST(s AS SMALLINT), CAST(s AS INT), CAST(s AS BIGINT), CAST(s AS FLOAT), CAST(s AS DOUBLE), CAST(s AS DECIMAL(5,2)),
  CAST(s AS BOOLEAN)
FROM numerals;
-- error: NUMERIC_OUT_OF_SUPPORTED_RANGE
SELECT CAST(s AS DECIMAL(38,0)) FROM numerals WHERE s LIKE '1e3_';

CREATE TABLE odd USING parquet AS SELECT explode(array('0x1p3', '0x', '0e38', '١٢', '1e99999999999', '1e-20000', '2020-01-01 10:00:00 Europe/Paris', '2020-01-01 10:00:00+1',
  '2020-01-01 10:00:00 +18:00', '2020-01-01 10:00:00x', '294247-01-10 04:00:54Z', '294248-01-01', 'INTERVAL \'1 2\' DAY TO HOUR', '1 25', '7')) AS s;
-- callback: rare syntax
SELECT s, try_cast(s AS DOUBLE), try_cast(s AS DECIMAL(9,2)), unix_micros(try_cast(s AS TIMESTAMP)), CAST(try_cast(s AS TIMESTAMP_NTZ) AS STRING),
  try_cast(s AS INTERVAL DAY TO HOUR), try_cast(array(s, '1') AS ARRAY<DOUBLE>)
FROM odd;

CREATE TABLE moments USING parquet AS SELECT /*+ COALESCE(1) */ explode(array('2021', '2021-3', '2021-03-14', '2021-03-14 2', '2021-03-14T02:30', '2021-11-07 01:30:00',
  ' 2021-11-07 1:2:3.4\n', '2021-11-07 01:30:00.', '1969-12-31 23:59:59.9999999', '2021-11-07 01:30:00Z', '2021-11-07 01:30:00.25 UTC',
  '2021-11-07 01:30:00-08:00', '2021-11-07T01:30:00.123456+0530', '2021-11-07 01:30:00 +05', '2021-11-07 01:30Z', '2021-11-07Z', '2021-11-07T',
  '2021-11-07 01:', '2021-11-07 01:30:', '2021-11-07  01:30', '2021-11-07 24:00:00', '2021-11-07 23:60:00', '2021-11-07 23:59:60', '2021-02-29 00:00:00',
  '2021-11 01:30', '2021-11-07 001:30', '21-11-07', '1582-10-10 12:00:00', '0001-01-01', '-0044-03-15 12:00:00', '+12345-06-07 08:09:10', '1234567-01-01',
  '1883-11-18 12:03:00', '2450-03-13 02:30:00', '9999-12-31 23:59:59.999999', 'Tuesday', 'now', 'n/a', '', '11/07/2021', NULL)) AS s;
SELECT s, unix_micros(try_cast(s AS TIMESTAMP)), CAST(try_cast(s AS TIMESTAMP) AS STRING), CAST(try_cast(s AS TIMESTAMP_NTZ) AS STRING) FROM moments;
-- error: CAST_INVALID_INPUT
SELECT s, unix_micros(CAST(s AS TIMESTAMP)), CAST(CAST(s AS TIMESTAMP_NTZ) AS STRING) FROM moments;

CACHE TABLE numbers AS
SELECT /*+ COALESCE(1) */ nullif(xxhash64(id) >> CAST(id AS INT), -1) AS l, hash(id) >> CAST(id AS INT) AS i, id % 3 = 0 AS b,
  CAST(xxhash64(id) / power(7, id % 30) AS FLOAT) AS f, xxhash64(id) / power(7, id % 30) AS d,
  CAST(CAST(xxhash64(id) >> CAST(id AS INT) AS DECIMAL(19,0)) * 0.000000000001 AS DECIMAL(38,18)) AS m,
  timestamp_micros(xxhash64(id) >> CAST(7 + id % 50 AS INT)) AS t, NULL AS v
FROM range(128) UNION ALL SELECT 9007199791611905, 16777217, NULL, float('nan'), double('-inf'), 0, NULL, NULL;
SELECT CAST(l AS FLOAT), CAST(i AS FLOAT), CAST(b AS FLOAT), CAST(d AS FLOAT), CAST(m AS FLOAT), CAST(m AS DOUBLE), CAST(f AS DOUBLE), CAST(f AS BOOLEAN),
  try_cast(f AS TINYINT), try_cast(f AS INT), try_cast(f AS BIGINT), try_cast(f AS DECIMAL(12,4)), CAST(b AS DECIMAL(3,2)), try_cast(b AS DECIMAL(2,2)),
  CAST(m AS STRING), try_cast(m AS STRING), try_cast(m AS SMALLINT), CAST(t AS BIGINT), try_cast(t AS INT), CAST(t AS DOUBLE), CAST(t AS FLOAT),
  try_cast(t AS DECIMAL(12,2)), CAST(t AS DECIMAL(30,9)), unix_micros(CAST(l AS TIMESTAMP)), unix_micros(try_cast(d AS TIMESTAMP)),
  unix_micros(try_cast(f AS TIMESTAMP)), unix_micros(CAST(m AS TIMESTAMP)), CAST(v AS TIMESTAMP), CAST(v AS ARRAY<INT>), CAST(v AS STRING)
FROM numbers;
-- error: CAST_OVERFLOW
SELECT CAST(f AS INT), CAST(t AS SMALLINT), CAST(m AS TINYINT), unix_micros(CAST(d AS TIMESTAMP)) FROM numbers WHERE b IS NOT NULL;

CREATE TABLE nests USING parquet AS SELECT /*+ COALESCE(1) */ * FROM VALUES
  (array('1', NULL, ' 3'), map(1, array(1.5D, NULL), 2, NULL), named_struct('t', TIMESTAMP '2021-03-14 03:00:00.5', 'm', 0.00000001, 'a', array(300L))),
  (array(), map(), named_struct('t', NULL, 'm', NULL, 'a', NULL)),
  (NULL, NULL, NULL),
  (array(NULL, 'x', '2.5'), map(3, array()), named_struct('t', TIMESTAMP '1900-01-01', 'm', -0.5, 'a', array(NULL, 1L))) AS rows(a, m, s);
SELECT CAST(a AS STRING), CAST(m AS STRING), CAST(s AS STRING), try_cast(a AS ARRAY<INT>), CAST(a AS ARRAY<BINARY>),
  CAST(m AS MAP<STRING, ARRAY<DECIMAL(3,0)>>), try_cast(s AS STRUCT<x: DATE, y: STRING, z: ARRAY<TINYINT>>)
FROM nests;
-- error: CAST_INVALID_INPUT
SELECT CAST(a AS ARRAY<INT>) FROM nests;
-- error: CAST_OVERFLOW
SELECT CAST(s AS STRUCT<x: STRING, y: DOUBLE, z: ARRAY<TINYINT>>) FROM nests;
SET spark.sql.legacy.castComplexTypesToString.enabled = true;
SELECT CAST(a AS STRING), CAST(m AS STRING), CAST(s AS STRING) FROM nests;
