CREATE TABLE growth (herd int, days float8, kg float8);
INSERT INTO growth SELECT i % 3, i % 200, CASE WHEN i % 50 > 0 THEN 40 + i % 200 * 0.75 + i % 7 END FROM generate_series(1, 9000) i;
INSERT INTO growth VALUES (3, 5, 50), (4, 5, 50), (4, 5, 60), (5, 5, 50), (5, 6, 50), (6, NULL, 1), (7, 'inf', 1), (7, 2, 3), (8, 1, 'NaN');
SELECT herd, regr_count(kg, days), regr_avgx(kg, days)::real AS avgx, regr_avgy(kg, days)::real AS avgy, regr_sxx(kg, days)::numeric(12,3) AS sxx,
    regr_syy(kg, days)::numeric(12,3) AS syy, regr_sxy(kg, days)::numeric(12,3) AS sxy FROM growth GROUP BY herd ORDER BY herd;
SELECT herd, regr_slope(kg, days)::real AS slope, regr_intercept(kg, days)::real AS intercept, regr_r2(kg, days)::real AS r2,
    corr(kg, days)::real, covar_pop(kg, days)::real, covar_samp(kg, days)::real FROM growth GROUP BY herd ORDER BY herd;
SELECT corr(kg, days), regr_count(kg, days) FROM growth WHERE herd < 0;
SELECT covar_pop(x, x) FROM (VALUES (1e300::float8), (-1e300)) v(x);

SELECT float8_accum('{2,10,8}', 8), float4_accum('{0,0,0}', 1.5), float8_combine('{2,10,8}', '{1,8,0}'), float8_avg('{2,10,8}'), float8_var_samp('{2,10,8}');
SELECT float8_regr_accum('{1,2,0,3,0,0}', 5, 6), float8_regr_combine('{1,2,0,3,0,0}', '{1,6,0,5,0,0}'), booland_statefunc(true, false), boolor_statefunc(true, false);
