create table bill (account int, month int, total int) partition by range (account);
create table bill_low partition of bill for values from (0) to (1000);
create table bill_mid partition of bill for values from (1000) to (2000) partition by hash (month);
create table bill_mid_a partition of bill_mid for values with (modulus 2, remainder 0);
create table bill_mid_b partition of bill_mid for values with (modulus 2, remainder 1);
create table bill_rest partition of bill default;
create table payment (paid int, account int) partition by range (account);
create table payment_low partition of payment for values from (0) to (1000);
create table payment_mid partition of payment for values from (1000) to (2000);
create table payment_rest partition of payment default;
create table dispute (account int, cost int) partition by range (account);
create table dispute_low partition of dispute for values from (0) to (1500);
create table dispute_mid partition of dispute for values from (1500) to (2000);
create table dispute_rest partition of dispute default;
insert into bill select nullif(g % 3000, 17), g % 12, g % 97 from generate_series(1, 18000) g;
insert into payment select g % 89, nullif(g * 2 % 3400, 40) from generate_series(1, 9000) g;
insert into dispute select g * 5 % 3100, g % 13 from generate_series(1, 900) g;
analyze bill, payment, dispute;
create table tariff (month int, rate int);
insert into tariff select g, g * g from generate_series(0, 10) g;
set enable_partitionwise_join = on;
set enable_partitionwise_aggregate = on;

select count(*), sum(total * paid) from bill join payment using (account);
select count(*), count(paid), sum(total) from bill left join payment on payment.account = bill.account and paid > 40;
select count(*), count(total), count(paid) from bill full join payment on payment.account = bill.account;
select count(*), count(b.total), count(p.paid) from (select * from bill where account < 900) b full join payment p on p.account = b.account;
select count(*) from bill b where exists (select from payment p where p.account = b.account and p.paid > b.total);
select count(*) from bill b where not exists (select from payment p where p.account = b.account and p.account >= 1000);
select count(*), sum(rate * paid) from bill join payment using (account) join tariff using (month) where account < 1200;
select count(*), count(p.paid), count(q.paid) from bill b left join payment p on p.account = b.account and p.paid < 9 left join payment q on q.account = p.account and q.paid < 30;
select count(*) from bill join payment using (account) where account < 0 and account > 5;

-- Other bounds, or other columns, do not match.
select count(*), sum(cost) from bill join dispute using (account);
select count(*) from bill join payment on payment.account = bill.total where month = 3;
select count(*), count(paid) from tariff t left join payment p on p.account = t.rate * 20 left join bill b on b.account = p.account;

select count(*), sum(n * coalesce(account, 7)), sum(kinds) from (select account, count(*) n, count(distinct month) kinds from bill group by account) g;
select month, count(*), sum(total), min(account) from bill group by month having count(account) < 1500 order by month;
select count(*), avg(total)::numeric(9,4), count(distinct month) from bill;
select count(*), sum(total) from bill where total < 0;
select count(*), sum(n * account) from (select b.account, count(paid) n from bill b left join payment p using (account) group by b.account) g;
select count(*), sum(n * coalesce(account, 3)) from (select p.account, count(*) n from bill b left join payment p using (account) group by p.account) g;
select month, sum(paid) from bill join payment using (account) where month < 3 group by month order by month;

update bill set total = total + 1000 from payment where payment.account = bill.account and paid = 5;
select count(*), sum(total) from bill where total >= 1000;

-- Parallel Append prunes when it starts.
reset enable_partitionwise_aggregate;
set parallel_setup_cost = 0;
set parallel_tuple_cost = 0;
set min_parallel_table_scan_size = 0;
set max_parallel_workers_per_gather = 2;
set plan_cache_mode = force_generic_plan;
prepare above(int) as select count(*), sum(total) from bill where account >= $1;
execute above(0);
execute above(1500);
execute above(null);
select count(*) from bill where account > (select max(cost) * 100 from dispute);
set enable_parallel_append = off;
select count(*), sum(total) from bill;
