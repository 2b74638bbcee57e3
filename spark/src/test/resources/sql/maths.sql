CACHE TABLE reals AS
WITH edges AS (SELECT explode(array(0D, -0.0D, 1D, -1D, 2D, 0.5D, -3D, 10D, 710.4D, -745D, 1e-9D, double('nan'), double('inf'), double('-inf'), NULL)) AS x)
SELECT /*+ COALESCE(1) */ a.x, b.x AS y FROM edges a, edges b
UNION ALL SELECT xxhash64(id) / power(2, 53 + id % 17), hash(id) / power(2, 24 + id % 11) FROM range(600);
SELECT x, y, exp(x), expm1(x), ln(x), log(x), log2(x), log10(x), log1p(x), log(y, x), pow(x, y), pow(x, 3), x * pi() + e(), sqrt(x), cbrt(x), hypot(x, y), asin(x), acos(x),
  atan(x), atan2(x, y), sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x), degrees(x), radians(x), sign(x), isnan(x), nanvl(x, y),
  greatest(x, y, -0.0D), least(x, y), width_bucket(x, y, 3, 7), pmod(x, nullif(y, 0)),
  float(x) + float(y), float(x) - float(y), float(x) * float(y), -float(x), abs(float(x)), try_mod(float(x), float(y)),
  pmod(float(x), nullif(float(y), 0F))
FROM reals;
-- callback: HotSpot has its own code for these
SELECT sin(x), cos(x), tan(x), pow(x, 1e10D), hypot(x, 1e-200D * y) FROM reals WHERE y = 2;

CACHE TABLE wholes AS
WITH edges AS (SELECT explode(array(0, 1, -1, 5, -7, 15, 25, 21, 125, -128, 2147483647, -2147483648, 9223372036854775807, -9223372036854775808, NULL)) AS x)
SELECT /*+ COALESCE(1) */ a.x, b.x AS y, try_cast(a.x AS INT) AS i, try_cast(b.x AS INT) AS j, try_cast(a.x AS TINYINT) AS t FROM edges a, edges b;
SELECT x, y, pmod(x, nullif(y, 0)), pmod(i, nullif(j, 0)), pmod(t, -100Y), x div nullif(nullif(y, 0), -1), +x, factorial(i), bin(x), bit_count(t), bit_count(x > y),
  bit_get(x, pmod(j, 64)), greatest(x, y), least(string(x), string(y)), greatest(x > 0, y > 0), ceil(x), floor(x), round(i DIV 2, -1), bround(x DIV 2, -1),
  bround(i, 2), round(x, -30), ceil(i, -1), floor(x, -2), conv(string(x), 10, j), conv(string(i), 16, -10), conv(concat(' ', i, 'z!1'), 36, 2)
FROM wholes;
-- error: ARITHMETIC_OVERFLOW
SELECT round(t, -1), round(i, -1), bround(x, -1) FROM wholes;
-- error: ARITHMETIC_OVERFLOW
SELECT x div y, conv(string(x), 16, 10) FROM wholes WHERE y <> 0;
-- error: REMAINDER_BY_ZERO
SELECT pmod(x, y), x div y FROM wholes;
-- fails: INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE
SELECT bit_get(t, j) FROM wholes;
-- Only NaN reaches the division.
SELECT nanvl(double(x), 1D / y) FROM wholes;

CREATE TABLE exacts USING parquet AS
WITH edges AS (SELECT explode(array('0', '1', '-1', '2.5', '-3.5', '0.045', '-0.055', '15', '-250', '999.995', '0.000000000000000001', '12345678901234567.89',
  '-99999999999999999999.999999999999999999', NULL)) AS s)
SELECT /*+ COALESCE(1) */ CAST(a.s AS DECIMAL(38,18)) AS w, try_cast(a.s AS DECIMAL(6,3)) AS n, nullif(CAST(b.s AS DECIMAL(38,18)), 0) AS v,
  nullif(try_cast(b.s AS DECIMAL(4,1)), 0) AS k, CAST(repeat('9', 38) AS DECIMAL(38,0)) AS nines
FROM edges a, edges b;
SELECT w, v, w % v, n % k, w % k, n % v, pmod(w, v), pmod(w, k), w div v, n div k, try_mod(n, n), ceil(w), floor(w), ceil(n), floor(n), round(n, -1), round(w, -20),
  bround(n, 2), bround(w), bround(w, -2), ceil(n, 2), floor(n, 2), ceil(w, -37), floor(w, 30), greatest(w, v), least(n, k), sign(n)
FROM exacts;
-- callback: Spark rounds a negated decimal to 34 digits, and some operands outgrow 128 bits at a common scale
SELECT try_mod(nines, 0.7), try_mod(k, nines), -(w / 7), abs(w / 7), try_cast(w / 1e20BD - 0.000001 AS INT), -(nines - 1e37BD) FROM exacts;
-- error: NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT pmod(n, v) FROM exacts;
-- fails: NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION
SELECT round(nines, -1) FROM exacts;
