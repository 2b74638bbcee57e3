-- each: FORMAT=csv READER=CSVFileFormat
-- each: FORMAT=json READER=JsonFileFormat
CREATE TABLE t USING $FORMAT AS
SELECT id, IF(id % 5 = 0, NULL, 'é, "' || id) AS s, timestamp_seconds(id * 100000) AS at FROM range(0, 30, 1, 2);

-- spark: $READER is not native
-- runs: BellowsFilter
-- runs: BellowsGenerate
-- runs: BellowsProject
SELECT id, upper(word), day(at) FROM t LATERAL VIEW OUTER explode(split(s, ',')) AS word WHERE id % 3 > 0;
