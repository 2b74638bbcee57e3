-- The first file repeats its strings, so the writer puts them in a dictionary. The second does not.
CREATE TABLE t USING parquet AS
WITH v AS (SELECT posexplode(array('', ' ', 'a', '  two  Words ', 'aaaa', 'a,b,,c,', 'xxaxx', 'www.apache.org', 'O''Brien mc-DONALD', 'Tymczak',
  'Ashcraft', 'straße ǆ ŉ İ ÿ 𐐨𐐀', 'é€😀z,é', '日本語,テキスト', 'The Quick [brown] @fox `jumps` {over} ZZ top, more than fifty-seven bytes long', '79927398713', NULL)) AS (i, s))
SELECT /*+ COALESCE(1) */ i, s, CAST(s AS BINARY) AS b, element_at(array('a', 'aa', ',', '', 'é', 'x ', NULL), (i + CAST(id AS INT)) % 7 + 1) AS d,
  nullif(CAST((i + 3 * id) % 11 - 4 AS INT), 5) AS n, IF(id = 3, NULL, CAST(id - 1 AS INT)) AS m FROM v, range(7);
INSERT INTO t SELECT /*+ COALESCE(1) */ i, concat(s, i), b, d, n, m FROM t WHERE m = 0;

SELECT lower(s), upper(s), initcap(s), lower(d), trim(s), ltrim(s), rtrim(s), trim(BOTH 'xé ' FROM s), trim(LEADING d FROM s), trim(TRAILING d FROM s),
  btrim(s, 'a'), lpad(s, 7), rpad(s, 7, 'é.'), lpad(s, n * 3, d), rpad(s, n, d), repeat(s, 2), repeat(d, n), space(n), reverse(s), left(s, n), right(s, 2),
  overlay(s PLACING d FROM n), overlay(s PLACING '_' FROM n FOR m), translate(s, 'aé,a😀', '€1'), translate(s, d, 'XY'), ascii(s), chr(n * 47), char(i),
  octet_length(s), bit_length(s), char_length(s), soundex(s), levenshtein(s, d), levenshtein(s, 'axa é', n), quote(s), luhn_check(CAST(i * 6 AS STRING)),
  lower('CONSTANT É'), mask(substr(d, 1)), mask(substr(s, 1, 2), 'Q', NULL, '#', '.')
FROM t;
SELECT instr(s, d), instr(s, 'z'), locate(d, s), locate(d, s, n), position('a' IN s), position(',', s, 3), find_in_set(d, s), find_in_set('c', s),
  replace(s, d), replace(s, 'aa', 'é'), replace(s, ',', d), substring_index(s, d, n), substring_index(s, '.', 2), substring_index(s, 'aa', -2),
  split_part(s, ',', 2), split_part(s, d, nullif(n, 0)), split_part(s, 'aa', -1), concat_ws(d, s, NULL, d), concat_ws('-', s, split(s, ','), d), concat_ws('-'), concat_ws(d, array(), array(NULL, s)),
  elt(IF(n > 0, 1 + n % 3, NULL), s, d, 'c'), s LIKE concat(d, '%'), s LIKE concat('%_', d), s LIKE concat('%', d, '!%') ESCAPE '!', s ILIKE '%QUICK%', s ILIKE 'É_%',
  s LIKE ANY ('a_%a', '%,_'), s LIKE ALL ('a_%', '_%a', NULL), s NOT LIKE ANY ('_a%', '%a_', NULL), s NOT LIKE ALL ('_a%', '%a_')
FROM t;
SELECT length(b), substr(b, n, m), substr(b, -3), left(b, 2), concat(b, b), overlay(b PLACING X'FF00' FROM n FOR m), lpad(b, 5), rpad(b, 9, X'C3FF'),
  contains(b, X'A9'), startswith(b, X'C3'), endswith(b, X'61'), hex(s), hex(b), hex(n), hex(CAST(i AS BIGINT) * 977), unhex(hex(s)), unhex(s), unhex(d),
  base64(b), unbase64(base64(b)), unbase64(replace(base64(b), '=')), to_binary(hex(b)), to_binary(s, 'utf-8'), to_binary(base64(substr(b, 1, 57)), 'base64'),
  encode(s, 'UTF-16'), encode(s, 'utf-16le'), encode(s, 'UTF-32'), encode(d, 'ISO-8859-1'), decode(b, 'UTF-8'), decode(b, 'iso-8859-1'),
  decode(encode(s, 'UTF-16'), 'UTF-16'), decode(encode(s, 'UTF-16BE'), 'UTF-16BE'), decode(encode(s, 'UTF-32'), 'UTF-32'),
  md5(b), sha(b), sha1(b), sha2(b, 256), sha2(b, element_at(array(0, 224, 384, 512, 1), i % 5 + 1)), crc32(b), url_encode(s), url_decode(url_encode(s)),
  try_to_binary(s), try_to_binary(concat(base64(CAST(d AS BINARY)), repeat(' =', m)), 'base64'), try_to_binary(url_encode(s), 'base64')
FROM t;
SELECT format_string('%s|%-6s|%6s|%d%%|%05d|%,d|%x|%04X|%s', s, d, d, n, n, n * 1234567, n, CAST(n AS TINYINT), n > 0), printf('%2$s %1$s', s, n),
  format_string('%.2f %f %8.1f %-8.0f| %,012.3f', n * 0.125D + 0.005D, n / 7D, n * 0.05D, n * 0.5D, n * 4321.0005D),
  format_number(n * 1234567, 2), format_number(n * 249.875D, 2), format_number(n * 0.15D, 1), format_number(n * 0.5D, 0), format_number(-0.001D * i, 1),
  format_number(n * 249.9975BD, 2), format_number(n * 0.5BD, 0), format_number(n * 0.001BD, 2), format_number(n * 1.5BD, 4), format_number(CAST(n / 3 AS FLOAT), 5)
FROM t;
WITH v AS (SELECT CAST(n * power(7, i % 6) * element_at(array(1, 0.25, 0.001), i % 3 + 1) AS DECIMAL(20, 3)) AS x FROM t)
SELECT to_char(x, '999'), to_char(x, 'S99,990.00'), to_char(x, '$00G000D999MI'), to_varchar(x, '9,999.99PR'), to_char(x, 'mi.99'), to_char(x, '00,99.S'),
  to_char(x, 'S999.PR'), to_char(x, '999.MI'), to_number(to_char(x, 'S$999,999.999'), 'S$999,999.999'), try_to_number(to_char(x, '9,999.99PR'), '9,999.99PR'),
  try_to_number(CAST(x AS STRING), 'MI990.999'), try_to_number(to_char(x, '99,999.99MI'), '9,000.99S'), try_to_number(CAST(CAST(x AS INT) AS STRING), 'S00')
FROM v;

-- callback: a sigma's case depends on its neighbours, and long results and unsettled characters are Spark's
SELECT lower(concat(s, 'Σ ΑΣΑ')), initcap(concat('ΑΣ ', s)), length(repeat(s, 9000)), hash(lpad(s, 9000, d)), mask(s), luhn_check(concat(d, '١٨')),
  format_string('%5.2s %e', s, n * 1D), format_string('%.3f', 1e300D * n), format_number(n * 0.005D, 2) FROM t WHERE m = 0;
SET spark.sql.icu.caseMappings.enabled = false;
SET spark.sql.chunkBase64String.enabled = false;
-- callback: the JVM has its own cases beyond ASCII
SELECT lower(s), upper(s), initcap(s), base64(b) FROM t WHERE m = 0;
SET spark.sql.icu.caseMappings.enabled = true;

-- error: INVALID_ARRAY_INDEX
SELECT elt(n, s, d) FROM t WHERE n = 3;
-- error: DIVIDE_BY_ZERO
SELECT elt(2, s, CAST(CAST(1 / m AS INT) AS STRING)) FROM t;
SELECT elt(IF(m = 0, 1, 2), s, CAST(CAST(1 / m AS INT) AS STRING)), locate('a', CAST(CAST(2 / m AS INT) AS STRING), nullif(m, 0)) FROM t;
-- fails: INVALID_INDEX_OF_ZERO
SELECT split_part(s, ',', n) FROM t;
-- fails: CONVERSION_INVALID_INPUT
SELECT to_binary(s, 'base64') FROM t WHERE s = 'www.apache.org';
-- fails: INVALID_FORMAT.MISMATCH_INPUT
SELECT to_number(s, '999') FROM t WHERE s = 'a';
-- fails: MALFORMED_CHARACTER_CODING
SELECT encode(s, 'US-ASCII') FROM t;

CREATE TABLE broken USING parquet AS
SELECT /*+ COALESCE(1) */ CAST(unhex(concat(h, '2C616263')) AS STRING) AS s
FROM (SELECT explode(array('61FF63', '41C363', 'E28263', '61EDA08063', 'EDA063', '61F09F9863', '20E0808063', 'F490808063', '8041', 'C3A9')) AS h);
SELECT hex(lower(s)), hex(initcap(s)), hex(trim(s)), hex(reverse(s)), hex(lpad(s, 12, s)), hex(replace(s, 'c', s)), hex(translate(s, 'c�', 'x?')), ascii(s),
  hex(substring_index(s, 'c', 1)), hex(overlay(s PLACING 'x' FROM 3)), hex(soundex(s)), hex(quote(s)), hex(mask(s)), url_encode(s), hex(url_decode(s)),
  is_valid_utf8(s), hex(make_valid_utf8(s)), try_validate_utf8(s), find_in_set('abc', s), s LIKE concat(substr(s, 1, 2), '%'), hex(format_string('%12s', s)),
  hex(regexp_replace(s, 'b', 'x')), hex(regexp_extract(s, '(.*),', 1)), hex(concat_ws('|', split(s, ',')))
FROM broken;
-- callback: these strings are not UTF-8
SELECT instr(s, 'c'), locate('a', s, 2), hex(trim(BOTH 'ac' FROM s)), hex(split_part(s, ',', 1)), levenshtein(s, 'abc'), hex(concat_ws('|', split(s, ''))),
  hex(map_keys(str_to_map(s))[0]) FROM broken;
-- fails: INVALID_UTF8_STRING
SELECT validate_utf8(s) FROM broken WHERE startswith(s, 'A');

CREATE TABLE urls USING parquet AS
SELECT /*+ COALESCE(1) */ explode(array('https://user:pw@spark.apache.org:8080/a/b%20c;x?query=1&a=&ab=2=3&a=4#Ref', 'http://h', 'http://h?', 'http://h/#',
  'http://under_score.com/é?a=ü', 'http://1.2.3.4:/p', 'http://1.2.3.256/', 'http://a.b.1c/', 'http://a-.b/', 'http://a.b./', 'http://h:99999999999/', 'http://a@b@c/',
  'file:///tmp/x', 'mailto:a@b.c?a=1', 'a/b:c?a=[1]', '', '//h/p', '?a', NULL,
  'http://', ':x', '1a:b', 'a:', 'http://h/a b', 'http://h/%zz', 'http://h/%2', 'http://h/p#a#b', 'http://h/[', 'http://h h/', 'a+b%C3%A9%C3+%FF')) AS u;
SELECT try_parse_url(u, p), try_parse_url(u, p, 'a'), try_parse_url(u, 'QUERY', 'ab'), try_url_decode(u)
FROM urls, (SELECT * FROM VALUES 'HOST', 'PATH', 'QUERY', 'REF', 'PROTOCOL', 'FILE', 'AUTHORITY', 'USERINFO', 'host' AS v(p));
-- error: INVALID_URL
SELECT parse_url(u, 'HOST') FROM urls WHERE u LIKE '%a b';
-- fails: CANNOT_DECODE_URL
SELECT url_decode(u) FROM urls WHERE u LIKE '%zz';
-- callback: Java reads an IPv6 address, a key that is a pattern and a signed escape
SELECT try_parse_url(replace(u, '//h', '//[::1]'), 'HOST'), try_parse_url(u, 'QUERY', 'a.'), try_url_decode(concat(u, '%+1')) FROM urls;
