-- Spark rounds the printed digits of a double, so 2.675 gives 2.68 and the value just under 0.715 gives 0.71.
CACHE TABLE ties AS SELECT /*+ COALESCE(1) */ explode(array(2.675D, 1.005D, 0.7149999999999999D, 0.49999999999999994D, -2.5D, 3.5D, 1.0E7D, 9999999D,
  0.001D, 9.99E-4D, -0.0D, -0.004D, 0.125D, 25D, -35D, 250D, 0.1D + 0.2D, 1.0E-20D, 1234567.5D, double('nan'), double('inf'), double('-inf'), NULL)) AS v;
SELECT v, round(v, 2), round(v), round(v, -1), round(v, 16), round(v, 40), bround(v, 2), bround(v), bround(v, -2), ceil(v), floor(v), rint(v),
  CAST(v AS STRING), CAST(v AS DECIMAL(12,2)), CAST(v AS DECIMAL(38,25)), CAST(float(v) AS STRING), round(float(v), 2), bround(float(v), 1),
  ceil(v, 2), floor(v, -1)
FROM ties;

-- Ordinary magnitudes never need Spark.
CACHE TABLE ordinary AS SELECT xxhash64(id) / power(10, 4 + id % 24) AS d, (hash(id) % 100000) / 1000D AS price FROM range(6000);
SELECT sum(hash(CAST(d AS STRING))), sum(hash(CAST(float(d / 1e9) AS STRING))), sum(hash(round(d, 15), round(d, -3), bround(d, 4), round(float(d), 3))),
  sum(hash(CAST(d AS DECIMAL(38,18)))), sum(hash(round(price, 2), bround(price, 2), CAST(price AS DECIMAL(9,2)), CAST(price AS STRING))),
  count_if(CAST(CAST(d AS STRING) AS DOUBLE) = d)
FROM ordinary;

CACHE TABLE strays AS
SELECT power(2, id - 1074) AS d FROM range(2098) UNION ALL SELECT double(concat(id % 20 + 1, 'e', id div 20 - 45)) FROM range(1800)
UNION ALL SELECT xxhash64(id) * power(10, id % 16 - 3) FROM range(1000);
-- callback: before version 19, Java prints powers of two and large numbers with other digits than the shortest
SELECT d, CAST(d AS STRING), CAST(float(d) AS STRING), try_cast(d AS DECIMAL(38,0)), try_cast(d AS DECIMAL(38,38)), round(d, -2), bround(d, 30) FROM strays;
