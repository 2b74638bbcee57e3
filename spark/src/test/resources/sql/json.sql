SET spark.sql.session.timeZone=America/Los_Angeles;
-- Dirty as these are, none needs Spark.
CREATE TEMPORARY VIEW lines AS SELECT * FROM VALUES
  (r'{"i":1,"b":200,"x":1.10,"f":0.1,"d":12.345,"s":"plain","ok":true,"o":{"i":2,"s":"in"},"a":[1,null,3],"m":{"k":"v","n":null}}'),
  (r' { "s" : "q\"\\\/\b\f\n\r\t\u0001\u007f é\u00e9 😀\ud83d\ude00" , "o" : { "s" : [ "😀\/\u001f" , 1e2 , { "é😀" : -0.0 } ] } } and more'),
  (r'{"i":2147483648,"b":256,"x":"NaN","f":"-INF","d":"7.5","s":12.500,"ok":"true","o":7,"a":{},"m":[]}'),
  (r'{"i":1.0,"b":-128,"x":1e400,"f":16777217,"d":123456.7,"s":{"a":[0.001,0.0001,12345678.9,1E-7,123456789012345678901234567890]},"o":{"i":"x","s":true}}'),
  (r'{"i":"","x":"1.5","d":"","s":"","ok":null,"o":{},"a":[],"m":{"k":1,"k":[2]},"\u0069d":5,"bad":"mine"}'),
  (r'{"t":"2024-03-10T02:30:00.123456789","n":"2024-03-10 02:30:00","day":"2024-2-9","bin":"AP8=","list":[{"i":1},{"s":"x"},null,{"i":[2]}]}'),
  (r'{"t":"2024-11-03T01:30:00+05:30","n":"2024-03-10T02:30:00Z","day":"never","bin":"","list":[{"i":"😀"}],"d":"n/a"}'),
  (r'{"t":1700000000,"n":5,"day":5,"bin":5}'), (r'{"t":"soon","n":"","day":"2024-02-30"}'),
  (r'[{"i":1},{"i":null,"s":"x"},null]'), ('[]'), ('{}'), (''), (' \n'), ('null'), ('12'), ('"text"'), ('GET /index.html'), (NULL),
  (r'{"i":1,"s":"cut sho'), (r'{"i":1,"o":{"i":2,"s'), (r'{"i":1,"a":[1,2'), (r'{"i":1'), ('{'),
  (r'{"i":1,}'), (r'{"i":1 "s":"x"}'), (r'{"i":1,"s":x}'), (r'{"i":1,"x":01}'), (r'{"i":1,"x":1.}'), (r'{"i":1,"ok":truex}'), (r'{i:1}'),
  (r'{"i":1]'), (r'{"i":1,"s" "x"}'), (r'{"s":"x","i":-}') AS v(j);
CACHE TABLE t AS SELECT j, IF(length(j) % 2 = 0, '$.i', "$['o'].s") AS path, IF(length(j) % 3 = 0, NULL, 's') AS name FROM lines;
CACHE TABLE odd AS SELECT * FROM VALUES
  ("{'i':1,'s':'x'}"), (r'{"i":1,"i":null,"s":"a","s":"b","o":{"i":1},"o":{"s":"c"}}'), (r'{"x":NaN,"i":1}'), (r'{"x":-0,"s":-0}'),
  ('{"s":"a\tb"}'), (r'{"s":"\ud83d"}'), (CAST(X'7B2273223A22FF227D' AS STRING)), (r'{"i":1,"a":[1,"x",3],"s":"y"}'),
  (r'{"i":1,"m":{"k":1,},"s":"y"}'), (r'{"i":1,"s":"\q, "x":2}'), (r'{"i":1,"a":[{"i":2}],"s":"cut'), (r'{"s":2e23,"d":"1,234.5"}'),
  (r'{"t":"2024-01-01 00:00:00 Europe/Paris","day":"19000000"}'), ('[1,[2,3],{"i":4}]'), ('"text"'),
  (concat('{"i":1,"s":', repeat('[', 1001), repeat(']', 1001), '}')) AS v(j);

SELECT j, get_json_object(j, '$.s'), get_json_object(j, '$.o'), get_json_object(j, '$.x'), get_json_object(j, '$.a[1]'),
  get_json_object(j, '$.o.s[2]'), get_json_object(j, '$.o.s[*]'), get_json_object(j, '$.list[*].i'), get_json_object(j, '$[*].i'),
  get_json_object(j, '$[1].s'), get_json_object(j, '$.id'), get_json_object(j, '$.m.k'), get_json_object(j, path),
  json_array_length(j), json_object_keys(j), a, b, c, d
FROM t LATERAL VIEW json_tuple(j, 'i', 'o', name, 'i') v AS a, b, c, d;

SELECT j, from_json(j, 'i INT, b TINYINT, x DOUBLE, f FLOAT, d DECIMAL(7,2), s STRING, ok BOOLEAN, o STRUCT<i: BIGINT, s: STRING>,
    a ARRAY<SMALLINT>, m MAP<STRING, STRING>, t TIMESTAMP, n TIMESTAMP_NTZ, day DATE, bin BINARY, list ARRAY<STRUCT<i: INT>>'),
  from_json(j, 'i INT, bad STRING', map('columnNameOfCorruptRecord', 'bad')), from_json(j, 'ARRAY<STRUCT<i: INT, s: STRING>>'),
  from_json(j, 'MAP<STRING, STRING>')
FROM t;

-- callback: odd records, and paths that the engine does not know
SELECT j, get_json_object(j, '$.s'), get_json_object(j, '$.o.s'), get_json_object(j, '$'), get_json_object(j, '$[1][*]'),
  get_json_object(j, '$. i'), json_array_length(j), json_object_keys(j), a, b,
  from_json(j, 'i INT, x DOUBLE, d DECIMAL(7,2), s STRING, a ARRAY<INT>, m MAP<STRING, INT>, t TIMESTAMP, day DATE, _corrupt_record STRING'),
  from_json(j, 'i INT', map('allowSingleQuotes', 'false')), to_json(array(j))
FROM odd LATERAL VIEW json_tuple(j, 'i', 's') v AS a, b;

-- One record cut at each place, and with each character replaced in turn.
CACHE TABLE damaged AS
SELECT concat(substr(j, 1, at), IF(damage = 'cut', '', concat(damage, substr(j, at + 2)))) AS j FROM (
  SELECT r'{"i":-10,"o":{"s":"a\n\u00e9","x":1.5e3,"o":{"ok":true,"a":[1,2]}},"u":[{"k":null}],"l":[{"i":1},{}],"m":{"k":"v"},"s":{"z":[0]},"e":1}' AS j
) LATERAL VIEW explode(sequence(0, length(j))) AS at LATERAL VIEW explode(split('cut|| |"|\\|,|:|}|]|{|[|x|0|.', '[|]')) AS damage;

-- callback: Spark reads on after some errors
SELECT j, get_json_object(j, '$.o'), json_object_keys(j), from_json(j, 'MAP<STRING, STRING>'), from_json(j, 'ARRAY<STRUCT<i: INT, s: STRING>>'),
  from_json(j, 'i INT, o STRUCT<s: STRING, x: DOUBLE, o: STRUCT<ok: BOOLEAN, a: ARRAY<INT>>>, l ARRAY<STRUCT<i: INT>>,
    m MAP<STRING, STRING>, s STRING, e INT, _corrupt_record STRING'), from_json(j, 'i INT, o INT, l ARRAY<STRING>, e INT')
FROM damaged;

-- fails: MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION
SELECT from_json(j, 'i INT', map('mode', 'failfast')) FROM t WHERE j LIKE '%2147483648%';

CACHE TABLE records AS
SELECT id, IF(id = 7, NULL, named_struct('i', k, 'x', x, 'f', CAST(x AS FLOAT), 'd', CAST(k / 3e7 AS DECIMAL(20,10)), 'o"k', k > 0,
  's', s, 'bin', CAST(s AS BINARY), 'day', date_from_unix_date(k * 1600000), 't', timestamp_micros(k * 15000000123456L),
  'n', CAST(timestamp_micros(k * 999L) AS TIMESTAMP_NTZ), 'void', NULL, 'in', array(named_struct('k', k), NULL), 'm', map(id, array(s)))) AS r
FROM (SELECT id, nullif(CAST(id % 4 AS INT) - 1, 1) AS k,
  CAST(element_at(array('-0.0', '1e7', 'NaN', '1.1', NULL, '-Infinity'), CAST(id % 6 + 1 AS INT)) AS DOUBLE) AS x,
  element_at(array('', '"\\/\n\u0001\u007f', 'é😀', NULL, 'a longer plain text'), CAST(id % 5 + 1 AS INT)) AS s FROM range(0, 14));

SELECT id, to_json(r), to_json(r, map('ignoreNullFields', 'false')), to_json(r.in), to_json(map('k\t', r.s)) FROM records;
