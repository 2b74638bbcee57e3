-- Lord Howe shifts by half an hour, Sao Paulo skipped midnight, Apia skipped a day, and Dublin's rules count in UTC.
-- each: ZONE=America/Los_Angeles OTHER=Australia/Lord_Howe
-- each: ZONE=America/Sao_Paulo OTHER=Europe/Dublin
-- each: ZONE=Pacific/Apia OTHER=+05:45
SET spark.sql.session.timeZone = $ZONE;
-- Every 25 minutes around the clocks' changes, then 900 years in even steps, then any time.
CACHE TABLE t AS
WITH days AS (SELECT explode(array('1883-11-18', '2011-12-30', '2017-10-15', '2018-02-18', '2021-03-14', '2021-11-07', '2021-04-04', '2021-10-03',
  '2021-03-28', '2021-10-31', '2150-03-08', '2150-11-01', '2450-03-13', '2450-11-06', '9021-03-11')) AS day),
instants AS (
  SELECT unix_micros(timestamp(day)) + (id - 70) * 1500000000 AS micros, id FROM days, range(140)
  UNION ALL SELECT -5000000000000000 + id * 14195000123457, id FROM range(2000)
  UNION ALL SELECT shiftright(xxhash64(id), 5), id FROM range(300) UNION ALL SELECT NULL, 0)
SELECT /*+ COALESCE(1) */ timestamp_micros(micros) AS t, timestamp_micros(micros + hash(id) * 3000L) AS u, CAST(id % 7 - 3 AS INT) AS n, id % 50 AS bucket,
  timestampadd(MICROSECOND, micros, TIMESTAMP_NTZ '1970-01-01') AS l, date_from_unix_date(int(micros div 86400000000)) AS d
FROM instants;
SELECT bucket, sum(hash(hour(t), minute(t), second(t), extract(SECOND FROM t), hour(l), year(t))) AS fields,
  sum(hash(string(t), string(l), date(t), date(l), timestamp(d), timestamp(l), CAST(t AS TIMESTAMP_NTZ), CAST(d AS TIMESTAMP_NTZ), timestamp(string(l)))) AS casts,
  sum(hash(date_trunc('year', t), date_trunc('QUARTER', t), date_trunc('mm', t), date_trunc('week', t), date_trunc('day', t), date_trunc('hour', t),
    date_trunc('minute', t), date_trunc('second', t), date_trunc('millisecond', t), date_trunc('microsecond', t))) AS truncated,
  sum(hash(from_utc_timestamp(t, '$OTHER'), to_utc_timestamp(t, '$OTHER'), convert_timezone('$OTHER', 'Africa/Cairo', l), convert_timezone('PST', l))) AS converted,
  sum(hash(t + make_dt_interval(n, n), t - INTERVAL '1' DAY, t + make_ym_interval(0, n), t + make_interval(0, n, 0, -n, n), l + make_dt_interval(n, n),
    l - INTERVAL '1' MONTH, d + make_dt_interval(0, n), t - u, l - TIMESTAMP_NTZ '2000-01-01')) AS intervals,
  sum(hash(timestampadd(HOUR, n, t), timestampadd(DAY, n, t), timestampadd(WEEK, n, t), timestampadd(QUARTER, n, t), timestampadd(YEAR, n, l),
    timestampadd(MILLISECOND, n, t), timestampadd(DAYOFYEAR, n, t))) AS added,
  sum(hash(timestampdiff(SECOND, t, u), timestampdiff(HOUR, t, u), timestampdiff(DAY, t, u), timestampdiff(WEEK, t, u), timestampdiff(MONTH, t, u),
    timestampdiff(QUARTER, u, t), timestampdiff(YEAR, t, TIMESTAMP '2000-02-29 12:00:00'), months_between(t, u), months_between(u, d, false))) AS differences,
  sum(hash(unix_timestamp(t), unix_timestamp(d), to_unix_timestamp(l), to_timestamp(d, 'y'), from_unixtime(unix_seconds(t)),
    date_format(t, 'yy-M-d h:m:s a X XX XXX x xxx Z'), date_format(t, "y yyyyy DDD D E EEEE MMM MMMM Q 'at' kk K SSS S SSSSSSSSS"))) AS printed,
  sum(hash(make_timestamp(year(l), month(l), day(l), hour(l), minute(l), 60), make_timestamp_ltz(year(l), month(l), day(l), hour(l), 1, 2.5, '$OTHER'),
    make_timestamp_ntz(year(l), month(l), day(l), hour(l), minute(l), 0),
    to_timestamp(date_format(greatest(t, TIMESTAMP '0001-01-02'), 'dd/MM/yyyy HH:mm'), 'dd/MM/yyyy HH:mm'))) AS made
FROM t WHERE t IS NULL OR year(t) BETWEEN -9999 AND 9999 GROUP BY bucket;
