-- Plain strings, and repeated ones, which the writer puts in a dictionary.
-- each: COPIES=1
-- each: COPIES=6
CREATE TABLE t USING parquet AS
WITH v AS (SELECT posexplode(concat(
  array('', 'a', 'abc', 'a%c', 'a_c', 'a\\c', 'a\nc', 'special requests', 'aXbXc', 'abab', 'aba', 'é€😀z', 'straße ǆ ŉ ς ÿ 𐐨', 'a�c', NULL),
  transform(array('61FF63', '61C363', '61E28263', '61EDA08063', '61EDA063', '61F09F9863', '61E0808063', '61F490808063', '618063'),
    h -> CAST(unhex(h) AS STRING)))) AS (i, s))
SELECT /*+ COALESCE(1) */ s, concat(s, 'xyz') AS whole, nullif(i % 9 - 4, 3) AS p, CAST(id + i % 4 - 1 AS INT) AS n FROM v, range($COPIES);

SELECT s, s LIKE '%special%requests%', s LIKE 'a%b%c', s LIKE 'ab%ab%', s LIKE 'ab%%ba', s LIKE 'a_c', s LIKE 'a__c', s LIKE '___z',
  s LIKE 'a\\%c', s LIKE 'a\\_c%', s LIKE '%a\\\\c', s LIKE 'a!%%' ESCAPE '!', s LIKE '%�%c%', s LIKE '%€%😀%', s NOT LIKE '_%.%'
FROM t;
-- The hashes show bytes that printing would repair.
SELECT length(s), upper(s), hash(upper(s)), concat('<', s, '>'), hash(concat(s, whole)), concat(upper(s), CAST(p AS STRING)),
  substr(whole, 2, 2), hash(substr(whole, 2, 1)), substr(s, 2), substr(s, -2), substr(whole, 0, 1), substr(s, -9, 7), substr(s, 2, -1),
  substr(s, -2147483648, 2147483647), substr(s, 2147483647, 2147483647), hash(substr(whole, p, n)), substr('constant', p, 2),
  hash(rpad(whole, 6, ' ')), rpad(s, 0, ' '), rpad(s, -1, ' ')
FROM t;
SELECT substr(s, 1, 1), count(*) FROM t WHERE substr(upper(whole), 1, 1) IN ('A', 'S') GROUP BY 1;
SELECT s LIKE CAST(p AS STRING) FROM t;

CREATE TABLE padded (a CHAR(4), b CHAR(6)) USING parquet;
INSERT INTO padded VALUES ('é', 'é'), ('', 'x'), ('abcd', 'abcd '), (NULL, 'a');
SELECT concat(a, '|'), concat(b, '|'), a = b, a = 'abcd   ' FROM padded;
