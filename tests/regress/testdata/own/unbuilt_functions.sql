select pg_jit_available();
select pg_catalog.polygon('calf');
select public.polygon('calf');
select no_such_function(1);
