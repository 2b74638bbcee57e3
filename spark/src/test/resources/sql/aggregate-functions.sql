-- One partition fixes the order in which lists are collected and doubles are added.
CACHE TABLE t AS
SELECT id, CAST(id % 7 AS INT) AS g, k, CAST(k - 3 AS TINYINT) AS tiny, id * id * 1234567 - 99999999 AS n, x, CAST(x AS FLOAT) AS f,
  sin(id) * 100 AS y, IF(id % 7 = 3, NULL, cos(id * id)) AS z, CAST(k / 7 AS DECIMAL(9,3)) AS d,
  CAST(k - 2 AS DECIMAL(38,2)) * 100000000000000000001BD AS wide, s, CAST(s AS BINARY) AS b, k > 1 AS flag,
  make_ym_interval(k) AS ym, make_dt_interval(k, 1) AS dt, date_from_unix_date(k) AS day,
  IF(id % 4 = 0, NULL, named_struct('s', s, 'a', array(x, NULL))) AS st, map(id % 2, array(s)) AS m
FROM (SELECT id, IF(id % 7 = 3, NULL, nullif(CAST(id % 6 AS INT), 4)) AS k,
  CAST(element_at(array('0.0', 'Infinity', 'NaN', '1.1', NULL, '-2.5', '1.1', '7'), CAST(id % 8 + 1 AS INT)) AS DOUBLE) AS x,
  element_at(array('a', 'A', '', 'eight by', NULL), CAST(id % 5 + 1 AS INT)) AS s FROM range(0, 90, 1, 1));

SELECT g, collect_list(k), collect_list(f), collect_list(wide), collect_list(s) FILTER (WHERE id > 50), collect_list(st),
  collect_list(m), collect_list(NULL), listagg(s), listagg(b, X'00') WITHIN GROUP (ORDER BY b DESC),
  listagg(s, ', ') WITHIN GROUP (ORDER BY k DESC NULLS FIRST, x),
  sort_array(collect_set(tiny)), sort_array(collect_set(x)), sort_array(collect_set(b)), sort_array(collect_set(st)),
  sort_array(collect_set(wide)), sort_array(collect_set(-x * 0))
FROM t GROUP BY g;

SELECT g, median(k), median(x), percentile(f, array(0, 0.3, 0.77, 1)), percentile(wide, 0.4), median(d), median(ym),
  median(y * 0), percentile_disc(0.5) WITHIN GROUP (ORDER BY CAST(y * 0 AS FLOAT) DESC),
  percentile(dt, array(0.1, 0.6)), percentile(n, array()), percentile_cont(0.2) WITHIN GROUP (ORDER BY y DESC),
  percentile_disc(0.35) WITHIN GROUP (ORDER BY n), percentile_disc(0) WITHIN GROUP (ORDER BY tiny DESC),
  mode(s, true), mode() WITHIN GROUP (ORDER BY wide DESC), mode() WITHIN GROUP (ORDER BY day),
  bit_and(tiny), bit_or(n), bit_xor(k), bool_and(flag), bool_or(flag), count_if(flag)
FROM t GROUP BY g;

SELECT g, skewness(y), kurtosis(y), kurtosis(z), corr(y, z), covar_pop(k, y), covar_samp(z, y), regr_slope(z, y), regr_intercept(y, z),
  regr_r2(z, y), regr_sxx(z, y), regr_sxy(z, y), regr_syy(z, y), regr_avgx(z, y), regr_count(z, y), skewness(x),
  approx_count_distinct(x), approx_count_distinct(st), approx_count_distinct(wide, 0.3)
FROM t GROUP BY g;
SELECT g, count(DISTINCT s), sort_array(collect_list(DISTINCT s)), sort_array(collect_set(k)), median(n), max_by(m, id)
FROM t WHERE id > 0 GROUP BY ROLLUP (g);
-- error: DIVIDE_BY_ZERO
SELECT corr(g, y) FROM t GROUP BY g;

SELECT collect_list(s), collect_set(k), median(k), mode(k, true), listagg(s), approx_count_distinct(s), percentile_approx(y, 0.5),
  bit_or(k), corr(y, z)
FROM t WHERE id * 2 = 1;

SELECT * FROM (SELECT g, s, k, d FROM t) PIVOT (sum(k) AS total, max(d) AS most FOR s IN ('a', '', NULL, 'absent'));

-- The sizes of the groups cross each of the estimate's ranges.
SELECT bit_count(id), approx_count_distinct(id), approx_count_distinct(id, 0.2), count(DISTINCT id % 9)
FROM range(0, 32768, 1, 2) GROUP BY 1;
SELECT percentile_approx(hash(id), array(0, 0.001, 0.37, 0.5, 0.99995, 1)), percentile_approx(CAST(hash(id) % 999 AS DOUBLE), 0.3, 50),
  percentile_approx(xxhash64(id), array(0.9, 0.1), 7), approx_count_distinct(id, 0.04)
FROM range(0, 230000, 1, 2);

-- spark: mode breaks ties
SELECT mode(g) FROM t WHERE id < 8;
-- spark: depends on when Spark turns from hashing to sorting
SELECT g, percentile_approx(y, 0.5) FROM t GROUP BY g;
