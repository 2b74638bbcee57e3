-- Every row reads back its microseconds, also where 64 bits of nanoseconds would overflow.
SET spark.sql.session.timeZone=UTC;
SET spark.sql.parquet.outputTimestampType=INT96;
CREATE TABLE stamps (id INT, t TIMESTAMP) USING parquet;
INSERT INTO stamps VALUES
  (1, TIMESTAMP'0001-01-02 00:00:00'), (2, TIMESTAMP'1650-05-05 05:05:05.000005'), (3, TIMESTAMP'1969-12-31 23:59:59.999999'),
  (4, TIMESTAMP'9999-12-31 23:59:59.999999'), (5, timestamp_micros(9100000000000000000L));
SELECT id, unix_micros(t) FROM stamps ORDER BY id;
