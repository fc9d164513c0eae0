-- Text forms.
select s, s::float8 from (values (' 1.50 '), ('-0'), ('.5e1'), ('1e14'), ('1e15'), ('0.0001'), ('0.00001'), ('1e23'), ('9007199254740993'),
    ('5e-324'), ('1.7976931348623157e308'), ('0x1.8p1'), ('nan'), ('-INF'), ('+Infinity')) v(s);
select s, s::float4 from (values ('0.1'), ('123456'), ('1234567'), ('0.0001'), ('16777217'), ('1e-45'), ('3.4028235e38'), ('5.368709e8'), ('9e9')) v(s);
select '1e309'::float8;
select '1e-400'::float8;
select '1e39'::float4;
select '1_0'::float8;
select '1e'::float4;
set extra_float_digits = 0;
select 0.1::float8 + 0.2::float8, 1::float4 / 3::float4, 1e15::float8, 100000::float4;
reset extra_float_digits;

-- Arithmetic and its limits.
select 0.1::float8 + 0.2::float8, 0.1::float4 * 3::float4, 0.1::float4 * 3::float8, 1 / 3::float4, -(0::float8), @ -2::float4;
select 'inf'::float8 - 'inf', 'inf'::float8 * 2, 1 / 'inf'::float8, 'nan'::float8 / 0;
select 1e308::float8 + 1e308::float8;
select 1e30::float4 * 1e30::float4;
select 1e-200::float8 * 1e-200::float8;
select 1::float8 / 0;
select 1e300::float8::float4;
select 1e-300::float8::float4;
select 1e400::float8;
select (1 / 3::float8)::numeric, 1234567::float4::numeric, 1e-7::float8::numeric, 'inf'::float8::numeric, 'NaN'::numeric::float4, 0.1::float4::float8;
select x from (values ('nan'::float8), ('inf'), (0), ('-inf'), (-1)) v(x) order by x;

-- Functions. Those from the C library are cut short, as libraries differ in the last digit.
select x, ceil(x), floor(x), round(x), trunc(x), sign(x) from (values (2.5::float8), (-3.5), (-0.2), ('nan')) v(x);
select sqrt(2::float8), |/ 16, ||/ 8, 2::float8 ^ 10, power(-2::float8, 3), log(1000::float8), pi(), degrees(pi()), radians(90);
select exp(1::float8)::float4, ln(2::float8)::float4, sin(1)::float4, cot(1)::float4, acos(0.3)::float4, atan2(1, -2)::float4,
    tanh(1)::float4, acosh(2)::float4, erf(1)::float4;
select x, sind(x), cosd(x + 30) from (values (30), (150), (-90), (210)) v(x);
select x, tand(x), cotd(x) from (values (0), (45), (90), (135), (180), (270), (-45)) v(x);
select asind(0.5), asind(-1), acosd(0.5), acosd(-0.5), atand(1), atan2d(-1, -1);
select sqrt(-1::float8);
select ln(0::float8);
select log(-1::float8);
select exp(1000::float8);
select exp(-1000::float8);
select 0::float8 ^ -1;
select (-8)::float8 ^ 0.5;
select asin(2);
select sin('inf');
select x, width_bucket(x, 0::float8, 10, 4), width_bucket(x, 10::float8, 0, 4) from (values (-1::float8), (0), (2.5), (9.99), (10), ('inf')) v(x);
select width_bucket(1::float8, 2, 2, 4);
select width_bucket(1::float8, 0, 2, 0);
select count(distinct r) > 90, min(r) >= 0 and max(r) < 1 from (select random() r from generate_series(1, 100)) s;
select x, width_bucket(x, array[1, 3, 5.5]) from (values (0), (1), (4), (9)) v(x);
select width_bucket(1, array[1, null]);
select abs(avg(random_normal())) < 1, abs(avg(random_normal(10)) - 10) < 1, max(random_normal(3, 0)) from generate_series(1, 200);
