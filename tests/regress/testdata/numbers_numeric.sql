-- Input and type modifiers.
select s, s::numeric from (values (' 1.50 '), ('-0.00'), ('.5'), ('5.'), ('1.5e3'), ('15E-4'), ('1_000.000_1'), ('-0xFF'), ('0e9999999'),
    ('nan'), ('-inf'), ('123456789012345678901234567890123456789012345.678')) v(s);
select '1e131072'::numeric;
select '1e-16384'::numeric;
select '1._5'::numeric;
select '+NaN'::numeric;
select '1e'::numeric;
select 1.005::numeric(5, 2), (-1.005)::numeric(5, 2), 1250::numeric(2, -2), 0.00126::numeric(2, 4), 7::numeric(30, 10), 'NaN'::numeric(1);
select 999.995::numeric(5, 2);
select 'inf'::numeric(5, 2);
select 1::numeric(1001);

-- Each operation has its own result scale.
create table amounts (id int, fixed numeric(18, 2), free numeric);
insert into amounts values (1, 10, 3), (2, -0.07, 0.000012), (3, 9999999999999999.99, 4611686018427387904), (4, 12345.67, -1e30), (5, 'NaN', 1), (6, null, 2.50);
select fixed + free, fixed - 1, fixed * free, fixed * fixed, fixed + 0.0001, -fixed from amounts order by id;
select fixed / free, free / fixed, fixed % free, div(fixed, free), fixed / 3 from amounts order by id;
select 1 / 0.0;
select 1.0 % 0;
select 1e131071 * 10;
select scale(1e-10000 * 1e-10000), scale(1e-2000 / 3);
select a, b, a + b, a - b, a * b, a / b, a % b, div(a, b)
from (values (0::numeric), (-4.2), ('inf'), ('-inf'), ('nan')) l(a), (values (2::numeric), ('inf'), ('-inf'), ('nan')) r(b) order by a, b;
select count(distinct x) from (values (1), (1.0), (1.000), (0), (0.0), ('nan'::numeric), ('nan')) v(x);

-- Rounding.
select x, round(x), round(x, 1), round(x, -1), trunc(x, 1), trunc(x, -1), ceil(x), floor(x), sign(x), abs(x), scale(x), min_scale(x), trim_scale(x)
from (values (15.250), (-15.250), (0.0400), (-0.5), (100), ('inf')) v(x);
select round(5, 3), round(5, -2147483647), scale(round(5, 2147483647));
select gcd(1.5, 0.25), lcm(1.5, 0.25), gcd(1e50, 6e45), lcm(0.0, 3), factorial(0), factorial(40);
select factorial(-1);
select x, width_bucket(x, 0, 1, 3), width_bucket(x, 1, 0, 3) from (values (-1), (0), (0.3333333333333333333333334), (1), ('inf')) v(x);

-- Roots, logarithms and powers.
select x, sqrt(x), ln(x), log(x), log(2, x) from (values (1), (2), (0.5), (1.0001), (100), (0.00000000123), (1e40), (1234567.12345678901234567890), ('inf')) v(x);
select x, exp(x) from (values (0), (1), (-1), (0.000001), (100), (-100), (1.00000000000000000000001), ('-inf')) v(x);
select x, y, x ^ y from (values (2), (0.5), (10.0), (1.000001), (0)) l(x), (values (0), (3), (17), (0.5), (12.25)) r(y) order by x, y;
select (-2.0) ^ 3, (-2.0) ^ -2, 10.0 ^ -20, 1.0000000001 ^ 10000000000, (-1.0) ^ 10000000001, 0.5 ^ 1e10 = 0;
select x, y, x ^ y from (values (1::numeric), (-1), (0.5), ('inf'), ('-inf'), ('nan')) l(x), (values (0::numeric), (3), (-2), ('inf'), ('-inf'), ('nan')) r(y) order by x, y;
select sqrt(-1.0);
select ln(0.0);
select log(1, 2);
select exp(10000.0);
select 0.0 ^ -1;
select (-2.0) ^ 0.5;
select 10.0 ^ 131072;
