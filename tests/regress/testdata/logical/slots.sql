-- Slots belong to the whole server, so every query names its own.
CREATE VIEW mine AS SELECT * FROM pg_replication_slots WHERE slot_name LIKE 'sl\_%';
SELECT * FROM pg_create_physical_replication_slot('sl_late');
SELECT slot_name, lsn IS NULL FROM pg_create_physical_replication_slot('sl_early', immediately_reserve => true);
SELECT (pg_create_logical_replication_slot('sl_herd', 'test_decoding', twophase => true)).slot_name;
SELECT pg_create_physical_replication_slot('sl_late');
SELECT pg_create_physical_replication_slot('Sl');
SELECT pg_create_physical_replication_slot('');
SELECT pg_create_physical_replication_slot(NULL);
SELECT pg_create_logical_replication_slot('sl_none', 'no_such_plugin');

SELECT pg_copy_physical_replication_slot('sl_late', 'sl_x');
SELECT pg_copy_physical_replication_slot('sl_herd', 'sl_x');
SELECT pg_copy_logical_replication_slot('sl_early', 'sl_x');
SELECT pg_copy_logical_replication_slot('sl_absent', 'sl_x');
SELECT slot_name FROM pg_copy_physical_replication_slot('sl_early', 'sl_twin', true);
SELECT slot_name FROM pg_copy_logical_replication_slot('sl_herd', 'sl_copy', false, 'pgoutput');
SELECT slot_name, plugin, slot_type, database = current_database() AS here, temporary, active, active_pid = pg_backend_pid() AS own,
  restart_lsn IS NULL AS unreserved, confirmed_flush_lsn IS NULL AS unconfirmed, wal_status, safe_wal_size, two_phase, conflicting
FROM mine ORDER BY 1;
SELECT count(DISTINCT (restart_lsn, confirmed_flush_lsn)) FROM mine WHERE slot_type = 'logical';
-- An error drops the temporary one.
SELECT 1 / 0;
SELECT slot_name FROM mine ORDER BY 1;

CREATE TABLE mark AS SELECT pg_current_wal_lsn() AS at;
SELECT slot_name, end_lsn = at FROM mark, pg_replication_slot_advance('sl_early', at);
SELECT slot_name, end_lsn >= at, end_lsn < 'FF/0' FROM mark, pg_replication_slot_advance('sl_copy', 'FF/0');
SELECT slot_name, coalesce(confirmed_flush_lsn, restart_lsn) >= at FROM mine, mark WHERE slot_name IN ('sl_early', 'sl_copy') ORDER BY 1;
SELECT pg_replication_slot_advance('sl_late', '0/1');
SELECT pg_replication_slot_advance('sl_early', '0/0');

BEGIN;
INSERT INTO mark VALUES (NULL);
SELECT pg_create_logical_replication_slot('sl_x', 'pgoutput');
ROLLBACK;

SELECT pg_stat_reset_replication_slot('sl_herd'), pg_stat_reset_replication_slot('sl_late');
SELECT pg_stat_reset_replication_slot('sl_absent');
SELECT slot_name, spill_txns, spill_count, spill_bytes, stream_txns, stream_count, stream_bytes, total_txns, total_bytes, stats_reset IS NULL
FROM pg_stat_replication_slots WHERE slot_name = 'sl_herd';

SET ROLE pg_read_all_data;
SELECT pg_create_physical_replication_slot('sl_x');
SELECT pg_drop_replication_slot('sl_late');
SELECT pg_stat_reset_replication_slot(NULL);
SELECT * FROM pg_ls_waldir();
SELECT count(*) FROM mine;
RESET ROLE;

SELECT count(pg_drop_replication_slot(slot_name)) FROM mine;
SELECT pg_drop_replication_slot('sl_late');

SELECT * FROM pg_walfile_name_offset('2A/FF000010');
SELECT pg_walfile_name_offset('0/2000000');
SELECT * FROM pg_split_walfile_name('0000000a0000002A000000FF');
SELECT pg_split_walfile_name('0000000A');
SELECT system_identifier > 0 FROM pg_control_system();
SELECT name, boot_val, unit, context, vartype, min_val, max_val, category FROM pg_settings
WHERE category LIKE 'Replication%' OR name ~ '^(archive_|recovery_target|wal_level|logical_decoding|log_replication|cluster_name|data_directory_mode)' ORDER BY name COLLATE "C";
