-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== iterable__events: later run ====

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS" AS
SELECT * FROM (
SELECT
  "SOURCE_RELATION",
  "CAMPAIGN_ID",
  "CAMPAIGN_NAME",
  "TEMPLATE_ID",
  "TEMPLATE_NAME",
  "RECURRING_CAMPAIGN_ID",
  "RECURRING_CAMPAIGN_NAME",
  "CAMPAIGN_TYPE",
  "IS_CAMPAIGN_RECURRING",
  "TEMPLATE_CREATOR_USER_ID"
FROM (
  SELECT
    c.*,
    p.campaign_name AS recurring_campaign_name,
    p.campaign_state AS recurring_campaign_state,
    p.send_size AS recurring_campaign_send_size,
    p.start_at AS recurring_campaign_start_at,
    NOT r.template_id IS NULL AS is_campaign_recurring,
    t.template_name,
    t.creator_user_id AS template_creator_user_id,
    t.message_type_id
  FROM (
    SELECT
      *
    FROM (
      SELECT
        h.*,
        ROW_NUMBER() OVER (
          PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
          ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
        ) AS "LATEST_CAMPAIGN_INDEX"
      FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
    ) AS versions
    /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
    WHERE
      "LATEST_CAMPAIGN_INDEX" <= 1
  ) AS c
  LEFT JOIN (
    SELECT
      *
    FROM (
      SELECT
        h.*,
        ROW_NUMBER() OVER (
          PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
          ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
        ) AS "LATEST_CAMPAIGN_INDEX"
      FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
    ) AS versions
    /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
    WHERE
      "LATEST_CAMPAIGN_INDEX" <= 1
  ) AS p
    ON p.source_relation = c.source_relation AND p.campaign_id = c.recurring_campaign_id
  LEFT JOIN (
    SELECT DISTINCT
      source_relation,
      recurring_campaign_id,
      template_id
    FROM (
      SELECT
        *
      FROM (
        SELECT
          h.*,
          ROW_NUMBER() OVER (
            PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
          ) AS "LATEST_CAMPAIGN_INDEX"
        FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "LATEST_CAMPAIGN_INDEX" <= 1
    ) AS gw_source
  ) AS r
    ON r.source_relation = c.source_relation
    AND r.recurring_campaign_id = c.campaign_id
    AND r.template_id = c.template_id
  LEFT JOIN (
    SELECT
      *
    FROM (
      SELECT
        h.*,
        ROW_NUMBER() OVER (
          PARTITION BY "TEMPLATE_ID", "SOURCE_RELATION"
          ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."TEMPLATE_NAME" DESC NULLS LAST
        ) AS "LATEST_TEMPLATE_INDEX"
      FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__TEMPLATE_HISTORY" AS h
    ) AS versions
    /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
    WHERE
      "LATEST_TEMPLATE_INDEX" <= 1
  ) AS t
    ON t.source_relation = c.source_relation AND t.template_id = c.template_id
) AS gw_source
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS" AS
SELECT * FROM (
SELECT
  "SOURCE_RELATION",
  "UNIQUE_USER_KEY",
  "USER_ID",
  "USER_FULL_NAME"
FROM (
  SELECT
    source_relation,
    unique_user_key,
    user_id,
    CAST(first_name AS VARCHAR) || ' ' || CAST(last_name AS VARCHAR) AS user_full_name
  FROM "GROUNDWORK"."ANALYTICS"."INT_ITERABLE__LATEST_USER"
) AS gw_source
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS" AS
SELECT * FROM (
SELECT
  "SOURCE_RELATION",
  "MESSAGE_TYPE_ID",
  "MESSAGE_TYPE_NAME",
  "MESSAGE_MEDIUM",
  "CHANNEL_ID",
  "CHANNEL_NAME",
  "CHANNEL_TYPE"
FROM (
  SELECT
    c.source_relation,
    c.channel_id,
    c.channel_name,
    c.channel_type,
    c.message_medium,
    t.message_type_id,
    t.message_type_name
  FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CHANNEL" AS c
  LEFT JOIN "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__MESSAGE_TYPE" AS t
    ON t.source_relation = c.source_relation AND t.channel_id = c.channel_id
) AS gw_source
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_LEDGER" AS
SELECT
  CAST(0 AS BIGINT) AS format_version,
  CAST(0 AS BIGINT) AS signature,
  CAST(0 AS BIGINT) AS feed,
  CAST(0 AS BIGINT) AS stretch,
  CAST(0 AS BIGINT) AS row_count,
  CAST(0 AS BIGINT) AS checksum,
  CAST(0 AS BIGINT) AS newest
LIMIT 0;

-- gives adopting, mark_1, mark_2
WITH entries AS (
  SELECT
    *
  FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_LEDGER"
  WHERE
    format_version = 1 AND signature = 44730680536266340
), verdict AS (
  SELECT
    CASE WHEN COUNT(*) = 4 THEN 0 ELSE 1 END AS adopting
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
        COALESCE(0, 0) AS checksum
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS"
      UNION ALL
      SELECT
        1 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS"
      UNION ALL
      SELECT
        2 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS"
      UNION ALL
      SELECT
        3 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS"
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
  COALESCE(MAX(CASE WHEN v.adopting = 0 AND e.feed = 1 THEN e.newest END), 0),
  COALESCE(MAX(CASE WHEN v.adopting = 0 AND e.feed = 2 THEN e.newest END), 0)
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

CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_1" AS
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
      DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") - (
        DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "_FIVETRAN_SYNCED" > DATEADD(NANOSECOND, 999, TO_TIMESTAMP_NTZ(CAST(:mark_1 AS BIGINT), 6))
        THEN 1
        ELSE 0
      END AS is_new,
      "_FIVETRAN_SYNCED" AS moment,
      MOD(HASH("SOURCE_RELATION", "EVENT_ID", "_FIVETRAN_SYNCED"), 2147483648) AS checksum
    FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT"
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
  FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_1"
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
  LEFT JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_LEDGER" AS l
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

CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_2" AS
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
      DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") - (
        DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "_FIVETRAN_SYNCED" > DATEADD(NANOSECOND, 999, TO_TIMESTAMP_NTZ(CAST(:mark_2 AS BIGINT), 6))
        THEN 1
        ELSE 0
      END AS is_new,
      "_FIVETRAN_SYNCED" AS moment,
      MOD(HASH("SOURCE_RELATION", "EVENT_ID", "_FIVETRAN_SYNCED"), 2147483648) AS checksum
    FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT_EXTENSION"
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours;

-- gives changed_2, undated_2, late_2, low_2, high_2, stretches_2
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
  FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_2"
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
  LEFT JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_LEDGER" AS l
    ON :adopting = 0 AND l.feed = 2 AND l.stretch = c.stretch
  WHERE
    l.stretch IS NULL OR l.row_count <> c.row_count OR l.checksum <> c.checksum
)
SELECT
  COUNT(*),
  COUNT(CASE WHEN stretch = (
    -1
  ) THEN 1 END),
  COUNT(CASE WHEN is_late THEN 1 END),
  COALESCE(MIN(CASE WHEN is_late THEN oldest END), :mark_2),
  COALESCE(MAX(CASE WHEN is_late THEN newest END), :mark_2),
  LISTAGG(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS VARCHAR) END, ',')
FROM (
  SELECT
    c.*,
    ROW_NUMBER() OVER (PARTITION BY is_late ORDER BY stretch NULLS FIRST) AS place
  FROM changed AS c
) AS placed;

-- unless adopting, changed_1, changed_2; gives campaigns_differ
SELECT
  COUNT(*)
FROM (
  WITH present AS (
    SELECT
      "SOURCE_RELATION",
      "CAMPAIGN_ID",
      "CAMPAIGN_NAME",
      "TEMPLATE_ID",
      "TEMPLATE_NAME",
      "RECURRING_CAMPAIGN_ID",
      "RECURRING_CAMPAIGN_NAME",
      "CAMPAIGN_TYPE",
      "IS_CAMPAIGN_RECURRING",
      "TEMPLATE_CREATOR_USER_ID"
    FROM (
      SELECT
        c.*,
        p.campaign_name AS recurring_campaign_name,
        p.campaign_state AS recurring_campaign_state,
        p.send_size AS recurring_campaign_send_size,
        p.start_at AS recurring_campaign_start_at,
        NOT r.template_id IS NULL AS is_campaign_recurring,
        t.template_name,
        t.creator_user_id AS template_creator_user_id,
        t.message_type_id
      FROM (
        SELECT
          *
        FROM (
          SELECT
            h.*,
            ROW_NUMBER() OVER (
              PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
            ) AS "LATEST_CAMPAIGN_INDEX"
          FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "LATEST_CAMPAIGN_INDEX" <= 1
      ) AS c
      LEFT JOIN (
        SELECT
          *
        FROM (
          SELECT
            h.*,
            ROW_NUMBER() OVER (
              PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
            ) AS "LATEST_CAMPAIGN_INDEX"
          FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "LATEST_CAMPAIGN_INDEX" <= 1
      ) AS p
        ON p.source_relation = c.source_relation AND p.campaign_id = c.recurring_campaign_id
      LEFT JOIN (
        SELECT DISTINCT
          source_relation,
          recurring_campaign_id,
          template_id
        FROM (
          SELECT
            *
          FROM (
            SELECT
              h.*,
              ROW_NUMBER() OVER (
                PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
                ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
              ) AS "LATEST_CAMPAIGN_INDEX"
            FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
          ) AS versions
          /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
          WHERE
            "LATEST_CAMPAIGN_INDEX" <= 1
        ) AS gw_source
      ) AS r
        ON r.source_relation = c.source_relation
        AND r.recurring_campaign_id = c.campaign_id
        AND r.template_id = c.template_id
      LEFT JOIN (
        SELECT
          *
        FROM (
          SELECT
            h.*,
            ROW_NUMBER() OVER (
              PARTITION BY "TEMPLATE_ID", "SOURCE_RELATION"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."TEMPLATE_NAME" DESC NULLS LAST
            ) AS "LATEST_TEMPLATE_INDEX"
          FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__TEMPLATE_HISTORY" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "LATEST_TEMPLATE_INDEX" <= 1
      ) AS t
        ON t.source_relation = c.source_relation AND t.template_id = c.template_id
    ) AS gw_source
  )
  SELECT
    k.source_relation,
    k."CAMPAIGN_ID",
    d."CAMPAIGN_NAME",
    d."TEMPLATE_ID",
    d."TEMPLATE_NAME",
    d."RECURRING_CAMPAIGN_ID",
    d."RECURRING_CAMPAIGN_NAME",
    d."CAMPAIGN_TYPE",
    d."IS_CAMPAIGN_RECURRING",
    d."TEMPLATE_CREATOR_USER_ID",
    NOT d."CAMPAIGN_ID" IS NULL AS is_known
  FROM (
    /* a row that is in both is counted twice */
    SELECT DISTINCT
      source_relation,
      "CAMPAIGN_ID"
    FROM (
      SELECT
        "SOURCE_RELATION",
        "CAMPAIGN_ID",
        "CAMPAIGN_NAME",
        "TEMPLATE_ID",
        "TEMPLATE_NAME",
        "RECURRING_CAMPAIGN_ID",
        "RECURRING_CAMPAIGN_NAME",
        "CAMPAIGN_TYPE",
        "IS_CAMPAIGN_RECURRING",
        "TEMPLATE_CREATOR_USER_ID"
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS"
      UNION ALL
      SELECT
        "SOURCE_RELATION",
        "CAMPAIGN_ID",
        "CAMPAIGN_NAME",
        "TEMPLATE_ID",
        "TEMPLATE_NAME",
        "RECURRING_CAMPAIGN_ID",
        "RECURRING_CAMPAIGN_NAME",
        "CAMPAIGN_TYPE",
        "IS_CAMPAIGN_RECURRING",
        "TEMPLATE_CREATOR_USER_ID"
      FROM present
    ) AS pooled
    WHERE
      NOT "CAMPAIGN_ID" IS NULL AND NOT source_relation IS NULL
    GROUP BY
      "SOURCE_RELATION",
      "CAMPAIGN_ID",
      "CAMPAIGN_NAME",
      "TEMPLATE_ID",
      "TEMPLATE_NAME",
      "RECURRING_CAMPAIGN_ID",
      "RECURRING_CAMPAIGN_NAME",
      "CAMPAIGN_TYPE",
      "IS_CAMPAIGN_RECURRING",
      "TEMPLATE_CREATOR_USER_ID"
    HAVING
      COUNT(*) = 1
  ) AS k
  LEFT JOIN present AS d
    ON d.source_relation = k.source_relation AND d."CAMPAIGN_ID" = k."CAMPAIGN_ID"
) AS changes;

-- unless adopting, changed_1, changed_2, campaigns_differ; gives users_differ
SELECT
  COUNT(*)
FROM (
  WITH present AS (
    SELECT
      "SOURCE_RELATION",
      "UNIQUE_USER_KEY",
      "USER_ID",
      "USER_FULL_NAME"
    FROM (
      SELECT
        source_relation,
        unique_user_key,
        user_id,
        CAST(first_name AS VARCHAR) || ' ' || CAST(last_name AS VARCHAR) AS user_full_name
      FROM "GROUNDWORK"."ANALYTICS"."INT_ITERABLE__LATEST_USER"
    ) AS gw_source
  )
  SELECT
    k.source_relation,
    k."UNIQUE_USER_KEY",
    d."USER_ID",
    d."USER_FULL_NAME",
    NOT d."UNIQUE_USER_KEY" IS NULL AS is_known
  FROM (
    /* a row that is in both is counted twice */
    SELECT DISTINCT
      source_relation,
      "UNIQUE_USER_KEY"
    FROM (
      SELECT
        "SOURCE_RELATION",
        "UNIQUE_USER_KEY",
        "USER_ID",
        "USER_FULL_NAME"
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS"
      UNION ALL
      SELECT
        "SOURCE_RELATION",
        "UNIQUE_USER_KEY",
        "USER_ID",
        "USER_FULL_NAME"
      FROM present
    ) AS pooled
    WHERE
      NOT "UNIQUE_USER_KEY" IS NULL AND NOT source_relation IS NULL
    GROUP BY
      "SOURCE_RELATION",
      "UNIQUE_USER_KEY",
      "USER_ID",
      "USER_FULL_NAME"
    HAVING
      COUNT(*) = 1
  ) AS k
  LEFT JOIN present AS d
    ON d.source_relation = k.source_relation
    AND d."UNIQUE_USER_KEY" = k."UNIQUE_USER_KEY"
) AS changes;

-- unless adopting, changed_1, changed_2, campaigns_differ, users_differ; gives channels_differ
SELECT
  COUNT(*)
FROM (
  WITH present AS (
    SELECT
      "SOURCE_RELATION",
      "MESSAGE_TYPE_ID",
      "MESSAGE_TYPE_NAME",
      "MESSAGE_MEDIUM",
      "CHANNEL_ID",
      "CHANNEL_NAME",
      "CHANNEL_TYPE"
    FROM (
      SELECT
        c.source_relation,
        c.channel_id,
        c.channel_name,
        c.channel_type,
        c.message_medium,
        t.message_type_id,
        t.message_type_name
      FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CHANNEL" AS c
      LEFT JOIN "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__MESSAGE_TYPE" AS t
        ON t.source_relation = c.source_relation AND t.channel_id = c.channel_id
    ) AS gw_source
  )
  SELECT
    k.source_relation,
    k."MESSAGE_TYPE_ID",
    d."MESSAGE_TYPE_NAME",
    d."MESSAGE_MEDIUM",
    d."CHANNEL_ID",
    d."CHANNEL_NAME",
    d."CHANNEL_TYPE",
    NOT d."MESSAGE_TYPE_ID" IS NULL AS is_known
  FROM (
    /* a row that is in both is counted twice */
    SELECT DISTINCT
      source_relation,
      "MESSAGE_TYPE_ID"
    FROM (
      SELECT
        "SOURCE_RELATION",
        "MESSAGE_TYPE_ID",
        "MESSAGE_TYPE_NAME",
        "MESSAGE_MEDIUM",
        "CHANNEL_ID",
        "CHANNEL_NAME",
        "CHANNEL_TYPE"
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS"
      UNION ALL
      SELECT
        "SOURCE_RELATION",
        "MESSAGE_TYPE_ID",
        "MESSAGE_TYPE_NAME",
        "MESSAGE_MEDIUM",
        "CHANNEL_ID",
        "CHANNEL_NAME",
        "CHANNEL_TYPE"
      FROM present
    ) AS pooled
    WHERE
      NOT "MESSAGE_TYPE_ID" IS NULL AND NOT source_relation IS NULL
    GROUP BY
      "SOURCE_RELATION",
      "MESSAGE_TYPE_ID",
      "MESSAGE_TYPE_NAME",
      "MESSAGE_MEDIUM",
      "CHANNEL_ID",
      "CHANNEL_NAME",
      "CHANNEL_TYPE"
    HAVING
      COUNT(*) = 1
  ) AS k
  LEFT JOIN present AS d
    ON d.source_relation = k.source_relation
    AND d."MESSAGE_TYPE_ID" = k."MESSAGE_TYPE_ID"
) AS changes;

-- when adopting
DELETE FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS"
WHERE
  TRUE;

-- when adopting
INSERT INTO "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS"
SELECT DISTINCT
  "SOURCE_RELATION",
  "CAMPAIGN_ID",
  "CAMPAIGN_NAME",
  "TEMPLATE_ID",
  "TEMPLATE_NAME",
  "RECURRING_CAMPAIGN_ID",
  "RECURRING_CAMPAIGN_NAME",
  "CAMPAIGN_TYPE",
  "IS_CAMPAIGN_RECURRING",
  "TEMPLATE_CREATOR_USER_ID"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS"
WHERE
  NOT "CAMPAIGN_ID" IS NULL;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CAMPAIGNS_CHANGES" AS
WITH present AS (
  SELECT
    "SOURCE_RELATION",
    "CAMPAIGN_ID",
    "CAMPAIGN_NAME",
    "TEMPLATE_ID",
    "TEMPLATE_NAME",
    "RECURRING_CAMPAIGN_ID",
    "RECURRING_CAMPAIGN_NAME",
    "CAMPAIGN_TYPE",
    "IS_CAMPAIGN_RECURRING",
    "TEMPLATE_CREATOR_USER_ID"
  FROM (
    SELECT
      c.*,
      p.campaign_name AS recurring_campaign_name,
      p.campaign_state AS recurring_campaign_state,
      p.send_size AS recurring_campaign_send_size,
      p.start_at AS recurring_campaign_start_at,
      NOT r.template_id IS NULL AS is_campaign_recurring,
      t.template_name,
      t.creator_user_id AS template_creator_user_id,
      t.message_type_id
    FROM (
      SELECT
        *
      FROM (
        SELECT
          h.*,
          ROW_NUMBER() OVER (
            PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
          ) AS "LATEST_CAMPAIGN_INDEX"
        FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "LATEST_CAMPAIGN_INDEX" <= 1
    ) AS c
    LEFT JOIN (
      SELECT
        *
      FROM (
        SELECT
          h.*,
          ROW_NUMBER() OVER (
            PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
          ) AS "LATEST_CAMPAIGN_INDEX"
        FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "LATEST_CAMPAIGN_INDEX" <= 1
    ) AS p
      ON p.source_relation = c.source_relation AND p.campaign_id = c.recurring_campaign_id
    LEFT JOIN (
      SELECT DISTINCT
        source_relation,
        recurring_campaign_id,
        template_id
      FROM (
        SELECT
          *
        FROM (
          SELECT
            h.*,
            ROW_NUMBER() OVER (
              PARTITION BY "CAMPAIGN_ID", "SOURCE_RELATION"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."CAMPAIGN_NAME" DESC NULLS LAST
            ) AS "LATEST_CAMPAIGN_INDEX"
          FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CAMPAIGN_HISTORY" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "LATEST_CAMPAIGN_INDEX" <= 1
      ) AS gw_source
    ) AS r
      ON r.source_relation = c.source_relation
      AND r.recurring_campaign_id = c.campaign_id
      AND r.template_id = c.template_id
    LEFT JOIN (
      SELECT
        *
      FROM (
        SELECT
          h.*,
          ROW_NUMBER() OVER (
            PARTITION BY "TEMPLATE_ID", "SOURCE_RELATION"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."TEMPLATE_NAME" DESC NULLS LAST
          ) AS "LATEST_TEMPLATE_INDEX"
        FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__TEMPLATE_HISTORY" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "LATEST_TEMPLATE_INDEX" <= 1
    ) AS t
      ON t.source_relation = c.source_relation AND t.template_id = c.template_id
  ) AS gw_source
)
SELECT
  k.source_relation,
  k."CAMPAIGN_ID",
  d."CAMPAIGN_NAME",
  d."TEMPLATE_ID",
  d."TEMPLATE_NAME",
  d."RECURRING_CAMPAIGN_ID",
  d."RECURRING_CAMPAIGN_NAME",
  d."CAMPAIGN_TYPE",
  d."IS_CAMPAIGN_RECURRING",
  d."TEMPLATE_CREATOR_USER_ID",
  NOT d."CAMPAIGN_ID" IS NULL AS is_known
FROM (
  /* a row that is in both is counted twice */
  SELECT DISTINCT
    source_relation,
    "CAMPAIGN_ID"
  FROM (
    SELECT
      "SOURCE_RELATION",
      "CAMPAIGN_ID",
      "CAMPAIGN_NAME",
      "TEMPLATE_ID",
      "TEMPLATE_NAME",
      "RECURRING_CAMPAIGN_ID",
      "RECURRING_CAMPAIGN_NAME",
      "CAMPAIGN_TYPE",
      "IS_CAMPAIGN_RECURRING",
      "TEMPLATE_CREATOR_USER_ID"
    FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS"
    UNION ALL
    SELECT
      "SOURCE_RELATION",
      "CAMPAIGN_ID",
      "CAMPAIGN_NAME",
      "TEMPLATE_ID",
      "TEMPLATE_NAME",
      "RECURRING_CAMPAIGN_ID",
      "RECURRING_CAMPAIGN_NAME",
      "CAMPAIGN_TYPE",
      "IS_CAMPAIGN_RECURRING",
      "TEMPLATE_CREATOR_USER_ID"
    FROM present
  ) AS pooled
  WHERE
    NOT "CAMPAIGN_ID" IS NULL AND NOT source_relation IS NULL
  GROUP BY
    "SOURCE_RELATION",
    "CAMPAIGN_ID",
    "CAMPAIGN_NAME",
    "TEMPLATE_ID",
    "TEMPLATE_NAME",
    "RECURRING_CAMPAIGN_ID",
    "RECURRING_CAMPAIGN_NAME",
    "CAMPAIGN_TYPE",
    "IS_CAMPAIGN_RECURRING",
    "TEMPLATE_CREATOR_USER_ID"
  HAVING
    COUNT(*) = 1
) AS k
LEFT JOIN present AS d
  ON d.source_relation = k.source_relation AND d."CAMPAIGN_ID" = k."CAMPAIGN_ID";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives campaigns_changed
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CAMPAIGNS_CHANGES" AS changes;

-- when campaigns_changed
DELETE FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS" AS k
WHERE
  EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CAMPAIGNS_CHANGES" AS c
    WHERE
      c.source_relation = k.source_relation AND c."CAMPAIGN_ID" = k."CAMPAIGN_ID"
  );

-- when campaigns_changed
UPDATE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS" AS t SET "CAMPAIGN_NAME" = c."CAMPAIGN_NAME", "TEMPLATE_ID" = c."TEMPLATE_ID", "TEMPLATE_NAME" = c."TEMPLATE_NAME", "RECURRING_CAMPAIGN_ID" = c."RECURRING_CAMPAIGN_ID", "RECURRING_CAMPAIGN_NAME" = c."RECURRING_CAMPAIGN_NAME", "CAMPAIGN_TYPE" = c."CAMPAIGN_TYPE", "IS_CAMPAIGN_RECURRING" = c."IS_CAMPAIGN_RECURRING", "TEMPLATE_CREATOR_USER_ID" = c."TEMPLATE_CREATOR_USER_ID"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CAMPAIGNS_CHANGES" AS c WHERE t."SOURCE_RELATION" = c."SOURCE_RELATION" AND t."CAMPAIGN_ID" = c."CAMPAIGN_ID";

-- when campaigns_changed
INSERT INTO "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS"
SELECT
  "SOURCE_RELATION",
  "CAMPAIGN_ID",
  "CAMPAIGN_NAME",
  "TEMPLATE_ID",
  "TEMPLATE_NAME",
  "RECURRING_CAMPAIGN_ID",
  "RECURRING_CAMPAIGN_NAME",
  "CAMPAIGN_TYPE",
  "IS_CAMPAIGN_RECURRING",
  "TEMPLATE_CREATOR_USER_ID"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CAMPAIGNS_CHANGES"
WHERE
  is_known;

-- when adopting
DELETE FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS"
WHERE
  TRUE;

-- when adopting
INSERT INTO "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS"
SELECT DISTINCT
  "SOURCE_RELATION",
  "UNIQUE_USER_KEY",
  "USER_ID",
  "USER_FULL_NAME"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS"
WHERE
  NOT "UNIQUE_USER_KEY" IS NULL;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_USERS_CHANGES" AS
WITH present AS (
  SELECT
    "SOURCE_RELATION",
    "UNIQUE_USER_KEY",
    "USER_ID",
    "USER_FULL_NAME"
  FROM (
    SELECT
      source_relation,
      unique_user_key,
      user_id,
      CAST(first_name AS VARCHAR) || ' ' || CAST(last_name AS VARCHAR) AS user_full_name
    FROM "GROUNDWORK"."ANALYTICS"."INT_ITERABLE__LATEST_USER"
  ) AS gw_source
)
SELECT
  k.source_relation,
  k."UNIQUE_USER_KEY",
  d."USER_ID",
  d."USER_FULL_NAME",
  NOT d."UNIQUE_USER_KEY" IS NULL AS is_known
FROM (
  /* a row that is in both is counted twice */
  SELECT DISTINCT
    source_relation,
    "UNIQUE_USER_KEY"
  FROM (
    SELECT
      "SOURCE_RELATION",
      "UNIQUE_USER_KEY",
      "USER_ID",
      "USER_FULL_NAME"
    FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS"
    UNION ALL
    SELECT
      "SOURCE_RELATION",
      "UNIQUE_USER_KEY",
      "USER_ID",
      "USER_FULL_NAME"
    FROM present
  ) AS pooled
  WHERE
    NOT "UNIQUE_USER_KEY" IS NULL AND NOT source_relation IS NULL
  GROUP BY
    "SOURCE_RELATION",
    "UNIQUE_USER_KEY",
    "USER_ID",
    "USER_FULL_NAME"
  HAVING
    COUNT(*) = 1
) AS k
LEFT JOIN present AS d
  ON d.source_relation = k.source_relation
  AND d."UNIQUE_USER_KEY" = k."UNIQUE_USER_KEY";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives users_changed
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_USERS_CHANGES" AS changes;

-- when users_changed
DELETE FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS" AS k
WHERE
  EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_USERS_CHANGES" AS c
    WHERE
      c.source_relation = k.source_relation
      AND c."UNIQUE_USER_KEY" = k."UNIQUE_USER_KEY"
  );

-- when users_changed
UPDATE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS" AS t SET "USER_ID" = c."USER_ID", "USER_FULL_NAME" = c."USER_FULL_NAME"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_USERS_CHANGES" AS c WHERE t."SOURCE_RELATION" = c."SOURCE_RELATION" AND t."UNIQUE_USER_KEY" = c."UNIQUE_USER_KEY";

-- when users_changed
INSERT INTO "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS"
SELECT
  "SOURCE_RELATION",
  "UNIQUE_USER_KEY",
  "USER_ID",
  "USER_FULL_NAME"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_USERS_CHANGES"
WHERE
  is_known;

-- when adopting
DELETE FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS"
WHERE
  TRUE;

-- when adopting
INSERT INTO "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS"
SELECT DISTINCT
  "SOURCE_RELATION",
  "MESSAGE_TYPE_ID",
  "MESSAGE_TYPE_NAME",
  "MESSAGE_MEDIUM",
  "CHANNEL_ID",
  "CHANNEL_NAME",
  "CHANNEL_TYPE"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS"
WHERE
  NOT "MESSAGE_TYPE_ID" IS NULL;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CHANNELS_CHANGES" AS
WITH present AS (
  SELECT
    "SOURCE_RELATION",
    "MESSAGE_TYPE_ID",
    "MESSAGE_TYPE_NAME",
    "MESSAGE_MEDIUM",
    "CHANNEL_ID",
    "CHANNEL_NAME",
    "CHANNEL_TYPE"
  FROM (
    SELECT
      c.source_relation,
      c.channel_id,
      c.channel_name,
      c.channel_type,
      c.message_medium,
      t.message_type_id,
      t.message_type_name
    FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__CHANNEL" AS c
    LEFT JOIN "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__MESSAGE_TYPE" AS t
      ON t.source_relation = c.source_relation AND t.channel_id = c.channel_id
  ) AS gw_source
)
SELECT
  k.source_relation,
  k."MESSAGE_TYPE_ID",
  d."MESSAGE_TYPE_NAME",
  d."MESSAGE_MEDIUM",
  d."CHANNEL_ID",
  d."CHANNEL_NAME",
  d."CHANNEL_TYPE",
  NOT d."MESSAGE_TYPE_ID" IS NULL AS is_known
FROM (
  /* a row that is in both is counted twice */
  SELECT DISTINCT
    source_relation,
    "MESSAGE_TYPE_ID"
  FROM (
    SELECT
      "SOURCE_RELATION",
      "MESSAGE_TYPE_ID",
      "MESSAGE_TYPE_NAME",
      "MESSAGE_MEDIUM",
      "CHANNEL_ID",
      "CHANNEL_NAME",
      "CHANNEL_TYPE"
    FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS"
    UNION ALL
    SELECT
      "SOURCE_RELATION",
      "MESSAGE_TYPE_ID",
      "MESSAGE_TYPE_NAME",
      "MESSAGE_MEDIUM",
      "CHANNEL_ID",
      "CHANNEL_NAME",
      "CHANNEL_TYPE"
    FROM present
  ) AS pooled
  WHERE
    NOT "MESSAGE_TYPE_ID" IS NULL AND NOT source_relation IS NULL
  GROUP BY
    "SOURCE_RELATION",
    "MESSAGE_TYPE_ID",
    "MESSAGE_TYPE_NAME",
    "MESSAGE_MEDIUM",
    "CHANNEL_ID",
    "CHANNEL_NAME",
    "CHANNEL_TYPE"
  HAVING
    COUNT(*) = 1
) AS k
LEFT JOIN present AS d
  ON d.source_relation = k.source_relation
  AND d."MESSAGE_TYPE_ID" = k."MESSAGE_TYPE_ID";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives channels_changed
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CHANNELS_CHANGES" AS changes;

-- when channels_changed
DELETE FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS" AS k
WHERE
  EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CHANNELS_CHANGES" AS c
    WHERE
      c.source_relation = k.source_relation
      AND c."MESSAGE_TYPE_ID" = k."MESSAGE_TYPE_ID"
  );

-- when channels_changed
UPDATE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS" AS t SET "MESSAGE_TYPE_NAME" = c."MESSAGE_TYPE_NAME", "MESSAGE_MEDIUM" = c."MESSAGE_MEDIUM", "CHANNEL_ID" = c."CHANNEL_ID", "CHANNEL_NAME" = c."CHANNEL_NAME", "CHANNEL_TYPE" = c."CHANNEL_TYPE"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CHANNELS_CHANGES" AS c WHERE t."SOURCE_RELATION" = c."SOURCE_RELATION" AND t."MESSAGE_TYPE_ID" = c."MESSAGE_TYPE_ID";

-- when channels_changed
INSERT INTO "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS"
SELECT
  "SOURCE_RELATION",
  "MESSAGE_TYPE_ID",
  "MESSAGE_TYPE_NAME",
  "MESSAGE_MEDIUM",
  "CHANNEL_ID",
  "CHANNEL_NAME",
  "CHANNEL_TYPE"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CHANNELS_CHANGES"
WHERE
  is_known;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_IDS" AS
SELECT DISTINCT
  event_id
FROM (
  SELECT
    event_id
  FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT"
  WHERE
    :adopting = 1
    OR (
      :changed_1 > 0
      AND (
        "_FIVETRAN_SYNCED" IS NULL
        OR (
          "_FIVETRAN_SYNCED" >= TO_TIMESTAMP_NTZ(CAST(:low_1 AS BIGINT), 6)
          AND (
            "_FIVETRAN_SYNCED" > TO_TIMESTAMP_NTZ(CAST(:mark_1 AS BIGINT), 6)
            OR (
              :late_1 > 0
              AND "_FIVETRAN_SYNCED" <= DATEADD(NANOSECOND, 999, TO_TIMESTAMP_NTZ(CAST(:high_1 AS BIGINT), 6))
              AND (
                :late_1 > 3000
                OR (
                  DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") - (
                    DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") % 3600000000 + 3600000000
                  ) % 3600000000
                ) IN (:stretches_1)
              )
            )
          )
        )
      )
    )
  UNION ALL
  SELECT
    event_id
  FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT_EXTENSION"
  WHERE
    :adopting = 1
    OR (
      :changed_2 > 0
      AND (
        "_FIVETRAN_SYNCED" IS NULL
        OR (
          "_FIVETRAN_SYNCED" >= TO_TIMESTAMP_NTZ(CAST(:low_2 AS BIGINT), 6)
          AND (
            "_FIVETRAN_SYNCED" > TO_TIMESTAMP_NTZ(CAST(:mark_2 AS BIGINT), 6)
            OR (
              :late_2 > 0
              AND "_FIVETRAN_SYNCED" <= DATEADD(NANOSECOND, 999, TO_TIMESTAMP_NTZ(CAST(:high_2 AS BIGINT), 6))
              AND (
                :late_2 > 3000
                OR (
                  DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") - (
                    DATE_PART(EPOCH_MICROSECOND, "_FIVETRAN_SYNCED") % 3600000000 + 3600000000
                  ) % 3600000000
                ) IN (:stretches_2)
              )
            )
          )
        )
      )
    )
) AS ids;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives in_doubt
SELECT
  CASE WHEN :adopting > 0 THEN 1 ELSE COUNT(*) END
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_USERS_CHANGES"
WHERE
  NOT is_known;

-- when in_doubt; must find nothing
SELECT
  *
FROM (
  SELECT
    s.source_relation,
    s.event_id
  FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS" AS s
  JOIN (
    SELECT
      s.*
    FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT" AS s
    JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_IDS" AS i
      ON i.event_id = s.event_id
    UNION ALL
    SELECT
      *
    FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT"
    WHERE
      event_id IS NULL
      AND EXISTS(
        SELECT
          1
        FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_IDS"
        WHERE
          event_id IS NULL
      )
  ) AS a
    ON a.event_id = s.event_id
    AND COALESCE(a._fivetran_user_id, '') = COALESCE(s._fivetran_user_id, '')
  LEFT JOIN (
    SELECT DISTINCT
      source_relation
    FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT"
  ) AS live
    ON live.source_relation = s.source_relation
  WHERE
    a.unique_event_id <> s.unique_event_id
    AND (
      live.source_relation IS NULL OR a.source_relation = s.source_relation
    )
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_ROWS" AS
SELECT
  e."SOURCE_RELATION" AS "SOURCE_RELATION",
  e."EVENT_ID" AS "EVENT_ID",
  e."UNIQUE_EVENT_ID" AS "UNIQUE_EVENT_ID",
  e."_FIVETRAN_USER_ID" AS "_FIVETRAN_USER_ID",
  e."UNIQUE_USER_KEY" AS "UNIQUE_USER_KEY",
  e."CAMPAIGN_ID" AS "CAMPAIGN_ID",
  e."CONTENT_ID" AS "CONTENT_ID",
  e."CREATED_AT" AS "CREATED_AT",
  e."CREATED_ON" AS "CREATED_ON",
  e."EMAIL" AS "EMAIL",
  e."ADDITIONAL_PROPERTIES" AS "ADDITIONAL_PROPERTIES",
  e."EVENT_NAME" AS "EVENT_NAME",
  e."MESSAGE_BUS_ID" AS "MESSAGE_BUS_ID",
  e."MESSAGE_ID" AS "MESSAGE_ID",
  e."MESSAGE_TYPE_ID" AS "MESSAGE_TYPE_ID",
  e."RECIPIENT_STATE" AS "RECIPIENT_STATE",
  e."STATUS" AS "STATUS",
  e."TRANSACTIONAL_DATA" AS "TRANSACTIONAL_DATA",
  e."UNSUB_SOURCE" AS "UNSUB_SOURCE",
  e."USER_AGENT" AS "USER_AGENT",
  e."USER_AGENT_DEVICE" AS "USER_AGENT_DEVICE",
  e."_FIVETRAN_SYNCED" AS "_FIVETRAN_SYNCED",
  c."CAMPAIGN_NAME" AS "CAMPAIGN_NAME",
  c."CAMPAIGN_TYPE" AS "CAMPAIGN_TYPE",
  c."IS_CAMPAIGN_RECURRING" AS "IS_CAMPAIGN_RECURRING",
  c."RECURRING_CAMPAIGN_NAME" AS "RECURRING_CAMPAIGN_NAME",
  c."RECURRING_CAMPAIGN_ID" AS "RECURRING_CAMPAIGN_ID",
  u."USER_ID" AS "USER_ID",
  u."USER_FULL_NAME" AS "USER_FULL_NAME",
  m."MESSAGE_TYPE_NAME" AS "MESSAGE_TYPE_NAME",
  m."MESSAGE_MEDIUM" AS "MESSAGE_MEDIUM",
  m."CHANNEL_ID" AS "CHANNEL_ID",
  m."CHANNEL_NAME" AS "CHANNEL_NAME",
  m."CHANNEL_TYPE" AS "CHANNEL_TYPE",
  x."IS_APP_ALREADY_RUNNING" AS "IS_APP_ALREADY_RUNNING",
  x."BADGE" AS "BADGE",
  x."CATALOG_COLLECTION_COUNT" AS "CATALOG_COLLECTION_COUNT",
  x."CATALOG_LOOKUP_COUNT" AS "CATALOG_LOOKUP_COUNT",
  x."CANONICAL_URL_ID" AS "CANONICAL_URL_ID",
  x."IS_CONTENT_AVAILABLE" AS "IS_CONTENT_AVAILABLE",
  x."DEVICE" AS "DEVICE",
  x."EMAIL_ID" AS "EMAIL_ID",
  x."EMAIL_SUBJECT" AS "EMAIL_SUBJECT",
  x."EXPERIMENT_ID" AS "EXPERIMENT_ID",
  x."FROM_PHONE_NUMBER_ID" AS "FROM_PHONE_NUMBER_ID",
  x."FROM_SMSSENDER_ID" AS "FROM_SMSSENDER_ID",
  x."LINK_ID" AS "LINK_ID",
  x."LINK_URL" AS "LINK_URL",
  x."LOCALE" AS "LOCALE",
  x."PAYLOAD" AS "PAYLOAD",
  x."PLATFORM_ENDPOINT" AS "PLATFORM_ENDPOINT",
  x."PUSH_MESSAGE" AS "PUSH_MESSAGE",
  x."REGION" AS "REGION",
  x."SMS_MESSAGE" AS "SMS_MESSAGE",
  x."TO_PHONE_NUMBER" AS "TO_PHONE_NUMBER",
  x."URL" AS "URL",
  x."WORKFLOW_ID" AS "WORKFLOW_ID",
  x."WORKFLOW_NAME" AS "WORKFLOW_NAME",
  x."CITY" AS "CITY",
  x."CLICKED_URL" AS "CLICKED_URL",
  x."COUNTRY" AS "COUNTRY",
  x."ERROR_CODE" AS "ERROR_CODE",
  x."EXPIRES_AT" AS "EXPIRES_AT",
  x."FROM_PHONE_NUMBER" AS "FROM_PHONE_NUMBER",
  x."IN_APP_BODY" AS "IN_APP_BODY",
  x."IS_SMS_ESTIMATION" AS "IS_SMS_ESTIMATION",
  x."LABELS" AS "LABELS",
  x."MESSAGE_STATUS" AS "MESSAGE_STATUS",
  x."MMS_SEND_COUNT" AS "MMS_SEND_COUNT",
  x."REASON" AS "REASON",
  x."SMS_SEND_COUNT" AS "SMS_SEND_COUNT",
  c."TEMPLATE_ID" AS "TEMPLATE_ID",
  c."TEMPLATE_NAME" AS "TEMPLATE_NAME",
  c."TEMPLATE_CREATOR_USER_ID" AS "TEMPLATE_CREATOR_USER_ID"
FROM (
  SELECT
    s.*
  FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT" AS s
  JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_IDS" AS i
    ON i.event_id = s.event_id
  UNION ALL
  SELECT
    *
  FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT"
  WHERE
    event_id IS NULL
    AND EXISTS(
      SELECT
        1
      FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_IDS"
      WHERE
        event_id IS NULL
    )
) AS e
/* the parts of unique_event_id, so that the extension is never hashed */
LEFT JOIN (
  SELECT
    s.*
  FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__EVENT_EXTENSION" AS s
  JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_IDS" AS i
    ON i.event_id = s.event_id
) AS x
  ON x.event_id = e.event_id
  AND x.source_relation = e.source_relation
  AND COALESCE(x._fivetran_user_id, '') = COALESCE(e._fivetran_user_id, '')
LEFT JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS" AS c
  ON c.campaign_id = e.campaign_id AND c.source_relation = e.source_relation
LEFT JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS" AS u
  ON u.unique_user_key = e.unique_user_key AND u.source_relation = e.source_relation
LEFT JOIN "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS" AS m
  ON m.message_type_id = e.message_type_id AND m.source_relation = e.source_relation;

-- unless adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_ROWS" AS
SELECT
  "SOURCE_RELATION",
  "EVENT_ID",
  "UNIQUE_EVENT_ID",
  "_FIVETRAN_USER_ID",
  "UNIQUE_USER_KEY",
  "CAMPAIGN_ID",
  "CONTENT_ID",
  "CREATED_AT",
  "CREATED_ON",
  "EMAIL",
  "ADDITIONAL_PROPERTIES",
  "EVENT_NAME",
  "MESSAGE_BUS_ID",
  "MESSAGE_ID",
  "MESSAGE_TYPE_ID",
  "RECIPIENT_STATE",
  "STATUS",
  "TRANSACTIONAL_DATA",
  "UNSUB_SOURCE",
  "USER_AGENT",
  "USER_AGENT_DEVICE",
  "_FIVETRAN_SYNCED",
  "CAMPAIGN_NAME",
  "CAMPAIGN_TYPE",
  "IS_CAMPAIGN_RECURRING",
  "RECURRING_CAMPAIGN_NAME",
  "RECURRING_CAMPAIGN_ID",
  "USER_ID",
  "USER_FULL_NAME",
  "MESSAGE_TYPE_NAME",
  "MESSAGE_MEDIUM",
  "CHANNEL_ID",
  "CHANNEL_NAME",
  "CHANNEL_TYPE",
  "IS_APP_ALREADY_RUNNING",
  "BADGE",
  "CATALOG_COLLECTION_COUNT",
  "CATALOG_LOOKUP_COUNT",
  "CANONICAL_URL_ID",
  "IS_CONTENT_AVAILABLE",
  "DEVICE",
  "EMAIL_ID",
  "EMAIL_SUBJECT",
  "EXPERIMENT_ID",
  "FROM_PHONE_NUMBER_ID",
  "FROM_SMSSENDER_ID",
  "LINK_ID",
  "LINK_URL",
  "LOCALE",
  "PAYLOAD",
  "PLATFORM_ENDPOINT",
  "PUSH_MESSAGE",
  "REGION",
  "SMS_MESSAGE",
  "TO_PHONE_NUMBER",
  "URL",
  "WORKFLOW_ID",
  "WORKFLOW_NAME",
  "CITY",
  "CLICKED_URL",
  "COUNTRY",
  "ERROR_CODE",
  "EXPIRES_AT",
  "FROM_PHONE_NUMBER",
  "IN_APP_BODY",
  "IS_SMS_ESTIMATION",
  "LABELS",
  "MESSAGE_STATUS",
  "MMS_SEND_COUNT",
  "REASON",
  "SMS_SEND_COUNT",
  "TEMPLATE_ID",
  "TEMPLATE_NAME",
  "TEMPLATE_CREATOR_USER_ID"
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS"
WHERE
  1 = 0;

-- the model's SELECT; unique_key=['"UNIQUE_EVENT_ID"']
SELECT * FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_ROWS";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_1, rows_1, checksum_1
SELECT
  1 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CAMPAIGNS";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_2, rows_2, checksum_2
SELECT
  2 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_USERS";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_3, rows_3, checksum_3
SELECT
  3 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_CHANNELS";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
INSERT OVERWRITE INTO "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_LEDGER"
SELECT
  1,
  44730680536266340,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  44730680536266340,
  0,
  :witness_1,
  :rows_1,
  :checksum_1,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  44730680536266340,
  0,
  :witness_2,
  :rows_2,
  :checksum_2,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  44730680536266340,
  0,
  :witness_3,
  :rows_3,
  :checksum_3,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  44730680536266340,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_1"
GROUP BY
  stretch
UNION ALL
SELECT
  1,
  44730680536266340,
  2,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_2"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_1";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CENSUS_2";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CAMPAIGNS_CHANGES";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_USERS_CHANGES";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_CHANNELS_CHANGES";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_IDS";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."ITERABLE__EVENTS__GW_W_ROWS";

-- ==== iterable__list_user_history: first run ====

-- the model's SELECT
SELECT
  i.source_relation,
  i.unique_user_key,
  i._fivetran_user_id,
  i.user_id,
  i.email AS user_email,
  i.first_name AS user_first_name,
  i.last_name AS user_last_name,
  i.signup_date AS user_signup_date,
  i.signup_source AS user_signup_source,
  i.updated_at AS user_updated_at,
  i.gw_list_id AS list_id,
  i.is_current,
  l.list_name,
  l.list_type,
  l.created_at AS list_created_at
FROM (
  SELECT
    *
  FROM (
    /* DISTINCT would fail on a column of a type such as JSON */
    SELECT
      a.*,
      ROW_NUMBER() OVER (
        PARTITION BY a."UNIQUE_USER_KEY", a."SOURCE_RELATION", a."GW_PLACE", a."GW_LIST_ID"
        ORDER BY a."GW_LIST_ID" NULLS FIRST
      ) AS gw_repeat
    FROM (
      SELECT
        r.*,
        CAST(NULLIF(NULLIF(CAST(gw_items.value AS VARCHAR), ''), 'null') AS BIGINT) AS "GW_LIST_ID"
      FROM (
        SELECT
          v.source_relation,
          v.unique_user_key,
          v._fivetran_user_id,
          v.user_id,
          v.email,
          v.first_name,
          v.last_name,
          v.signup_date,
          v.signup_source,
          v.updated_at,
          v.is_current,
          v.gw_place,
          COALESCE(CASE WHEN v.is_current THEN t.email_list_ids END, v.email_list_ids) AS gw_lists
        FROM (
          WITH compared AS (
            SELECT
              h.*,
              LAG(email_list_ids) OVER (
                PARTITION BY "UNIQUE_USER_KEY", "SOURCE_RELATION"
                ORDER BY updated_at NULLS FIRST, _fivetran_synced NULLS FIRST, email_list_ids NULLS FIRST
              ) AS lists_before,
              ROW_NUMBER() OVER (
                PARTITION BY "UNIQUE_USER_KEY", "SOURCE_RELATION"
                ORDER BY updated_at NULLS FIRST, _fivetran_synced NULLS FIRST, email_list_ids NULLS FIRST
              ) AS gw_place
            FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__USER_HISTORY" AS h
          )
          SELECT
            c.*,
            gw_place = MAX(gw_place) OVER (PARTITION BY "UNIQUE_USER_KEY", "SOURCE_RELATION") AS is_current
          FROM compared AS c
          WHERE
            gw_place = 1
            OR (
              NOT email_list_ids IS NULL AND email_list_ids IS DISTINCT FROM lists_before
            )
        ) AS v
        LEFT JOIN (
          SELECT
            source_relation,
            _fivetran_user_id,
            '[' || CASE WHEN COUNT(CAST(CAST(list_id AS BIGINT) AS VARCHAR)) > 0 THEN LISTAGG(CAST(CAST(list_id AS BIGINT) AS VARCHAR), ',') WITHIN GROUP (ORDER BY CAST(list_id AS BIGINT) NULLS FIRST) END || ']' AS email_list_ids
          FROM "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__LIST_USER"
          GROUP BY
            source_relation,
            _fivetran_user_id
        ) AS t
          ON t._fivetran_user_id = v._fivetran_user_id
          AND t.source_relation = v.source_relation
        /* NULL means that the lists are unknown, not that there are none. Even so, a user keeps one version. */
        WHERE
          NOT v.email_list_ids IS NULL OR v.is_current
      ) AS r, LATERAL FLATTEN(INPUT => SPLIT(TRANSLATE(COALESCE(r."GW_LISTS", ''), '[]" \t\n\r', ''), ',')) AS gw_items
    ) AS a
  ) AS gw_numbered
  WHERE
    gw_repeat <= 1
) AS i
LEFT JOIN "GROUNDWORK"."ANALYTICS"."STG_ITERABLE__LIST" AS l
  ON CAST(l.list_id AS BIGINT) = i.gw_list_id
  AND l.source_relation = i.source_relation;
