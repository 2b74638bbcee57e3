-- each: T=INT V=0,1,-1,2147483647,7
-- each: T=DOUBLE V='0.0','-0.0','NaN','-Infinity','1.5'
-- each: T=STRING V='','a','A','é','abcdefghijklmnopqrstuvwxyz0123456789'
-- each: T=DECIMAL(30,2) V='0','1.5','-1.5','1234567890123456789012345678.9','7'
-- each: T=ARRAY<FLOAT> V=array(),array('0.0'),array('-0.0'),array(NULL),array('NaN','1')
-- Arrays of up to 5 edge values or NULLs, and maps whose keys are distinct.
CACHE TABLE t AS
SELECT id, pool[id % 6] AS v, nullif(CAST(id % 13 - 6 AS INT), 5) AS n,
  IF(id % 11 = 3, NULL, transform(slice(sequence(1, 5), 1, id % 6), i -> pool[pmod(hash(id, i), 6)])) AS a,
  IF(id % 17 = 3, NULL, transform(slice(sequence(1, 5), 1, id % 5), i -> pool[pmod(hash(i, id), 6)])) AS b,
  IF(id % 7 = 3, NULL, map_from_arrays(slice(pool, 3, id % 4), slice(array('x', NULL, 'z'), 1, id % 4))) AS m,
  IF(id % 5 = 3, NULL, named_struct('v', pool[id % 6], 'in', IF(id % 3 = 0, NULL, named_struct('id', id)))) AS s
FROM (SELECT CAST(id AS INT) AS id, CAST(array($V, NULL) AS ARRAY<$T>) AS pool FROM range(0, 140, 1, 2));

SELECT s.v, s.in.id, get(a, n), try_element_at(a, nullif(n, 0)), m[v], element_at(m, v), array(s, NULL).v, array(s, s).in,
  struct(v, a), array(v, NULL, get(a, 0)), array(a), map('k', v, 'l', get(b, 1)), size(a), cardinality(m), array_size(b),
  map_keys(m), map_values(m), map_entries(m), map_contains_key(m, v), map_from_entries(map_entries(m)),
  array_contains(a, v), array_position(a, v), array_remove(a, v), array_min(a), array_max(a), array_compact(a),
  array_distinct(a), array_union(a, b), array_intersect(a, b), array_except(a, b), arrays_overlap(a, b),
  sort_array(a), sort_array(a, false), sort_array(array_compact(a)), array_sort(a), array_sort(array_compact(a)),
  concat(a, b, a), reverse(a), flatten(array(a, b)), slice(a, nullif(n, 0), id % 4), slice(a, -2, 2147483647),
  arrays_zip(a, b), arrays_zip(a, a), array_repeat(v, n), array_append(a, v), array_prepend(a, v), array_insert(a, nullif(n, 0), v),
  array_contains(CAST(array($V) AS ARRAY<$T>), v), get(CAST(array($V) AS ARRAY<$T>), n)
FROM t WHERE id % 10 > 0;

SELECT transform(a, (x, i) -> struct(coalesce(x, v), i, id)), filter(a, x -> x > v), filter(a, (x, i) -> i < n),
  exists(a, x -> x = v), forall(a, x -> x <> v), zip_with(a, b, (x, y) -> coalesce(y, x, t.V)),
  aggregate(a, b, (all, x) -> IF(x > v, array_append(all, x), reverse(all)), all -> struct(all, n)),
  reduce(a, v, (least, x) -> IF(x < least, x, least)), transform(a, x -> filter(b, y -> y <= x AND n > 0)),
  map_filter(m, (k, w) -> k >= v OR w = 'x'), transform_values(m, (k, w) -> array(k, v)),
  transform_keys(m, (k, w) -> struct(k, n)), array_sort(array_compact(a), (x, y) -> IF(x < y, 1, IF(x > y, -1, 0)))
FROM t WHERE id % 10 > 0;

-- runs: BellowsGenerate
SELECT id, s, p, e, k, w FROM t LATERAL VIEW OUTER posexplode(a) AS p, e LATERAL VIEW explode(m) AS k, w WHERE id % 10 > 0;
