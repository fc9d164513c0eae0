-- Something of each stored format: values, keys, hashes and codecs.
CREATE TABLE sample (
  id bigint PRIMARY KEY, name text COLLATE "de-x-icu", ratio float8, amount numeric, price numeric(12, 2), born timestamptz,
  tags int[], facts jsonb, lz4 text COMPRESSION lz4, pglz text COMPRESSION pglz, zstd text COMPRESSION zstd
) PARTITION BY HASH (id);
CREATE TABLE sample_0 PARTITION OF sample FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE sample_1 PARTITION OF sample FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE INDEX ON sample (name, ratio DESC, amount);
CREATE INDEX ON sample ((ratio * ratio + ratio));
CREATE INDEX ON sample USING hash (name);
CREATE INDEX ON sample USING gin (facts);

CREATE PROCEDURE fill(first int) LANGUAGE sql AS $$
  INSERT INTO sample
  SELECT n, 'Kälbchen ' || md5(n::text), n / 7.0, -(n::numeric ^ 20) / 3, n / 100.0, '2001-02-03'::timestamptz + n * interval '1 hour',
    ARRAY[n, NULL, -n], jsonb_build_object('n', n % 10), long, long, long
  FROM generate_series(first, first + 2999) n, repeat(md5(n::text), CASE WHEN n % 500 = 0 THEN 20000 ELSE 1 END) long
$$;
CALL fill(1);
CHECKPOINT;
CALL fill(5001);
UPDATE sample SET price = price + 1 WHERE id % 3 = 0;
DELETE FROM sample WHERE id % 11 = 0;
