-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== customers: later run ====

DROP TABLE IF EXISTS "gw__gw_shape";

CREATE TEMPORARY TABLE "gw__gw_shape" AS
SELECT * FROM (
SELECT
  CASE
    WHEN NOT t."kf_id_a56145" IS NULL
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN (t."kf_id_a56145" ~ '^(-?[0-9]+)$') THEN TRY_CAST(NULLIF(BTRIM(t."kf_id_a56145"), '') AS BIGINT) END, CAST(CAST(CAST('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."kf_id_a56145", 80) || '\'', 'NULL') || ' in the event of \'events\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR(MAX)), '?') || '. Correct the type in the model, or the event in the landing table.' AS INTEGER) AS VARCHAR(11)) AS BIGINT)) END AS BIGINT)
    WHEN NOT op IN ('c', 'u', 'd', 'r')
    THEN NULL
    WHEN CAST(CAST('The key field \'id\' is missing or NULL in the event of \'events\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR(MAX)) || '. Give \'pk_fields\' as the events spell them, letter case included. Remove a record that is no change of a row, such as a heartbeat or JSON that was stored as a string.' AS INTEGER) AS BOOLEAN)
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN (t."kf_id_a56145" ~ '^(-?[0-9]+)$') THEN TRY_CAST(NULLIF(BTRIM(t."kf_id_a56145"), '') AS BIGINT) END, CAST(CAST(CAST('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."kf_id_a56145", 80) || '\'', 'NULL') || ' in the event of \'events\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR(MAX)), '?') || '. Correct the type in the model, or the event in the landing table.' AS INTEGER) AS VARCHAR(11)) AS BIGINT)) END AS BIGINT)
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
    ELSE CAST(CAST(CAST('The \'op\' of the event of \'events\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR(MAX)) || ' is none that Debezium sends. Remove it from the landing table.' AS INTEGER) AS VARCHAR(11)) AS VARCHAR(MAX))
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
          CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'key', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
          CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'key', 'payload', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))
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
      DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(CAST(loaded_at AS TIMESTAMP) AS TIMESTAMP))
    ) AS source_time,
    CASE
      WHEN NOT text_5 IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(
            SPLIT_PART(
              CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
              ',',
              2
            ),
            '"',
            2
          ),
          ''
        ) AS BIGINT)
      END
      WHEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'connector', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IN ('mysql', 'sqlserver', 'oracle')
      OR CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'connector', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(
            SPLIT_PART(
              CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
              ',',
              2
            ),
            '"',
            2
          ),
          ''
        ) AS BIGINT)
      END
      WHEN CAST(CAST('The source_engine is \'postgresql\', but the event of \'events\' with rolling_row_id ' || CAST(row_id AS VARCHAR(MAX)) || ' comes from the connector \'' || CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'connector', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) || '\'. Give that as source_engine.' AS INTEGER) AS BOOLEAN)
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(
            SPLIT_PART(
              CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
              ',',
              2
            ),
            '"',
            2
          ),
          ''
        ) AS BIGINT)
      END
    END AS log_position,
    CAST(COALESCE(create_ms, text_3) AS BIGINT) AS sent_time,
    CASE
      WHEN NOT offset_text IS NULL
      THEN COALESCE(CAST(partition_text AS INTEGER), 0)
    END AS kafka_partition,
    CAST(offset_text AS BIGINT) AS kafka_offset,
    row_id,
    loaded_at,
    text_8 AS "f_name_82a353",
    CASE
      WHEN described IS NULL
      AND NOT CASE
        WHEN ASCII(text_9) BETWEEN 48 AND 57
        THEN LENGTH(text_9) % 4 = 0 AND POSITION('.' IN text_9) = 0
        ELSE FALSE
      END
      THEN text_9
      WHEN FALSE
      THEN text_9
      ELSE COALESCE(
        text_9 || '@' || CASE
          WHEN COALESCE(
            (REGEXP_INSTR(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', TRUE), ''), '[{,]\\s*\\"balance\\"\\s*:\\s*-?[0-9]', 1, 1, 0, 'p') > 0),
            FALSE
          )
          OR COALESCE(
            (REGEXP_INSTR(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'before', TRUE), ''), '[{,]\\s*\\"balance\\"\\s*:\\s*-?[0-9]', 1, 1, 0, 'p') > 0),
            FALSE
          )
          THEN 'n'
          WHEN described IS NULL
          THEN NULL
          WHEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(NULLIF(REGEXP_SUBSTR(described, '^\\s*\\[(?:\\s*\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\}\\s*,)*?\\s*(\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*?\\"field\\"\\s*:\\s*\\"balance\\"(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\})', 1, 1, 'pe'), ''), 'type', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) = 'bytes'
          THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(NULLIF(REGEXP_SUBSTR(described, '^\\s*\\[(?:\\s*\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\}\\s*,)*?\\s*(\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*?\\"field\\"\\s*:\\s*\\"balance\\"(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\})', 1, 1, 'pe'), ''), 'parameters', 'scale', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))
          ELSE 'n'
        END,
        text_9
      )
    END AS "f_balance_5751e0"
  FROM (
    SELECT
      r.*,
      CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'partition', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "partition_text",
      CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'offset', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "offset_text",
      CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'CreateTime', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "create_ms"
    FROM (
      SELECT
        r.*,
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "op",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_1",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_2",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_3",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_4",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_5",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_6",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'before', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_7",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', 'name', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_8",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', 'balance', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_9"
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
            THEN ('{' || '"op":' || COALESCE(CASE WHEN LEFT('x', 1) = '{' THEN 'x' ELSE '"' || REGEXP_REPLACE('x', '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}')
            ELSE ('{' || '"after":' || COALESCE(CASE WHEN LEFT(content, 1) = '{' THEN content ELSE '"' || REGEXP_REPLACE(content, '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"source":' || COALESCE(CASE WHEN LEFT(('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}'), 1) = '{' THEN ('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}') ELSE '"' || REGEXP_REPLACE(('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}'), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"op":' || COALESCE(CASE WHEN LEFT(CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END, 1) = '{' THEN CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END ELSE '"' || REGEXP_REPLACE(CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END, '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}')
          END AS body,
          CASE
            WHEN is_bare
            THEN NULL
            WHEN is_wrapped
            THEN NULLIF(JSON_EXTRACT_PATH_TEXT(NULLIF(JSON_EXTRACT_ARRAY_ELEMENT_TEXT(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', 'fields', TRUE), ''), 0, TRUE), ''), 'fields', TRUE), '')
            ELSE NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', 'fields', TRUE), '')
          END AS described,
          CASE
            WHEN is_bare OR is_wrapped OR is_empty
            THEN FALSE
            ELSE CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
          END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
        FROM (
          SELECT
            u.*,
            CASE
              WHEN NOT is_bare
              THEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
              AND NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
            END AS is_wrapped,
            CASE
              WHEN NOT is_bare
              THEN COALESCE(
                CAST(REPLACE(NULLIF(content, 'null'), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
                '{}'
              ) = '{}'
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
                WHEN NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'payload', TRUE), '') IS NULL
                OR NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', TRUE), '') IS NULL
                THEN document
                WHEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
                THEN document
                ELSE NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'payload', TRUE), '')
              END AS content
            FROM (
              SELECT
                row_id,
                loaded_at,
                metadata,
                document AS document,
                COALESCE(
                  NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
                  AND NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL,
                  FALSE
                ) AS is_bare
              FROM (
                SELECT
                  l."rolling_row_id" AS row_id,
                  l."snowpipe_loaded_at" AS loaded_at,
                  REGEXP_REPLACE(NULLIF(l."record_content", ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p') AS document,
                  REGEXP_REPLACE(NULLIF(l."record_metadata", ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p') AS metadata
                FROM "groundwork"."raw"."events" AS l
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

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."customers__gw_journal_v1" (LIKE "gw__gw_shape");

DROP TABLE "gw__gw_shape";

DROP TABLE IF EXISTS "gw__gw_shape";

CREATE TEMPORARY TABLE "gw__gw_shape" AS
SELECT * FROM (
SELECT
  CAST('' AS VARCHAR(MAX)) AS kind,
  source_time,
  log_position,
  sent_time,
  kafka_partition,
  kafka_offset,
  row_id,
  loaded_at
FROM "groundwork"."analytics"."customers__gw_journal_v1"
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."customers__gw_cuts_v1" (LIKE "gw__gw_shape");

DROP TABLE "gw__gw_shape";

DROP TABLE IF EXISTS "gw__gw_shape";

CREATE TEMPORARY TABLE "gw__gw_shape" AS
SELECT
  CAST(0 AS BIGINT) AS format_version,
  CAST(0 AS BIGINT) AS signature,
  CAST(0 AS BIGINT) AS feed,
  CAST(0 AS BIGINT) AS stretch,
  CAST(0 AS BIGINT) AS row_count,
  CAST(0 AS BIGINT) AS checksum,
  CAST(0 AS BIGINT) AS newest
LIMIT 0;

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."customers__gw_ledger" (LIKE "gw__gw_shape");

DROP TABLE "gw__gw_shape";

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
        COALESCE(
          SUM(
            (FNV_HASH(COALESCE(FNV_HASH("rolling_row_id"), 0), CAST(1 AS BIGINT)) / 4294967296)
          ),
          0
        ) AS checksum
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
    newest < DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST(GETDATE() AS TIMESTAMPTZ))) + 86400000000
  UNION ALL
  SELECT
    0,
    0
) AS e;

DROP TABLE IF EXISTS "customers__gw_w_census_1";

CREATE TEMPORARY TABLE "customers__gw_w_census_1" AS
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
    DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(MIN(r.moment) AS TIMESTAMP)) AS oldest,
    DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(MAX(r.moment) AS TIMESTAMP)) AS newest
  FROM (
    SELECT
      DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST("snowpipe_loaded_at" AS TIMESTAMP)) - (
        DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST("snowpipe_loaded_at" AS TIMESTAMP)) % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "snowpipe_loaded_at" > (TIMESTAMP '1970-01-01' + (:mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond'))
        THEN 1
        ELSE 0
      END AS is_new,
      "snowpipe_loaded_at" AS moment,
      (FNV_HASH(COALESCE(FNV_HASH("snowpipe_loaded_at"), 0), FNV_HASH(COALESCE(FNV_HASH("rolling_row_id"), 0), CAST(1 AS BIGINT))) / 4294967296) AS checksum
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
  FROM "customers__gw_w_census_1"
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
  LISTAGG(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS VARCHAR(MAX)) END, ',')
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
DROP TABLE IF EXISTS "customers__gw_w_arrivals";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_arrivals" AS
SELECT
  CASE
    WHEN NOT t."kf_id_a56145" IS NULL
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN (t."kf_id_a56145" ~ '^(-?[0-9]+)$') THEN TRY_CAST(NULLIF(BTRIM(t."kf_id_a56145"), '') AS BIGINT) END, CAST(CAST(CAST('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."kf_id_a56145", 80) || '\'', 'NULL') || ' in the event of \'events\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR(MAX)), '?') || '. Correct the type in the model, or the event in the landing table.' AS INTEGER) AS VARCHAR(11)) AS BIGINT)) END AS BIGINT)
    WHEN NOT op IN ('c', 'u', 'd', 'r')
    THEN NULL
    WHEN CAST(CAST('The key field \'id\' is missing or NULL in the event of \'events\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR(MAX)) || '. Give \'pk_fields\' as the events spell them, letter case included. Remove a record that is no change of a row, such as a heartbeat or JSON that was stored as a string.' AS INTEGER) AS BOOLEAN)
    THEN CAST(CASE WHEN NOT t."kf_id_a56145" IS NULL THEN COALESCE(CASE WHEN (t."kf_id_a56145" ~ '^(-?[0-9]+)$') THEN TRY_CAST(NULLIF(BTRIM(t."kf_id_a56145"), '') AS BIGINT) END, CAST(CAST(CAST('Cannot decode the field \'id\' as bigint: it holds ' || COALESCE('\'' || LEFT(t."kf_id_a56145", 80) || '\'', 'NULL') || ' in the event of \'events\' with rolling_row_id ' || COALESCE(CAST(t.row_id AS VARCHAR(MAX)), '?') || '. Correct the type in the model, or the event in the landing table.' AS INTEGER) AS VARCHAR(11)) AS BIGINT)) END AS BIGINT)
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
    ELSE CAST(CAST(CAST('The \'op\' of the event of \'events\' with rolling_row_id ' || CAST(t.row_id AS VARCHAR(MAX)) || ' is none that Debezium sends. Remove it from the landing table.' AS INTEGER) AS VARCHAR(11)) AS VARCHAR(MAX))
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
          CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'key', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
          CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'key', 'payload', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))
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
      DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(CAST(loaded_at AS TIMESTAMP) AS TIMESTAMP))
    ) AS source_time,
    CASE
      WHEN NOT text_5 IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(
            SPLIT_PART(
              CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
              ',',
              2
            ),
            '"',
            2
          ),
          ''
        ) AS BIGINT)
      END
      WHEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'connector', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IN ('mysql', 'sqlserver', 'oracle')
      OR CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'connector', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(
            SPLIT_PART(
              CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
              ',',
              2
            ),
            '"',
            2
          ),
          ''
        ) AS BIGINT)
      END
      WHEN CAST(CAST('The source_engine is \'postgresql\', but the event of \'events\' with rolling_row_id ' || CAST(row_id AS VARCHAR(MAX)) || ' comes from the connector \'' || CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'connector', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) || '\'. Give that as source_engine.' AS INTEGER) AS BOOLEAN)
      THEN CASE
        WHEN NOT text_5 IS NULL
        THEN CAST(text_5 AS BIGINT)
        ELSE CAST(NULLIF(
          SPLIT_PART(
            SPLIT_PART(
              CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
              ',',
              2
            ),
            '"',
            2
          ),
          ''
        ) AS BIGINT)
      END
    END AS log_position,
    CAST(COALESCE(create_ms, text_3) AS BIGINT) AS sent_time,
    CASE
      WHEN NOT offset_text IS NULL
      THEN COALESCE(CAST(partition_text AS INTEGER), 0)
    END AS kafka_partition,
    CAST(offset_text AS BIGINT) AS kafka_offset,
    row_id,
    loaded_at,
    text_8 AS "f_name_82a353",
    CASE
      WHEN described IS NULL
      AND NOT CASE
        WHEN ASCII(text_9) BETWEEN 48 AND 57
        THEN LENGTH(text_9) % 4 = 0 AND POSITION('.' IN text_9) = 0
        ELSE FALSE
      END
      THEN text_9
      WHEN FALSE
      THEN text_9
      ELSE COALESCE(
        text_9 || '@' || CASE
          WHEN COALESCE(
            (REGEXP_INSTR(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', TRUE), ''), '[{,]\\s*\\"balance\\"\\s*:\\s*-?[0-9]', 1, 1, 0, 'p') > 0),
            FALSE
          )
          OR COALESCE(
            (REGEXP_INSTR(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'before', TRUE), ''), '[{,]\\s*\\"balance\\"\\s*:\\s*-?[0-9]', 1, 1, 0, 'p') > 0),
            FALSE
          )
          THEN 'n'
          WHEN described IS NULL
          THEN NULL
          WHEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(NULLIF(REGEXP_SUBSTR(described, '^\\s*\\[(?:\\s*\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\}\\s*,)*?\\s*(\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*?\\"field\\"\\s*:\\s*\\"balance\\"(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\})', 1, 1, 'pe'), ''), 'type', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) = 'bytes'
          THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(NULLIF(REGEXP_SUBSTR(described, '^\\s*\\[(?:\\s*\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\}\\s*,)*?\\s*(\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*?\\"field\\"\\s*:\\s*\\"balance\\"(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*"|\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.)*")*\\})*\\})*\\})*\\})', 1, 1, 'pe'), ''), 'parameters', 'scale', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))
          ELSE 'n'
        END,
        text_9
      )
    END AS "f_balance_5751e0"
  FROM (
    SELECT
      r.*,
      CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'partition', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "partition_text",
      CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'offset', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "offset_text",
      CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(metadata, 'CreateTime', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "create_ms"
    FROM (
      SELECT
        r.*,
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "op",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_1",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_2",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_3",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_4",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'source', 'lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_5",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_6",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'before', 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_7",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', 'name', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_8",
        CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', 'balance', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS "text_9"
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
            THEN ('{' || '"op":' || COALESCE(CASE WHEN LEFT('x', 1) = '{' THEN 'x' ELSE '"' || REGEXP_REPLACE('x', '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}')
            ELSE ('{' || '"after":' || COALESCE(CASE WHEN LEFT(content, 1) = '{' THEN content ELSE '"' || REGEXP_REPLACE(content, '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"source":' || COALESCE(CASE WHEN LEFT(('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}'), 1) = '{' THEN ('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}') ELSE '"' || REGEXP_REPLACE(('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}'), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"op":' || COALESCE(CASE WHEN LEFT(CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END, 1) = '{' THEN CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END ELSE '"' || REGEXP_REPLACE(CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END, '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}')
          END AS body,
          CASE
            WHEN is_bare
            THEN NULL
            WHEN is_wrapped
            THEN NULLIF(JSON_EXTRACT_PATH_TEXT(NULLIF(JSON_EXTRACT_ARRAY_ELEMENT_TEXT(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', 'fields', TRUE), ''), 0, TRUE), ''), 'fields', TRUE), '')
            ELSE NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', 'fields', TRUE), '')
          END AS described,
          CASE
            WHEN is_bare OR is_wrapped OR is_empty
            THEN FALSE
            ELSE CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
          END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
        FROM (
          SELECT
            u.*,
            CASE
              WHEN NOT is_bare
              THEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
              AND NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
            END AS is_wrapped,
            CASE
              WHEN NOT is_bare
              THEN COALESCE(
                CAST(REPLACE(NULLIF(content, 'null'), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
                '{}'
              ) = '{}'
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
                WHEN NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'payload', TRUE), '') IS NULL
                OR NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', TRUE), '') IS NULL
                THEN document
                WHEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
                THEN document
                ELSE NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'payload', TRUE), '')
              END AS content
            FROM (
              SELECT
                row_id,
                loaded_at,
                metadata,
                document AS document,
                COALESCE(
                  NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
                  AND NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL,
                  FALSE
                ) AS is_bare
              FROM (
                SELECT
                  l."rolling_row_id" AS row_id,
                  l."snowpipe_loaded_at" AS loaded_at,
                  REGEXP_REPLACE(NULLIF(l."record_content", ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p') AS document,
                  REGEXP_REPLACE(NULLIF(l."record_metadata", ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p') AS metadata
                FROM "groundwork"."raw"."events" AS l
                WHERE
                  (
                    :adopting = 1
                    OR (
                      :changed_1 > 0
                      AND (
                        l."snowpipe_loaded_at" >= (TIMESTAMP '1970-01-01' + (:low_1 / 86400000000 * INTERVAL '1 day' + :low_1 % 86400000000 * INTERVAL '1 microsecond'))
                        AND (
                          l."snowpipe_loaded_at" > (TIMESTAMP '1970-01-01' + (:mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond'))
                          OR (
                            :late_1 > 0
                            AND l."snowpipe_loaded_at" <= (TIMESTAMP '1970-01-01' + (:high_1 / 86400000000 * INTERVAL '1 day' + :high_1 % 86400000000 * INTERVAL '1 microsecond'))
                            AND (
                              :late_1 > 3000
                              OR (
                                DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(l."snowpipe_loaded_at" AS TIMESTAMP)) - (
                                  DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(l."snowpipe_loaded_at" AS TIMESTAMP)) % 3600000000 + 3600000000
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
                            j."snowpipe_loaded_at" >= (TIMESTAMP '1970-01-01' + (:low_1 / 86400000000 * INTERVAL '1 day' + :low_1 % 86400000000 * INTERVAL '1 microsecond'))
                            AND (
                              j."snowpipe_loaded_at" > (TIMESTAMP '1970-01-01' + (:mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond'))
                              OR (
                                :late_1 > 0
                                AND j."snowpipe_loaded_at" <= (TIMESTAMP '1970-01-01' + (:high_1 / 86400000000 * INTERVAL '1 day' + :high_1 % 86400000000 * INTERVAL '1 microsecond'))
                                AND (
                                  :late_1 > 3000
                                  OR (
                                    DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(j."snowpipe_loaded_at" AS TIMESTAMP)) - (
                                      DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(j."snowpipe_loaded_at" AS TIMESTAMP)) % 3600000000 + 3600000000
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
  ) AS p
) AS t;

-- when adopting
DELETE FROM "groundwork"."analytics"."customers__gw_journal_v1"
WHERE
  EXISTS(
    SELECT
      1
    FROM "customers__gw_w_arrivals" AS a
    WHERE
      a.row_id = "customers__gw_journal_v1".row_id
      AND a.loaded_at = "customers__gw_journal_v1".loaded_at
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
FROM "customers__gw_w_arrivals" AS r;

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
    CAST(NULL AS INTEGER) AS kafka_partition,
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
          '__groundwork_stored__' || CAST(s."name" AS VARCHAR(MAX)) AS "f_name_82a353",
          '__groundwork_stored__' || CAST(s."balance" AS VARCHAR(MAX)) AS "f_balance_5751e0",
          s."is_deleted" AS "is_deleted",
          DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(s."deleted_at" AS TIMESTAMP)) AS "deleted_time",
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
            '__groundwork_stored__' || CAST(s."name" AS VARCHAR(MAX)) AS "f_name_82a353",
            '__groundwork_stored__' || CAST(s."balance" AS VARCHAR(MAX)) AS "f_balance_5751e0",
            s."is_deleted" AS "is_deleted",
            DATEDIFF(microsecond, TIMESTAMP '1970-01-01', CAST(s."deleted_at" AS TIMESTAMP)) AS "deleted_time",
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
      CAST('u' AS VARCHAR(1)) AS op,
      source_time,
      row_id,
      loaded_at,
      "f_name_82a353",
      "f_balance_5751e0"
    FROM dated
    UNION ALL
    SELECT
      "kf_id_a56145",
      CAST('d' AS VARCHAR(1)),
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
DROP TABLE IF EXISTS "customers__gw_w_sample";

-- when adopting
CREATE TEMPORARY TABLE "customers__gw_w_sample" AS
SELECT
  row_text,
  POSITION('"name":' IN s.row_text) > 0 OR POSITION('"balance":' IN s.row_text) > 0 AS has_a_field
FROM (
  SELECT
    CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS row_text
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
        THEN ('{' || '"op":' || COALESCE(CASE WHEN LEFT('x', 1) = '{' THEN 'x' ELSE '"' || REGEXP_REPLACE('x', '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}')
        ELSE ('{' || '"after":' || COALESCE(CASE WHEN LEFT(content, 1) = '{' THEN content ELSE '"' || REGEXP_REPLACE(content, '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"source":' || COALESCE(CASE WHEN LEFT(('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}'), 1) = '{' THEN ('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}') ELSE '"' || REGEXP_REPLACE(('{' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_us":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_ts_us', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"snapshot":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_snapshot', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"lsn":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_lsn', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"sequence":' || COALESCE(CASE WHEN LEFT(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), 1) = '{' THEN COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) ELSE '"' || REGEXP_REPLACE(COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__source_sequence', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}'), '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"op":' || COALESCE(CASE WHEN LEFT(CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END, 1) = '{' THEN CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END ELSE '"' || REGEXP_REPLACE(CASE WHEN LOWER(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX))) = 'true' THEN 'd' ELSE COALESCE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'u') END, '(["\\\\])', '\\\\$1') || '"' END, 'null') || ',' || '"ts_ms":' || COALESCE(CASE WHEN LEFT(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 1) = '{' THEN CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ELSE '"' || REGEXP_REPLACE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), '(["\\\\])', '\\\\$1') || '"' END, 'null') || '}')
      END AS body,
      CASE
        WHEN is_bare
        THEN NULL
        WHEN is_wrapped
        THEN NULLIF(JSON_EXTRACT_PATH_TEXT(NULLIF(JSON_EXTRACT_ARRAY_ELEMENT_TEXT(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', 'fields', TRUE), ''), 0, TRUE), ''), 'fields', TRUE), '')
        ELSE NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', 'fields', TRUE), '')
      END AS described,
      CASE
        WHEN is_bare OR is_wrapped OR is_empty
        THEN FALSE
        ELSE CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, '__deleted', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
      END AS ends_by_tombstone /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
    FROM (
      SELECT
        u.*,
        CASE
          WHEN NOT is_bare
          THEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
          AND NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(content, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
        END AS is_wrapped,
        CASE
          WHEN NOT is_bare
          THEN COALESCE(
            CAST(REPLACE(NULLIF(content, 'null'), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)),
            '{}'
          ) = '{}'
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
            WHEN NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'payload', TRUE), '') IS NULL
            OR NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'schema', TRUE), '') IS NULL
            THEN document
            WHEN NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'id', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
            THEN document
            ELSE NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'payload', TRUE), '')
          END AS content
        FROM (
          SELECT
            row_id,
            loaded_at,
            metadata,
            document AS document,
            COALESCE(
              NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'op', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
              AND NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(document, 'source', 'ts_ms', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL,
              FALSE
            ) AS is_bare
          FROM (
            SELECT
              l."rolling_row_id" AS row_id,
              l."snowpipe_loaded_at" AS loaded_at,
              REGEXP_REPLACE(NULLIF(l."record_content", ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p') AS document,
              REGEXP_REPLACE(NULLIF(l."record_metadata", ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p') AS metadata
            FROM "groundwork"."raw"."events" AS l
            WHERE
              TRUE
          ) AS l
        ) AS b
      ) AS u
    ) AS s
  ) AS s
  WHERE
    NOT CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(body, 'after', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) IS NULL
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
      CAST('name' AS VARCHAR(4)) AS field
    FROM "customers__gw_w_sample" AS s
    HAVING
      MAX(CASE WHEN POSITION('"name":' IN s.row_text) > 0 THEN 1 ELSE 0 END) = 0
      AND (
        MAX(
          CASE
            WHEN (LOWER(s.row_text) ~ '^(.*"(name|[a-z_]name|[a-z_]?ame|anme|n[a-z_]ame|n[a-z_]?me|nmae|na[a-z_]me|na[a-z_]?e|naem|nam[a-z_]e|nam[a-z_]?|name[a-z_])":.*)$')
            THEN 1
            ELSE 0
          END
        ) = 1
        OR NOT EXISTS(
          SELECT
            1
          FROM "customers__gw_w_sample"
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
      CAST('balance' AS VARCHAR(7)) AS field
    FROM "customers__gw_w_sample" AS s
    HAVING
      MAX(CASE WHEN POSITION('"balance":' IN s.row_text) > 0 THEN 1 ELSE 0 END) = 0
      AND (
        MAX(
          CASE
            WHEN (LOWER(s.row_text) ~ '^(.*"(balance|[a-z_]balance|[a-z_]?alance|ablance|b[a-z_]alance|b[a-z_]?lance|blaance|ba[a-z_]lance|ba[a-z_]?ance|baalnce|bal[a-z_]ance|bal[a-z_]?nce|balnace|bala[a-z_]nce|bala[a-z_]?ce|balacne|balan[a-z_]ce|balan[a-z_]?e|balanec|balanc[a-z_]e|balanc[a-z_]?|balance[a-z_])":.*)$')
            THEN 1
            ELSE 0
          END
        ) = 1
        OR NOT EXISTS(
          SELECT
            1
          FROM "customers__gw_w_sample"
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
      FROM "customers__gw_w_arrivals" AS j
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
DROP TABLE IF EXISTS "customers__gw_w_signs";

-- when recut
CREATE TEMPORARY TABLE "customers__gw_w_signs" AS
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
DROP TABLE IF EXISTS "customers__gw_w_repeated";

-- when recut
CREATE TEMPORARY TABLE "customers__gw_w_repeated" AS
SELECT
  s.*
FROM "customers__gw_w_signs" AS s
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
        FROM "customers__gw_w_signs"
        WHERE
          kind = 'snapshot'
      )
      AND op IN ('c', 'u', 'r')
  );

-- when recut; gives repeated
SELECT
  COUNT(*)
FROM "customers__gw_w_repeated" AS gw_rows;

-- when recut
DROP TABLE IF EXISTS "customers__gw_w_found_cuts";

-- when recut
CREATE TEMPORARY TABLE "customers__gw_w_found_cuts" AS
SELECT
  CAST(CASE
    WHEN s.kind = 'truncate'
    THEN s.kind
    WHEN w.is_whole = 1
    THEN 'snapshot'
    WHEN w.is_whole = 0
    THEN 'waiting'
    ELSE 'initial'
  END AS VARCHAR(MAX)) AS kind,
  s.source_time,
  s.log_position,
  s.sent_time,
  s.kafka_partition,
  s.kafka_offset,
  s.row_id,
  s.loaded_at
FROM "customers__gw_w_signs" AS s
LEFT JOIN (
  WITH snapshots AS (
    SELECT
      *
    FROM "customers__gw_w_repeated" AS r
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
  CAST('moves' AS VARCHAR(5)),
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL
FROM "customers__gw_w_signs"
WHERE
  has_moves = 1
UNION ALL
SELECT
  CAST('tombstones' AS VARCHAR(10)),
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL,
  NULL
FROM "customers__gw_w_signs"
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
    FROM "customers__gw_w_found_cuts"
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
FROM "customers__gw_w_found_cuts";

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
DROP TABLE IF EXISTS "customers__gw_w_events";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_events" AS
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
  FROM "customers__gw_w_arrivals"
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
DROP TABLE IF EXISTS "customers__gw_w_retired";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_retired" AS
WITH spans AS (
  SELECT
    "kf_id_a56145",
    MIN(source_time) AS first_time,
    MAX(source_time) AS last_time,
    MIN(log_position) AS first_position,
    MAX(log_position) AS last_position
  FROM "customers__gw_w_events"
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
    FROM "customers__gw_w_events" AS e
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
FROM "customers__gw_w_events"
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
DROP TABLE IF EXISTS "customers__gw_w_ends";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_ends" AS
SELECT
  "kf_id_a56145",
  op = 'd' AS is_delete,
  MAX(source_time) AS source_time,
  MAX(sent_time + CASE WHEN op = 'r' THEN 0 ELSE 1 END) AS sent_time, /* a change that was sent in the same millisecond as a snapshot row may have followed it */
  CASE WHEN COUNT(log_position) = COUNT(*) THEN MAX(log_position) END AS log_position
FROM "customers__gw_w_events"
WHERE
  op IN ('u', 'c', 'd', 'r')
GROUP BY
  "kf_id_a56145",
  op = 'd';

-- when adopting, changed_1
DROP TABLE IF EXISTS "customers__gw_w_latest";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_latest" AS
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
FROM "customers__gw_w_ends" AS n
JOIN "customers__gw_w_events" AS e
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
DROP TABLE IF EXISTS "customers__gw_w_doubtful";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_doubtful" AS
SELECT
  "kf_id_a56145"
FROM (
  SELECT
    "kf_id_a56145"
  FROM "customers__gw_w_latest"
  GROUP BY
    "kf_id_a56145"
  HAVING
    MAX(is_doubtful) = 1
    OR SUM(CASE WHEN is_delete THEN 0 ELSE 1 END) <> 1
    OR COUNT(*) > 2
  UNION
  SELECT
    w."kf_id_a56145"
  FROM "customers__gw_w_latest" AS w
  JOIN "customers__gw_w_latest" AS d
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
  FROM "customers__gw_w_ends" AS w
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM "customers__gw_w_latest" AS d
      WHERE
        (
          d."kf_id_a56145" = w."kf_id_a56145"
        ) AND d.is_delete = w.is_delete
    )
) AS f
UNION
SELECT
  "kf_id_a56145"
FROM "customers__gw_w_retired"
UNION
/* any deleted key may be where a key change left its values */
SELECT
  "kf_id_a56145"
FROM "customers__gw_w_events"
WHERE
  CAST(:moves AS BIGINT) > 0
  AND source_time IN (
    SELECT
      source_time
    FROM "customers__gw_w_events" AS e
    WHERE
      CAST(:moves AS BIGINT) > 0
      AND op = 'c'
      AND COALESCE(e."f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
  )
  AND op IN ('c', 'd');

-- when adopting, changed_1
DROP TABLE IF EXISTS "customers__gw_w_ordered";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_ordered" AS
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
    FROM "customers__gw_w_events" AS e
    JOIN "customers__gw_w_doubtful" AS k
      ON e."kf_id_a56145" = k."kf_id_a56145"
  ) AS e
  WHERE
    op IN ('c', 'u', 'd', 'r')
  UNION ALL
  SELECT
    "kf_id_a56145",
    CAST('d' AS VARCHAR(1)),
    TRUE,
    mark,
    source_time,
    log_position,
    sent_time,
    kafka_partition,
    kafka_offset,
    row_id,
    loaded_at,
    CAST(NULL AS VARCHAR(MAX)),
    CAST(NULL AS VARCHAR(MAX))
  FROM "customers__gw_w_retired" AS r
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
      ORDER BY source_time NULLS FIRST, log_position NULLS FIRST, sent_time NULLS FIRST, kafka_offset NULLS FIRST, row_id NULLS FIRST, op DESC NULLS LAST
    ) AS tick
  FROM copies AS c
  WHERE
    copy_number = 1
), compared AS (
  SELECT
    c.*,
    MAX(log_position) OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY tick NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS position_before,
    MIN(log_position) OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY tick DESC NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS position_after,
    MAX(sent_time) OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY tick NULLS FIRST
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS sent_before,
    MIN(sent_time) OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY tick DESC NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS sent_after,
    MIN(CASE WHEN op = 'r' OR mark > 0 THEN sent_time END) OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY tick DESC NULLS LAST
      ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
    ) AS snapshot_sent_after,
    LAG(mark) OVER (PARTITION BY "kf_id_a56145" ORDER BY tick NULLS FIRST) AS previous_mark,
    MAX(CASE WHEN log_position IS NULL AND mark >= 0 THEN 1 ELSE 0 END) OVER (PARTITION BY "kf_id_a56145") AS lacks_position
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
    ROW_NUMBER() OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY block NULLS FIRST, comparable_offset NULLS FIRST, sent_time NULLS FIRST, tick NULLS FIRST
    ) AS place,
    LAG(op) OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY block NULLS FIRST, comparable_offset NULLS FIRST, sent_time NULLS FIRST, tick NULLS FIRST
    ) AS previous_op,
    LAG(mark) OVER (
      PARTITION BY "kf_id_a56145"
      ORDER BY block NULLS FIRST, comparable_offset NULLS FIRST, sent_time NULLS FIRST, tick NULLS FIRST
    ) AS previous_mark
  FROM usable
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
DROP TABLE IF EXISTS "customers__gw_w_lives";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_lives" AS
WITH halves AS (
  SELECT
    "kf_id_a56145",
    life,
    op,
    source_time,
    log_position AS statement
  FROM "customers__gw_w_ordered" AS o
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
DROP TABLE IF EXISTS "customers__gw_w_settled";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_settled" AS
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
      THEN SUBSTRING("carried_0" FROM 2)
      WHEN "carried_0" IS NULL
      AND NOT COALESCE("f_name_82a353" IN ('__debezium_unavailable_value'), FALSE)
      THEN "f_name_82a353"
    END AS "f_name_82a353",
    CASE
      WHEN "carried_1" <> 'n'
      THEN SUBSTRING("carried_1" FROM 2)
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
      ) IGNORE NULLS OVER (
        PARTITION BY f.root, CASE WHEN f.root IS NULL THEN o."kf_id_a56145" END, CASE WHEN f.root IS NULL THEN o.life END
        ORDER BY CAST(COALESCE(f.depth, 0) AS BIGINT) * 10000000000 + o.place NULLS FIRST
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      ) AS "carried_0",
      LAST_VALUE(
        CASE
          WHEN o.op <> 'd' AND NOT FALSE
          THEN COALESCE('v' || "f_balance_5751e0", 'n')
        END
      ) IGNORE NULLS OVER (
        PARTITION BY f.root, CASE WHEN f.root IS NULL THEN o."kf_id_a56145" END, CASE WHEN f.root IS NULL THEN o.life END
        ORDER BY CAST(COALESCE(f.depth, 0) AS BIGINT) * 10000000000 + o.place NULLS FIRST
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
      ) AS "carried_1"
    FROM "customers__gw_w_ordered" AS o
    LEFT JOIN (
      SELECT DISTINCT
        l."kf_id_a56145",
        l.life,
        COALESCE(r.root, l.life_id) AS root,
        COALESCE(r.depth, 0) AS depth
      FROM "customers__gw_w_lives" AS l
      LEFT JOIN (
        SELECT
          child,
          CASE
            WHEN depth < 128
            THEN root
            ELSE CAST(CAST(CAST('One row changed its key ' || CAST(depth AS VARCHAR(MAX)) || ' times or more, each time without a large value. ' || 'Give the source table REPLICA IDENTITY FULL, and start from a new snapshot in a new landing table.' AS INTEGER) AS VARCHAR(11)) AS BIGINT)
          END AS root,
          depth
        FROM (
          SELECT
            child,
            COALESCE(next_root, root) AS root,
            depth + COALESCE(next_depth, 0) AS depth
          FROM (
            SELECT
              r.child,
              r.root,
              r.depth,
              s.asks,
              MAX(CASE WHEN s.asks = 0 THEN r.root END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_root,
              MAX(CASE WHEN s.asks = 0 THEN r.depth END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_depth
            FROM (
              SELECT
                child,
                COALESCE(next_root, root) AS root,
                depth + COALESCE(next_depth, 0) AS depth
              FROM (
                SELECT
                  r.child,
                  r.root,
                  r.depth,
                  s.asks,
                  MAX(CASE WHEN s.asks = 0 THEN r.root END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_root,
                  MAX(CASE WHEN s.asks = 0 THEN r.depth END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_depth
                FROM (
                  SELECT
                    child,
                    COALESCE(next_root, root) AS root,
                    depth + COALESCE(next_depth, 0) AS depth
                  FROM (
                    SELECT
                      r.child,
                      r.root,
                      r.depth,
                      s.asks,
                      MAX(CASE WHEN s.asks = 0 THEN r.root END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_root,
                      MAX(CASE WHEN s.asks = 0 THEN r.depth END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_depth
                    FROM (
                      SELECT
                        child,
                        COALESCE(next_root, root) AS root,
                        depth + COALESCE(next_depth, 0) AS depth
                      FROM (
                        SELECT
                          r.child,
                          r.root,
                          r.depth,
                          s.asks,
                          MAX(CASE WHEN s.asks = 0 THEN r.root END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_root,
                          MAX(CASE WHEN s.asks = 0 THEN r.depth END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_depth
                        FROM (
                          SELECT
                            child,
                            COALESCE(next_root, root) AS root,
                            depth + COALESCE(next_depth, 0) AS depth
                          FROM (
                            SELECT
                              r.child,
                              r.root,
                              r.depth,
                              s.asks,
                              MAX(CASE WHEN s.asks = 0 THEN r.root END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_root,
                              MAX(CASE WHEN s.asks = 0 THEN r.depth END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_depth
                            FROM (
                              SELECT
                                child,
                                COALESCE(next_root, root) AS root,
                                depth + COALESCE(next_depth, 0) AS depth
                              FROM (
                                SELECT
                                  r.child,
                                  r.root,
                                  r.depth,
                                  s.asks,
                                  MAX(CASE WHEN s.asks = 0 THEN r.root END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_root,
                                  MAX(CASE WHEN s.asks = 0 THEN r.depth END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_depth
                                FROM (
                                  SELECT
                                    child,
                                    COALESCE(next_root, root) AS root,
                                    depth + COALESCE(next_depth, 0) AS depth
                                  FROM (
                                    SELECT
                                      r.child,
                                      r.root,
                                      r.depth,
                                      s.asks,
                                      MAX(CASE WHEN s.asks = 0 THEN r.root END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_root,
                                      MAX(CASE WHEN s.asks = 0 THEN r.depth END) OVER (PARTITION BY CASE WHEN s.asks = 0 THEN r.child ELSE r.root END) AS next_depth
                                    FROM (
                                      SELECT
                                        child,
                                        parent AS root,
                                        CAST(1 AS BIGINT) AS depth
                                      FROM (
                                        SELECT
                                          c.life_id AS child,
                                          d.life_id AS parent
                                        FROM "customers__gw_w_lives" AS c
                                        JOIN "customers__gw_w_lives" AS d
                                          ON d.op = 'd' AND d.source_time = c.source_time AND d.statement = c.statement
                                        WHERE
                                          c.op = 'c'
                                      ) AS e
                                    ) AS r
                                    CROSS JOIN (
                                      SELECT
                                        0 AS asks
                                      UNION ALL
                                      SELECT
                                        1
                                    ) AS s
                                  ) AS asked
                                  WHERE
                                    asks = 1
                                ) AS r
                                CROSS JOIN (
                                  SELECT
                                    0 AS asks
                                  UNION ALL
                                  SELECT
                                    1
                                ) AS s
                              ) AS asked
                              WHERE
                                asks = 1
                            ) AS r
                            CROSS JOIN (
                              SELECT
                                0 AS asks
                              UNION ALL
                              SELECT
                                1
                            ) AS s
                          ) AS asked
                          WHERE
                            asks = 1
                        ) AS r
                        CROSS JOIN (
                          SELECT
                            0 AS asks
                          UNION ALL
                          SELECT
                            1
                        ) AS s
                      ) AS asked
                      WHERE
                        asks = 1
                    ) AS r
                    CROSS JOIN (
                      SELECT
                        0 AS asks
                      UNION ALL
                      SELECT
                        1
                    ) AS s
                  ) AS asked
                  WHERE
                    asks = 1
                ) AS r
                CROSS JOIN (
                  SELECT
                    0 AS asks
                  UNION ALL
                  SELECT
                    1
                ) AS s
              ) AS asked
              WHERE
                asks = 1
            ) AS r
            CROSS JOIN (
              SELECT
                0 AS asks
              UNION ALL
              SELECT
                1
            ) AS s
          ) AS asked
          WHERE
            asks = 1
        ) AS r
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
DROP TABLE IF EXISTS "customers__gw_w_rows";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_rows" AS
SELECT
  s."kf_id_a56145" AS "id",
  CASE
    WHEN LEFT(s."f_name_82a353", 21) = '__groundwork_stored__'
    THEN CAST(SUBSTRING(s."f_name_82a353" FROM 21 + 1) AS VARCHAR(MAX))
    ELSE s."f_name_82a353"
  END AS "name",
  CASE
    WHEN LEFT(s."f_balance_5751e0", 21) = '__groundwork_stored__'
    THEN CAST(SUBSTRING(s."f_balance_5751e0" FROM 21 + 1) AS DECIMAL(12, 2))
    ELSE CASE WHEN (s."f_balance_5751e0" ~ '^([A-Za-z/]([A-Za-z0-9+/]==|[A-Za-z0-9+/][A-Za-z0-9+/]=|[A-Za-z0-9+/][A-Za-z0-9+/][A-Za-z0-9+/]|[A-Za-z0-9+/]{5}==|[A-Za-z0-9+/]{6}=)(@2)?)$') THEN CAST(CAST(CASE WHEN (CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END ~ '^(([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}[A-Za-z0-9+/=])$') THEN CAST(CAST(CAST(CAST((STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END, 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 1, 8), 16) + 2147483648) % 4294967296 - 2147483648 AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END, 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 9, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END, 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 17, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END, 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 25, 8), 16) AS VARCHAR(40)) END AS BIGINT) * 0.01 AS DECIMAL(12, 2)) ELSE CASE WHEN (s."f_balance_5751e0" ~ '^(-?[0-9]{1,10}[.][0-9]{1,2}(@n)?)$') THEN CAST(CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN s."f_balance_5751e0" ELSE SPLIT_PART(s."f_balance_5751e0", '@', 1) END AS DECIMAL(12, 2)) ELSE CAST(CASE WHEN NOT SPLIT_PART(s."f_balance_5751e0", '@', 1) IS NULL THEN COALESCE(CAST(NULLIF(RTRIM(REGEXP_SUBSTR(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(LOWER(REPLACE(REGEXP_REPLACE(REGEXP_SUBSTR(CASE WHEN LEFT(SPLIT_PART(s."f_balance_5751e0", '@', 1), 1) = '{' THEN CASE WHEN (CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(REGEXP_REPLACE(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p'), 'value', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) ~ '^(([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}[A-Za-z0-9+/=])$') THEN CAST(CAST(CAST(CAST((STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(REGEXP_REPLACE(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p'), 'value', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 1, 8), 16) + 2147483648) % 4294967296 - 2147483648 AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(REGEXP_REPLACE(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p'), 'value', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 9, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(REGEXP_REPLACE(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p'), 'value', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 17, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(REGEXP_REPLACE(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p'), 'value', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 25, 8), 16) AS VARCHAR(40)) END || 'e' || CAST(-CAST(CAST(REPLACE(NULLIF(JSON_EXTRACT_PATH_TEXT(REGEXP_REPLACE(NULLIF(SPLIT_PART(s."f_balance_5751e0", '@', 1), ''), '(?<!\\\\)"(?= *")', '"gw-blank-5f1c9a', 1, 'p'), 'scale', TRUE), ''), 'gw-blank-5f1c9a', '') AS VARCHAR(MAX)) AS INTEGER) AS VARCHAR(MAX)) WHEN CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN '' ELSE SPLIT_PART(s."f_balance_5751e0", '@', 2) END = 'n' OR SPLIT_PART(s."f_balance_5751e0", '@', 1) = 'NAN' THEN SPLIT_PART(s."f_balance_5751e0", '@', 1) WHEN CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN '' ELSE SPLIT_PART(s."f_balance_5751e0", '@', 2) END <> '' THEN CASE WHEN (SPLIT_PART(s."f_balance_5751e0", '@', 1) ~ '^(([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}[A-Za-z0-9+/=])$') THEN CAST(CAST(CAST(CAST((STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 1, 8), 16) + 2147483648) % 4294967296 - 2147483648 AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 9, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 17, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 25, 8), 16) AS VARCHAR(40)) END || 'e' || CAST(-CAST(CASE WHEN POSITION('@' IN s."f_balance_5751e0") = 0 THEN '' ELSE SPLIT_PART(s."f_balance_5751e0", '@', 2) END AS INTEGER) AS VARCHAR(MAX)) ELSE CASE WHEN POSITION('.' IN SPLIT_PART(s."f_balance_5751e0", '@', 1)) > 0 OR POSITION('-' IN SPLIT_PART(s."f_balance_5751e0", '@', 1)) > 0 OR LENGTH(SPLIT_PART(s."f_balance_5751e0", '@', 1)) % 4 <> 0 THEN SPLIT_PART(s."f_balance_5751e0", '@', 1) ELSE CASE WHEN (SPLIT_PART(s."f_balance_5751e0", '@', 1) ~ '^(([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}[A-Za-z0-9+/=])$') THEN CAST(CAST(CAST(CAST((STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 1, 8), 16) + 2147483648) % 4294967296 - 2147483648 AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 9, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 17, 8), 16) AS DECIMAL(38, 0)) * 4294967296 + STRTOL(SUBSTRING(RIGHT('00000000000000000000000000000000' || REGEXP_REPLACE(TO_HEX(TO_VARBYTE(SPLIT_PART(s."f_balance_5751e0", '@', 1), 'base64')), '^([89a-f])', 'ffffffffffffffffffffffffffffffff$1', 1, 'p'), 32), 25, 8), 16) AS VARCHAR(40)) END || 'e' || CAST(-CAST(2 AS INTEGER) AS VARCHAR(MAX)) END END, '^-?[0-9]+([.][0-9]*)?([eE][-+]?[0-9]{1,3})?$', 1, 1, 'p'), '^(-?)(\\d+)\\.?(\\d*)', '$1#$2.$3#', 1, 'p'), '#', '00000000000000000000000000000000000000000')), '(\\d(?=(?:\\d{1}\\.\\d*e-0*1|\\d{2}\\.\\d*e-0*2|\\d{3}\\.\\d*e-0*3|\\d{4}\\.\\d*e-0*4|\\d{5}\\.\\d*e-0*5|\\d{6}\\.\\d*e-0*6|\\d{7}\\.\\d*e-0*7|\\d{8}\\.\\d*e-0*8|\\d{9}\\.\\d*e-0*9|\\d{10}\\.\\d*e-0*10|\\d{11}\\.\\d*e-0*11|\\d{12}\\.\\d*e-0*12|\\d{13}\\.\\d*e-0*13|\\d{14}\\.\\d*e-0*14|\\d{15}\\.\\d*e-0*15|\\d{16}\\.\\d*e-0*16|\\d{17}\\.\\d*e-0*17|\\d{18}\\.\\d*e-0*18|\\d{19}\\.\\d*e-0*19|\\d{20}\\.\\d*e-0*20|\\d{21}\\.\\d*e-0*21|\\d{22}\\.\\d*e-0*22|\\d{23}\\.\\d*e-0*23|\\d{24}\\.\\d*e-0*24|\\d{25}\\.\\d*e-0*25|\\d{26}\\.\\d*e-0*26|\\d{27}\\.\\d*e-0*27|\\d{28}\\.\\d*e-0*28|\\d{29}\\.\\d*e-0*29|\\d{30}\\.\\d*e-0*30|\\d{31}\\.\\d*e-0*31|\\d{32}\\.\\d*e-0*32|\\d{33}\\.\\d*e-0*33|\\d{34}\\.\\d*e-0*34|\\d{35}\\.\\d*e-0*35|\\d{36}\\.\\d*e-0*36|\\d{37}\\.\\d*e-0*37|\\d{38}\\.\\d*e-0*38|\\d{39}\\.\\d*e-0*39|\\d{40}\\.\\d*e-0*40)$)|\\.(?:\\d{1}(?=\\d*e\\+?0*1$)|\\d{2}(?=\\d*e\\+?0*2$)|\\d{3}(?=\\d*e\\+?0*3$)|\\d{4}(?=\\d*e\\+?0*4$)|\\d{5}(?=\\d*e\\+?0*5$)|\\d{6}(?=\\d*e\\+?0*6$)|\\d{7}(?=\\d*e\\+?0*7$)|\\d{8}(?=\\d*e\\+?0*8$)|\\d{9}(?=\\d*e\\+?0*9$)|\\d{10}(?=\\d*e\\+?0*10$)|\\d{11}(?=\\d*e\\+?0*11$)|\\d{12}(?=\\d*e\\+?0*12$)|\\d{13}(?=\\d*e\\+?0*13$)|\\d{14}(?=\\d*e\\+?0*14$)|\\d{15}(?=\\d*e\\+?0*15$)|\\d{16}(?=\\d*e\\+?0*16$)|\\d{17}(?=\\d*e\\+?0*17$)|\\d{18}(?=\\d*e\\+?0*18$)|\\d{19}(?=\\d*e\\+?0*19$)|\\d{20}(?=\\d*e\\+?0*20$)|\\d{21}(?=\\d*e\\+?0*21$)|\\d{22}(?=\\d*e\\+?0*22$)|\\d{23}(?=\\d*e\\+?0*23$)|\\d{24}(?=\\d*e\\+?0*24$)|\\d{25}(?=\\d*e\\+?0*25$)|\\d{26}(?=\\d*e\\+?0*26$)|\\d{27}(?=\\d*e\\+?0*27$)|\\d{28}(?=\\d*e\\+?0*28$)|\\d{29}(?=\\d*e\\+?0*29$)|\\d{30}(?=\\d*e\\+?0*30$)|\\d{31}(?=\\d*e\\+?0*31$)|\\d{32}(?=\\d*e\\+?0*32$)|\\d{33}(?=\\d*e\\+?0*33$)|\\d{34}(?=\\d*e\\+?0*34$)|\\d{35}(?=\\d*e\\+?0*35$)|\\d{36}(?=\\d*e\\+?0*36$)|\\d{37}(?=\\d*e\\+?0*37$)|\\d{38}(?=\\d*e\\+?0*38$)|\\d{39}(?=\\d*e\\+?0*39$)|\\d{40}(?=\\d*e\\+?0*40$)|(?=\\d*(?:e[-+]?0+)?$)))', '$1:', 1, 'p'), '\\.|e.*', '', 1, 'p'), '^(-?)0*(\\d+):(\\d*?)0*$', '$1$2.$3', 1, 'p'), '^-?\\d{1,10}\\.\\d{0,2}$', 1, 1, 'p'), '.'), '') AS DECIMAL(12, 2)), CAST(CAST(CAST('Cannot decode the field \'balance\' as numeric(12,2): it holds ' || COALESCE('\'' || LEFT(SPLIT_PART(s."f_balance_5751e0", '@', 1), 80) || '\'', 'NULL') || ' in the event of \'events\' with rolling_row_id ' || COALESCE(CAST(s.written_by AS VARCHAR(MAX)), '?') || '. Correct the type in the model, or the event in the landing table.' AS INTEGER) AS VARCHAR(11)) AS DECIMAL(12, 2))) END AS DECIMAL(12, 2)) END END
  END AS "balance",
  s.is_delete AS "is_deleted",
  CASE
    WHEN s.is_delete
    THEN (TIMESTAMP '1970-01-01' + ((s.source_time - s.source_time % 1000) / 86400000000 * INTERVAL '1 day' + (s.source_time - s.source_time % 1000) % 86400000000 * INTERVAL '1 microsecond'))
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
  FROM "customers__gw_w_latest" AS w
  LEFT JOIN (
    SELECT
      *
    FROM "customers__gw_w_latest"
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
      FROM "customers__gw_w_doubtful" AS k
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
  FROM "customers__gw_w_settled" AS c
) AS s;

-- unless adopting, changed_1
DROP TABLE IF EXISTS "customers__gw_w_rows";

-- unless adopting, changed_1
CREATE TEMPORARY TABLE "customers__gw_w_rows" AS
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

-- the model's SELECT; unique_key=['"id"']; dist="id"; sort=['"id"']
SELECT * FROM "customers__gw_w_rows";

-- when adopting, changed_1; gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(
    SUM(
      (FNV_HASH(COALESCE(FNV_HASH("rolling_row_id"), 0), CAST(1 AS BIGINT)) / 4294967296)
    ),
    0
  ) AS checksum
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
FROM "customers__gw_w_census_1"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "customers__gw_w_census_1";

DROP TABLE IF EXISTS "customers__gw_w_arrivals";

DROP TABLE IF EXISTS "customers__gw_w_sample";

DROP TABLE IF EXISTS "customers__gw_w_signs";

DROP TABLE IF EXISTS "customers__gw_w_repeated";

DROP TABLE IF EXISTS "customers__gw_w_found_cuts";

DROP TABLE IF EXISTS "customers__gw_w_events";

DROP TABLE IF EXISTS "customers__gw_w_retired";

DROP TABLE IF EXISTS "customers__gw_w_ends";

DROP TABLE IF EXISTS "customers__gw_w_latest";

DROP TABLE IF EXISTS "customers__gw_w_doubtful";

DROP TABLE IF EXISTS "customers__gw_w_ordered";

DROP TABLE IF EXISTS "customers__gw_w_lives";

DROP TABLE IF EXISTS "customers__gw_w_settled";

DROP TABLE IF EXISTS "customers__gw_w_rows";
