-- A dump gives a column its compression as options.
CREATE TABLE page (body text);
ALTER TABLE ONLY page ALTER COLUMN body SET (compression=zlib, compression.level=4, n_distinct=5);
SELECT attoptions FROM pg_attribute WHERE attrelid = 'page'::regclass AND attnum = 1;
