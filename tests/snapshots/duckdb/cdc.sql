-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== customers: later run ====

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."customers__gw_journal_v1" AS
SELECT * FROM (
SELECT
  CASE
    WHEN NOT t."kf_id_a56145" IS NULL
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN regexp_full_match(t."kf_id_a56145", '-?[0-9]+') THEN TRY_CAST(t."kf_id_a56145" AS BIGINT) END, CAST(error(('Cannot decode the field ''id'' as bigint: it holds ' || COALESCE('''' || LEFT(t."kf_id_a56145", 80) || '''', 'NULL') || ' in the event of ''events'' with rolling_row_id ' || COALESCE(CAST(t.row_id AS TEXT), '?') || '. Correct the type in the model, or the event in the landing table.')) AS BIGINT)) END AS BIGINT)
    WHEN NOT op IN ('c', 'u', 'd', 'r')
    THEN NULL
    WHEN CAST(error(('The key field ''id'' is missing or NULL in the event of ''events'' with rolling_row_id ' || CAST(t.row_id AS TEXT) || '. Give ''pk_fields'' as the events spell them, letter case included. Remove a record that is no change of a row, such as a heartbeat or JSON that was stored as a string.')) AS BOOLEAN)
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN regexp_full_match(t."kf_id_a56145", '-?[0-9]+') THEN TRY_CAST(t."kf_id_a56145" AS BIGINT) END, CAST(error(('Cannot decode the field ''id'' as bigint: it holds ' || COALESCE('''' || LEFT(t."kf_id_a56145", 80) || '''', 'NULL') || ' in the event of ''events'' with rolling_row_id ' || COALESCE(CAST(t.row_id AS TEXT), '?') || '. Correct the type in the model, or the event in the landing table.')) AS BIGINT)) END AS BIGINT)
  END AS "kf_id_a56145",
  t."mark",
  t."ends_by_tombstone",
  t."source_time",
  t."log_position",
  t."sent_time",
  t."kafka_partition",
  t."kafka_offset",
  t."row_id",
  t."loaded_at",
  CASE
    WHEN op = 'u'
    THEN op
    WHEN op IN ('c', 'd', 'r')
    THEN op
    WHEN op IN ('t', 'x', 'm')
    THEN op
    ELSE CAST(error(('The ''op'' of the event of ''events'' with rolling_row_id ' || CAST(t.row_id AS TEXT) || ' is none that Debezium sends. Remove it from the landing table.')) AS TEXT)
  END AS op,
  t."f_name_82a353",
  t."f_balance_5751e0"
FROM (
  SELECT
    COALESCE(
      text_6,
      CASE
        WHEN op = 'd'
        THEN text_7
        WHEN op = 'x'
        THEN COALESCE(
          json_extract_string(metadata, '$.key.id'),
          json_extract_string(metadata, '$.key.payload.id')
        )
      END
    ) AS "kf_id_a56145",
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
      epoch_us(CAST(loaded_at AS TIMESTAMP))
    ) AS source_time,
    CASE
      WHEN NOT text_5 IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(json_extract_string(body, '$.source.sequence'), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN NOT json_extract_string(body, '$.source.connector') IN ('mysql', 'sqlserver', 'oracle')
      OR json_extract_string(body, '$.source.connector') IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(json_extract_string(body, '$.source.sequence'), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN CAST(error(('The source_engine is ''postgresql'', but the event of ''events'' with rolling_row_id ' || CAST(row_id AS TEXT) || ' comes from the connector ''' || json_extract_string(body, '$.source.connector') || '''. Give that as source_engine.')) AS BOOLEAN)
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(json_extract_string(body, '$.source.sequence'), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
    END AS log_position,
    CAST(COALESCE(create_ms, text_3) AS BIGINT) AS sent_time,
    CASE WHEN NOT offset_text IS NULL THEN COALESCE(CAST(partition_text AS INT), 0) END AS kafka_partition,
    CAST(offset_text AS BIGINT) AS kafka_offset,
    row_id,
    loaded_at,
    text_8 AS "f_name_82a353",
    CASE
      WHEN described IS NULL
      AND NOT CASE
        WHEN ASCII(text_9) BETWEEN 48 AND 57
        THEN LENGTH(text_9) % 4 = 0 AND STRPOS(text_9, '.') = 0
        ELSE FALSE
      END
      THEN text_9
      WHEN FALSE
      THEN text_9
      ELSE COALESCE(
        text_9 || '@' || CASE
          WHEN COALESCE((json_type(body, '$.after.balance') IN ('BIGINT', 'UBIGINT', 'DOUBLE')), FALSE)
          OR COALESCE((json_type(body, '$.before.balance') IN ('BIGINT', 'UBIGINT', 'DOUBLE')), FALSE)
          THEN 'n'
          WHEN described IS NULL
          THEN NULL
          WHEN json_extract_string(list_extract(json_extract(described, '$[*]'), list_position(json_extract_string(described, '$[*].field'), 'balance')), '$.type') = 'bytes'
          THEN json_extract_string(list_extract(json_extract(described, '$[*]'), list_position(json_extract_string(described, '$[*].field'), 'balance')), '$.parameters.scale')
          ELSE 'n'
        END,
        text_9
      )
    END AS "f_balance_5751e0"
  FROM (
    SELECT
      r.*,
      "metadata_parts"[1] AS "partition_text",
      "metadata_parts"[2] AS "offset_text",
      "metadata_parts"[3] AS "create_ms"
    FROM (
      SELECT
        r.*,
        json_extract_string(metadata, ['$.partition', '$.offset', '$.CreateTime']) AS "metadata_parts"
      FROM (
        SELECT
          r.*,
          "body_parts"[1] AS "op",
          "body_parts"[2] AS "text_1",
          "body_parts"[3] AS "text_2",
          "body_parts"[4] AS "text_3",
          "body_parts"[5] AS "text_4",
          "body_parts"[6] AS "text_5",
          "body_parts"[7] AS "text_6",
          "body_parts"[8] AS "text_7",
          "body_parts"[9] AS "text_8",
          "body_parts"[10] AS "text_9"
        FROM (
          SELECT
            r.*,
            json_extract_string(body, ['$.op', '$.source.ts_us', '$.source.ts_ms', '$.ts_ms', '$.source.snapshot', '$.source.lsn', '$.after.id', '$.before.id', '$.after.name', '$.after.balance']) AS "body_parts"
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
                THEN json_object('op', 'x')
                ELSE json_object('after', content, 'source', json_object('ts_ms', json_extract_string(content, '$.__source_ts_ms'), 'ts_us', json_extract_string(content, '$.__source_ts_us'), 'snapshot', COALESCE(json_extract_string(content, '$.__snapshot'), json_extract_string(content, '$.__source_snapshot')), 'lsn', COALESCE(json_extract_string(content, '$.__lsn'), json_extract_string(content, '$.__source_lsn')), 'sequence', COALESCE(json_extract_string(content, '$.__sequence'), json_extract_string(content, '$.__source_sequence'))), 'op', CASE WHEN LOWER(json_extract_string(content, '$.__deleted')) = 'true' THEN 'd' ELSE COALESCE(json_extract_string(content, '$.__op'), 'u') END, 'ts_ms', json_extract_string(content, '$.__ts_ms'))
              END AS body,
              CASE
                WHEN is_bare
                THEN NULL
                WHEN is_wrapped
                THEN json_extract(document, '/schema/fields/0/fields')
                ELSE json_extract(document, '$.schema.fields')
              END AS described,
              CASE
                WHEN is_bare OR is_wrapped OR is_empty
                THEN FALSE
                ELSE json_extract_string(content, '$.__deleted') IS NULL
              END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
            FROM (
              SELECT
                u.*,
                CASE
                  WHEN NOT is_bare
                  THEN CASE WHEN starts_with(content, '{"before":') THEN TRUE WHEN starts_with(content, '{"schema":{') THEN FALSE ELSE (NOT json_extract_string(content, '$.op') IS NULL AND NOT json_extract_string(content, '$.source.ts_ms') IS NULL) END
                END AS is_wrapped,
                CASE
                  WHEN NOT is_bare
                  THEN COALESCE(json_extract_string(content, '$'), '{}') = '{}'
                END AS is_empty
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
                    WHEN json_extract(document, '$.payload') IS NULL
                    OR json_extract(document, '$.schema') IS NULL
                    THEN document
                    WHEN NOT json_extract_string(document, '$.id') IS NULL
                    THEN document
                    ELSE json_extract(document, '$.payload')
                  END AS content
                FROM (
                  SELECT
                    row_id,
                    loaded_at,
                    metadata,
                    document AS document,
                    COALESCE(
                      CASE WHEN starts_with(document, '{"before":') THEN TRUE WHEN starts_with(document, '{"schema":{') THEN FALSE ELSE (NOT json_extract_string(document, '$.op') IS NULL AND NOT json_extract_string(document, '$.source.ts_ms') IS NULL) END,
                      FALSE
                    ) AS is_bare
                  FROM (
                    SELECT
                      l."rolling_row_id" AS row_id,
                      l."snowpipe_loaded_at" AS loaded_at,
                      CAST(NULLIF(l."record_content", '') AS JSON) AS document,
                      CAST(NULLIF(l."record_metadata", '') AS JSON) AS metadata
                    FROM "groundwork"."raw"."events" AS l
                    WHERE
                      TRUE
                  ) AS l
                ) AS b
              ) AS u
            ) AS s
          ) AS r
        ) AS r
      ) AS r
    ) AS r
  ) AS p
) AS t
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."customers__gw_cuts_v1" AS
SELECT * FROM (
SELECT
  CAST('' AS TEXT) AS kind,
  source_time,
  log_position,
  sent_time,
  kafka_partition,
  kafka_offset,
  row_id,
  loaded_at
FROM "groundwork"."analytics"."customers__gw_journal_v1"
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."customers__gw_ledger" AS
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
  FROM "groundwork"."analytics"."customers__gw_ledger"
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
        COALESCE(SUM(CAST(hash(hash(0, "rolling_row_id")) >> 33 AS INTEGER)), 0) AS checksum
      FROM "groundwork"."analytics"."customers"
      UNION ALL
      SELECT
        1 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "groundwork"."analytics"."customers__gw_journal_v1"
      UNION ALL
      SELECT
        2 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "groundwork"."analytics"."customers__gw_cuts_v1"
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
    newest < epoch_us(CURRENT_TIMESTAMP) + 86400000000
  UNION ALL
  SELECT
    0,
    0
) AS e;

CREATE OR REPLACE TEMPORARY TABLE "gw_census_1" AS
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
    epoch_us(MIN(r.moment)) AS oldest,
    epoch_us(MAX(r.moment)) AS newest
  FROM (
    SELECT
      epoch_us("snowpipe_loaded_at") - (
        epoch_us("snowpipe_loaded_at") % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "snowpipe_loaded_at" > make_timestamp(CAST(:mark_1 AS BIGINT))
        THEN 1
        ELSE 0
      END AS is_new,
      "snowpipe_loaded_at" AS moment,
      CAST(hash(hash(0, "rolling_row_id", "snowpipe_loaded_at")) >> 33 AS INTEGER) AS checksum
    FROM "groundwork"."raw"."events"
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
  FROM "gw_census_1"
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
  LEFT JOIN "groundwork"."analytics"."customers__gw_ledger" AS l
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
  LISTAGG(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS TEXT) END, ',')
FROM (
  SELECT
    c.*,
    ROW_NUMBER() OVER (PARTITION BY is_late ORDER BY stretch NULLS FIRST) AS place
  FROM changed AS c
) AS placed;

-- when undated_1; must find nothing
SELECT
  "rolling_row_id",
  "snowpipe_loaded_at"
FROM "groundwork"."raw"."events"
WHERE
  "snowpipe_loaded_at" IS NULL
LIMIT 6;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_arrivals" AS
SELECT
  CASE
    WHEN NOT t."kf_id_a56145" IS NULL
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN regexp_full_match(t."kf_id_a56145", '-?[0-9]+') THEN TRY_CAST(t."kf_id_a56145" AS BIGINT) END, CAST(error(('Cannot decode the field ''id'' as bigint: it holds ' || COALESCE('''' || LEFT(t."kf_id_a56145", 80) || '''', 'NULL') || ' in the event of ''events'' with rolling_row_id ' || COALESCE(CAST(t.row_id AS TEXT), '?') || '. Correct the type in the model, or the event in the landing table.')) AS BIGINT)) END AS BIGINT)
    WHEN NOT op IN ('c', 'u', 'd', 'r')
    THEN NULL
    WHEN CAST(error(('The key field ''id'' is missing or NULL in the event of ''events'' with rolling_row_id ' || CAST(t.row_id AS TEXT) || '. Give ''pk_fields'' as the events spell them, letter case included. Remove a record that is no change of a row, such as a heartbeat or JSON that was stored as a string.')) AS BOOLEAN)
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN regexp_full_match(t."kf_id_a56145", '-?[0-9]+') THEN TRY_CAST(t."kf_id_a56145" AS BIGINT) END, CAST(error(('Cannot decode the field ''id'' as bigint: it holds ' || COALESCE('''' || LEFT(t."kf_id_a56145", 80) || '''', 'NULL') || ' in the event of ''events'' with rolling_row_id ' || COALESCE(CAST(t.row_id AS TEXT), '?') || '. Correct the type in the model, or the event in the landing table.')) AS BIGINT)) END AS BIGINT)
  END AS "kf_id_a56145",
  t."mark",
  t."ends_by_tombstone",
  t."source_time",
  t."log_position",
  t."sent_time",
  t."kafka_partition",
  t."kafka_offset",
  t."row_id",
  t."loaded_at",
  CASE
    WHEN op = 'u'
    THEN op
    WHEN op IN ('c', 'd', 'r')
    THEN op
    WHEN op IN ('t', 'x', 'm')
    THEN op
    ELSE CAST(error(('The ''op'' of the event of ''events'' with rolling_row_id ' || CAST(t.row_id AS TEXT) || ' is none that Debezium sends. Remove it from the landing table.')) AS TEXT)
  END AS op,
  t."f_name_82a353",
  t."f_balance_5751e0"
FROM (
  SELECT
    COALESCE(
      text_6,
      CASE
        WHEN op = 'd'
        THEN text_7
        WHEN op = 'x'
        THEN COALESCE(
          json_extract_string(metadata, '$.key.id'),
          json_extract_string(metadata, '$.key.payload.id')
        )
      END
    ) AS "kf_id_a56145",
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
      epoch_us(CAST(loaded_at AS TIMESTAMP))
    ) AS source_time,
    CASE
      WHEN NOT text_5 IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(json_extract_string(body, '$.source.sequence'), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN NOT json_extract_string(body, '$.source.connector') IN ('mysql', 'sqlserver', 'oracle')
      OR json_extract_string(body, '$.source.connector') IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(json_extract_string(body, '$.source.sequence'), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
      WHEN CAST(error(('The source_engine is ''postgresql'', but the event of ''events'' with rolling_row_id ' || CAST(row_id AS TEXT) || ' comes from the connector ''' || json_extract_string(body, '$.source.connector') || '''. Give that as source_engine.')) AS BOOLEAN)
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(SPLIT_PART(json_extract_string(body, '$.source.sequence'), ',', 2), '"', 2),
          ''
        ) AS BIGINT)
      END
    END AS log_position,
    CAST(COALESCE(create_ms, text_3) AS BIGINT) AS sent_time,
    CASE WHEN NOT offset_text IS NULL THEN COALESCE(CAST(partition_text AS INT), 0) END AS kafka_partition,
    CAST(offset_text AS BIGINT) AS kafka_offset,
    row_id,
    loaded_at,
    text_8 AS "f_name_82a353",
    CASE
      WHEN described IS NULL
      AND NOT CASE
        WHEN ASCII(text_9) BETWEEN 48 AND 57
        THEN LENGTH(text_9) % 4 = 0 AND STRPOS(text_9, '.') = 0
        ELSE FALSE
      END
      THEN text_9
      WHEN FALSE
      THEN text_9
      ELSE COALESCE(
        text_9 || '@' || CASE
          WHEN COALESCE((json_type(body, '$.after.balance') IN ('BIGINT', 'UBIGINT', 'DOUBLE')), FALSE)
          OR COALESCE((json_type(body, '$.before.balance') IN ('BIGINT', 'UBIGINT', 'DOUBLE')), FALSE)
          THEN 'n'
          WHEN described IS NULL
          THEN NULL
          WHEN json_extract_string(list_extract(json_extract(described, '$[*]'), list_position(json_extract_string(described, '$[*].field'), 'balance')), '$.type') = 'bytes'
          THEN json_extract_string(list_extract(json_extract(described, '$[*]'), list_position(json_extract_string(described, '$[*].field'), 'balance')), '$.parameters.scale')
          ELSE 'n'
        END,
        text_9
      )
    END AS "f_balance_5751e0"
  FROM (
    SELECT
      r.*,
      "metadata_parts"[1] AS "partition_text",
      "metadata_parts"[2] AS "offset_text",
      "metadata_parts"[3] AS "create_ms"
    FROM (
      SELECT
        r.*,
        json_extract_string(metadata, ['$.partition', '$.offset', '$.CreateTime']) AS "metadata_parts"
      FROM (
        SELECT
          r.*,
          "body_parts"[1] AS "op",
          "body_parts"[2] AS "text_1",
          "body_parts"[3] AS "text_2",
          "body_parts"[4] AS "text_3",
          "body_parts"[5] AS "text_4",
          "body_parts"[6] AS "text_5",
          "body_parts"[7] AS "text_6",
          "body_parts"[8] AS "text_7",
          "body_parts"[9] AS "text_8",
          "body_parts"[10] AS "text_9"
        FROM (
          SELECT
            r.*,
            json_extract_string(body, ['$.op', '$.source.ts_us', '$.source.ts_ms', '$.ts_ms', '$.source.snapshot', '$.source.lsn', '$.after.id', '$.before.id', '$.after.name', '$.after.balance']) AS "body_parts"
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
                THEN json_object('op', 'x')
                ELSE json_object('after', content, 'source', json_object('ts_ms', json_extract_string(content, '$.__source_ts_ms'), 'ts_us', json_extract_string(content, '$.__source_ts_us'), 'snapshot', COALESCE(json_extract_string(content, '$.__snapshot'), json_extract_string(content, '$.__source_snapshot')), 'lsn', COALESCE(json_extract_string(content, '$.__lsn'), json_extract_string(content, '$.__source_lsn')), 'sequence', COALESCE(json_extract_string(content, '$.__sequence'), json_extract_string(content, '$.__source_sequence'))), 'op', CASE WHEN LOWER(json_extract_string(content, '$.__deleted')) = 'true' THEN 'd' ELSE COALESCE(json_extract_string(content, '$.__op'), 'u') END, 'ts_ms', json_extract_string(content, '$.__ts_ms'))
              END AS body,
              CASE
                WHEN is_bare
                THEN NULL
                WHEN is_wrapped
                THEN json_extract(document, '/schema/fields/0/fields')
                ELSE json_extract(document, '$.schema.fields')
              END AS described,
              CASE
                WHEN is_bare OR is_wrapped OR is_empty
                THEN FALSE
                ELSE json_extract_string(content, '$.__deleted') IS NULL
              END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
            FROM (
              SELECT
                u.*,
                CASE
                  WHEN NOT is_bare
                  THEN CASE WHEN starts_with(content, '{"before":') THEN TRUE WHEN starts_with(content, '{"schema":{') THEN FALSE ELSE (NOT json_extract_string(content, '$.op') IS NULL AND NOT json_extract_string(content, '$.source.ts_ms') IS NULL) END
                END AS is_wrapped,
                CASE
                  WHEN NOT is_bare
                  THEN COALESCE(json_extract_string(content, '$'), '{}') = '{}'
                END AS is_empty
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
                    WHEN json_extract(document, '$.payload') IS NULL
                    OR json_extract(document, '$.schema') IS NULL
                    THEN document
                    WHEN NOT json_extract_string(document, '$.id') IS NULL
                    THEN document
                    ELSE json_extract(document, '$.payload')
                  END AS content
                FROM (
                  SELECT
                    row_id,
                    loaded_at,
                    metadata,
                    document AS document,
                    COALESCE(
                      CASE WHEN starts_with(document, '{"before":') THEN TRUE WHEN starts_with(document, '{"schema":{') THEN FALSE ELSE (NOT json_extract_string(document, '$.op') IS NULL AND NOT json_extract_string(document, '$.source.ts_ms') IS NULL) END,
                      FALSE
                    ) AS is_bare
                  FROM (
                    SELECT
                      l."rolling_row_id" AS row_id,
                      l."snowpipe_loaded_at" AS loaded_at,
                      CAST(NULLIF(l."record_content", '') AS JSON) AS document,
                      CAST(NULLIF(l."record_metadata", '') AS JSON) AS metadata
                    FROM "groundwork"."raw"."events" AS l
                    WHERE
                      (
                        :adopting = 1
                        OR (
                          :changed_1 > 0
                          AND (
                            l."snowpipe_loaded_at" >= make_timestamp(CAST(:low_1 AS BIGINT))
                            AND (
                              l."snowpipe_loaded_at" > make_timestamp(CAST(:mark_1 AS BIGINT))
                              OR (
                                :late_1 > 0
                                AND l."snowpipe_loaded_at" <= make_timestamp(CAST(:high_1 AS BIGINT))
                                AND (
                                  :late_1 > 3000
                                  OR (
                                    epoch_us(l."snowpipe_loaded_at") - (
                                      epoch_us(l."snowpipe_loaded_at") % 3600000000 + 3600000000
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
                            loaded_at AS "snowpipe_loaded_at"
                          FROM "groundwork"."analytics"."customers__gw_journal_v1"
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
                                j."snowpipe_loaded_at" >= make_timestamp(CAST(:low_1 AS BIGINT))
                                AND (
                                  j."snowpipe_loaded_at" > make_timestamp(CAST(:mark_1 AS BIGINT))
                                  OR (
                                    :late_1 > 0
                                    AND j."snowpipe_loaded_at" <= make_timestamp(CAST(:high_1 AS BIGINT))
                                    AND (
                                      :late_1 > 3000
                                      OR (
                                        epoch_us(j."snowpipe_loaded_at") - (
                                          epoch_us(j."snowpipe_loaded_at") % 3600000000 + 3600000000
                                        ) % 3600000000
                                      ) IN (:stretches_1)
                                    )
                                  )
                                )
                              )
                            )
                          )
                          AND j.row_id = l."rolling_row_id"
                          AND j."snowpipe_loaded_at" = l."snowpipe_loaded_at"
                      )
                  ) AS l
                ) AS b
              ) AS u
            ) AS s
          ) AS r
        ) AS r
      ) AS r
    ) AS r
  ) AS p
) AS t;

-- when adopting
DELETE FROM "groundwork"."analytics"."customers__gw_journal_v1" AS j
WHERE
  EXISTS(
    SELECT
      1
    FROM "gw_arrivals" AS a
    WHERE
      a.row_id = j.row_id AND a.loaded_at = j.loaded_at
  );

-- when adopting, changed_1
INSERT INTO "groundwork"."analytics"."customers__gw_journal_v1" (
  "kf_id_a56145",
  "mark",
  "ends_by_tombstone",
  "source_time",
  "log_position",
  "sent_time",
  "kafka_partition",
  "kafka_offset",
  "row_id",
  "loaded_at",
  "op",
  "f_name_82a353",
  "f_balance_5751e0"
)
SELECT
  "kf_id_a56145",
  "mark",
  "ends_by_tombstone",
  "source_time",
  "log_position",
  "sent_time",
  "kafka_partition",
  "kafka_offset",
  "row_id",
  "loaded_at",
  "op",
  "f_name_82a353",
  "f_balance_5751e0"
FROM "gw_arrivals" AS r;

-- when adopting
INSERT INTO "groundwork"."analytics"."customers__gw_journal_v1" (
  "kf_id_a56145",
  "mark",
  "ends_by_tombstone",
  "source_time",
  "log_position",
  "sent_time",
  "kafka_partition",
  "kafka_offset",
  "row_id",
  "loaded_at",
  "op",
  "f_name_82a353",
  "f_balance_5751e0"
)
SELECT
  "kf_id_a56145",
  "mark",
  "ends_by_tombstone",
  "source_time",
  "log_position",
  "sent_time",
  "kafka_partition",
  "kafka_offset",
  "row_id",
  "loaded_at",
  "op",
  "f_name_82a353",
  "f_balance_5751e0"
FROM (
  SELECT
    "kf_id_a56145",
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
    "f_name_82a353",
    "f_balance_5751e0"
  FROM (
    WITH dated AS (
      /* the stored row was chosen over the events that landed before it, so it comes after them */
      SELECT
        s.*,
        COALESCE(e.source_time + 1, 0) AS source_time
      FROM (
        SELECT
          CAST(s."id" AS BIGINT) AS "kf_id_a56145",
          s."rolling_row_id" AS row_id,
          s."snowpipe_loaded_at" AS loaded_at,
          '__groundwork_stored__' || CAST(s."name" AS TEXT) AS "f_name_82a353",
          '__groundwork_stored__' || CAST(s."balance" AS TEXT) AS "f_balance_5751e0",
          s."is_deleted" AS "is_deleted",
          epoch_us(s."deleted_at") AS "deleted_time",
          CASE WHEN j.row_id IS NULL THEN 0 ELSE 1 END AS is_journaled
        FROM "groundwork"."analytics"."customers" AS s
        LEFT JOIN (
          SELECT DISTINCT
            row_id,
            loaded_at
          FROM "groundwork"."analytics"."customers__gw_journal_v1"
        ) AS j
          ON j.row_id = s."rolling_row_id" AND j.loaded_at = s."snowpipe_loaded_at"
      ) AS s
      LEFT JOIN (
        SELECT
          s."kf_id_a56145",
          MAX(j.source_time) AS source_time
        FROM (
          SELECT
            CAST(s."id" AS BIGINT) AS "kf_id_a56145",
            s."rolling_row_id" AS row_id,
            s."snowpipe_loaded_at" AS loaded_at,
            '__groundwork_stored__' || CAST(s."name" AS TEXT) AS "f_name_82a353",
            '__groundwork_stored__' || CAST(s."balance" AS TEXT) AS "f_balance_5751e0",
            s."is_deleted" AS "is_deleted",
            epoch_us(s."deleted_at") AS "deleted_time",
            CASE WHEN j.row_id IS NULL THEN 0 ELSE 1 END AS is_journaled
          FROM "groundwork"."analytics"."customers" AS s
          LEFT JOIN (
            SELECT DISTINCT
              row_id,
              loaded_at
            FROM "groundwork"."analytics"."customers__gw_journal_v1"
          ) AS j
            ON j.row_id = s."rolling_row_id" AND j.loaded_at = s."snowpipe_loaded_at"
        ) AS s
        JOIN "groundwork"."analytics"."customers__gw_journal_v1" AS j
          ON j."kf_id_a56145" = s."kf_id_a56145"
        WHERE
          s.is_journaled = 0
          AND j.op <> 'x'
          AND j.loaded_at <= s.loaded_at
          AND j.row_id < s.row_id
        GROUP BY
          s."kf_id_a56145"
      ) AS e
        ON e."kf_id_a56145" = s."kf_id_a56145"
      /* a row whose event is known may still be the only holder of a large value */
      LEFT JOIN (
        SELECT
          j."kf_id_a56145",
          TRUE AS lacks_a_value
        FROM "groundwork"."analytics"."customers__gw_journal_v1" AS j
        WHERE
          j.mark < 0
          OR COALESCE(j."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
        GROUP BY
          j."kf_id_a56145"
        HAVING
          MIN(j.mark) >= 0
      ) AS j
        ON j."kf_id_a56145" = s."kf_id_a56145"
      WHERE
        s.is_journaled = 0 OR j.lacks_a_value
    )
    SELECT
      "kf_id_a56145",
      'u' AS op,
      source_time,
      row_id,
      loaded_at,
      "f_name_82a353",
      "f_balance_5751e0"
    FROM dated
    UNION ALL
    SELECT
      "kf_id_a56145",
      'd',
      CASE WHEN deleted_time > source_time THEN deleted_time ELSE source_time END,
      row_id,
      loaded_at,
      "f_name_82a353",
      "f_balance_5751e0"
    FROM dated
    WHERE
      is_deleted AND is_journaled = 0
  ) AS r
) AS r;

-- when adopting
CREATE OR REPLACE TEMPORARY TABLE "gw_sample" AS
SELECT
  row_text,
  STRPOS(s.row_text, '"name":') > 0 OR STRPOS(s.row_text, '"balance":') > 0 AS has_a_field
FROM (
  SELECT
    json_extract_string(body, '$.after') AS row_text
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
        THEN json_object('op', 'x')
        ELSE json_object('after', content, 'source', json_object('ts_ms', json_extract_string(content, '$.__source_ts_ms'), 'ts_us', json_extract_string(content, '$.__source_ts_us'), 'snapshot', COALESCE(json_extract_string(content, '$.__snapshot'), json_extract_string(content, '$.__source_snapshot')), 'lsn', COALESCE(json_extract_string(content, '$.__lsn'), json_extract_string(content, '$.__source_lsn')), 'sequence', COALESCE(json_extract_string(content, '$.__sequence'), json_extract_string(content, '$.__source_sequence'))), 'op', CASE WHEN LOWER(json_extract_string(content, '$.__deleted')) = 'true' THEN 'd' ELSE COALESCE(json_extract_string(content, '$.__op'), 'u') END, 'ts_ms', json_extract_string(content, '$.__ts_ms'))
      END AS body,
      CASE
        WHEN is_bare
        THEN NULL
        WHEN is_wrapped
        THEN json_extract(document, '/schema/fields/0/fields')
        ELSE json_extract(document, '$.schema.fields')
      END AS described,
      CASE
        WHEN is_bare OR is_wrapped OR is_empty
        THEN FALSE
        ELSE json_extract_string(content, '$.__deleted') IS NULL
      END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
    FROM (
      SELECT
        u.*,
        CASE
          WHEN NOT is_bare
          THEN CASE WHEN starts_with(content, '{"before":') THEN TRUE WHEN starts_with(content, '{"schema":{') THEN FALSE ELSE (NOT json_extract_string(content, '$.op') IS NULL AND NOT json_extract_string(content, '$.source.ts_ms') IS NULL) END
        END AS is_wrapped,
        CASE
          WHEN NOT is_bare
          THEN COALESCE(json_extract_string(content, '$'), '{}') = '{}'
        END AS is_empty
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
            WHEN json_extract(document, '$.payload') IS NULL
            OR json_extract(document, '$.schema') IS NULL
            THEN document
            WHEN NOT json_extract_string(document, '$.id') IS NULL
            THEN document
            ELSE json_extract(document, '$.payload')
          END AS content
        FROM (
          SELECT
            row_id,
            loaded_at,
            metadata,
            document AS document,
            COALESCE(
              CASE WHEN starts_with(document, '{"before":') THEN TRUE WHEN starts_with(document, '{"schema":{') THEN FALSE ELSE (NOT json_extract_string(document, '$.op') IS NULL AND NOT json_extract_string(document, '$.source.ts_ms') IS NULL) END,
              FALSE
            ) AS is_bare
          FROM (
            SELECT
              l."rolling_row_id" AS row_id,
              l."snowpipe_loaded_at" AS loaded_at,
              CAST(NULLIF(l."record_content", '') AS JSON) AS document,
              CAST(NULLIF(l."record_metadata", '') AS JSON) AS metadata
            FROM "groundwork"."raw"."events" AS l
            WHERE
              TRUE
          ) AS l
        ) AS b
      ) AS u
    ) AS s
  ) AS s
  WHERE
    NOT json_extract_string(body, '$.after') IS NULL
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
    FROM "gw_sample" AS s
    HAVING
      MAX(CASE WHEN STRPOS(s.row_text, '"name":') > 0 THEN 1 ELSE 0 END) = 0
      AND (
        MAX(
          CASE
            WHEN regexp_full_match(LOWER(s.row_text), '.*"(name|[a-z_]name|[a-z_]?ame|anme|n[a-z_]ame|n[a-z_]?me|nmae|na[a-z_]me|na[a-z_]?e|naem|nam[a-z_]e|nam[a-z_]?|name[a-z_])":.*')
            THEN 1
            ELSE 0
          END
        ) = 1
        OR NOT EXISTS(
          SELECT
            1
          FROM "gw_sample"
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
          "f_name_82a353"
        FROM "groundwork"."analytics"."customers__gw_journal_v1"
        WHERE
          NOT "f_name_82a353" IS NULL
        LIMIT 1
      ) AS seen
    )
  UNION ALL
  SELECT
    field
  FROM (
    SELECT
      'balance' AS field
    FROM "gw_sample" AS s
    HAVING
      MAX(CASE WHEN STRPOS(s.row_text, '"balance":') > 0 THEN 1 ELSE 0 END) = 0
      AND (
        MAX(
          CASE
            WHEN regexp_full_match(LOWER(s.row_text), '.*"(balance|[a-z_]balance|[a-z_]?alance|ablance|b[a-z_]alance|b[a-z_]?lance|blaance|ba[a-z_]lance|ba[a-z_]?ance|baalnce|bal[a-z_]ance|bal[a-z_]?nce|balnace|bala[a-z_]nce|bala[a-z_]?ce|balacne|balan[a-z_]ce|balan[a-z_]?e|balanec|balanc[a-z_]e|balanc[a-z_]?|balance[a-z_])":.*')
            THEN 1
            ELSE 0
          END
        ) = 1
        OR NOT EXISTS(
          SELECT
            1
          FROM "gw_sample"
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
          "f_balance_5751e0"
        FROM "groundwork"."analytics"."customers__gw_journal_v1"
        WHERE
          NOT "f_balance_5751e0" IS NULL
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
      FROM "groundwork"."analytics"."customers__gw_cuts_v1"
      WHERE
        kind = 'waiting'
    )
    OR EXISTS(
      SELECT
        1
      FROM "gw_arrivals" AS j
      CROSS JOIN (
        SELECT
          MAX(source_time) AS source_time
        FROM "groundwork"."analytics"."customers__gw_cuts_v1"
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
            AND COALESCE(j."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
          )
        )
        OR j.source_time < i.source_time
    )
    THEN 1
    ELSE 0
  END;

-- when recut
CREATE OR REPLACE TEMPORARY TABLE "gw_signs" AS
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
      WHEN COALESCE(j."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
      THEN 1
      ELSE 0
    END
  ) AS has_moves
FROM "groundwork"."analytics"."customers__gw_journal_v1" AS j
WHERE
  j.mark > 0
  OR j.op = 't'
  OR j.ends_by_tombstone
  OR (
    j.op = 'c'
    AND COALESCE(j."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
  )
GROUP BY
  1,
  2,
  3;

-- when recut
CREATE OR REPLACE TEMPORARY TABLE "gw_repeated" AS
SELECT
  s.*
FROM "gw_signs" AS s
WHERE
  TRUE
  AND s.kind = 'snapshot'
  AND NOT s.row_id IS NULL
  AND s.source_time > (
    SELECT
      MIN(source_time)
    FROM "groundwork"."analytics"."customers__gw_journal_v1"
    WHERE
      source_time < (
        SELECT
          MAX(source_time)
        FROM "gw_signs"
        WHERE
          kind = 'snapshot'
      )
      AND op IN ('c', 'u', 'r')
  );

-- when recut; gives repeated
SELECT
  COUNT(*)
FROM "gw_repeated" AS gw_rows;

-- when recut
CREATE OR REPLACE TEMPORARY TABLE "gw_found_cuts" AS
SELECT
  CAST(CASE
    WHEN s.kind = 'truncate'
    THEN s.kind
    WHEN w.is_whole = 1
    THEN 'snapshot'
    WHEN w.is_whole = 0
    THEN 'waiting'
    ELSE 'initial'
  END AS TEXT) AS kind,
  s.source_time,
  s.log_position,
  s.sent_time,
  s.kafka_partition,
  s.kafka_offset,
  s.row_id,
  s.loaded_at
FROM "gw_signs" AS s
LEFT JOIN (
  WITH snapshots AS (
    SELECT
      *
    FROM "gw_repeated" AS r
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
    FROM "groundwork"."analytics"."customers__gw_journal_v1"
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
      FROM "groundwork"."analytics"."customers__gw_journal_v1"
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
FROM "gw_signs"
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
FROM "gw_signs"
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
    FROM "groundwork"."analytics"."customers__gw_cuts_v1"
    UNION ALL
    SELECT
      kind,
      source_time,
      row_id,
      1 AS side
    FROM "gw_found_cuts"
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
DELETE FROM "groundwork"."analytics"."customers__gw_cuts_v1"
WHERE
  TRUE;

-- when recut
INSERT INTO "groundwork"."analytics"."customers__gw_cuts_v1"
SELECT
  *
FROM "gw_found_cuts";

-- when adopting, changed_1; gives tombstones
SELECT
  COUNT(*)
FROM "groundwork"."analytics"."customers__gw_cuts_v1"
WHERE
  kind IN ('tombstones');

-- when tombstones; must find nothing
SELECT
  *
FROM (
  SELECT
    row_id
  FROM "groundwork"."analytics"."customers__gw_journal_v1" AS j
  WHERE
    op = 'x' AND (
      j."kf_id_a56145" IS NULL
    )
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1; gives moves
SELECT
  COUNT(*)
FROM "groundwork"."analytics"."customers__gw_cuts_v1"
WHERE
  kind IN ('moves');

-- when adopting, changed_1; gives cutting
SELECT
  COUNT(*)
FROM "groundwork"."analytics"."customers__gw_cuts_v1"
WHERE
  kind IN ('truncate', 'snapshot');

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_events" AS
WITH moved AS (
  SELECT
    "kf_id_a56145",
    source_time
  FROM "groundwork"."analytics"."customers__gw_journal_v1" AS j
  WHERE
    CAST(:moves AS BIGINT) > 0
    AND op = 'c'
    AND COALESCE(j."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
), touched AS (
  SELECT
    "kf_id_a56145"
  FROM "gw_arrivals"
  UNION
  /* a row's earlier keys hold the values that its key changes left out */
  SELECT
    "kf_id_a56145"
  FROM moved
  UNION
  SELECT
    "kf_id_a56145"
  FROM "groundwork"."analytics"."customers__gw_journal_v1"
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
  j."kf_id_a56145",
  j."mark",
  j."ends_by_tombstone",
  j."source_time",
  j."log_position",
  j."sent_time",
  j."kafka_partition",
  j."kafka_offset",
  j."row_id",
  j."loaded_at",
  j."op",
  j."f_name_82a353",
  j."f_balance_5751e0"
FROM "groundwork"."analytics"."customers__gw_journal_v1" AS j
JOIN touched AS t
  ON j."kf_id_a56145" = t."kf_id_a56145"
WHERE
  COALESCE(CAST(:cuts_changed AS BIGINT), 0) = 0
UNION ALL
SELECT
  "kf_id_a56145",
  "mark",
  "ends_by_tombstone",
  "source_time",
  "log_position",
  "sent_time",
  "kafka_partition",
  "kafka_offset",
  "row_id",
  "loaded_at",
  "op",
  "f_name_82a353",
  "f_balance_5751e0"
FROM "groundwork"."analytics"."customers__gw_journal_v1"
WHERE
  COALESCE(CAST(:cuts_changed AS BIGINT), 0) > 0;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_retired" AS
WITH spans AS (
  SELECT
    "kf_id_a56145",
    MIN(source_time) AS first_time,
    MAX(source_time) AS last_time,
    MIN(log_position) AS first_position,
    MAX(log_position) AS last_position
  FROM "gw_events"
  WHERE
    CAST(:cutting AS BIGINT) > 0 AND op IN ('c', 'u', 'r')
  GROUP BY
    "kf_id_a56145"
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
  FROM "groundwork"."analytics"."customers__gw_cuts_v1" AS c
  WHERE
    kind IN ('truncate', 'snapshot')
)
SELECT
  s."kf_id_a56145",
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
    FROM "gw_events" AS e
    WHERE
      CAST(:cutting AS BIGINT) > 0
      AND (
        e."kf_id_a56145" = s."kf_id_a56145"
      )
      AND e.mark > 0
      AND e.log_position = c.log_position
  )
UNION ALL
SELECT
  "kf_id_a56145",
  0,
  source_time,
  log_position,
  sent_time,
  kafka_partition,
  kafka_offset,
  row_id,
  loaded_at
FROM "gw_events"
WHERE
  CAST(:tombstones AS BIGINT) > 0
  AND op = 'x'
  AND EXISTS(
    SELECT
      1
    FROM "groundwork"."analytics"."customers__gw_cuts_v1"
    WHERE
      kind = 'tombstones'
  );

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_ends" AS
SELECT
  "kf_id_a56145",
  op = 'd' AS is_delete,
  MAX(source_time) AS source_time,
  MAX(sent_time + CASE WHEN op = 'r' THEN 0 ELSE 1 END) AS sent_time, /* a change that was sent in the same millisecond as a snapshot row may have followed it */
  CASE WHEN COUNT(log_position) = COUNT(*) THEN MAX(log_position) END AS log_position
FROM "gw_events"
WHERE
  op IN ('u', 'c', 'd', 'r')
GROUP BY
  "kf_id_a56145",
  op = 'd';

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_latest" AS
SELECT
  n."kf_id_a56145",
  n.is_delete,
  n.source_time,
  n.log_position,
  n.sent_time,
  e.op,
  e.row_id,
  e.loaded_at,
  e."f_name_82a353",
  e."f_balance_5751e0",
  CASE
    WHEN (
      e.op = 'r' AND e.sent_time < n.sent_time
    )
    OR COALESCE(e."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
    THEN 1
    ELSE 0
  END AS is_doubtful
FROM "gw_ends" AS n
JOIN "gw_events" AS e
  ON (
    e."kf_id_a56145" = n."kf_id_a56145"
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
CREATE OR REPLACE TEMPORARY TABLE "gw_doubtful" AS
SELECT
  "kf_id_a56145"
FROM (
  SELECT
    "kf_id_a56145"
  FROM "gw_latest"
  GROUP BY
    "kf_id_a56145"
  HAVING
    MAX(is_doubtful) = 1
    OR SUM(CASE WHEN is_delete THEN 0 ELSE 1 END) <> 1
    OR COUNT(*) > 2
  UNION
  SELECT
    w."kf_id_a56145"
  FROM "gw_latest" AS w
  JOIN "gw_latest" AS d
    ON (
      d."kf_id_a56145" = w."kf_id_a56145"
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
    "kf_id_a56145"
  FROM "gw_ends" AS w
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM "gw_latest" AS d
      WHERE
        (
          d."kf_id_a56145" = w."kf_id_a56145"
        ) AND d.is_delete = w.is_delete
    )
) AS f
UNION
SELECT
  "kf_id_a56145"
FROM "gw_retired"
UNION
/* any deleted key may be where a key change left its values */
SELECT
  "kf_id_a56145"
FROM "gw_events"
WHERE
  CAST(:moves AS BIGINT) > 0
  AND source_time IN (
    SELECT
      source_time
    FROM "gw_events" AS e
    WHERE
      CAST(:moves AS BIGINT) > 0
      AND op = 'c'
      AND COALESCE(e."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
  )
  AND op IN ('c', 'd');

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_ordered" AS
WITH known AS (
  SELECT
    "kf_id_a56145",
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
    "f_name_82a353",
    "f_balance_5751e0"
  FROM (
    SELECT
      e.*
    FROM "gw_events" AS e
    JOIN "gw_doubtful" AS k
      ON e."kf_id_a56145" = k."kf_id_a56145"
  ) AS e
  WHERE
    op IN ('c', 'u', 'd', 'r')
  UNION ALL
  SELECT
    "kf_id_a56145",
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
    CAST(NULL AS TEXT),
    CAST(NULL AS TEXT)
  FROM "gw_retired" AS r
), copies AS (
  /* a redelivery has the position of its original; with no position, only its offset tells a copy */
  SELECT
    k.*,
    ROW_NUMBER() OVER (
      PARTITION BY "kf_id_a56145", op, is_inferred, log_position, CASE WHEN op = 'r' AND mark = 0 THEN source_time END, CASE WHEN log_position IS NULL THEN kafka_partition END, CASE WHEN log_position IS NULL THEN sent_time END, CASE WHEN log_position IS NULL THEN COALESCE(kafka_offset, -1 - row_id) END
      ORDER BY kafka_offset IS NULL NULLS FIRST, sent_time NULLS FIRST, kafka_offset NULLS FIRST, loaded_at NULLS FIRST, row_id NULLS FIRST
    ) AS copy_number
  FROM known AS k
), clocked AS (
  SELECT
    c.*,
    ROW_NUMBER() OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY source_time NULLS FIRST, log_position NULLS FIRST, sent_time NULLS FIRST, kafka_offset NULLS FIRST, row_id NULLS FIRST, op DESC
    ) AS tick
  FROM copies AS c
  WHERE
    copy_number = 1
), compared AS (
  SELECT
    c.*,
    MAX(log_position) OVER earlier AS position_before,
    MIN(log_position) OVER onward AS position_after,
    MAX(sent_time) OVER earlier AS sent_before,
    MIN(sent_time) OVER onward AS sent_after,
    MIN(CASE WHEN op = 'r' OR mark > 0 THEN sent_time END) OVER onward AS snapshot_sent_after,
    LAG(mark) OVER (PARTITION BY "kf_id_a56145" ORDER BY tick NULLS FIRST) AS previous_mark,
    MAX(CASE WHEN log_position IS NULL AND mark >= 0 THEN 1 ELSE 0 END) OVER (PARTITION BY "kf_id_a56145") AS lacks_position
  FROM clocked AS c
  WINDOW earlier AS (
    PARTITION BY "kf_id_a56145"
    ORDER BY tick NULLS FIRST
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ), onward AS (
    PARTITION BY "kf_id_a56145"
    ORDER BY tick DESC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  )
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
      PARTITION BY "kf_id_a56145"
      ORDER BY tick NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS block
  FROM compared AS c
), usable AS (
  SELECT
    b.*,
    CASE
      WHEN MIN(COALESCE(kafka_partition, -1)) OVER (PARTITION BY "kf_id_a56145", block) = MAX(kafka_partition) OVER (PARTITION BY "kf_id_a56145", block)
      AND MIN(COALESCE(kafka_offset, -1)) OVER (PARTITION BY "kf_id_a56145", block) >= 0
      THEN kafka_offset
    END AS comparable_offset
  FROM blocks AS b
), placed AS (
  SELECT
    "kf_id_a56145",
    op,
    is_inferred,
    mark,
    source_time,
    log_position,
    row_id,
    loaded_at,
    "f_name_82a353",
    "f_balance_5751e0",
    ROW_NUMBER() OVER committed AS place,
    LAG(op) OVER committed AS previous_op,
    LAG(mark) OVER committed AS previous_mark
  FROM usable
  WINDOW committed AS (
    PARTITION BY "kf_id_a56145"
    ORDER BY block NULLS FIRST, comparable_offset NULLS FIRST, sent_time NULLS FIRST, tick NULLS FIRST
  )
)
SELECT
  "kf_id_a56145",
  op,
  is_inferred,
  source_time,
  log_position,
  row_id,
  loaded_at,
  "f_name_82a353",
  "f_balance_5751e0",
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
    PARTITION BY "kf_id_a56145"
    ORDER BY place NULLS FIRST
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ) AS life, /* a life runs from an insert to a delete */
  LEAD(place) OVER (PARTITION BY "kf_id_a56145" ORDER BY place NULLS FIRST) IS NULL AS is_last
FROM placed
WHERE
  NOT is_inferred OR previous_op <> 'd';

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_lives" AS
WITH halves AS (
  SELECT
    "kf_id_a56145",
    life,
    op,
    source_time,
    log_position AS statement
  FROM "gw_ordered" AS o
  WHERE
    CAST(:moves AS BIGINT) > 0
    AND NOT is_inferred
    AND (
      op = 'd'
      OR (
        op = 'c'
        AND COALESCE(o."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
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
  CAST(DENSE_RANK() OVER (ORDER BY h."kf_id_a56145" NULLS FIRST, h.life NULLS FIRST) AS BIGINT) AS life_id
FROM halves AS h
JOIN pairs AS p
  ON p.source_time = h.source_time AND p.statement = h.statement;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_settled" AS
SELECT
  *
FROM (
  SELECT
    "kf_id_a56145",
    op,
    source_time,
    log_position,
    row_id,
    loaded_at,
    place,
    is_last,
    CASE
      WHEN "carried_0" <> 'n'
      THEN SUBSTRING("carried_0", 2)
      WHEN "carried_0" IS NULL
      AND NOT COALESCE("f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
      THEN "f_name_82a353"
    END AS "f_name_82a353",
    CASE
      WHEN "carried_1" <> 'n'
      THEN SUBSTRING("carried_1", 2)
      WHEN "carried_1" IS NULL AND NOT FALSE
      THEN "f_balance_5751e0"
    END AS "f_balance_5751e0"
  FROM (
    SELECT
      o.*,
      LAST_VALUE(
        CASE
          WHEN o.op <> 'd'
          AND NOT COALESCE("f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
          THEN COALESCE('v' || "f_name_82a353", 'n')
        END
       IGNORE NULLS) OVER (
        PARTITION BY f.root, CASE WHEN f.root IS NULL THEN o."kf_id_a56145" END, CASE WHEN f.root IS NULL THEN o.life END
        ORDER BY CAST(COALESCE(f.depth, 0) AS BIGINT) * 10000000000 + o.place NULLS FIRST
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      ) AS "carried_0",
      LAST_VALUE(
        CASE
          WHEN o.op <> 'd' AND NOT FALSE
          THEN COALESCE('v' || "f_balance_5751e0", 'n')
        END
       IGNORE NULLS) OVER (
        PARTITION BY f.root, CASE WHEN f.root IS NULL THEN o."kf_id_a56145" END, CASE WHEN f.root IS NULL THEN o.life END
        ORDER BY CAST(COALESCE(f.depth, 0) AS BIGINT) * 10000000000 + o.place NULLS FIRST
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      ) AS "carried_1"
    FROM "gw_ordered" AS o
    LEFT JOIN (
      SELECT DISTINCT
        l."kf_id_a56145",
        l.life,
        COALESCE(r.root, l.life_id) AS root,
        COALESCE(r.depth, 0) AS depth
      FROM "gw_lives" AS l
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
            FROM "gw_lives" AS c
            JOIN "gw_lives" AS d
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
                FROM "gw_lives" AS c
                JOIN "gw_lives" AS d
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
            FROM "gw_lives" AS c
            JOIN "gw_lives" AS d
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
        f."kf_id_a56145" = o."kf_id_a56145"
      ) AND f.life = o.life
  ) AS c
) AS c
WHERE
  is_last;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_rows" AS
SELECT
  s."kf_id_a56145" AS "id",
  CASE
    WHEN LEFT(s."f_name_82a353", 21) = '__groundwork_stored__'
    THEN CAST(SUBSTRING(s."f_name_82a353", 21 + 1) AS TEXT)
    ELSE s."f_name_82a353"
  END AS "name",
  CASE
    WHEN LEFT(s."f_balance_5751e0", 21) = '__groundwork_stored__'
    THEN CAST(SUBSTRING(s."f_balance_5751e0", 21 + 1) AS DECIMAL(12, 2))
    ELSE CASE WHEN regexp_full_match(s."f_balance_5751e0", '[A-Za-z/]([A-Za-z0-9+/]==|[A-Za-z0-9+/][A-Za-z0-9+/]=|[A-Za-z0-9+/][A-Za-z0-9+/][A-Za-z0-9+/]|[A-Za-z0-9+/]{5}==|[A-Za-z0-9+/]{6}=)(@2)?') THEN CAST((CAST(CAST(from_base64(CASE WHEN STRPOS(s."f_balance_5751e0", '@') = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END) AS BIT) AS BIGINT) - CASE WHEN ascii(CASE WHEN STRPOS(s."f_balance_5751e0", '@') = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END) BETWEEN 65 AND 102 THEN 0 ELSE CAST(1 AS BIGINT) << 8 * octet_length(from_base64(CASE WHEN STRPOS(s."f_balance_5751e0", '@') = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END)) END) * 0.01 AS DECIMAL(12, 2)) ELSE CASE WHEN regexp_full_match(s."f_balance_5751e0", '-?[0-9]{1,10}[.][0-9]{1,2}(@n)?') THEN CAST(CASE WHEN STRPOS(s."f_balance_5751e0", '@') = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END AS DECIMAL(12, 2)) ELSE CAST(CASE WHEN NOT SPLIT_PART(s."f_balance_5751e0", '@', 1) IS NULL THEN COALESCE(list_transform(list_transform([regexp_extract(CASE WHEN LEFT(SPLIT_PART(s."f_balance_5751e0", '@', 1), 1) = '{' THEN CASE WHEN regexp_full_match(json_extract_string(CAST(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), '') AS JSON), '$.value'), '(([A-Za-z0-9+/]{4}){1,5}|([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}=)') THEN CAST(CAST(CAST(CASE WHEN ascii(json_extract_string(CAST(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), '') AS JSON), '$.value')) BETWEEN 65 AND 102 THEN from_base64(json_extract_string(CAST(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), '') AS JSON), '$.value')) ELSE repeat(CAST('\xFF' AS BLOB), 16 - octet_length(from_base64(json_extract_string(CAST(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), '') AS JSON), '$.value')))) || from_base64(json_extract_string(CAST(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), '') AS JSON), '$.value')) END AS BIT) AS HUGEINT) AS VARCHAR) END || 'e' || CAST(-CAST(json_extract_string(CAST(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), '') AS JSON), '$.scale') AS INT) AS TEXT) WHEN CASE WHEN STRPOS(s."f_balance_5751e0", '@') = 0 THEN '' ELSE SPLIT_PART(s."f_balance_5751e0", '@', 2) END = 'n' OR SPLIT_PART(s."f_balance_5751e0", '@', 1) = 'NAN' THEN SPLIT_PART(s."f_balance_5751e0", '@', 1) WHEN CASE WHEN STRPOS(s."f_balance_5751e0", '@') = 0 THEN '' ELSE SPLIT_PART(s."f_balance_5751e0", '@', 2) END <> '' THEN CASE WHEN regexp_full_match(SPLIT_PART(s."f_balance_5751e0", '@', 1), '(([A-Za-z0-9+/]{4}){1,5}|([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}=)') THEN CAST(CAST(CAST(CASE WHEN ascii(SPLIT_PART(s."f_balance_5751e0", '@', 1)) BETWEEN 65 AND 102 THEN from_base64(SPLIT_PART(s."f_balance_5751e0", '@', 1)) ELSE repeat(CAST('\xFF' AS BLOB), 16 - octet_length(from_base64(SPLIT_PART(s."f_balance_5751e0", '@', 1)))) || from_base64(SPLIT_PART(s."f_balance_5751e0", '@', 1)) END AS BIT) AS HUGEINT) AS VARCHAR) END || 'e' || CAST(-CAST(CASE WHEN STRPOS(s."f_balance_5751e0", '@') = 0 THEN '' ELSE SPLIT_PART(s."f_balance_5751e0", '@', 2) END AS INT) AS TEXT) ELSE CASE WHEN STRPOS(SPLIT_PART(s."f_balance_5751e0", '@', 1), '.') > 0 OR STRPOS(SPLIT_PART(s."f_balance_5751e0", '@', 1), '-') > 0 OR LENGTH(SPLIT_PART(s."f_balance_5751e0", '@', 1)) % 4 <> 0 THEN SPLIT_PART(s."f_balance_5751e0", '@', 1) ELSE CASE WHEN regexp_full_match(SPLIT_PART(s."f_balance_5751e0", '@', 1), '(([A-Za-z0-9+/]{4}){1,5}|([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}=)') THEN CAST(CAST(CAST(CASE WHEN ascii(SPLIT_PART(s."f_balance_5751e0", '@', 1)) BETWEEN 65 AND 102 THEN from_base64(SPLIT_PART(s."f_balance_5751e0", '@', 1)) ELSE repeat(CAST('\xFF' AS BLOB), 16 - octet_length(from_base64(SPLIT_PART(s."f_balance_5751e0", '@', 1)))) || from_base64(SPLIT_PART(s."f_balance_5751e0", '@', 1)) END AS BIT) AS HUGEINT) AS VARCHAR) END || 'e' || CAST(-CAST(2 AS INT) AS TEXT) END END, '^(-?)([0-9]+)[.]?([0-9]*)(?:[eE]([-+]?[0-9]{1,3}))?$', ['sign', 'whole', 'fraction', 'power'])], lambda gw_m: {'sign': gw_m.sign, 'digits': NULLIF(gw_m.whole || gw_m.fraction, ''), 'scale': length(gw_m.fraction) - COALESCE(TRY_CAST(gw_m.power AS INTEGER), 0)}), lambda gw_n: CASE WHEN trim(right(gw_n.digits, greatest(gw_n.scale - 2, 0)), '0') = '' THEN TRY_CAST(gw_n.sign || CASE WHEN gw_n.scale <= 0 THEN gw_n.digits || repeat('0', -gw_n.scale) WHEN length(gw_n.digits) > gw_n.scale THEN left(gw_n.digits, -gw_n.scale) || '.' || right(gw_n.digits, gw_n.scale) ELSE '0.' || repeat('0', gw_n.scale - length(gw_n.digits)) || gw_n.digits END AS DECIMAL(12, 2)) END)[1], CAST(error(('Cannot decode the field ''balance'' as numeric(12,2): it holds ' || COALESCE('''' || LEFT(SPLIT_PART(s."f_balance_5751e0", '@', 1), 80) || '''', 'NULL') || ' in the event of ''events'' with rolling_row_id ' || COALESCE(CAST(s.written_by AS TEXT), '?') || '. Correct the type in the model, or the event in the landing table.')) AS DECIMAL(12, 2))) END AS DECIMAL(12, 2)) END END
  END AS "balance",
  s.is_delete AS "is_deleted",
  CASE
    WHEN s.is_delete
    THEN make_timestamp(CAST((s.source_time - s.source_time % 1000) AS BIGINT))
  END AS "deleted_at",
  s.loaded_at AS "snowpipe_loaded_at",
  s.row_id AS "rolling_row_id"
FROM (
  SELECT
    w."kf_id_a56145",
    NOT d.row_id IS NULL AS is_delete,
    d.source_time,
    COALESCE(d.loaded_at, w.loaded_at) AS loaded_at,
    COALESCE(d.row_id, w.row_id) AS row_id,
    w.row_id AS written_by,
    w."f_name_82a353",
    w."f_balance_5751e0"
  FROM "gw_latest" AS w
  LEFT JOIN (
    SELECT
      *
    FROM "gw_latest"
    WHERE
      is_delete
  ) AS d
    ON (
      d."kf_id_a56145" = w."kf_id_a56145"
    ) AND d.log_position > w.log_position
  WHERE
    NOT w.is_delete
    AND NOT EXISTS(
      SELECT
        1
      FROM "gw_doubtful" AS k
      WHERE
        k."kf_id_a56145" = w."kf_id_a56145"
    )
  UNION ALL
  SELECT
    "kf_id_a56145",
    op = 'd',
    source_time,
    loaded_at,
    row_id,
    row_id,
    "f_name_82a353",
    "f_balance_5751e0"
  FROM "gw_settled" AS c
) AS s;

-- unless adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "gw_rows" AS
SELECT
  "id",
  "name",
  "balance",
  "is_deleted",
  "deleted_at",
  "snowpipe_loaded_at",
  "rolling_row_id"
FROM "groundwork"."analytics"."customers"
WHERE
  1 = 0;

-- the model's SELECT; unique_key=['"id"']
SELECT * FROM "gw_rows";

-- when adopting, changed_1; gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(SUM(CAST(hash(hash(0, "rolling_row_id")) >> 33 AS INTEGER)), 0) AS checksum
FROM "groundwork"."analytics"."customers";

-- when adopting, changed_1; gives witness_1, rows_1, checksum_1
SELECT
  1 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "groundwork"."analytics"."customers__gw_journal_v1";

-- when adopting, changed_1; gives witness_2, rows_2, checksum_2
SELECT
  2 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "groundwork"."analytics"."customers__gw_cuts_v1";

-- when adopting, changed_1
DELETE FROM "groundwork"."analytics"."customers__gw_ledger";

-- when adopting, changed_1
INSERT INTO "groundwork"."analytics"."customers__gw_ledger"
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
FROM "gw_census_1"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "gw_census_1";

DROP TABLE IF EXISTS "gw_arrivals";

DROP TABLE IF EXISTS "gw_sample";

DROP TABLE IF EXISTS "gw_signs";

DROP TABLE IF EXISTS "gw_repeated";

DROP TABLE IF EXISTS "gw_found_cuts";

DROP TABLE IF EXISTS "gw_events";

DROP TABLE IF EXISTS "gw_retired";

DROP TABLE IF EXISTS "gw_ends";

DROP TABLE IF EXISTS "gw_latest";

DROP TABLE IF EXISTS "gw_doubtful";

DROP TABLE IF EXISTS "gw_ordered";

DROP TABLE IF EXISTS "gw_lives";

DROP TABLE IF EXISTS "gw_settled";

DROP TABLE IF EXISTS "gw_rows";
