CREATE TABLE parts (v INT, n INT, s STRING, day DATE, m DECIMAL(5,2)) USING parquet PARTITIONED BY (n, s, day, m);
INSERT INTO parts VALUES (1, 1, 'a b%/é', DATE'2020-01-01', 1.5), (2, 1, 'a b%/é', DATE'2020-01-01', 1.5), (3, NULL, NULL, NULL, NULL),
  (4, 2, 'x', DATE'1969-12-31', -0.25);
SELECT * FROM parts;
SELECT s, sum(v), sum(m) FROM parts WHERE n = 1 OR v > 3 GROUP BY s;
SELECT n, count(*) FROM parts WHERE day < DATE'2000-01-01' GROUP BY n;

-- spark: the query asks for the input file
SELECT v, input_file_name() <> '', input_file_block_length() > 0 FROM parts;
-- spark: it reads _metadata
SELECT v, _metadata.file_size FROM parts;
-- spark: it reads _metadata
SELECT v, _metadata.row_index FROM parts;

CREATE TABLE buckets (k INT, v INT) USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS;
INSERT INTO buckets SELECT id % 20, id FROM range(0, 200, 1, 2);
SELECT k, sum(v), count(DISTINCT v) FROM buckets GROUP BY k;
SELECT v FROM buckets WHERE k = 3;
SELECT /*+ MERGE(l) */ * FROM buckets l JOIN buckets r ON l.k = r.k AND l.v < 5;

-- The second table reads the files of the first.
CREATE TABLE written (TicketNo INT, Price DECIMAL(5,1), Seat STRUCT<RowNo: INT>, Weight FLOAT, Sold TIMESTAMP) USING parquet;
INSERT INTO written VALUES (41, 1.5, named_struct('RowNo', 3), 1, TIMESTAMP'2020-01-01 00:00:00'), (42, NULL, NULL, 0.1, NULL);
CREATE TABLE renamed (absent STRING, ticketno INT, price DECIMAL(9,3), weight DOUBLE) USING parquet LOCATION 'written';
SELECT ticketno, absent FROM renamed WHERE ticketno > 41;
SELECT count(*) FROM renamed WHERE absent IS NULL;
SELECT ticketno, price, weight, absent FROM renamed;
SELECT seat FROM written;
SELECT weight FROM written;
SELECT ticketno, max(sold) FROM written GROUP BY ticketno;
SET spark.sql.caseSensitive=true;
SELECT ticketno FROM renamed;
RESET spark.sql.caseSensitive;

ALTER TABLE written ADD COLUMN Class STRING DEFAULT 'second';
SELECT ticketno, class FROM written;

-- One file counts its days in the Julian calendar.
CREATE TABLE calendars (day DATE, p INT) USING parquet PARTITIONED BY (p);
INSERT INTO calendars VALUES (DATE'1000-01-01', 1);
SET spark.sql.parquet.datetimeRebaseModeInWrite=LEGACY;
INSERT INTO calendars SELECT /*+ COALESCE(1) */ date_add(DATE'1000-01-01', CAST(id AS INT)), 2 FROM range(10);
-- counts: rowGroupsRead
SELECT day, p FROM calendars WHERE day < DATE'1000-01-08';
SET spark.sql.parquet.enableVectorizedReader=false;
SELECT day, sum(p) FROM calendars GROUP BY day;
RESET spark.sql.parquet.enableVectorizedReader;

CREATE TABLE text USING csv AS SELECT id FROM range(5);
-- spark: CSVFileFormat is not native
SELECT sum(id) FROM text;

SET spark.sql.files.ignoreCorruptFiles=true;
SELECT v FROM parts;
RESET spark.sql.files.ignoreCorruptFiles;
SET spark.sql.files.ignoreMissingFiles=true;
SELECT v FROM parts;
