"""What a clone asks of PostgreSQL's catalog. The fields take literals and quoted names."""

_IN_SCHEMAS = """
    FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(n.nspname) IN ({schemas})
"""
_FAMILY = """
    WITH RECURSIVE family (oid) AS (
        SELECT CAST({root} AS oid)
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid
    )
"""
_SHAPE = """(
    SELECT md5(COALESCE(string_agg(part, ',' ORDER BY part), '')) FROM (
        SELECT concat_ws(' ', attnum, attname, atttypid, atttypmod, attcollation, attnotnull, attidentity)
        FROM pg_attribute WHERE attrelid = {root} AND attnum > 0 AND NOT attisdropped
        UNION ALL SELECT CAST(oid AS TEXT) FROM pg_attrdef WHERE adrelid = {root}
        UNION ALL SELECT CAST(oid AS TEXT) FROM pg_constraint WHERE conrelid = {root} AND contype <> 'f'
        UNION ALL SELECT CAST(indexrelid AS TEXT) FROM pg_index WHERE indrelid = {root} AND indisvalid
    ) AS parts (part)
)"""
"""Columns, defaults, constraints and indexes. A column that was dropped and added again has a new number."""

SHAPE = "SELECT " + _SHAPE.format(root="to_regclass({name})")

TABLES = f"""
    SELECT n.nspname, c.relname, CAST(c.oid AS BIGINT), (
        {_FAMILY.format(root="c.oid")}
        SELECT string_agg(concat(oid, ':', (SELECT relfilenode FROM pg_class AS p WHERE p.oid = family.oid)),
            ',' ORDER BY oid)
        FROM family
    ), {_SHAPE.format(root="c.oid")}
    {_IN_SCHEMAS}
"""
"""Each table's files, its partitions' included, and its shape, as the snapshot has them."""

FILES_NOW = f"""
    {_FAMILY.format(root="{oid}")}
    SELECT string_agg(concat(oid, ':', COALESCE(pg_relation_filenode(oid), 0)), ',' ORDER BY oid)
    FROM family WHERE to_regclass({{name}}) = {{oid}}
"""
"""The same files as they are now: these functions look past the snapshot."""

COUNTERS = f"""
    SELECT CAST(c.oid AS BIGINT), concat_ws(' ', pg_stat_get_tuples_inserted(c.oid),
        pg_stat_get_tuples_updated(c.oid), pg_stat_get_tuples_deleted(c.oid),
        EXTRACT(EPOCH FROM pg_postmaster_start_time()),
        EXTRACT(EPOCH FROM (SELECT stats_reset FROM pg_stat_database WHERE datname = current_database())))
    {_IN_SCHEMAS} AND c.relkind = 'r' AND NOT c.relhassubclass
"""

SETTLED = f"""
    WITH busy AS MATERIALIZED (
        SELECT DISTINCT usesysid FROM pg_stat_activity
        WHERE datname = current_database() AND usesysid IS NOT NULL AND pid NOT IN ({{ours}})
            AND (state = 'idle' AND state_change < now() - INTERVAL '15 seconds') IS NOT TRUE
    )
    SELECT CAST(c.oid AS BIGINT) {_IN_SCHEMAS}
        AND CAST(current_setting('server_version_num') AS INTEGER) >= 150000
        AND current_setting('track_counts') = 'on'
        AND NOT EXISTS (
            SELECT FROM busy WHERE pg_has_role(usesysid, c.relowner, 'MEMBER')
                OR has_table_privilege(usesysid, c.oid, 'INSERT, UPDATE, DELETE')
        )
"""
"""Tables whose counters are complete. A session reports them when it ends, or within 10 s of going idle."""

BLOCKING = """
    SELECT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted AND locktype = 'relation'
"""

WRITERS = """
    SELECT CAST(COALESCE(SUM(n), 0) AS TEXT),
        CAST(COALESCE(SUM(CAST(n AS NUMERIC) * hashtext(CAST(writer AS TEXT))), 0) AS TEXT)
    FROM (SELECT xmin AS writer, COUNT(*) AS n FROM {table} GROUP BY 1) AS writers
"""

WRITTEN_SINCE = """
    SELECT COUNT(*), COUNT(*) FILTER (
        WHERE age(xmin) BETWEEN 0 AND (SELECT age(CAST(CAST({horizon} % 4294967296 AS TEXT) AS xid)))
    )
    FROM {table}
"""
"""All rows, and those that the transaction `horizon` or a later one wrote."""

VALUES = """
    SELECT CAST(COUNT(*) AS TEXT), CAST(COALESCE(SUM(hashtextextended(CAST(ROW(r.*) AS TEXT), 0)), 0) AS TEXT)
    FROM {table} AS r
"""

COLUMNS = """
    SELECT COALESCE(NOT bool_or(attnotnull OR atthasdef), TRUE)
            AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = {oid} AND contype = 'c'),
        string_agg(quote_ident(attname), ', ' ORDER BY attnum) FILTER (WHERE attgenerated = ''),
        hashtext(CAST(txid_current() % 4294967296 AS TEXT))
    FROM pg_attribute WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped
"""
"""Whether the columns have only types; those that can be written; this transaction, as WRITERS sums it."""

INDEXES = """
    SELECT CASE WHEN k.oid IS NOT NULL
        THEN format('ALTER TABLE %s ADD CONSTRAINT %I %s', {copy}, k.conname, pg_get_constraintdef(k.oid))
        ELSE format('CREATE %s INDEX %I ON %s %s', CASE WHEN i.indisunique THEN 'UNIQUE' END, x.relname,
            {copy}, substr(d.text, strpos(d.text, d.head) + length(d.head)))
    END
    FROM pg_index AS i
    JOIN pg_class AS x ON x.oid = i.indexrelid
    JOIN pg_class AS t ON t.oid = i.indrelid
    LEFT JOIN pg_constraint AS k ON k.conindid = i.indexrelid AND k.contype IN ('p', 'u', 'x')
    CROSS JOIN LATERAL (
        SELECT pg_get_indexdef(i.indexrelid) AS text,
            format(' %s.%I ', CAST(t.relnamespace AS regnamespace), t.relname) AS head
    ) AS d
    WHERE i.indrelid = {oid} AND i.indisvalid
"""
"""Statements that give the copy the original's keys and indexes."""

TAKEN_INDEX_NAMES = """
    SELECT format('ALTER INDEX %s RENAME TO %I', CAST(x.oid AS regclass), 'gw_' || x.oid)
    FROM unnest(CAST(ARRAY[{copies}] AS TEXT[]), CAST(ARRAY[{schemas}] AS TEXT[])) AS moves (copy, target)
    JOIN pg_index AS i ON i.indrelid = to_regclass(copy)
    JOIN pg_class AS x ON x.oid = i.indexrelid
    WHERE to_regclass(format('%I.%I', target, x.relname)) IS NOT NULL
"""
"""Statements that rename those indexes of the copies whose names a table that stays is using."""

SEQUENCES = """
    SELECT CASE WHEN a.attidentity = '' THEN format(
        'CREATE SEQUENCE %1$s INCREMENT %4$s MINVALUE %5$s MAXVALUE %6$s OWNED BY %2$s.%3$I; '
        'ALTER TABLE %2$s ALTER %3$I SET DEFAULT nextval(%1$L); ',
        format('%s.%I', CAST(t.relnamespace AS regnamespace),
            left(t.relname, 12) || '_' || left(md5(t.relname || '.' || a.attname), 8) || '_seq'),
        {copy}, a.attname, s.seqincrement, s.seqmin, s.seqmax
    ) ELSE '' END || format(
        'SELECT setval(pg_get_serial_sequence(%1$L, %2$L), %3$s(%4$s, %5$s)) FROM %1$s',
        {copy}, a.attname, CASE WHEN s.seqincrement > 0 THEN 'GREATEST' ELSE 'LEAST' END,
        CASE WHEN a.atttypid IN (20, 21, 23) THEN
            format('%s(%I)', CASE WHEN s.seqincrement > 0 THEN 'MAX' ELSE 'MIN' END, a.attname)
        ELSE s.seqstart || ' + 0 * COUNT(*)' END,
        COALESCE(CASE WHEN has_sequence_privilege(s.seqrelid, 'SELECT, USAGE')
            THEN pg_sequence_last_value(s.seqrelid) END, s.seqstart)
    )
    FROM pg_attribute AS a
    JOIN pg_class AS t ON t.oid = to_regclass({copy})
    JOIN pg_sequence AS s ON s.seqrelid IN (
        SELECT to_regclass(pg_get_serial_sequence({original}, a.attname)) WHERE a.attidentity <> ''
        UNION ALL
        SELECT refobjid FROM pg_depend JOIN pg_attrdef AS d ON d.oid = objid
        WHERE classid = CAST('pg_attrdef' AS regclass) AND d.adrelid = a.attrelid AND d.adnum = a.attnum
    )
    WHERE a.attrelid = {oid} AND a.attnum > 0 AND NOT a.attisdropped
"""
"""Statements that give the copy sequences of its own, which go on from where the original's are."""

VIEWS = """
    WITH RECURSIVE reached (oid, depth) AS (
        SELECT CAST(to_regclass(name) AS oid), 0 FROM unnest(ARRAY[{names}]) AS name
        UNION
        SELECT r.ev_class, reached.depth + 1
        FROM reached
        JOIN pg_depend AS d ON d.refobjid = reached.oid AND d.refclassid = CAST('pg_class' AS regclass)
        JOIN pg_rewrite AS r ON r.oid = d.objid AND d.classid = CAST('pg_rewrite' AS regclass)
        WHERE r.ev_class <> reached.oid AND reached.depth < 200
    )
    SELECT n.nspname, c.relname, concat_ws('; ',
        format('CREATE %s %s %s AS %s', w.kind, w.name,
            'WITH (' || array_to_string(c.reloptions, ', ') || ')', rtrim(pg_get_viewdef(c.oid), ';')),
        (SELECT string_agg(pg_get_indexdef(indexrelid), '; ') FROM pg_index WHERE indrelid = c.oid),
        (
            SELECT string_agg(format('GRANT %s ON %s TO %s', privilege_type, w.name,
                CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS TEXT) END), '; ')
            FROM aclexplode(c.relacl)
        ),
        format('ALTER %s %s OWNER TO %s', w.kind, w.name, CAST(c.relowner AS regrole))
    )
    FROM (SELECT oid, MAX(depth) AS depth FROM reached WHERE depth > 0 GROUP BY oid) AS views
    JOIN pg_class AS c ON c.oid = views.oid AND c.relkind IN ('v', 'm')
    JOIN pg_namespace AS n ON n.oid = c.relnamespace
    CROSS JOIN LATERAL (
        SELECT CASE c.relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind,
            format('%I.%I', n.nspname, c.relname) AS name
    ) AS w
    ORDER BY views.depth
"""

ROUTINES = """
    SELECT sequencename, format('CREATE SEQUENCE IF NOT EXISTS %1$I.%2$I INCREMENT %3$s MINVALUE %4$s '
        'MAXVALUE %5$s START %6$s', schemaname, sequencename, increment_by, min_value, max_value,
        COALESCE(last_value + increment_by, start_value))
    FROM pg_sequences WHERE schemaname = {schema}
    UNION ALL (
        SELECT p.proname, pg_get_functiondef(p.oid)
        FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = p.pronamespace
        WHERE n.nspname = {schema} AND p.prokind IN ('f', 'p') ORDER BY p.oid
    )
"""
