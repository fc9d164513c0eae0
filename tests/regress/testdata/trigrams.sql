create table animal (name text);
create index on animal using gin (name gin_trgm_ops);
create extension pg_trgm;
select show_trgm('A calf, 2 Oxen'), show_trgm('été'), show_trgm('--'), show_limit();
select a, b, similarity(a, b), word_similarity(a, b), strict_word_similarity(a, b), a % b, a <% b, b %> a, a <<% b, b %>> a, a <-> b, a <<-> b, b <->> a, a <<<-> b, b <->>> a
from (values ('calf', 'calves'), ('calf', 'a half calf pen'), ('brown cow', 'the cow is brownish'), ('', ''), ('été', 'Étés'), ('ab ab', 'xab aby ab')) v(a, b);
insert into animal select (array['Brown calf', 'half-moon ox', 'old_goat', 'Éclair 50%'])[1 + i % 4] || ' ' || md5(i::text) from generate_series(1, 400) i;
insert into animal values (''), (null), ('calf'), ('?');
create index animal_name on animal using gin (name gin_trgm_ops);
select pg_get_indexdef('animal_name'::regclass);
set client_min_messages = warning;
create index on animal using gist (name gist_trgm_ops(siglen = 0));
create index animal_near on animal using gist (name gist_trgm_ops(siglen = 32));
select pg_get_indexdef('animal_near'::regclass);
drop index animal_near;
reset client_min_messages;
set enable_seqscan = off;
select p, (select count(*) from animal where name like p), (select count(*) from animal where name ilike p), (select count(*) from animal where name = p)
from unnest(array['%calf%', 'brown%', '%alf_m%', '%d\_g%', '%50\%%', 'éclair%', 'calf', '%', '', '?', '%a1%', '%ab']) p;
select p, (select count(*) from animal where name ~ p), (select count(*) from animal where name ~* p)
from unnest(array['calf', '^brown', '(calf|goat) a', 'calfx?', 'mo+n', 'mo{2}n', 'h[a-z]lf-moon', '\x63alf', '(?x) c a l f', 'ox|', '(?!goat)calf$', '***=50%', '\mhalf\M', '(pig)*calf', '[]a]lf']) p;
select p, (select count(*) from animal where name % p), (select count(*) from animal where p <% name), (select count(*) from animal where p <<% name)
from unnest(array['calf', 'brown calves', 'half mood', '']) p;
select set_limit(0.01);
select count(*) from animal where name % 'goal';
set pg_trgm.word_similarity_threshold = 0.2;
select count(*) from animal where 'goal' <% name;
set pg_trgm.similarity_threshold = 2;
drop extension pg_trgm;
drop extension pg_trgm cascade;
