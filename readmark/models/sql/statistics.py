from readmark.models.database import Sql

_READ_STATE = "'marker', 'read_cursor', 'unread_mark', 'guest_read'"

COUNT_ROWS = Sql("""
    SELECT count(*) FILTER (WHERE NOT is_member), count(*) FILTER (WHERE is_member),
        (SELECT count(*) FROM read_cursor), (SELECT count(*) FROM unread_mark),
        (SELECT count(*) FROM guest_read)
    FROM marker""")

# SQLite can be built without the table that tells sizes.
CAN_TELL_SIZES = Sql("SELECT TRUE", sqlite="SELECT sqlite_compileoption_used('ENABLE_DBSTAT_VTAB')")

BYTES_ON_DISK = Sql(
    f"""SELECT CAST(sum(pg_total_relation_size(CAST(name AS regclass))) AS BIGINT)
        FROM unnest(ARRAY[{_READ_STATE}]) AS name""",
    sqlite=f"""
        SELECT sum((SELECT pgsize FROM dbstat WHERE name = part.name AND aggregate = TRUE))
        FROM sqlite_master part WHERE part.tbl_name IN ({_READ_STATE})""",
)

# Makes the sample or widens its counted part, and locks it.
OPEN_SAMPLE = Sql("""
    INSERT INTO statistics_sample (
        length, start, counted_from, counted_to,
        flag_counts, flag_seconds, cache_hits, cache_updates, cache_misses)
    VALUES (:length, :start, :since, :until, '[]', 0, 0, 0, 0)
    ON CONFLICT (length, start) DO UPDATE SET
        counted_from = LEAST(statistics_sample.counted_from, excluded.counted_from),
        counted_to = GREATEST(statistics_sample.counted_to, excluded.counted_to)""")
