set client_min_messages = warning;
set default_text_search_config = english;
show default_text_search_config;
select * from ts_token_type('default');
select d, (select string_agg(tokid || '=' || token, '|') from ts_parse('default', d)) from unnest(array[
  'ann@farm.example.org wrote', 'see https://farm.example.org:8080/cows?id=3#top, now', 'well-fed two-year-old b2b-deal x-15 naïve-café',
  '1.5 -2.25e3 +7 3e4 1.2.3 -1.2.3 12ab 1/2 4.', '/usr/lib/x.so ../up ./here ~/home a.b/c notes.txt a_b.cd',
  '<p class="a>b">hay</p><br/><!-- no --> &amp; &#x41; & < 3', '<script>var a</script>calf', 'Ünïcode wörd9 — l''été']) d;
select to_tsvector('The generously fed calves were running; skies, dying, communities and Cows''s cows'), to_tsvector('simple', 'The Calves');
select to_tsvector('{"a": "fat calves", "b": [1, "the hay", true], "c": "the"}'::json), to_tsvector('{"bb": "fat calves", "a": "hay"}'::jsonb);
select jsonb_to_tsvector('{"cows": "fat", "b": [1.50, true, null]}', '"all"'), json_to_tsvector('simple', '{"cows": "fat", "b": 12}', '["key", "numeric"]');
select jsonb_to_tsvector('{}', '"some"');
select q, to_tsquery(q) from unnest(array['calves & !the', 'fat <-> the <-> calves', 'the <-> (a <-> cow) <2> hay', 'cow <-> (the | a <-> an) <-> hay', '''fat calves'':*A', 'well-fed', 'the']) q;
select q, plainto_tsquery(q), phraseto_tsquery(q), websearch_to_tsquery(q) from unnest(array['fat calves of the farm', '"fat calves" -hay', 'cow or calf pig', 'or cow or', '-"a big ox" OR (hay) & --x', 'cow:* "open', '']) q;
select 'fat calves' @@ 'calves'::text, 'fat calves'::text @@ to_tsquery('fat & !hay'), get_current_ts_config();
select * from ts_debug('The <b>calves</b> 12');
select ts_lexize('english_stem', 'Running'), ts_lexize('english_stem', 'the'), ts_lexize('simple', 'The');
create table story as select 'Early on a cold morning the farmer walked down to the barn, where a well-fed calf was waiting by the gate. He gave it <i>fresh</i> hay and 12 apples, and then went on to mend the long fence beside the river. By noon the calf had eaten all of the hay, and it called loudly for more until the farmer came back from the fields with a cart.'::text body;
select q, o, ts_headline(body, to_tsquery(q), o) from story, unnest(array['calf & hay', 'farmer <-> came', 'fence | cart', 'barn & cart', 'pig']) q,
  unnest(array['', 'MaxWords=7, MinWords=3, StartSel=[, StopSel="] "', 'MaxFragments=2, MaxWords=6, MinWords=2, FragmentDelimiter='' / ''']) o order by 1, 2;
select ts_headline('a <i>fat</i> calf', 'calf', 'HighlightAll=true'), ts_headline('{"calf": ["a calf", 1]}'::json, 'calf'), ts_headline('{"calf": ["a calf", 1]}'::jsonb, 'calf');
select ts_headline('a', 'a', 'MinWords=50');
select ts_headline('a', 'a', 'Colour=red');
create table post (id int, title text, body text, words tsvector generated always as (setweight(to_tsvector('english', title), 'A') || to_tsvector('english', body)) stored);
insert into post select i, 'calf' || i % 50, 'hay' || i % 7 || ' and straw' || i % 11 from generate_series(1, 600) i;
insert into post values (0, '', ''), (-1, null, null);
create index post_words on post using gin (words);
create index post_body on post using gin (to_tsvector('english', body));
select indexdef from pg_indexes where tablename = 'post' order by 1;
set enable_seqscan = off;
select q, (select count(*) from post where words @@ q), (select count(*) from post where q @@ to_tsvector('english', body))
from unnest(array['calf1', 'calf1:*', 'calf1:*B', 'hay1 & !straw2', '!hay1', 'hay1 <2> straw2', 'calf3 | hay2 & straw:*', 'pig | !calf1']::tsquery[]) q;
create table note (title varchar, body text, language regconfig default 'simple', a tsvector, b tsvector);
create trigger a before insert or update on note for each row execute function tsvector_update_trigger(a, 'pg_catalog.english', title, body);
create trigger b before insert or update on note for each row execute function tsvector_update_trigger_column(b, language, title);
select pg_get_triggerdef(oid) from pg_trigger where tgrelid = 'note'::regclass order by 1;
insert into note (title, body) values ('The calves', 'eating hay'), (null, 'straw') returning a, b;
update note set body = 'apples' where title is not null returning a, b;
update note set a = 'kept' where title is not null returning a;
update note set language = null;
