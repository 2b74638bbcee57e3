SET spark.sql.session.timeZone = Europe/Berlin;
CREATE TABLE dates USING parquet AS
SELECT /*+ COALESCE(1) */ date_from_unix_date(int(day)) AS d, int(id % 31 - 15) AS n,
  elt(int(id % 8) + 1, 'mo', 'TUE', 'Wednesday', 'th', 'fri', 'SATURDAY', 'su', NULL) AS name
FROM (SELECT 18250 + id AS day, id FROM range(430) UNION ALL SELECT hash(id) >> 7, id FROM range(200) UNION ALL SELECT NULL, 0);
SELECT unix_date(d), year(d), quarter(d), month(d), day(d), dayofyear(d), dayofweek(d), weekday(d), weekofyear(d), extract(YEAROFWEEK FROM d),
  date_part('DOW_ISO', d), dayname(d), monthname(d), string(last_day(d)), string(next_day(d, name)), string(add_months(d, n)), string(trunc(d, 'YYYY')),
  string(trunc(d, 'quarter')), string(trunc(d, 'mon')), string(trunc(d, 'week')), d - DATE '2020-01-01', string(d + make_ym_interval(n)),
  string(d + make_interval(0, n, n)), string(d - INTERVAL '3' DAY), string(make_date(year(d), month(d), day(d)))
FROM dates;
-- error: DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION
SELECT make_date(2020, n, day(d)), make_timestamp(2021, 2, day(d), n * 2, n * 5, n * 6), try_make_timestamp(2021, n, 1, 0, 0, 60 + n / 10) FROM dates;
-- error: ILLEGAL_DAY_OF_WEEK
SELECT unix_date(next_day(d, substr(name, 1, 4))) FROM dates;

CREATE TABLE texts USING parquet AS SELECT /*+ COALESCE(1) */ explode(array('2021-03-28', '2021-3-8', '2021-02-30', '2021-13-01', ' 2021-03-28', '2021-03-28 ', '12021-03-28',
  '20210328', '202103281', '2021032', '28032021', '280320210230', '0230001', '023000123', '1230001234', '0000-01-01', '1582-10-10', '2021-03-28 02:30:00', '2021-10-31 02:30:00', '2021-03-28 24:00:00', '2021-03-28 02:30:60',
  '1969-12-31t23:59:59.5Z', '2021-03-28T02:30:00.123+05:30', '2021-03-28T02:30:00.1234Z', '2021-03-28T02:30:00.Z', '2021-03-28T02:30:00.120',
  '28/mar/2021:02:30:00 -0700', '28/March/2021:02:30:00 +0000', '3/28/21 12:05 AM', '03/28/99 12:05 pm', '3/28/21 0:05 AM', '3/28/21 13:05 PM',
  'MAY 5, 2020', 'Ma 5, 2020', '02:30x', '', 'n/a', NULL)) AS s;
SELECT s, unix_date(try_to_date(s, 'yyyy-MM-dd')), unix_date(try_to_date(s, 'y-M-d')), try_to_date(s, 'yyyyMMdd'), try_to_timestamp(s, 'yyyy-MM-dd HH:mm:ss'),
  try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"), try_to_timestamp(s, 'dd/MMM/yyyy:HH:mm:ss Z'), try_to_timestamp(s, 'M/d/yy h:mm a'),
  try_to_date(s, 'MMMM d, yyyy'), try_to_date(s, 'ddMMyyyy'), try_to_timestamp(s, 'ddMMyyyyHHmm'), try_to_timestamp(s, 'HHmmssSSS'),
  try_to_date(s, 'yyMMdd'), try_to_timestamp(s, "HH:mm'X'")
FROM texts;
-- error: CANNOT_PARSE_TIMESTAMP
SELECT s, unix_timestamp(s), to_unix_timestamp(s, "yyyy-MM-dd'T'HH:mm:ss.SXXX"), to_timestamp_ntz(s, 'dd/MMM/yyyy:HH:mm:ss Z') FROM texts;
-- callback: rare letters, fields that touch, and signed years
SELECT s, try_to_timestamp(s, 'yyyy-MM-dd[ HH:mm:ss]'), try_to_date(s, 'yyyyMdd'), unix_date(try_to_date(concat('-', s), 'yyyy-MM-dd')),
  date_format(try_to_timestamp(s, 'yyyy-MM-dd HH:mm:ss'), 'G zzz')
FROM texts;

CACHE TABLE spans AS
SELECT /*+ COALESCE(1) */ make_dt_interval(0, 0, 0, (xxhash64(id) >> int(14 + id % 45)) / 1000000BD) AS dt, make_ym_interval(0, hash(id) >> int(8 + id % 22)) AS ym,
  int(id % 9 - 4) AS n, CAST((id - 40) / 8 AS DECIMAL(7,3)) AS m
FROM range(90) UNION ALL SELECT NULL, NULL, NULL, NULL;
SELECT dt, ym, dt + dt, dt - INTERVAL '1' HOUR, -dt, abs(ym), ym + ym, dt * n, dt * m, dt * double(m), ym * n, ym * m, ym * float(m), try_divide(dt, n),
  try_divide(dt, m), try_divide(ym, n), try_divide(ym, m), dt / 2.5D, dt div INTERVAL '1' MINUTE, ym div INTERVAL '1' YEAR, try_multiply(dt, 1e9BD),
  try_add(ym, INTERVAL '178956970' YEAR), extract(YEAR FROM ym), extract(MONTH FROM ym), extract(DAY FROM dt), extract(HOUR FROM dt),
  extract(MINUTE FROM dt), extract(SECOND FROM dt), string(dt), string(ym), string(CAST(dt AS INTERVAL HOUR TO MINUTE)), string(CAST(dt AS INTERVAL SECOND)),
  string(CAST(dt AS INTERVAL DAY)), string(CAST(ym AS INTERVAL YEAR)), string(CAST(ym AS INTERVAL MONTH)), CAST(dt AS BIGINT), try_cast(dt AS SMALLINT),
  CAST(ym AS INT), try_cast(dt AS DECIMAL(8,2)), CAST(CAST(dt AS INTERVAL HOUR) AS DECIMAL(20,1)), CAST(n AS INTERVAL MINUTE), CAST(n AS INTERVAL YEAR),
  CAST(m AS INTERVAL DAY), CAST(m AS INTERVAL YEAR), CAST(concat(n, ' 2:03:4.5') AS INTERVAL DAY TO SECOND), CAST(concat(n, '-11') AS INTERVAL YEAR TO MONTH),
  CAST(concat(n, ':59') AS INTERVAL HOUR TO MINUTE), CAST(concat(n, '.25') AS INTERVAL SECOND), CAST(string(n) AS INTERVAL MONTH),
  make_interval(n, 1, n, 2, n, 3, m), try_make_interval(n * 100000000), timestamp_seconds(n), timestamp_seconds(m), timestamp_seconds(double(m)),
  unix_millis(timestamp_micros(n)), unix_seconds(timestamp_millis(n))
FROM spans;
-- fails: INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION
SELECT ym + INTERVAL '178956970' YEAR FROM spans;
-- fails: DATETIME_OVERFLOW
SELECT timestampadd(YEAR, n * 1000000, TIMESTAMP '2020-01-01') FROM spans;

SELECT window.start, window.end, count(*) FROM spans GROUP BY window(timestamp_seconds(m * 1000), '25 minutes', '25 minutes', '7 seconds');

CACHE TABLE ends AS SELECT timestamp_micros(m) AS t, date_from_unix_date(int(m >> 32)) AS d
FROM VALUES (9223372036854775807), (-9223372036854775808), (4611686018427387904), (NULL) AS rows(m);
-- callback: the ends of time
SELECT string(t), hour(t), unix_date(date(t)), date_format(t, 'yyyy-MM-dd'), string(d), year(d), weekofyear(d), unix_date(last_day(d)),
  unix_micros(try_cast(d AS TIMESTAMP)), unix_micros(try_add(t, INTERVAL '1' DAY)), unix_date(try_add(d, INTERVAL '1' MONTH)), unix_date(trunc(d, 'year'))
FROM ends;

SET spark.sql.legacy.timeParserPolicy = EXCEPTION;
-- fails: INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER
SELECT try_to_timestamp(s, 'yyyy-MM-dd') FROM texts;
SET spark.sql.legacy.timeParserPolicy = LEGACY;
-- callback: the old parser
SELECT s, string(try_to_date(s, 'yyyy-MM-dd')), date_format(try_cast(s AS TIMESTAMP), 'y M d') FROM texts;
