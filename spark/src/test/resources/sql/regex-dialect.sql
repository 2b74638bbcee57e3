CREATE TABLE t USING parquet AS
WITH v AS (SELECT posexplode(array('end', 'end\n', 'end\r\n', concat('end', chr(133)), concat('end', chr(11), 'oo'), 'end\n\n', 'a\rb\u2028c', '', 'abab,ab,,', ',a b  c',
  '100-200, 300-400', 'me@example.com', '10.0.0.1 - [09/Mar/2024:10:00:01] "GET /a?b=1 HTTP/1.1" 200', 'camelCaseName', 'a.b$c\\d', 'k1:v1,k2:,k3,k4:a:b', 'Été 12 Ж', NULL)) AS (i, s))
SELECT /*+ COALESCE(1) */ i, s, element_at(array('a|b', '[,;]\\s*', '(\\d)\\d', '', 'b*?', NULL), CAST(id + 1 AS INT)) AS p, CAST(id - 1 AS INT) AS n FROM v, range(6);

SELECT s RLIKE 'd$', s RLIKE 'd\\s', s RLIKE 'e(?=nd)', s RLIKE '(o)\\1', s RLIKE 'd\\z', s RLIKE 'a.b', s RLIKE '(?s)a.b', s RLIKE '(?m)^c$', s RLIKE '(?i)CAMEL|été',
  s RLIKE '^[\\w.+-]+@(?:[a-z0-9-]+\\.)+[a-z]{2,}$', s RLIKE '\\Q.b$\\E', s RLIKE '^$', s RLIKE p, regexp_like(s, '^\\p{Lu}\\p{L}+'),
  regexp_count(s, '\\d+'), regexp_count(s, p), regexp_instr(s, '\\d'), regexp_instr(s, p), regexp_substr(s, '[a-c]{2,3}+'),
  regexp_extract(s, '(\\d+)-(\\d+)', 2), regexp_extract(s, '^(\\S+) - \\[([^\\]]+)\\] "(GET|POST) (.*?) HTTP', 4), regexp_extract(s, '(a)|(e)', 1),
  regexp_extract(s, '(?:(ab?),?)+'), regexp_extract(s, p, 0), regexp_extract_all(s, '(\\d+)-(\\d+)', 1), regexp_extract_all(s, p, 0)
FROM t;
SELECT regexp_replace(s, 'd$', 'D'), regexp_replace(s, '$', '!'), regexp_replace(s, '(?m)^', '>'), regexp_replace(s, '[^a-z]+', ''), regexp_replace(s, p, '<$0>'),
  regexp_replace(s, '(?<=[a-z])([A-Z])', '_$1'), regexp_replace(s, '(?<low>\\d+)-(\\d+)', '$21\\$${low}\\\\'), regexp_replace(s, '^.', '*', 3 - 2),
  regexp_replace(substr(s, 1, 3), '\\w*', '-'), split(s, ','), split(s, '\\s+', n), split(s, p), split(s, p, n), split(s, '(?=[A-Z,])'), split(s, '\\.'), split(s, '', n)
FROM t;
SELECT regexp_replace(s, '\\b', '|'), regexp_replace(s, '^.', '*', 4), str_to_map(concat('x:', replace(s, ',,'))), str_to_map(concat(s, ';z = 1'), ';', '\\s*=\\s*')
FROM t WHERE i NOT IN (3, 6, 16) AND n = 0;

-- Every pattern of three parts, in a column.
CREATE TABLE parts USING parquet AS
SELECT /*+ COALESCE(1) */ explode(array('a', 'b?', '(ab|a)', '(b)*', '[^b]+?', '.{1,2}', '(?:a|b,)+', '\\w*+', '(?!b)', '(?<=a|,b)', '(?>ab?)', '$', '|', '(?i)A')) AS x;
SELECT p, regexp_replace('abab,ba,bab\n', p, '<$0>'), regexp_extract_all('aabb,b,a', concat(p, '()'), 1), split('babaa,ab', p)
FROM (SELECT concat(a.x, b.x, c.x) AS p FROM parts a, parts b, parts c);

SELECT regexp_replace(concat('😀', s), '[^a-z]', '?'), regexp_extract(concat(s, '😀'), '(.)$'), regexp_instr(concat('😀', s), 'd') FROM t WHERE n = 0;
-- callback: Java matches between surrogates, knows more letters, keeps captures that it gave back, and has more syntax
SELECT hex(regexp_replace(concat('😀', s), 'x*', '-')), regexp_replace(s, '\\b', '|'), regexp_extract(s, '(?:(.)b)*ab', 1), split(s, '[a-z&&[^b]]'),
  s RLIKE '(?x) e n d', s RLIKE '(?iu)ÉTÉ', regexp_replace(s, '.', '*', 3) FROM t WHERE n = 0;
-- callback: it takes too many steps
SELECT concat(repeat('a', 24), s) RLIKE '^(?:a|aa)+$' FROM t WHERE n = 0 AND i < 2;

-- fails: INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX
SELECT regexp_extract(s, '(e)', 2) FROM t;
-- fails: INVALID_PARAMETER_VALUE.PATTERN
SELECT regexp_extract(s, concat(p, '('), 0) FROM t WHERE n = -1;
-- fails: INVALID_REGEXP_REPLACE
SELECT regexp_replace(s, '@', '$1') FROM t;
-- fails: DUPLICATED_MAP_KEY
SELECT str_to_map(s, 'b') FROM t WHERE i = 8 AND n = 0;
SET spark.sql.mapKeyDedupPolicy = LAST_WIN;
-- callback: a key repeats
SELECT str_to_map(s, 'b') FROM t WHERE n = 0;
