CREATE TABLE t (id INT, s STRING COLLATE UTF8_LCASE, r STRING COLLATE UTF8_LCASE_RTRIM, b STRING COLLATE UTF8_BINARY_RTRIM, plain STRING) USING parquet;
INSERT INTO t SELECT /*+ COALESCE(1) */ id, s, s, s, s FROM (SELECT posexplode(array('Oslo', 'OSLO', 'oslo', 'bergen', 'oslo  ', '', ' ', 'a,B,c', 'aAaA', '_x', NULL,
  'Århus', 'åRHUS', 'ΟΔΟΣ', 'οδος', 'İ', 'i̇', 'K', 'k', CAST(X'41FF' AS STRING), CAST(X'61FE' AS STRING))) AS (id, s));

SELECT id, s = 'oSLO', r = 'oSLO ', b = 'oslo', s < 'Bz', r <=> '', plain COLLATE UTF8_LCASE >= 'Å', s COLLATE UTF8_BINARY = 'oslo', collation(s) FROM t;
SELECT count(*), min(id) FROM t GROUP BY s;
SELECT count(*), min(id) FROM t GROUP BY r, b;
SELECT id FROM t WHERE s = 'oSLO';
SELECT id FROM t ORDER BY s, id;
SELECT id FROM t ORDER BY r DESC, b, id;
SELECT x.id, y.id FROM t x JOIN t y ON x.s = y.s;
SELECT /*+ SHUFFLE_HASH(y) */ x.id, y.id FROM t x JOIN t y ON x.r = y.r AND x.id <> y.id;

SELECT id, lower(r), upper(s), length(s), substr(s, 2), concat(s, s), trim(r), lpad(b, 6, '*'), reverse(s), hex(s), initcap(b) FROM t WHERE id NOT IN (13, 19, 20);
SELECT id, contains(s, 'SL'), startswith(s, 'os'), endswith(s, 'O'), instr(s, 'L'), locate('A', s, 2), replace(s, 'Aa', 'x'), substring_index(s, 'AA', -2),
  substring_index(s, 'o', 2), split_part(s, 'b', 2), find_in_set('b', s), trim(BOTH 'oA' FROM s), s LIKE 'o_L%', s LIKE 'AA_%' ESCAPE 'A', s RLIKE '^[n-p]S',
  regexp_replace(s, '[^O]', '-'), regexp_extract(s, 'S(L)'), split(s, 'b')
FROM t WHERE id < 11;
-- callback: under UTF8_LCASE only ASCII is searched natively, and under other collations nothing is
SELECT id, contains(s, 'Å'), startswith(s, 'i'), instr(s, 'k'), replace(s, 'σ', 's'), s LIKE '_R%', s RLIKE 'k', initcap(s), contains(r, 'o '),
  plain COLLATE UNICODE_CI = 'oslo', upper(plain COLLATE UNICODE) FROM t;
