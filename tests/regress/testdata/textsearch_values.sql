select 'calf:3B,1,3A hay ''tall grass'':2 it\''s calf'::tsvector, ''::tsvector, 'x:99999'::tsvector;
select 'calf:0'::tsvector;
select 'calf:x'::tsvector;
select '''calf'::tsvector;
select q::tsquery, numnode(q::tsquery), querytree(q::tsquery) from unnest(array['a|b&!c', '(a|b)&c', 'a<->(b<2>c)', '!(a<->b)', '!!a:*Ba', '!a|b', 'a&(b&c)']) q;
select 'a &'::tsquery;
select 'a b'::tsquery;
select '(a'::tsquery;
select 'a <20000> b'::tsquery;
select tsvectorsend('cow:1A,4 hay'), tsquerysend('cow:*B <3> !hay');
select v from unnest(array['b', 'a', 'a:1', 'a:2', 'a:1A', 'a b', 'abcd', '', 'a:1,2']::tsvector[]) v order by v;
select q from unnest(array['cow', 'hay', 'pig', 'ox', 'a & b', 'a | b', 'b & a', 'a <-> b', 'a <2> b', '!a']::tsquery[]) q order by q;
select 'a:1 b:2A'::tsvector || 'a:1 c', strip('a:1 b'), length('a:1 b'::tsvector), setweight('a:1 b:2 c', 'B'), setweight('a:1 b:2', 'a', '{b,NULL}');
select ts_delete('a:1 b c', 'b'), ts_delete('a:1 b c', '{a,c}'::text[]), ts_filter('a:1A,2 b:3C c', '{a,c}'), array_to_tsvector('{b,a,b}'), tsvector_to_array('b:1 a');
select array_to_tsvector('{b,NULL}');
select * from unnest('a:1A,2 b'::tsvector);
select 'a'::tsquery && 'b|c', 'a'::tsquery || 'b', !!'a&b'::tsquery, 'a'::tsquery <-> 'b', tsquery_phrase('a', 'b', 4), 'a&b'::tsquery @> 'b', 'a&b'::tsquery <@ 'b';
select q, v @@ q, q @@@ strip(v), ts_rank(v, q)::numeric(8,6), ts_rank_cd(v, q)::numeric(8,6), ts_rank('{1,-1,0,0.5}', v, q, 59)::numeric(8,6), ts_rank_cd(v, q, 63)::numeric(8,6)
from (select 'red:1A,7 calf:2,9B eats:3 hay:4,8C calm:5'::tsvector v) d,
  unnest(array['calf', 'calf:A', 'cal:*B', 'red <-> calf', 'calf <-> red', 'red <2> calf', '!red <-> calf', '!red <-> !calf', 'red <-> (calf | hay)',
  '(red <-> calf) <-> eats', 'red & hay', 'red | pig', 'red & !pig', '!red', 'calf <0> cal:*', '(red <-> calf | hay) <-> calm', 'red <-> (calf & !eats)']::tsquery[]) q;
select ts_rank('{1,1}', 'a', 'a');
select ts_rewrite('a & b & c', 'c & a', 'x | y'), ts_rewrite('a | b <-> a', 'a', 'z'), ts_rewrite('a & (b | c) & d', 'q', 'z');
select ts_rewrite('cow & hay', $$values ('cow'::tsquery, 'cow | calf'::tsquery), ('hay', 'grass'), (null, 'x')$$);
select ts_rewrite('cow', 'select 1');
select * from ts_stat($$values ('a:1A,2 b'::tsvector), ('a:3 c:1B'), (null)$$) order by word;
select * from ts_stat($$values ('a:1A,2 b'::tsvector), ('a:3 c:1B')$$, 'ab') order by word;
