select pg_jit_available();
select pg_catalog.to_tsvector('calf');
select public.to_tsvector('calf');
select no_such_function(1);
