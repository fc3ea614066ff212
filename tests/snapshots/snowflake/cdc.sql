-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== customers: later run ====

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS
SELECT * FROM (
SELECT
  CASE
    WHEN NOT t."KF_ID_A56145" IS NULL
    THEN CAST(CASE WHEN NOT t."KF_ID_A56145" IS NULL THEN COALESCE(CASE WHEN REGEXP_LIKE(t."KF_ID_A56145", '-?[0-9]+') THEN TRY_CAST(t."KF_ID_A56145" AS BIGINT) END, CAST(TO_VARIANT(TO_BOOLEAN(('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."KF_ID_A56145", 80) || '\'', 'NULL') || ' in the event of \'EVENTS\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR), '?') || '. Correct the type in the model, or the event in the landing table.'))) AS BIGINT)) END AS BIGINT)
    WHEN NOT op IN ('c', 'u', 'd', 'r')
    THEN NULL
    WHEN CAST(TO_VARIANT(TO_BOOLEAN(('The key field \'id\' is missing or NULL in the event of \'EVENTS\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR) || '. Give \'pk_fields\' as the events spell them, letter case included. Remove a record that is no change of a row, such as a heartbeat or JSON that was stored as a string.'))) AS BOOLEAN)
    THEN CAST(CASE WHEN NOT t."KF_ID_A56145" IS NULL THEN COALESCE(CASE WHEN REGEXP_LIKE(t."KF_ID_A56145", '-?[0-9]+') THEN TRY_CAST(t."KF_ID_A56145" AS BIGINT) END, CAST(TO_VARIANT(TO_BOOLEAN(('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."KF_ID_A56145", 80) || '\'', 'NULL') || ' in the event of \'EVENTS\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR), '?') || '. Correct the type in the model, or the event in the landing table.'))) AS BIGINT)) END AS BIGINT)
  END AS "KF_ID_A56145",
  t."MARK",
  t."ENDS_BY_TOMBSTONE",
  t."SOURCE_TIME",
  t."LOG_POSITION",
  t."SENT_TIME",
  t."KAFKA_PARTITION",
  t."KAFKA_OFFSET",
  t."ROW_ID",
  t."LOADED_AT",
  CASE
    WHEN op = 'u'
    THEN op
    WHEN op IN ('c', 'd', 'r')
    THEN op
    WHEN op IN ('t', 'x', 'm')
    THEN op
    ELSE CAST(TO_VARIANT(TO_BOOLEAN(('The \'op\' of the event of \'EVENTS\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR) || ' is none that Debezium sends. Remove it from the landing table.'))) AS VARCHAR)
  END AS op,
  t."F_NAME_82A353",
  t."F_BALANCE_5751E0"
FROM (
  SELECT
    COALESCE(
      text_6,
      CASE
        WHEN op = 'd'
        THEN text_7
        WHEN op = 'x'
        THEN COALESCE(
          TO_VARCHAR(GET(GET(metadata, 'key'), 'id')),
          TO_VARCHAR(GET(GET(GET(metadata, 'key'), 'payload'), 'id'))
        )
      END
    ) AS "KF_ID_A56145",
    op,
    CASE
      WHEN op <> 'r'
      THEN 0
      WHEN text_4 = 'true'
      THEN 1
      WHEN text_4 IN ('first', 'first_in_data_collection')
      THEN 2
      WHEN text_4 IN ('last', 'last_in_data_collection')
      THEN 3
      ELSE 0
    END AS mark,
    ends_by_tombstone,
    COALESCE(
      CAST(text_1 AS BIGINT),
      CAST(COALESCE(text_2, create_ms, text_3) AS BIGINT) * 1000,
      DATE_PART(EPOCH_MICROSECOND, CAST(loaded_at AS TIMESTAMP_NTZ))
    ) AS source_time,
    CASE
      WHEN NOT text_5 IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(TO_VARCHAR(GET(GET(body, 'source'), 'sequence')), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN NOT TO_VARCHAR(GET(GET(body, 'source'), 'connector')) IN ('mysql', 'sqlserver', 'oracle')
      OR TO_VARCHAR(GET(GET(body, 'source'), 'connector')) IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(TO_VARCHAR(GET(GET(body, 'source'), 'sequence')), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN CAST(TO_VARIANT(TO_BOOLEAN(('The source_engine is \'postgresql\', but the event of \'EVENTS\' with rolling_row_id ' || CAST(row_id AS VARCHAR) || ' comes from the connector \'' || TO_VARCHAR(GET(GET(body, 'source'), 'connector')) || '\'. Give that as source_engine.'))) AS BOOLEAN)
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(TO_VARCHAR(GET(GET(body, 'source'), 'sequence')), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
    END AS log_position,
    CAST(COALESCE(create_ms, text_3) AS BIGINT) AS sent_time,
    CASE WHEN NOT offset_text IS NULL THEN COALESCE(CAST(partition_text AS INT), 0) END AS kafka_partition,
    CAST(offset_text AS BIGINT) AS kafka_offset,
    row_id,
    loaded_at,
    text_8 AS "F_NAME_82A353",
    CASE
      WHEN described IS NULL
      AND NOT CASE
        WHEN ASCII(text_9) BETWEEN 48 AND 57
        THEN LENGTH(text_9) % 4 = 0 AND CHARINDEX('.', text_9) = 0
        ELSE FALSE
      END
      THEN text_9
      WHEN FALSE
      THEN text_9
      ELSE COALESCE(
        text_9 || '@' || CASE
          WHEN COALESCE(
            (TYPEOF(GET(GET(body, 'after'), 'balance')) IN ('INTEGER', 'DECIMAL', 'DOUBLE')),
            FALSE
          )
          OR COALESCE(
            (TYPEOF(GET(GET(body, 'before'), 'balance')) IN ('INTEGER', 'DECIMAL', 'DOUBLE')),
            FALSE
          )
          THEN 'n'
          WHEN described IS NULL
          THEN NULL
          WHEN TO_VARCHAR(GET(GET(FILTER(AS_ARRAY(described), gw_entry -> TO_VARCHAR(GET(gw_entry, 'field')) = 'balance'), 0), 'type')) = 'bytes'
          THEN TO_VARCHAR(GET(GET(GET(FILTER(AS_ARRAY(described), gw_entry -> TO_VARCHAR(GET(gw_entry, 'field')) = 'balance'), 0), 'parameters'), 'scale'))
          ELSE 'n'
        END,
        text_9
      )
    END AS "F_BALANCE_5751E0"
  FROM (
    SELECT
      r.*,
      TO_VARCHAR(GET(metadata, 'partition')) AS "PARTITION_TEXT",
      TO_VARCHAR(GET(metadata, 'offset')) AS "OFFSET_TEXT",
      TO_VARCHAR(GET(metadata, 'CreateTime')) AS "CREATE_MS"
    FROM (
      SELECT
        r.*,
        TO_VARCHAR(GET(body, 'op')) AS "OP",
        TO_VARCHAR(GET(GET(body, 'source'), 'ts_us')) AS "TEXT_1",
        TO_VARCHAR(GET(GET(body, 'source'), 'ts_ms')) AS "TEXT_2",
        TO_VARCHAR(GET(body, 'ts_ms')) AS "TEXT_3",
        TO_VARCHAR(GET(GET(body, 'source'), 'snapshot')) AS "TEXT_4",
        TO_VARCHAR(GET(GET(body, 'source'), 'lsn')) AS "TEXT_5",
        TO_VARCHAR(GET(GET(body, 'after'), 'id')) AS "TEXT_6",
        TO_VARCHAR(GET(GET(body, 'before'), 'id')) AS "TEXT_7",
        TO_VARCHAR(GET(GET(body, 'after'), 'name')) AS "TEXT_8",
        TO_VARCHAR(GET(GET(body, 'after'), 'balance')) AS "TEXT_9"
      FROM (
        SELECT
          row_id,
          loaded_at,
          metadata,
          CASE
            WHEN is_bare
            THEN document
            WHEN is_wrapped
            THEN content
            WHEN is_empty
            THEN TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('op', 'x'))
            ELSE TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('after', content, 'source', TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('ts_ms', TO_VARCHAR(GET(content, '__source_ts_ms')), 'ts_us', TO_VARCHAR(GET(content, '__source_ts_us')), 'snapshot', COALESCE(TO_VARCHAR(GET(content, '__snapshot')), TO_VARCHAR(GET(content, '__source_snapshot'))), 'lsn', COALESCE(TO_VARCHAR(GET(content, '__lsn')), TO_VARCHAR(GET(content, '__source_lsn'))), 'sequence', COALESCE(TO_VARCHAR(GET(content, '__sequence')), TO_VARCHAR(GET(content, '__source_sequence'))))), 'op', CASE WHEN LOWER(TO_VARCHAR(GET(content, '__deleted'))) = 'true' THEN 'd' ELSE COALESCE(TO_VARCHAR(GET(content, '__op')), 'u') END, 'ts_ms', TO_VARCHAR(GET(content, '__ts_ms'))))
          END AS body,
          CASE
            WHEN is_bare
            THEN NULL
            WHEN is_wrapped
            THEN GET(GET(GET(GET(document, 'schema'), 'fields'), 0), 'fields')
            ELSE GET(GET(document, 'schema'), 'fields')
          END AS described,
          CASE
            WHEN is_bare OR is_wrapped OR is_empty
            THEN FALSE
            ELSE TO_VARCHAR(GET(content, '__deleted')) IS NULL
          END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
        FROM (
          SELECT
            u.*,
            CASE
              WHEN NOT is_bare
              THEN NOT TO_VARCHAR(GET(content, 'op')) IS NULL
              AND NOT TO_VARCHAR(GET(GET(content, 'source'), 'ts_ms')) IS NULL
            END AS is_wrapped,
            CASE WHEN NOT is_bare THEN COALESCE(TO_VARCHAR(content), '{}') = '{}' END AS is_empty
          FROM (
            SELECT
              row_id,
              loaded_at,
              metadata,
              document,
              is_bare,
              CASE
                WHEN is_bare
                THEN NULL
                WHEN GET(document, 'payload') IS NULL OR GET(document, 'schema') IS NULL
                THEN document
                WHEN NOT TO_VARCHAR(GET(document, 'id')) IS NULL
                THEN document
                ELSE GET(document, 'payload')
              END AS content
            FROM (
              SELECT
                row_id,
                loaded_at,
                metadata,
                document AS document,
                COALESCE(
                  NOT TO_VARCHAR(GET(document, 'op')) IS NULL
                  AND NOT TO_VARCHAR(GET(GET(document, 'source'), 'ts_ms')) IS NULL,
                  FALSE
                ) AS is_bare
              FROM (
                SELECT
                  l."ROLLING_ROW_ID" AS row_id,
                  l."SNOWPIPE_LOADED_AT" AS loaded_at,
                  PARSE_JSON(l."RECORD_CONTENT", 'd') AS document,
                  PARSE_JSON(l."RECORD_METADATA", 'd') AS metadata
                FROM "GROUNDWORK"."RAW"."EVENTS" AS l
                WHERE
                  TRUE
              ) AS l
            ) AS b
          ) AS u
        ) AS s
      ) AS r
    ) AS r
  ) AS p
) AS t
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1" AS
SELECT * FROM (
SELECT
  CAST('' AS VARCHAR) AS kind,
  source_time,
  log_position,
  sent_time,
  kafka_partition,
  kafka_offset,
  row_id,
  loaded_at
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_LEDGER" AS
SELECT
  CAST(0 AS BIGINT) AS format_version,
  CAST(0 AS BIGINT) AS signature,
  CAST(0 AS BIGINT) AS feed,
  CAST(0 AS BIGINT) AS stretch,
  CAST(0 AS BIGINT) AS row_count,
  CAST(0 AS BIGINT) AS checksum,
  CAST(0 AS BIGINT) AS newest
LIMIT 0;

-- gives adopting, mark_1
WITH entries AS (
  SELECT
    *
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_LEDGER"
  WHERE
    format_version = 1 AND signature = 14903515764787511
), verdict AS (
  SELECT
    CASE WHEN COUNT(*) = 3 THEN 0 ELSE 1 END AS adopting
  FROM (
    /* not a join, which PostgreSQL may run by counting every table again for each entry */
    SELECT
      stretch,
      row_count,
      checksum
    FROM (
      SELECT
        0 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(SUM(MOD(HASH("ROLLING_ROW_ID"), 2147483648)), 0) AS checksum
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS"
      UNION ALL
      SELECT
        1 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
      UNION ALL
      SELECT
        2 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
    ) AS w
    INTERSECT
    SELECT
      stretch,
      row_count,
      checksum
    FROM entries
    WHERE
      feed = 0
  ) AS unchanged
)
SELECT
  MAX(v.adopting),
  COALESCE(MAX(CASE WHEN v.adopting = 0 AND e.feed = 1 THEN e.newest END), 0)
FROM verdict AS v
CROSS JOIN (
  /* ghost rows and future-dated ones must not carry the mark past the present */
  SELECT
    feed,
    newest
  FROM entries
  WHERE
    newest < DATE_PART(EPOCH_MICROSECOND, CURRENT_TIMESTAMP()) + 86400000000
  UNION ALL
  SELECT
    0,
    0
) AS e;

CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_CENSUS_1" AS
SELECT
  COALESCE(hours.oldest - (
    hours.oldest % 3600000000 + 3600000000
  ) % 3600000000, -1) AS stretch,
  is_new,
  row_count,
  checksum,
  oldest,
  newest
FROM (
  SELECT
    is_new,
    COUNT(*) AS row_count,
    CAST(SUM(checksum) AS BIGINT) AS checksum,
    DATE_PART(EPOCH_MICROSECOND, MIN(r.moment)) AS oldest,
    DATE_PART(EPOCH_MICROSECOND, MAX(r.moment)) AS newest
  FROM (
    SELECT
      DATE_PART(EPOCH_MICROSECOND, "SNOWPIPE_LOADED_AT") - (
        DATE_PART(EPOCH_MICROSECOND, "SNOWPIPE_LOADED_AT") % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "SNOWPIPE_LOADED_AT" > DATEADD(NANOSECOND, 999, TO_TIMESTAMP_NTZ(CAST(:mark_1 AS BIGINT), 6))
        THEN 1
        ELSE 0
      END AS is_new,
      "SNOWPIPE_LOADED_AT" AS moment,
      MOD(HASH("ROLLING_ROW_ID", "SNOWPIPE_LOADED_AT"), 2147483648) AS checksum
    FROM "GROUNDWORK"."RAW"."EVENTS"
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours;

-- gives changed_1, undated_1, late_1, low_1, high_1, stretches_1
WITH counted AS (
  SELECT
    stretch,
    SUM(row_count) AS row_count,
    SUM(checksum) AS checksum,
    SUM(row_count * (
      1 - is_new
    )) AS old_count,
    SUM(checksum * (
      1 - is_new
    )) AS old_checksum,
    MIN(oldest) AS oldest,
    MAX(newest) AS newest
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_CENSUS_1"
  GROUP BY
    stretch
), changed AS (
  /* a stretch is late if it changed at or below the mark; above it, everything is read anyway */
  SELECT
    c.*,
    :adopting = 0
    AND c.stretch <> (
      -1
    )
    AND c.old_count > 0
    AND (
      l.stretch IS NULL OR l.row_count <> c.old_count OR l.checksum <> c.old_checksum
    ) AS is_late
  FROM counted AS c
  LEFT JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_LEDGER" AS l
    ON :adopting = 0 AND l.feed = 1 AND l.stretch = c.stretch
  WHERE
    l.stretch IS NULL OR l.row_count <> c.row_count OR l.checksum <> c.checksum
)
SELECT
  COUNT(*),
  COUNT(CASE WHEN stretch = (
    -1
  ) THEN 1 END),
  COUNT(CASE WHEN is_late THEN 1 END),
  COALESCE(MIN(CASE WHEN is_late THEN oldest END), :mark_1),
  COALESCE(MAX(CASE WHEN is_late THEN newest END), :mark_1),
  LISTAGG(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS VARCHAR) END, ',')
FROM (
  SELECT
    c.*,
    ROW_NUMBER() OVER (PARTITION BY is_late ORDER BY stretch NULLS FIRST) AS place
  FROM changed AS c
) AS placed;

-- when undated_1; must find nothing
SELECT
  "ROLLING_ROW_ID",
  "SNOWPIPE_LOADED_AT"
FROM "GROUNDWORK"."RAW"."EVENTS"
WHERE
  "SNOWPIPE_LOADED_AT" IS NULL
LIMIT 6;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ARRIVALS" AS
SELECT
  CASE
    WHEN NOT t."KF_ID_A56145" IS NULL
    THEN CAST(CASE WHEN NOT t."KF_ID_A56145" IS NULL THEN COALESCE(CASE WHEN REGEXP_LIKE(t."KF_ID_A56145", '-?[0-9]+') THEN TRY_CAST(t."KF_ID_A56145" AS BIGINT) END, CAST(TO_VARIANT(TO_BOOLEAN(('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."KF_ID_A56145", 80) || '\'', 'NULL') || ' in the event of \'EVENTS\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR), '?') || '. Correct the type in the model, or the event in the landing table.'))) AS BIGINT)) END AS BIGINT)
    WHEN NOT op IN ('c', 'u', 'd', 'r')
    THEN NULL
    WHEN CAST(TO_VARIANT(TO_BOOLEAN(('The key field \'id\' is missing or NULL in the event of \'EVENTS\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR) || '. Give \'pk_fields\' as the events spell them, letter case included. Remove a record that is no change of a row, such as a heartbeat or JSON that was stored as a string.'))) AS BOOLEAN)
    THEN CAST(CASE WHEN NOT t."KF_ID_A56145" IS NULL THEN COALESCE(CASE WHEN REGEXP_LIKE(t."KF_ID_A56145", '-?[0-9]+') THEN TRY_CAST(t."KF_ID_A56145" AS BIGINT) END, CAST(TO_VARIANT(TO_BOOLEAN(('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."KF_ID_A56145", 80) || '\'', 'NULL') || ' in the event of \'EVENTS\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR), '?') || '. Correct the type in the model, or the event in the landing table.'))) AS BIGINT)) END AS BIGINT)
  END AS "KF_ID_A56145",
  t."MARK",
  t."ENDS_BY_TOMBSTONE",
  t."SOURCE_TIME",
  t."LOG_POSITION",
  t."SENT_TIME",
  t."KAFKA_PARTITION",
  t."KAFKA_OFFSET",
  t."ROW_ID",
  t."LOADED_AT",
  CASE
    WHEN op = 'u'
    THEN op
    WHEN op IN ('c', 'd', 'r')
    THEN op
    WHEN op IN ('t', 'x', 'm')
    THEN op
    ELSE CAST(TO_VARIANT(TO_BOOLEAN(('The \'op\' of the event of \'EVENTS\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR) || ' is none that Debezium sends. Remove it from the landing table.'))) AS VARCHAR)
  END AS op,
  t."F_NAME_82A353",
  t."F_BALANCE_5751E0"
FROM (
  SELECT
    COALESCE(
      text_6,
      CASE
        WHEN op = 'd'
        THEN text_7
        WHEN op = 'x'
        THEN COALESCE(
          TO_VARCHAR(GET(GET(metadata, 'key'), 'id')),
          TO_VARCHAR(GET(GET(GET(metadata, 'key'), 'payload'), 'id'))
        )
      END
    ) AS "KF_ID_A56145",
    op,
    CASE
      WHEN op <> 'r'
      THEN 0
      WHEN text_4 = 'true'
      THEN 1
      WHEN text_4 IN ('first', 'first_in_data_collection')
      THEN 2
      WHEN text_4 IN ('last', 'last_in_data_collection')
      THEN 3
      ELSE 0
    END AS mark,
    ends_by_tombstone,
    COALESCE(
      CAST(text_1 AS BIGINT),
      CAST(COALESCE(text_2, create_ms, text_3) AS BIGINT) * 1000,
      DATE_PART(EPOCH_MICROSECOND, CAST(loaded_at AS TIMESTAMP_NTZ))
    ) AS source_time,
    CASE
      WHEN NOT text_5 IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(TO_VARCHAR(GET(GET(body, 'source'), 'sequence')), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN NOT TO_VARCHAR(GET(GET(body, 'source'), 'connector')) IN ('mysql', 'sqlserver', 'oracle')
      OR TO_VARCHAR(GET(GET(body, 'source'), 'connector')) IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(TO_VARCHAR(GET(GET(body, 'source'), 'sequence')), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN CAST(TO_VARIANT(TO_BOOLEAN(('The source_engine is \'postgresql\', but the event of \'EVENTS\' with rolling_row_id ' || CAST(row_id AS VARCHAR) || ' comes from the connector \'' || TO_VARCHAR(GET(GET(body, 'source'), 'connector')) || '\'. Give that as source_engine.'))) AS BOOLEAN)
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(TO_VARCHAR(GET(GET(body, 'source'), 'sequence')), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
    END AS log_position,
    CAST(COALESCE(create_ms, text_3) AS BIGINT) AS sent_time,
    CASE WHEN NOT offset_text IS NULL THEN COALESCE(CAST(partition_text AS INT), 0) END AS kafka_partition,
    CAST(offset_text AS BIGINT) AS kafka_offset,
    row_id,
    loaded_at,
    text_8 AS "F_NAME_82A353",
    CASE
      WHEN described IS NULL
      AND NOT CASE
        WHEN ASCII(text_9) BETWEEN 48 AND 57
        THEN LENGTH(text_9) % 4 = 0 AND CHARINDEX('.', text_9) = 0
        ELSE FALSE
      END
      THEN text_9
      WHEN FALSE
      THEN text_9
      ELSE COALESCE(
        text_9 || '@' || CASE
          WHEN COALESCE(
            (TYPEOF(GET(GET(body, 'after'), 'balance')) IN ('INTEGER', 'DECIMAL', 'DOUBLE')),
            FALSE
          )
          OR COALESCE(
            (TYPEOF(GET(GET(body, 'before'), 'balance')) IN ('INTEGER', 'DECIMAL', 'DOUBLE')),
            FALSE
          )
          THEN 'n'
          WHEN described IS NULL
          THEN NULL
          WHEN TO_VARCHAR(GET(GET(FILTER(AS_ARRAY(described), gw_entry -> TO_VARCHAR(GET(gw_entry, 'field')) = 'balance'), 0), 'type')) = 'bytes'
          THEN TO_VARCHAR(GET(GET(GET(FILTER(AS_ARRAY(described), gw_entry -> TO_VARCHAR(GET(gw_entry, 'field')) = 'balance'), 0), 'parameters'), 'scale'))
          ELSE 'n'
        END,
        text_9
      )
    END AS "F_BALANCE_5751E0"
  FROM (
    SELECT
      r.*,
      TO_VARCHAR(GET(metadata, 'partition')) AS "PARTITION_TEXT",
      TO_VARCHAR(GET(metadata, 'offset')) AS "OFFSET_TEXT",
      TO_VARCHAR(GET(metadata, 'CreateTime')) AS "CREATE_MS"
    FROM (
      SELECT
        r.*,
        TO_VARCHAR(GET(body, 'op')) AS "OP",
        TO_VARCHAR(GET(GET(body, 'source'), 'ts_us')) AS "TEXT_1",
        TO_VARCHAR(GET(GET(body, 'source'), 'ts_ms')) AS "TEXT_2",
        TO_VARCHAR(GET(body, 'ts_ms')) AS "TEXT_3",
        TO_VARCHAR(GET(GET(body, 'source'), 'snapshot')) AS "TEXT_4",
        TO_VARCHAR(GET(GET(body, 'source'), 'lsn')) AS "TEXT_5",
        TO_VARCHAR(GET(GET(body, 'after'), 'id')) AS "TEXT_6",
        TO_VARCHAR(GET(GET(body, 'before'), 'id')) AS "TEXT_7",
        TO_VARCHAR(GET(GET(body, 'after'), 'name')) AS "TEXT_8",
        TO_VARCHAR(GET(GET(body, 'after'), 'balance')) AS "TEXT_9"
      FROM (
        SELECT
          row_id,
          loaded_at,
          metadata,
          CASE
            WHEN is_bare
            THEN document
            WHEN is_wrapped
            THEN content
            WHEN is_empty
            THEN TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('op', 'x'))
            ELSE TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('after', content, 'source', TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('ts_ms', TO_VARCHAR(GET(content, '__source_ts_ms')), 'ts_us', TO_VARCHAR(GET(content, '__source_ts_us')), 'snapshot', COALESCE(TO_VARCHAR(GET(content, '__snapshot')), TO_VARCHAR(GET(content, '__source_snapshot'))), 'lsn', COALESCE(TO_VARCHAR(GET(content, '__lsn')), TO_VARCHAR(GET(content, '__source_lsn'))), 'sequence', COALESCE(TO_VARCHAR(GET(content, '__sequence')), TO_VARCHAR(GET(content, '__source_sequence'))))), 'op', CASE WHEN LOWER(TO_VARCHAR(GET(content, '__deleted'))) = 'true' THEN 'd' ELSE COALESCE(TO_VARCHAR(GET(content, '__op')), 'u') END, 'ts_ms', TO_VARCHAR(GET(content, '__ts_ms'))))
          END AS body,
          CASE
            WHEN is_bare
            THEN NULL
            WHEN is_wrapped
            THEN GET(GET(GET(GET(document, 'schema'), 'fields'), 0), 'fields')
            ELSE GET(GET(document, 'schema'), 'fields')
          END AS described,
          CASE
            WHEN is_bare OR is_wrapped OR is_empty
            THEN FALSE
            ELSE TO_VARCHAR(GET(content, '__deleted')) IS NULL
          END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
        FROM (
          SELECT
            u.*,
            CASE
              WHEN NOT is_bare
              THEN NOT TO_VARCHAR(GET(content, 'op')) IS NULL
              AND NOT TO_VARCHAR(GET(GET(content, 'source'), 'ts_ms')) IS NULL
            END AS is_wrapped,
            CASE WHEN NOT is_bare THEN COALESCE(TO_VARCHAR(content), '{}') = '{}' END AS is_empty
          FROM (
            SELECT
              row_id,
              loaded_at,
              metadata,
              document,
              is_bare,
              CASE
                WHEN is_bare
                THEN NULL
                WHEN GET(document, 'payload') IS NULL OR GET(document, 'schema') IS NULL
                THEN document
                WHEN NOT TO_VARCHAR(GET(document, 'id')) IS NULL
                THEN document
                ELSE GET(document, 'payload')
              END AS content
            FROM (
              SELECT
                row_id,
                loaded_at,
                metadata,
                document AS document,
                COALESCE(
                  NOT TO_VARCHAR(GET(document, 'op')) IS NULL
                  AND NOT TO_VARCHAR(GET(GET(document, 'source'), 'ts_ms')) IS NULL,
                  FALSE
                ) AS is_bare
              FROM (
                SELECT
                  l."ROLLING_ROW_ID" AS row_id,
                  l."SNOWPIPE_LOADED_AT" AS loaded_at,
                  PARSE_JSON(l."RECORD_CONTENT", 'd') AS document,
                  PARSE_JSON(l."RECORD_METADATA", 'd') AS metadata
                FROM "GROUNDWORK"."RAW"."EVENTS" AS l
                WHERE
                  (
                    :adopting = 1
                    OR (
                      :changed_1 > 0
                      AND (
                        l."SNOWPIPE_LOADED_AT" >= TO_TIMESTAMP_NTZ(CAST(:low_1 AS BIGINT), 6)
                        AND (
                          l."SNOWPIPE_LOADED_AT" > TO_TIMESTAMP_NTZ(CAST(:mark_1 AS BIGINT), 6)
                          OR (
                            :late_1 > 0
                            AND l."SNOWPIPE_LOADED_AT" <= DATEADD(NANOSECOND, 999, TO_TIMESTAMP_NTZ(CAST(:high_1 AS BIGINT), 6))
                            AND (
                              :late_1 > 3000
                              OR (
                                DATE_PART(EPOCH_MICROSECOND, l."SNOWPIPE_LOADED_AT") - (
                                  DATE_PART(EPOCH_MICROSECOND, l."SNOWPIPE_LOADED_AT") % 3600000000 + 3600000000
                                ) % 3600000000
                              ) IN (:stretches_1)
                            )
                          )
                        )
                      )
                    )
                  )
                  AND NOT EXISTS(
                    SELECT
                      1
                    FROM (
                      SELECT
                        row_id,
                        loaded_at AS "SNOWPIPE_LOADED_AT"
                      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
                    ) AS j
                    WHERE
                      NOT (
                        :adopting > 0
                      )
                      AND (
                        :adopting = 1
                        OR (
                          :changed_1 > 0
                          AND (
                            j."SNOWPIPE_LOADED_AT" >= TO_TIMESTAMP_NTZ(CAST(:low_1 AS BIGINT), 6)
                            AND (
                              j."SNOWPIPE_LOADED_AT" > TO_TIMESTAMP_NTZ(CAST(:mark_1 AS BIGINT), 6)
                              OR (
                                :late_1 > 0
                                AND j."SNOWPIPE_LOADED_AT" <= DATEADD(NANOSECOND, 999, TO_TIMESTAMP_NTZ(CAST(:high_1 AS BIGINT), 6))
                                AND (
                                  :late_1 > 3000
                                  OR (
                                    DATE_PART(EPOCH_MICROSECOND, j."SNOWPIPE_LOADED_AT") - (
                                      DATE_PART(EPOCH_MICROSECOND, j."SNOWPIPE_LOADED_AT") % 3600000000 + 3600000000
                                    ) % 3600000000
                                  ) IN (:stretches_1)
                                )
                              )
                            )
                          )
                        )
                      )
                      AND j.row_id = l."ROLLING_ROW_ID"
                      AND j."SNOWPIPE_LOADED_AT" = l."SNOWPIPE_LOADED_AT"
                  )
              ) AS l
            ) AS b
          ) AS u
        ) AS s
      ) AS r
    ) AS r
  ) AS p
) AS t;

-- when adopting
DELETE FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS j
WHERE
  EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ARRIVALS" AS a
    WHERE
      a.row_id = j.row_id AND a.loaded_at = j.loaded_at
  );

-- when adopting, changed_1
INSERT INTO "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" (
  "KF_ID_A56145",
  "MARK",
  "ENDS_BY_TOMBSTONE",
  "SOURCE_TIME",
  "LOG_POSITION",
  "SENT_TIME",
  "KAFKA_PARTITION",
  "KAFKA_OFFSET",
  "ROW_ID",
  "LOADED_AT",
  "OP",
  "F_NAME_82A353",
  "F_BALANCE_5751E0"
)
SELECT
  "KF_ID_A56145",
  "MARK",
  "ENDS_BY_TOMBSTONE",
  "SOURCE_TIME",
  "LOG_POSITION",
  "SENT_TIME",
  "KAFKA_PARTITION",
  "KAFKA_OFFSET",
  "ROW_ID",
  "LOADED_AT",
  "OP",
  "F_NAME_82A353",
  "F_BALANCE_5751E0"
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ARRIVALS" AS r;

-- when adopting
INSERT INTO "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" (
  "KF_ID_A56145",
  "MARK",
  "ENDS_BY_TOMBSTONE",
  "SOURCE_TIME",
  "LOG_POSITION",
  "SENT_TIME",
  "KAFKA_PARTITION",
  "KAFKA_OFFSET",
  "ROW_ID",
  "LOADED_AT",
  "OP",
  "F_NAME_82A353",
  "F_BALANCE_5751E0"
)
SELECT
  "KF_ID_A56145",
  "MARK",
  "ENDS_BY_TOMBSTONE",
  "SOURCE_TIME",
  "LOG_POSITION",
  "SENT_TIME",
  "KAFKA_PARTITION",
  "KAFKA_OFFSET",
  "ROW_ID",
  "LOADED_AT",
  "OP",
  "F_NAME_82A353",
  "F_BALANCE_5751E0"
FROM (
  SELECT
    "KF_ID_A56145",
    op,
    -1 AS mark,
    FALSE AS ends_by_tombstone,
    source_time,
    CAST(NULL AS BIGINT) AS log_position,
    CAST(NULL AS BIGINT) AS sent_time,
    CAST(NULL AS INT) AS kafka_partition,
    CAST(NULL AS BIGINT) AS kafka_offset,
    row_id,
    loaded_at,
    "F_NAME_82A353",
    "F_BALANCE_5751E0"
  FROM (
    WITH dated AS (
      /* the stored row was chosen over the events that landed before it, so it comes after them */
      SELECT
        s.*,
        COALESCE(e.source_time + 1, 0) AS source_time
      FROM (
        SELECT
          CAST(s."ID" AS BIGINT) AS "KF_ID_A56145",
          s."ROLLING_ROW_ID" AS row_id,
          s."SNOWPIPE_LOADED_AT" AS loaded_at,
          '__groundwork_stored__' || TO_VARCHAR(s."NAME") AS "F_NAME_82A353",
          '__groundwork_stored__' || TO_VARCHAR(s."BALANCE") AS "F_BALANCE_5751E0",
          s."IS_DELETED" AS "IS_DELETED",
          DATE_PART(EPOCH_MICROSECOND, s."DELETED_AT") AS "DELETED_TIME",
          CASE WHEN j.row_id IS NULL THEN 0 ELSE 1 END AS is_journaled
        FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS" AS s
        LEFT JOIN (
          SELECT DISTINCT
            row_id,
            loaded_at
          FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
        ) AS j
          ON j.row_id = s."ROLLING_ROW_ID" AND j.loaded_at = s."SNOWPIPE_LOADED_AT"
      ) AS s
      LEFT JOIN (
        SELECT
          s."KF_ID_A56145",
          MAX(j.source_time) AS source_time
        FROM (
          SELECT
            CAST(s."ID" AS BIGINT) AS "KF_ID_A56145",
            s."ROLLING_ROW_ID" AS row_id,
            s."SNOWPIPE_LOADED_AT" AS loaded_at,
            '__groundwork_stored__' || TO_VARCHAR(s."NAME") AS "F_NAME_82A353",
            '__groundwork_stored__' || TO_VARCHAR(s."BALANCE") AS "F_BALANCE_5751E0",
            s."IS_DELETED" AS "IS_DELETED",
            DATE_PART(EPOCH_MICROSECOND, s."DELETED_AT") AS "DELETED_TIME",
            CASE WHEN j.row_id IS NULL THEN 0 ELSE 1 END AS is_journaled
          FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS" AS s
          LEFT JOIN (
            SELECT DISTINCT
              row_id,
              loaded_at
            FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
          ) AS j
            ON j.row_id = s."ROLLING_ROW_ID" AND j.loaded_at = s."SNOWPIPE_LOADED_AT"
        ) AS s
        JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS j
          ON j."KF_ID_A56145" = s."KF_ID_A56145"
        WHERE
          s.is_journaled = 0
          AND j.op <> 'x'
          AND j.loaded_at <= s.loaded_at
          AND j.row_id < s.row_id
        GROUP BY
          s."KF_ID_A56145"
      ) AS e
        ON e."KF_ID_A56145" = s."KF_ID_A56145"
      /* a row whose event is known may still be the only holder of a large value */
      LEFT JOIN (
        SELECT
          j."KF_ID_A56145",
          TRUE AS lacks_a_value
        FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS j
        WHERE
          j.mark < 0
          OR COALESCE(j."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
        GROUP BY
          j."KF_ID_A56145"
        HAVING
          MIN(j.mark) >= 0
      ) AS j
        ON j."KF_ID_A56145" = s."KF_ID_A56145"
      WHERE
        s.is_journaled = 0 OR j.lacks_a_value
    )
    SELECT
      "KF_ID_A56145",
      'u' AS op,
      source_time,
      row_id,
      loaded_at,
      "F_NAME_82A353",
      "F_BALANCE_5751E0"
    FROM dated
    UNION ALL
    SELECT
      "KF_ID_A56145",
      'd',
      CASE WHEN deleted_time > source_time THEN deleted_time ELSE source_time END,
      row_id,
      loaded_at,
      "F_NAME_82A353",
      "F_BALANCE_5751E0"
    FROM dated
    WHERE
      is_deleted AND is_journaled = 0
  ) AS r
) AS r;

-- when adopting
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SAMPLE" AS
SELECT
  row_text,
  CHARINDEX('"name":', s.row_text) > 0 OR CHARINDEX('"balance":', s.row_text) > 0 AS has_a_field
FROM (
  SELECT
    TO_VARCHAR(GET(body, 'after')) AS row_text
  FROM (
    SELECT
      row_id,
      loaded_at,
      metadata,
      CASE
        WHEN is_bare
        THEN document
        WHEN is_wrapped
        THEN content
        WHEN is_empty
        THEN TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('op', 'x'))
        ELSE TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('after', content, 'source', TO_VARIANT(OBJECT_CONSTRUCT_KEEP_NULL('ts_ms', TO_VARCHAR(GET(content, '__source_ts_ms')), 'ts_us', TO_VARCHAR(GET(content, '__source_ts_us')), 'snapshot', COALESCE(TO_VARCHAR(GET(content, '__snapshot')), TO_VARCHAR(GET(content, '__source_snapshot'))), 'lsn', COALESCE(TO_VARCHAR(GET(content, '__lsn')), TO_VARCHAR(GET(content, '__source_lsn'))), 'sequence', COALESCE(TO_VARCHAR(GET(content, '__sequence')), TO_VARCHAR(GET(content, '__source_sequence'))))), 'op', CASE WHEN LOWER(TO_VARCHAR(GET(content, '__deleted'))) = 'true' THEN 'd' ELSE COALESCE(TO_VARCHAR(GET(content, '__op')), 'u') END, 'ts_ms', TO_VARCHAR(GET(content, '__ts_ms'))))
      END AS body,
      CASE
        WHEN is_bare
        THEN NULL
        WHEN is_wrapped
        THEN GET(GET(GET(GET(document, 'schema'), 'fields'), 0), 'fields')
        ELSE GET(GET(document, 'schema'), 'fields')
      END AS described,
      CASE
        WHEN is_bare OR is_wrapped OR is_empty
        THEN FALSE
        ELSE TO_VARCHAR(GET(content, '__deleted')) IS NULL
      END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
    FROM (
      SELECT
        u.*,
        CASE
          WHEN NOT is_bare
          THEN NOT TO_VARCHAR(GET(content, 'op')) IS NULL
          AND NOT TO_VARCHAR(GET(GET(content, 'source'), 'ts_ms')) IS NULL
        END AS is_wrapped,
        CASE WHEN NOT is_bare THEN COALESCE(TO_VARCHAR(content), '{}') = '{}' END AS is_empty
      FROM (
        SELECT
          row_id,
          loaded_at,
          metadata,
          document,
          is_bare,
          CASE
            WHEN is_bare
            THEN NULL
            WHEN GET(document, 'payload') IS NULL OR GET(document, 'schema') IS NULL
            THEN document
            WHEN NOT TO_VARCHAR(GET(document, 'id')) IS NULL
            THEN document
            ELSE GET(document, 'payload')
          END AS content
        FROM (
          SELECT
            row_id,
            loaded_at,
            metadata,
            document AS document,
            COALESCE(
              NOT TO_VARCHAR(GET(document, 'op')) IS NULL
              AND NOT TO_VARCHAR(GET(GET(document, 'source'), 'ts_ms')) IS NULL,
              FALSE
            ) AS is_bare
          FROM (
            SELECT
              l."ROLLING_ROW_ID" AS row_id,
              l."SNOWPIPE_LOADED_AT" AS loaded_at,
              PARSE_JSON(l."RECORD_CONTENT", 'd') AS document,
              PARSE_JSON(l."RECORD_METADATA", 'd') AS metadata
            FROM "GROUNDWORK"."RAW"."EVENTS" AS l
            WHERE
              TRUE
          ) AS l
        ) AS b
      ) AS u
    ) AS s
  ) AS s
  WHERE
    NOT TO_VARCHAR(GET(body, 'after')) IS NULL
  LIMIT 200
) AS s;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    field
  FROM (
    SELECT
      'name' AS field
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SAMPLE" AS s
    HAVING
      MAX(CASE WHEN CHARINDEX('"name":', s.row_text) > 0 THEN 1 ELSE 0 END) = 0
      AND (
        MAX(
          CASE
            WHEN REGEXP_LIKE(LOWER(s.row_text), '.*"(name|[a-z_]name|[a-z_]?ame|anme|n[a-z_]ame|n[a-z_]?me|nmae|na[a-z_]me|na[a-z_]?e|naem|nam[a-z_]e|nam[a-z_]?|name[a-z_])":.*')
            THEN 1
            ELSE 0
          END
        ) = 1
        OR NOT EXISTS(
          SELECT
            1
          FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SAMPLE"
          WHERE
            has_a_field
        )
      )
  ) AS f
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM (
        SELECT
          "F_NAME_82A353"
        FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
        WHERE
          NOT "F_NAME_82A353" IS NULL
        LIMIT 1
      ) AS seen
    )
  UNION ALL
  SELECT
    field
  FROM (
    SELECT
      'balance' AS field
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SAMPLE" AS s
    HAVING
      MAX(CASE WHEN CHARINDEX('"balance":', s.row_text) > 0 THEN 1 ELSE 0 END) = 0
      AND (
        MAX(
          CASE
            WHEN REGEXP_LIKE(LOWER(s.row_text), '.*"(balance|[a-z_]balance|[a-z_]?alance|ablance|b[a-z_]alance|b[a-z_]?lance|blaance|ba[a-z_]lance|ba[a-z_]?ance|baalnce|bal[a-z_]ance|bal[a-z_]?nce|balnace|bala[a-z_]nce|bala[a-z_]?ce|balacne|balan[a-z_]ce|balan[a-z_]?e|balanec|balanc[a-z_]e|balanc[a-z_]?|balance[a-z_])":.*')
            THEN 1
            ELSE 0
          END
        ) = 1
        OR NOT EXISTS(
          SELECT
            1
          FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SAMPLE"
          WHERE
            has_a_field
        )
      )
  ) AS f
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM (
        SELECT
          "F_BALANCE_5751E0"
        FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
        WHERE
          NOT "F_BALANCE_5751E0" IS NULL
        LIMIT 1
      ) AS seen
    )
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1; gives recut
SELECT
  CASE
    WHEN (
      :adopting > 0
    )
    OR EXISTS(
      SELECT
        1
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
      WHERE
        kind = 'waiting'
    )
    OR EXISTS(
      SELECT
        1
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ARRIVALS" AS j
      CROSS JOIN (
        SELECT
          MAX(source_time) AS source_time
        FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
        WHERE
          kind = 'initial'
      ) AS i
      WHERE
        (
          j.mark > 0
          OR j.op = 't'
          OR j.ends_by_tombstone
          OR (
            j.op = 'c'
            AND COALESCE(j."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
          )
        )
        OR j.source_time < i.source_time
    )
    THEN 1
    ELSE 0
  END;

-- when recut
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SIGNS" AS
SELECT
  CASE WHEN op = 't' THEN 'truncate' WHEN mark > 0 THEN 'snapshot' END AS kind,
  CASE WHEN op = 't' OR mark > 0 THEN log_position END AS log_position,
  CASE WHEN op = 't' THEN source_time END AS truncated_at,
  MIN(source_time) AS source_time,
  MIN(sent_time) AS sent_time,
  MAX(sent_time) AS last_sent_time,
  MIN(kafka_partition) AS kafka_partition,
  CASE WHEN MIN(kafka_partition) = MAX(kafka_partition) THEN MIN(kafka_offset) END AS kafka_offset,
  MIN(CASE WHEN op = 't' OR mark = 3 THEN row_id END) AS row_id,
  MIN(CASE WHEN op = 't' OR mark = 3 THEN loaded_at END) AS loaded_at,
  MAX(CASE WHEN mark = 2 THEN 1 ELSE 0 END) AS has_first,
  MAX(CASE WHEN ends_by_tombstone THEN 1 ELSE 0 END) AS has_bare_tombstones,
  MAX(
    CASE
      WHEN op <> 'c'
      THEN 0
      WHEN COALESCE(j."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
      THEN 1
      ELSE 0
    END
  ) AS has_moves
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS j
WHERE
  j.mark > 0
  OR j.op = 't'
  OR j.ends_by_tombstone
  OR (
    j.op = 'c'
    AND COALESCE(j."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
  )
GROUP BY
  1,
  2,
  3;

-- when recut
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_REPEATED" AS
SELECT
  s.*
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SIGNS" AS s
WHERE
  TRUE
  AND s.kind = 'snapshot'
  AND NOT s.row_id IS NULL
  AND s.source_time > (
    SELECT
      MIN(source_time)
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
    WHERE
      source_time < (
        SELECT
          MAX(source_time)
        FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SIGNS"
        WHERE
          kind = 'snapshot'
      )
      AND op IN ('c', 'u', 'r')
  );

-- when recut; gives repeated
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_REPEATED" AS gw_rows;

-- when recut
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_FOUND_CUTS" AS
SELECT
  CAST(CASE
    WHEN s.kind = 'truncate'
    THEN s.kind
    WHEN w.is_whole = 1
    THEN 'snapshot'
    WHEN w.is_whole = 0
    THEN 'waiting'
    ELSE 'initial'
  END AS VARCHAR) AS kind,
  s.source_time,
  s.log_position,
  s.sent_time,
  s.kafka_partition,
  s.kafka_offset,
  s.row_id,
  s.loaded_at
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SIGNS" AS s
LEFT JOIN (
  WITH snapshots AS (
    SELECT
      *
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_REPEATED" AS r
    WHERE
      CAST(:repeated AS BIGINT) > 0
  ), records AS (
    SELECT
      log_position,
      mark,
      source_time,
      sent_time,
      kafka_partition,
      kafka_offset
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
    WHERE
      CAST(:repeated AS BIGINT) > 0 AND NOT kafka_offset IS NULL
  ), runs AS (
    SELECT
      s.log_position,
      r.kafka_partition,
      COUNT(DISTINCT r.kafka_offset) AS row_count,
      MIN(r.kafka_offset) AS low,
      MAX(r.kafka_offset) AS high,
      MAX(r.sent_time) AS last_sent_time,
      MAX(CASE WHEN r.mark = 2 THEN 1 ELSE 0 END) AS has_first,
      MAX(CASE WHEN r.mark = 3 THEN 1 ELSE 0 END) AS has_last
    FROM snapshots AS s
    JOIN records AS r
      ON r.log_position = s.log_position AND r.mark > 0
    GROUP BY
      s.log_position,
      r.kafka_partition
  ), topics AS (
    /* when the topic that holds the snapshot began, if it was ever recreated */
    SELECT
      s.log_position,
      NULLIF(MAX(CASE WHEN r.kafka_offset = 0 THEN r.sent_time END), MIN(r.sent_time)) AS began
    FROM snapshots AS s
    JOIN records AS r
      ON r.kafka_partition = 0 AND r.sent_time <= s.last_sent_time
    GROUP BY
      s.log_position
  ), surroundings AS (
    SELECT
      s.log_position,
      r.kafka_partition,
      MAX(CASE WHEN r.kafka_offset = u.low - 1 THEN 1 ELSE 0 END) AS has_previous,
      MIN(
        CASE
          WHEN u.high IS NULL AND r.source_time > s.source_time
          THEN r.kafka_offset
          WHEN r.kafka_offset > u.high AND COALESCE(r.sent_time >= u.last_sent_time, TRUE)
          THEN r.kafka_offset
        END
      ) AS next_offset
    FROM snapshots AS s
    LEFT JOIN topics AS t
      ON t.log_position = s.log_position
    JOIN records AS r
      ON COALESCE(r.sent_time >= t.began, TRUE)
      OR (
        r.mark > 0 AND r.log_position = s.log_position
      )
    LEFT JOIN runs AS u
      ON u.log_position = s.log_position AND u.kafka_partition = r.kafka_partition
    GROUP BY
      s.log_position,
      r.kafka_partition
  ), partitions AS (
    SELECT
      p.log_position,
      p.has_previous,
      p.next_offset,
      u.row_count,
      u.low,
      u.high,
      u.has_first,
      u.has_last,
      COUNT(r.mark) AS rows_sent_since,
      COUNT(*) OVER (PARTITION BY p.log_position) AS partition_count
    FROM surroundings AS p
    LEFT JOIN runs AS u
      ON u.log_position = p.log_position AND u.kafka_partition = p.kafka_partition
    LEFT JOIN records AS r
      ON r.log_position = p.log_position
      AND r.mark > 0
      AND COALESCE(r.sent_time > u.last_sent_time, TRUE)
    GROUP BY
      p.log_position,
      p.kafka_partition,
      p.has_previous,
      p.next_offset,
      u.row_count,
      u.low,
      u.high,
      u.has_first,
      u.has_last
  ), verdicts AS (
    SELECT
      p.log_position,
      SUM(p.row_count) AS row_count,
      MAX(p.partition_count) AS partition_count,
      MIN(
        CASE
          WHEN p.row_count <> p.high - p.low + 1
          THEN 0
          WHEN p.has_first = 0 AND p.low > 0 AND p.has_previous = 0
          THEN 0
          WHEN p.has_last = 1 OR p.next_offset = COALESCE(p.high + 1, p.next_offset)
          THEN 1
          WHEN p.next_offset IS NULL
          AND p.rows_sent_since <= 20 * p.partition_count
          AND s.source_time < m.last_change_time
          THEN 1
          ELSE 0
        END
      ) AS is_whole
    FROM partitions AS p
    JOIN snapshots AS s
      ON s.log_position = p.log_position
    CROSS JOIN (
      SELECT
        MAX(source_time) AS last_change_time
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
      WHERE
        CAST(:repeated AS BIGINT) > 0 AND op IN ('c', 'u', 'd')
    ) AS m
    GROUP BY
      p.log_position
  )
  SELECT
    s.log_position,
    CASE
      WHEN v.row_count IS NULL
      THEN s.has_first
      WHEN s.has_first = 1 OR v.row_count = 1
      THEN v.is_whole
      ELSE 0
    END AS is_whole
  FROM snapshots AS s
  LEFT JOIN verdicts AS v
    ON v.log_position = s.log_position
) AS w
  ON s.kind = 'snapshot' AND w.log_position = s.log_position
WHERE
  NOT s.row_id IS NULL
UNION ALL
SELECT
  'moves',
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SIGNS"
WHERE
  has_moves = 1
UNION ALL
SELECT
  'tombstones',
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SIGNS"
WHERE
  has_bare_tombstones = 1;

-- when recut; gives cuts_changed
SELECT
  COUNT(*) + CASE WHEN :adopting > 0 THEN 1 ELSE 0 END
FROM (
  SELECT
    kind
  FROM (
    SELECT
      kind,
      source_time,
      row_id,
      0 AS side
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
    UNION ALL
    SELECT
      kind,
      source_time,
      row_id,
      1 AS side
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_FOUND_CUTS"
  ) AS sides
  WHERE
    kind IN ('truncate', 'snapshot', 'tombstones')
  GROUP BY
    kind,
    source_time,
    row_id
  HAVING
    MIN(side) = MAX(side)
) AS differences;

-- when recut
DELETE FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
WHERE
  TRUE;

-- when recut
INSERT INTO "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
SELECT
  *
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_FOUND_CUTS";

-- when adopting, changed_1; gives tombstones
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
WHERE
  kind IN ('tombstones');

-- when tombstones; must find nothing
SELECT
  *
FROM (
  SELECT
    row_id
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS j
  WHERE
    op = 'x' AND (
      j."KF_ID_A56145" IS NULL
    )
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1; gives moves
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
WHERE
  kind IN ('moves');

-- when adopting, changed_1; gives cutting
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
WHERE
  kind IN ('truncate', 'snapshot');

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS" AS
WITH moved AS (
  SELECT
    "KF_ID_A56145",
    source_time
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS j
  WHERE
    CAST(:moves AS BIGINT) > 0
    AND op = 'c'
    AND COALESCE(j."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
), touched AS (
  SELECT
    "KF_ID_A56145"
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ARRIVALS"
  UNION
  /* a row's earlier keys hold the values that its key changes left out */
  SELECT
    "KF_ID_A56145"
  FROM moved
  UNION
  SELECT
    "KF_ID_A56145"
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
  WHERE
    CAST(:moves AS BIGINT) > 0
    AND op = 'd'
    AND source_time IN (
      SELECT
        source_time
      FROM moved
    )
)
SELECT
  j."KF_ID_A56145",
  j."MARK",
  j."ENDS_BY_TOMBSTONE",
  j."SOURCE_TIME",
  j."LOG_POSITION",
  j."SENT_TIME",
  j."KAFKA_PARTITION",
  j."KAFKA_OFFSET",
  j."ROW_ID",
  j."LOADED_AT",
  j."OP",
  j."F_NAME_82A353",
  j."F_BALANCE_5751E0"
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1" AS j
JOIN touched AS t
  ON j."KF_ID_A56145" = t."KF_ID_A56145"
WHERE
  COALESCE(CAST(:cuts_changed AS BIGINT), 0) = 0
UNION ALL
SELECT
  "KF_ID_A56145",
  "MARK",
  "ENDS_BY_TOMBSTONE",
  "SOURCE_TIME",
  "LOG_POSITION",
  "SENT_TIME",
  "KAFKA_PARTITION",
  "KAFKA_OFFSET",
  "ROW_ID",
  "LOADED_AT",
  "OP",
  "F_NAME_82A353",
  "F_BALANCE_5751E0"
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1"
WHERE
  COALESCE(CAST(:cuts_changed AS BIGINT), 0) > 0;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_RETIRED" AS
WITH spans AS (
  SELECT
    "KF_ID_A56145",
    MIN(source_time) AS first_time,
    MAX(source_time) AS last_time,
    MIN(log_position) AS first_position,
    MAX(log_position) AS last_position
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS"
  WHERE
    CAST(:cutting AS BIGINT) > 0 AND op IN ('c', 'u', 'r')
  GROUP BY
    "KF_ID_A56145"
), bounds AS (
  /* a key whose events all precede an earlier truncate needs no further end */
  SELECT
    c.*,
    MAX(CASE WHEN kind = 'truncate' THEN source_time END) OVER (
      ORDER BY source_time NULLS FIRST, log_position NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS emptied_time,
    MAX(CASE WHEN kind = 'truncate' THEN log_position END) OVER (
      ORDER BY source_time NULLS FIRST, log_position NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS emptied_position
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1" AS c
  WHERE
    kind IN ('truncate', 'snapshot')
)
SELECT
  s."KF_ID_A56145",
  CASE WHEN c.kind = 'snapshot' THEN 1 ELSE 0 END AS mark,
  c.source_time,
  c.log_position,
  c.sent_time,
  c.kafka_partition,
  c.kafka_offset,
  c.row_id,
  c.loaded_at
FROM spans AS s
JOIN bounds AS c
  ON (
    s.first_time <= c.source_time OR s.first_position <= c.log_position
  )
  AND (
    c.emptied_time IS NULL
    OR s.last_time >= c.emptied_time
    OR s.last_position >= c.emptied_position
  )
WHERE
  NOT EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS" AS e
    WHERE
      CAST(:cutting AS BIGINT) > 0
      AND (
        e."KF_ID_A56145" = s."KF_ID_A56145"
      )
      AND e.mark > 0
      AND e.log_position = c.log_position
  )
UNION ALL
SELECT
  "KF_ID_A56145",
  0,
  source_time,
  log_position,
  sent_time,
  kafka_partition,
  kafka_offset,
  row_id,
  loaded_at
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS"
WHERE
  CAST(:tombstones AS BIGINT) > 0
  AND op = 'x'
  AND EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1"
    WHERE
      kind = 'tombstones'
  );

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ENDS" AS
SELECT
  "KF_ID_A56145",
  op = 'd' AS is_delete,
  MAX(source_time) AS source_time,
  MAX(sent_time + CASE WHEN op = 'r' THEN 0 ELSE 1 END) AS sent_time, /* a change that was sent in the same millisecond as a snapshot row may have followed it */
  CASE WHEN COUNT(log_position) = COUNT(*) THEN MAX(log_position) END AS log_position
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS"
WHERE
  op IN ('u', 'c', 'd', 'r')
GROUP BY
  "KF_ID_A56145",
  op = 'd';

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST" AS
SELECT
  n."KF_ID_A56145",
  n.is_delete,
  n.source_time,
  n.log_position,
  n.sent_time,
  e.op,
  e.row_id,
  e.loaded_at,
  e."F_NAME_82A353",
  e."F_BALANCE_5751E0",
  CASE
    WHEN (
      e.op = 'r' AND e.sent_time < n.sent_time
    )
    OR COALESCE(e."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
    THEN 1
    ELSE 0
  END AS is_doubtful
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ENDS" AS n
JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS" AS e
  ON (
    e."KF_ID_A56145" = n."KF_ID_A56145"
  ) AND e.log_position = n.log_position
WHERE
  CASE
    WHEN e.source_time = n.source_time
    THEN (
      e.op = 'd'
    ) = n.is_delete
    ELSE FALSE
  END;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_DOUBTFUL" AS
SELECT
  "KF_ID_A56145"
FROM (
  SELECT
    "KF_ID_A56145"
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST"
  GROUP BY
    "KF_ID_A56145"
  HAVING
    MAX(is_doubtful) = 1
    OR SUM(CASE WHEN is_delete THEN 0 ELSE 1 END) <> 1
    OR COUNT(*) > 2
  UNION
  SELECT
    w."KF_ID_A56145"
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST" AS w
  JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST" AS d
    ON (
      d."KF_ID_A56145" = w."KF_ID_A56145"
    ) AND d.is_delete AND NOT w.is_delete
  WHERE
    NOT (
      (
        d.source_time >= w.source_time AND d.log_position > w.log_position
      )
      OR (
        d.source_time <= w.source_time
        AND d.log_position < w.log_position
        AND (
          w.op <> 'r' OR COALESCE(d.sent_time < w.sent_time, TRUE)
        )
      )
    )
  UNION
  SELECT
    "KF_ID_A56145"
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ENDS" AS w
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST" AS d
      WHERE
        (
          d."KF_ID_A56145" = w."KF_ID_A56145"
        ) AND d.is_delete = w.is_delete
    )
) AS f
UNION
SELECT
  "KF_ID_A56145"
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_RETIRED"
UNION
/* any deleted key may be where a key change left its values */
SELECT
  "KF_ID_A56145"
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS"
WHERE
  CAST(:moves AS BIGINT) > 0
  AND source_time IN (
    SELECT
      source_time
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS" AS e
    WHERE
      CAST(:moves AS BIGINT) > 0
      AND op = 'c'
      AND COALESCE(e."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
  )
  AND op IN ('c', 'd');

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ORDERED" AS
WITH known AS (
  SELECT
    "KF_ID_A56145",
    op,
    FALSE AS is_inferred,
    mark,
    source_time,
    log_position,
    sent_time,
    kafka_partition,
    kafka_offset,
    row_id,
    loaded_at,
    "F_NAME_82A353",
    "F_BALANCE_5751E0"
  FROM (
    SELECT
      e.*
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS" AS e
    JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_DOUBTFUL" AS k
      ON e."KF_ID_A56145" = k."KF_ID_A56145"
  ) AS e
  WHERE
    op IN ('c', 'u', 'd', 'r')
  UNION ALL
  SELECT
    "KF_ID_A56145",
    'd',
    TRUE,
    mark,
    source_time,
    log_position,
    sent_time,
    kafka_partition,
    kafka_offset,
    row_id,
    loaded_at,
    CAST(NULL AS VARCHAR),
    CAST(NULL AS VARCHAR)
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_RETIRED" AS r
), copies AS (
  /* a redelivery has the position of its original; with no position, only its offset tells a copy */
  SELECT
    k.*,
    ROW_NUMBER() OVER (
      PARTITION BY "KF_ID_A56145", op, is_inferred, log_position, CASE WHEN op = 'r' AND mark = 0 THEN source_time END, CASE WHEN log_position IS NULL THEN kafka_partition END, CASE WHEN log_position IS NULL THEN sent_time END, CASE WHEN log_position IS NULL THEN COALESCE(kafka_offset, -1 - row_id) END
      ORDER BY kafka_offset IS NULL NULLS FIRST, sent_time NULLS FIRST, kafka_offset NULLS FIRST, loaded_at NULLS FIRST, row_id NULLS FIRST
    ) AS copy_number
  FROM known AS k
), clocked AS (
  SELECT
    c.*,
    ROW_NUMBER() OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY source_time NULLS FIRST, log_position NULLS FIRST, sent_time NULLS FIRST, kafka_offset NULLS FIRST, row_id NULLS FIRST, op DESC NULLS LAST
    ) AS tick
  FROM copies AS c
  WHERE
    copy_number = 1
), compared AS (
  SELECT
    c.*,
    MAX(log_position) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY tick NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS position_before,
    MIN(log_position) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY tick DESC NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS position_after,
    MAX(sent_time) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY tick NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS sent_before,
    MIN(sent_time) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY tick DESC NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS sent_after,
    MIN(CASE WHEN op = 'r' OR mark > 0 THEN sent_time END) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY tick DESC NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS snapshot_sent_after,
    LAG(mark) OVER (PARTITION BY "KF_ID_A56145" ORDER BY tick NULLS FIRST) AS previous_mark,
    MAX(CASE WHEN log_position IS NULL AND mark >= 0 THEN 1 ELSE 0 END) OVER (PARTITION BY "KF_ID_A56145") AS lacks_position
  FROM clocked AS c
), blocks AS (
  /* a block begins where all before it is beyond dispute earlier than all the rest */
  SELECT
    c.*,
    SUM(
      CASE
        WHEN mark < 0 OR previous_mark < 0
        THEN 1
        WHEN snapshot_sent_after <= sent_before
        THEN 0
        WHEN mark > 0 AND sent_before < sent_after
        THEN 1
        WHEN position_before >= position_after
        THEN 0
        WHEN lacks_position = 0 OR sent_before < sent_after
        THEN 1
        ELSE 0
      END
    ) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY tick NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS block
  FROM compared AS c
), usable AS (
  SELECT
    b.*,
    CASE
      WHEN MIN(COALESCE(kafka_partition, -1)) OVER (PARTITION BY "KF_ID_A56145", block) = MAX(kafka_partition) OVER (PARTITION BY "KF_ID_A56145", block)
      AND MIN(COALESCE(kafka_offset, -1)) OVER (PARTITION BY "KF_ID_A56145", block) >= 0
      THEN kafka_offset
    END AS comparable_offset
  FROM blocks AS b
), placed AS (
  SELECT
    "KF_ID_A56145",
    op,
    is_inferred,
    mark,
    source_time,
    log_position,
    row_id,
    loaded_at,
    "F_NAME_82A353",
    "F_BALANCE_5751E0",
    ROW_NUMBER() OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY block NULLS FIRST, comparable_offset NULLS FIRST, sent_time NULLS FIRST, tick NULLS FIRST
    ) AS place,
    LAG(op) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY block NULLS FIRST, comparable_offset NULLS FIRST, sent_time NULLS FIRST, tick NULLS FIRST
    ) AS previous_op,
    LAG(mark) OVER (
      PARTITION BY "KF_ID_A56145"
      ORDER BY block NULLS FIRST, comparable_offset NULLS FIRST, sent_time NULLS FIRST, tick NULLS FIRST
    ) AS previous_mark
  FROM usable
)
SELECT
  "KF_ID_A56145",
  op,
  is_inferred,
  source_time,
  log_position,
  row_id,
  loaded_at,
  "F_NAME_82A353",
  "F_BALANCE_5751E0",
  place,
  SUM(
    CASE
      WHEN op <> 'd'
      AND (
        previous_op = 'd' OR (
          op = 'c' AND previous_mark >= 0
        )
      )
      THEN 1
      ELSE 0
    END
  ) OVER (
    PARTITION BY "KF_ID_A56145"
    ORDER BY place NULLS FIRST
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ) AS life, /* a life runs from an insert to a delete */
  LEAD(place) OVER (PARTITION BY "KF_ID_A56145" ORDER BY place NULLS FIRST) IS NULL AS is_last
FROM placed
WHERE
  NOT is_inferred OR previous_op <> 'd';

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS
WITH halves AS (
  SELECT
    "KF_ID_A56145",
    life,
    op,
    source_time,
    log_position AS statement
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ORDERED" AS o
  WHERE
    CAST(:moves AS BIGINT) > 0
    AND NOT is_inferred
    AND (
      op = 'd'
      OR (
        op = 'c'
        AND COALESCE(o."F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
      )
    )
), pairs AS (
  SELECT
    source_time,
    statement
  FROM halves
  GROUP BY
    source_time,
    statement
  HAVING
    COUNT(*) = 2 AND MIN(op) <> MAX(op)
)
SELECT
  h.*,
  CAST(DENSE_RANK() OVER (ORDER BY h."KF_ID_A56145" NULLS FIRST, h.life NULLS FIRST) AS BIGINT) AS life_id
FROM halves AS h
JOIN pairs AS p
  ON p.source_time = h.source_time AND p.statement = h.statement;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SETTLED" AS
SELECT
  *
FROM (
  SELECT
    "KF_ID_A56145",
    op,
    source_time,
    log_position,
    row_id,
    loaded_at,
    place,
    is_last,
    CASE
      WHEN "CARRIED_0" <> 'n'
      THEN SUBSTRING("CARRIED_0", 2)
      WHEN "CARRIED_0" IS NULL
      AND NOT COALESCE("F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
      THEN "F_NAME_82A353"
    END AS "F_NAME_82A353",
    CASE
      WHEN "CARRIED_1" <> 'n'
      THEN SUBSTRING("CARRIED_1", 2)
      WHEN "CARRIED_1" IS NULL AND NOT FALSE
      THEN "F_BALANCE_5751E0"
    END AS "F_BALANCE_5751E0"
  FROM (
    SELECT
      o.*,
      LAST_VALUE(
        CASE
          WHEN o.op <> 'd'
          AND NOT COALESCE("F_NAME_82A353" IN ('__debezium_unavailable_value'), FALSE)
          THEN COALESCE('v' || "F_NAME_82A353", 'n')
        END
      ) IGNORE NULLS OVER (
        PARTITION BY f.root, CASE WHEN f.root IS NULL THEN o."KF_ID_A56145" END, CASE WHEN f.root IS NULL THEN o.life END
        ORDER BY CAST(COALESCE(f.depth, 0) AS BIGINT) * 10000000000 + o.place NULLS FIRST
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      ) AS "CARRIED_0",
      LAST_VALUE(
        CASE
          WHEN o.op <> 'd' AND NOT FALSE
          THEN COALESCE('v' || "F_BALANCE_5751E0", 'n')
        END
      ) IGNORE NULLS OVER (
        PARTITION BY f.root, CASE WHEN f.root IS NULL THEN o."KF_ID_A56145" END, CASE WHEN f.root IS NULL THEN o.life END
        ORDER BY CAST(COALESCE(f.depth, 0) AS BIGINT) * 10000000000 + o.place NULLS FIRST
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      ) AS "CARRIED_1"
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ORDERED" AS o
    LEFT JOIN (
      SELECT DISTINCT
        l."KF_ID_A56145",
        l.life,
        COALESCE(r.root, l.life_id) AS root,
        COALESCE(r.depth, 0) AS depth
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS l
      LEFT JOIN (
        WITH RECURSIVE gw_walk(child, root, depth) AS (
          SELECT
            e.child,
            e.parent,
            1
          FROM (
            SELECT
              c.life_id AS child,
              d.life_id AS parent
            FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS c
            JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS d
              ON d.op = 'd' AND d.source_time = c.source_time AND d.statement = c.statement
            WHERE
              c.op = 'c'
          ) AS e
          WHERE
            NOT EXISTS(
              SELECT
                1
              FROM (
                SELECT
                  c.life_id AS child,
                  d.life_id AS parent
                FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS c
                JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS d
                  ON d.op = 'd' AND d.source_time = c.source_time AND d.statement = c.statement
                WHERE
                  c.op = 'c'
              ) AS up
              WHERE
                up.child = e.parent
            )
          UNION ALL
          SELECT
            e.child,
            w.root,
            w.depth + 1
          FROM (
            SELECT
              c.life_id AS child,
              d.life_id AS parent
            FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS c
            JOIN "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES" AS d
              ON d.op = 'd' AND d.source_time = c.source_time AND d.statement = c.statement
            WHERE
              c.op = 'c'
          ) AS e
          JOIN gw_walk AS w
            ON w.child = e.parent
        )
        SELECT
          child,
          root,
          depth
        FROM gw_walk
      ) AS r
        ON r.child = l.life_id
    ) AS f
      ON (
        f."KF_ID_A56145" = o."KF_ID_A56145"
      ) AND f.life = o.life
  ) AS c
) AS c
WHERE
  is_last;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ROWS" AS
SELECT
  s."KF_ID_A56145" AS "ID",
  CASE
    WHEN LEFT(s."F_NAME_82A353", 21) = '__groundwork_stored__'
    THEN CAST(SUBSTRING(s."F_NAME_82A353", 21 + 1) AS VARCHAR)
    ELSE s."F_NAME_82A353"
  END AS "NAME",
  CASE
    WHEN LEFT(s."F_BALANCE_5751E0", 21) = '__groundwork_stored__'
    THEN CAST(SUBSTRING(s."F_BALANCE_5751E0", 21 + 1) AS DECIMAL(12, 2))
    ELSE CASE WHEN REGEXP_LIKE(s."F_BALANCE_5751E0", '[A-Za-z/]([A-Za-z0-9+/]==|[A-Za-z0-9+/][A-Za-z0-9+/]=|[A-Za-z0-9+/][A-Za-z0-9+/][A-Za-z0-9+/]|[A-Za-z0-9+/]{5}==|[A-Za-z0-9+/]{6}=)(@2)?') THEN CAST(CAST(TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN s."F_BALANCE_5751E0" ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) END)) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN s."F_BALANCE_5751E0" ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) END)), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN s."F_BALANCE_5751E0" ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) END)), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) AS BIGINT) * 0.01 AS DECIMAL(12, 2)) ELSE CASE WHEN REGEXP_LIKE(s."F_BALANCE_5751E0", '-?[0-9]{1,10}[.][0-9]{1,2}(@n)?') THEN CAST(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN s."F_BALANCE_5751E0" ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) END AS DECIMAL(12, 2)) ELSE CAST(CASE WHEN NOT SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) IS NULL THEN COALESCE(CASE WHEN TRIM(RIGHT(TRANSLATE(SPLIT_PART(UPPER(CASE WHEN LEFT(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 1) = '{' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'scale')) AS INT) AS VARCHAR) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END = 'n' OR SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) = 'NAN' THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END <> '' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END AS INT) AS VARCHAR) ELSE CASE WHEN CHARINDEX('.', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR CHARINDEX('-', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR LENGTH(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) % 4 <> 0 THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) ELSE TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(2 AS INT) AS VARCHAR) END END), 'E', 1), '-.', ''), GREATEST((LENGTH(SPLIT_PART(SPLIT_PART(UPPER(CASE WHEN LEFT(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 1) = '{' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'scale')) AS INT) AS VARCHAR) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END = 'n' OR SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) = 'NAN' THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END <> '' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END AS INT) AS VARCHAR) ELSE CASE WHEN CHARINDEX('.', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR CHARINDEX('-', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR LENGTH(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) % 4 <> 0 THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) ELSE TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(2 AS INT) AS VARCHAR) END END), 'E', 1), '.', 2)) - COALESCE(TRY_TO_NUMBER(SPLIT_PART(UPPER(CASE WHEN LEFT(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 1) = '{' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'scale')) AS INT) AS VARCHAR) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END = 'n' OR SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) = 'NAN' THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END <> '' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END AS INT) AS VARCHAR) ELSE CASE WHEN CHARINDEX('.', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR CHARINDEX('-', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR LENGTH(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) % 4 <> 0 THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) ELSE TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(2 AS INT) AS VARCHAR) END END), 'E', 2)), 0)) - 2, 0)), '0') = '' THEN TRY_CAST(CASE WHEN LEFT(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 1) = '{' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'value')))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(TO_VARCHAR(GET(PARSE_JSON(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 'd'), 'scale')) AS INT) AS VARCHAR) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END = 'n' OR SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) = 'NAN' THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) WHEN CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END <> '' THEN TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(CASE WHEN CHARINDEX('@', s."F_BALANCE_5751E0") = 0 THEN '' ELSE SPLIT_PART(s."F_BALANCE_5751E0", '@', 2) END AS INT) AS VARCHAR) ELSE CASE WHEN CHARINDEX('.', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR CHARINDEX('-', SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) > 0 OR LENGTH(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1)) % 4 <> 0 THEN SPLIT_PART(s."F_BALANCE_5751E0", '@', 1) ELSE TO_VARCHAR(CASE WHEN HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))) < '8' THEN TRY_TO_NUMBER(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') ELSE -1 - TRY_TO_NUMBER(TRANSLATE(HEX_ENCODE(TRY_BASE64_DECODE_BINARY(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1))), '0123456789ABCDEF', 'FEDCBA9876543210'), 'XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX') END) || 'e' || CAST(-CAST(2 AS INT) AS VARCHAR) END END AS NUMBER(12, 2)) END, CAST(TO_VARIANT(TO_BOOLEAN(('Cannot decode the field \'balance\' as numeric(12,2): it holds ' || COALESCE('\'' || LEFT(SPLIT_PART(s."F_BALANCE_5751E0", '@', 1), 80) || '\'', 'NULL') || ' in the event of \'EVENTS\' with rolling_row_id ' || COALESCE(CAST(s.written_by AS VARCHAR), '?') || '. Correct the type in the model, or the event in the landing table.'))) AS DECIMAL(12, 2))) END AS DECIMAL(12, 2)) END END
  END AS "BALANCE",
  s.is_delete AS "IS_DELETED",
  CASE
    WHEN s.is_delete
    THEN TO_TIMESTAMP_NTZ(CAST((s.source_time - s.source_time % 1000) AS BIGINT), 6)
  END AS "DELETED_AT",
  s.loaded_at AS "SNOWPIPE_LOADED_AT",
  s.row_id AS "ROLLING_ROW_ID"
FROM (
  SELECT
    w."KF_ID_A56145",
    NOT d.row_id IS NULL AS is_delete,
    d.source_time,
    COALESCE(d.loaded_at, w.loaded_at) AS loaded_at,
    COALESCE(d.row_id, w.row_id) AS row_id,
    w.row_id AS written_by,
    w."F_NAME_82A353",
    w."F_BALANCE_5751E0"
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST" AS w
  LEFT JOIN (
    SELECT
      *
    FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST"
    WHERE
      is_delete
  ) AS d
    ON (
      d."KF_ID_A56145" = w."KF_ID_A56145"
    ) AND d.log_position > w.log_position
  WHERE
    NOT w.is_delete
    AND NOT EXISTS(
      SELECT
        1
      FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_DOUBTFUL" AS k
      WHERE
        k."KF_ID_A56145" = w."KF_ID_A56145"
    )
  UNION ALL
  SELECT
    "KF_ID_A56145",
    op = 'd',
    source_time,
    loaded_at,
    row_id,
    row_id,
    "F_NAME_82A353",
    "F_BALANCE_5751E0"
  FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SETTLED" AS c
) AS s;

-- unless adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ROWS" AS
SELECT
  "ID",
  "NAME",
  "BALANCE",
  "IS_DELETED",
  "DELETED_AT",
  "SNOWPIPE_LOADED_AT",
  "ROLLING_ROW_ID"
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS"
WHERE
  1 = 0;

-- the model's SELECT; unique_key=['"ID"']
SELECT * FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ROWS";

-- when adopting, changed_1; gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(SUM(MOD(HASH("ROLLING_ROW_ID"), 2147483648)), 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS";

-- when adopting, changed_1; gives witness_1, rows_1, checksum_1
SELECT
  1 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_JOURNAL_V1";

-- when adopting, changed_1; gives witness_2, rows_2, checksum_2
SELECT
  2 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_CUTS_V1";

-- when adopting, changed_1
INSERT OVERWRITE INTO "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_LEDGER"
SELECT
  1,
  14903515764787511,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  14903515764787511,
  0,
  :witness_1,
  :rows_1,
  :checksum_1,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  14903515764787511,
  0,
  :witness_2,
  :rows_2,
  :checksum_2,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  14903515764787511,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_CENSUS_1"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_CENSUS_1";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ARRIVALS";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SAMPLE";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SIGNS";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_REPEATED";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_FOUND_CUTS";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_EVENTS";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_RETIRED";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ENDS";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LATEST";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_DOUBTFUL";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ORDERED";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_LIVES";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_SETTLED";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."CUSTOMERS__GW_W_ROWS";
