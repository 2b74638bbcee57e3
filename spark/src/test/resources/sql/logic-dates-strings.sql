CREATE TABLE truths USING parquet AS
WITH v AS (SELECT explode(array(true, false, NULL)) AS x) SELECT l.x AS a, r.x AS b FROM v l, v r, range(9);
SELECT a, b, a AND b, a OR b, NOT a, a = b, a < b, a <=> b, IF(a, 1, 2), CASE WHEN a THEN 'a' WHEN b THEN 'b' END,
  coalesce(a, b, false), CAST(a AS INT), CAST(a AS DOUBLE), nullif(a, b)
FROM truths;
SELECT a, min(b), max(b), count(*), count(a, b), count_if(b), bool_and(b), bool_or(b) FROM truths WHERE a OR b IS NULL GROUP BY a;

CREATE TABLE dates USING parquet AS
SELECT explode(CAST(array('1970-01-01', '1969-12-31', '2000-02-29', '1900-03-01', '2100-12-31', '1582-10-10', '0001-01-01', '-0044-03-15',
  '9999-12-31', NULL) AS ARRAY<DATE>)) AS d, n
FROM (SELECT explode(array(0, 1, -1, 59, 366, -146097, NULL)) AS n);
SELECT d, n, year(d), month(d), day(d), date_add(d, n), date_sub(d, n), d + 1Y, d - 2S, datediff(d, DATE'2000-03-01'),
  year(date_add(d, n)), d < DATE'1970-01-01', d IN (DATE'2000-02-29', DATE'0001-01-01')
FROM dates;
SELECT d, min(date_add(d, n)), max(d) FROM dates WHERE d BETWEEN DATE'1500-01-01' AND DATE'2000-02-29' GROUP BY d;

CREATE TABLE strings USING parquet AS
WITH v AS (SELECT explode(array('', ' ', 'a', 'A', 'a ', 'ab', 'abcdefgh', 'abcdefghi', 'é', '～', '😀', 'a\u0000', CAST(X'FF80' AS STRING),
  repeat('long', 300), NULL)) AS x)
SELECT l.x AS a, r.x AS b FROM v l, v r;
SELECT a, b, a = b, a < b, a >= b, a <=> b, startswith(a, b), endswith(a, b), contains(a, b), a LIKE 'ab%', a LIKE '%h', a LIKE '%cd%',
  a IN ('', 'é'), a IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', '😀', NULL), coalesce(a, b, 'neither'), IF(a < b, a, b)
FROM strings;
SELECT a, b, count(*) FROM strings WHERE a > 'A' GROUP BY a, b;
SELECT min(a), max(a) FROM strings;
-- Bytes that are no UTF-8 pass through unchanged.
SELECT hex(a), hex(max(b)) FROM strings GROUP BY a;

CREATE TABLE collated (id INT, s STRING COLLATE UTF8_LCASE, c CHAR(5), v VARCHAR(5)) USING parquet;
INSERT INTO collated VALUES (1, 'Oslo', 'a', 'a'), (2, 'OSLO', 'a ', 'a '), (3, 'bergen', 'b', NULL);
SELECT count(*) FROM collated GROUP BY s;
SELECT id FROM collated WHERE s = 'oSLO';
SELECT id FROM collated WHERE v COLLATE UTF8_LCASE = 'A';
SELECT id, c FROM collated WHERE c = 'a';
SELECT id, v FROM collated WHERE v = 'a';
