-- each: UNIT=INT96 ZONE=America/Los_Angeles
-- each: UNIT=TIMESTAMP_MICROS ZONE=Asia/Kolkata
SET spark.sql.session.timeZone=$ZONE;
SET spark.sql.parquet.outputTimestampType=$UNIT;
SET spark.sql.parquet.datetimeRebaseModeInWrite=LEGACY;
SET spark.sql.parquet.int96RebaseModeInWrite=LEGACY;
CREATE TABLE old USING parquet AS
SELECT day, CAST(day AS TIMESTAMP) AS at, array(timestamp_seconds(id * 1000 - 2209100000), NULL) AS around
FROM (SELECT id, date_add(make_date(CAST(id DIV 3 AS INT) * 50 - 900, 2, 28), CAST(id % 3 AS INT)) AS day FROM range(0, 190, 1, 1));
CREATE TABLE recent USING parquet AS SELECT timestamp_seconds(id) AS at FROM range(0, 5, 1, 1);

-- callback: only the JVM has the legacy calendar's offsets
SELECT * FROM old;
SELECT day FROM old WHERE day <= DATE'-0900-02-28';
SELECT * FROM recent;
