-- A volatile argument is computed once, even if it is a sort key too.
SELECT a = ARRAY(SELECT unnest(a) ORDER BY 1 DESC) AS sorted FROM (SELECT array_agg(random() ORDER BY random() DESC) FROM generate_series(1, 50)) s(a);
SELECT a = ARRAY(SELECT unnest(a) ORDER BY 1) AS sorted FROM (SELECT array_agg(DISTINCT random()) FROM generate_series(1, 50)) s(a);
SELECT string_agg(n::text, ',' ORDER BY n % 2, n::text DESC, -n) FROM generate_series(7, 12) n;

CREATE TYPE age AS ENUM ('calf', 'heifer', 'cow');
ALTER TYPE age ADD VALUE 'yearling' BEFORE 'heifer';
SELECT min(a), max(a), mode() WITHIN GROUP (ORDER BY a), percentile_disc(ARRAY[0, 1]) WITHIN GROUP (ORDER BY a), rank('heifer') WITHIN GROUP (ORDER BY a)
    FROM unnest('{heifer,cow,yearling,cow}'::age[]) a;
CREATE DOMAIN weight AS numeric CHECK (VALUE > 0);
SELECT min(w), sum(w), mode() WITHIN GROUP (ORDER BY w), percentile_cont(0.5) WITHIN GROUP (ORDER BY w), rank(-1) WITHIN GROUP (ORDER BY w)
    FROM unnest('{3,1.5,3}'::weight[]) w;
SELECT min(t), max(t) FROM unnest('{01:00+02,02:00+05,00:30+00}'::timetz[]) t;
