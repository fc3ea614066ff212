-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== iterable__events: later run ====

SELECT pg_advisory_xact_lock(hashtextextended('"analytics"."iterable__events"', 0));

SET LOCAL jit = off;

SET LOCAL random_page_cost = 1.1;

CREATE TABLE IF NOT EXISTS "analytics"."iterable__events__gw_campaigns" AS
SELECT * FROM (
SELECT
  "source_relation",
  "campaign_id",
  "campaign_name",
  "template_id",
  "template_name",
  "recurring_campaign_id",
  "recurring_campaign_name",
  "campaign_type",
  "is_campaign_recurring",
  "template_creator_user_id"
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
          PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
          ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
        ) AS "latest_campaign_index"
      FROM "analytics"."stg_iterable__campaign_history" AS h
    ) AS versions
    /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
    WHERE
      "latest_campaign_index" <= 1
  ) AS c
  LEFT JOIN (
    SELECT
      *
    FROM (
      SELECT
        h.*,
        ROW_NUMBER() OVER (
          PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
          ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
        ) AS "latest_campaign_index"
      FROM "analytics"."stg_iterable__campaign_history" AS h
    ) AS versions
    /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
    WHERE
      "latest_campaign_index" <= 1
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
            PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
          ) AS "latest_campaign_index"
        FROM "analytics"."stg_iterable__campaign_history" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "latest_campaign_index" <= 1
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
          PARTITION BY "template_id" COLLATE "C", "source_relation" COLLATE "C"
          ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."template_name" DESC NULLS LAST
        ) AS "latest_template_index"
      FROM "analytics"."stg_iterable__template_history" AS h
    ) AS versions
    /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
    WHERE
      "latest_template_index" <= 1
  ) AS t
    ON t.source_relation = c.source_relation AND t.template_id = c.template_id
) AS gw_source
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "analytics"."iterable__events__gw_users" AS
SELECT * FROM (
SELECT
  "source_relation",
  "unique_user_key",
  "user_id",
  "user_full_name"
FROM (
  SELECT
    source_relation,
    unique_user_key,
    user_id,
    CAST(first_name AS TEXT) || ' ' || CAST(last_name AS TEXT) AS user_full_name
  FROM "analytics"."int_iterable__latest_user"
) AS gw_source
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "analytics"."iterable__events__gw_channels" AS
SELECT * FROM (
SELECT
  "source_relation",
  "message_type_id",
  "message_type_name",
  "message_medium",
  "channel_id",
  "channel_name",
  "channel_type"
FROM (
  SELECT
    c.source_relation,
    c.channel_id,
    c.channel_name,
    c.channel_type,
    c.message_medium,
    t.message_type_id,
    t.message_type_name
  FROM "analytics"."stg_iterable__channel" AS c
  LEFT JOIN "analytics"."stg_iterable__message_type" AS t
    ON t.source_relation = c.source_relation AND t.channel_id = c.channel_id
) AS gw_source
) AS gw_shape WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS "analytics"."iterable__events__gw_ledger" AS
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
  FROM "analytics"."iterable__events__gw_ledger"
  WHERE
    format_version = 1 AND signature = 52270593787209414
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
      FROM "analytics"."iterable__events"
      UNION ALL
      SELECT
        1 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "analytics"."iterable__events__gw_campaigns"
      UNION ALL
      SELECT
        2 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "analytics"."iterable__events__gw_users"
      UNION ALL
      SELECT
        3 AS stretch,
        COUNT(*) AS row_count,
        COALESCE(0, 0) AS checksum
      FROM "analytics"."iterable__events__gw_channels"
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
    newest < CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000000 AS BIGINT) + 86400000000
  UNION ALL
  SELECT
    0,
    0
) AS e;

CREATE TEMPORARY TABLE "pg_temp"."gw_census_1" ON COMMIT DROP AS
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
    CAST(EXTRACT(EPOCH FROM MIN(r.moment)) * 1000000 AS BIGINT) AS oldest,
    CAST(EXTRACT(EPOCH FROM MAX(r.moment)) * 1000000 AS BIGINT) AS newest
  FROM (
    SELECT
      date_bin('1 hour', "_fivetran_synced", '0002-01-01 00:00:00+00 BC') AS in_hour,
      CASE
        WHEN "_fivetran_synced" > (TIMESTAMP 'epoch' + :mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond')
        THEN 1
        ELSE 0
      END AS is_new,
      "_fivetran_synced" AS moment,
      hashint8(COALESCE(hashtextextended(CAST("source_relation" AS TEXT) COLLATE "C", 1), 0) # COALESCE(hashtextextended(CAST("event_id" AS TEXT) COLLATE "C", 2), 0) # COALESCE(timestamp_hash_extended("_fivetran_synced", 3), 0)) AS checksum
    FROM "analytics"."stg_iterable__event"
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_census_1"; SET LOCAL default_statistics_target TO DEFAULT;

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
  FROM "pg_temp"."gw_census_1"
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
  LEFT JOIN "analytics"."iterable__events__gw_ledger" AS l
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
  STRING_AGG(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS TEXT) END, ',')
FROM (
  SELECT
    c.*,
    ROW_NUMBER() OVER (PARTITION BY is_late ORDER BY stretch NULLS FIRST) AS place
  FROM changed AS c
) AS placed;

CREATE TEMPORARY TABLE "pg_temp"."gw_census_2" ON COMMIT DROP AS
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
    CAST(EXTRACT(EPOCH FROM MIN(r.moment)) * 1000000 AS BIGINT) AS oldest,
    CAST(EXTRACT(EPOCH FROM MAX(r.moment)) * 1000000 AS BIGINT) AS newest
  FROM (
    SELECT
      date_bin('1 hour', "_fivetran_synced", '0002-01-01 00:00:00+00 BC') AS in_hour,
      CASE
        WHEN "_fivetran_synced" > (TIMESTAMP 'epoch' + :mark_2 / 86400000000 * INTERVAL '1 day' + :mark_2 % 86400000000 * INTERVAL '1 microsecond')
        THEN 1
        ELSE 0
      END AS is_new,
      "_fivetran_synced" AS moment,
      hashint8(COALESCE(hashtextextended(CAST("source_relation" AS TEXT) COLLATE "C", 1), 0) # COALESCE(hashtextextended(CAST("event_id" AS TEXT) COLLATE "C", 2), 0) # COALESCE(timestamp_hash_extended("_fivetran_synced", 3), 0)) AS checksum
    FROM "analytics"."stg_iterable__event_extension"
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_census_2"; SET LOCAL default_statistics_target TO DEFAULT;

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
  FROM "pg_temp"."gw_census_2"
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
  LEFT JOIN "analytics"."iterable__events__gw_ledger" AS l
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
  STRING_AGG(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS TEXT) END, ',')
FROM (
  SELECT
    c.*,
    ROW_NUMBER() OVER (PARTITION BY is_late ORDER BY stretch NULLS FIRST) AS place
  FROM changed AS c
) AS placed;

-- when adopting, changed_1, changed_2; gives base_0
SELECT
  MAX(row_count) - (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on')
FROM "analytics"."iterable__events__gw_ledger"
WHERE
  :adopting = 0 AND feed = 0 AND stretch = 0;

-- when adopting, changed_1, changed_2; gives base_1
SELECT
  MAX(row_count) - (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events__gw_campaigns"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on')
FROM "analytics"."iterable__events__gw_ledger"
WHERE
  :adopting = 0 AND feed = 0 AND stretch = 1;

-- when adopting, changed_1, changed_2; gives base_2
SELECT
  MAX(row_count) - (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events__gw_users"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on')
FROM "analytics"."iterable__events__gw_ledger"
WHERE
  :adopting = 0 AND feed = 0 AND stretch = 2;

-- when adopting, changed_1, changed_2; gives base_3
SELECT
  MAX(row_count) - (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events__gw_channels"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on')
FROM "analytics"."iterable__events__gw_ledger"
WHERE
  :adopting = 0 AND feed = 0 AND stretch = 3;

-- unless adopting, changed_1, changed_2; gives campaigns_differ
SELECT
  COUNT(*)
FROM (
  WITH present AS (
    SELECT
      "source_relation",
      "campaign_id",
      "campaign_name",
      "template_id",
      "template_name",
      "recurring_campaign_id",
      "recurring_campaign_name",
      "campaign_type",
      "is_campaign_recurring",
      "template_creator_user_id"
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
              PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
            ) AS "latest_campaign_index"
          FROM "analytics"."stg_iterable__campaign_history" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "latest_campaign_index" <= 1
      ) AS c
      LEFT JOIN (
        SELECT
          *
        FROM (
          SELECT
            h.*,
            ROW_NUMBER() OVER (
              PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
            ) AS "latest_campaign_index"
          FROM "analytics"."stg_iterable__campaign_history" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "latest_campaign_index" <= 1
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
                PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
                ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
              ) AS "latest_campaign_index"
            FROM "analytics"."stg_iterable__campaign_history" AS h
          ) AS versions
          /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
          WHERE
            "latest_campaign_index" <= 1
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
              PARTITION BY "template_id" COLLATE "C", "source_relation" COLLATE "C"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."template_name" DESC NULLS LAST
            ) AS "latest_template_index"
          FROM "analytics"."stg_iterable__template_history" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "latest_template_index" <= 1
      ) AS t
        ON t.source_relation = c.source_relation AND t.template_id = c.template_id
    ) AS gw_source
  )
  SELECT
    k.source_relation,
    k."campaign_id",
    d."campaign_name",
    d."template_id",
    d."template_name",
    d."recurring_campaign_id",
    d."recurring_campaign_name",
    d."campaign_type",
    d."is_campaign_recurring",
    d."template_creator_user_id",
    NOT d."campaign_id" IS NULL AS is_known
  FROM (
    /* a row that is in both is counted twice */
    SELECT DISTINCT
      source_relation,
      "campaign_id"
    FROM (
      SELECT
        "source_relation",
        "campaign_id",
        "campaign_name",
        "template_id",
        "template_name",
        "recurring_campaign_id",
        "recurring_campaign_name",
        "campaign_type",
        "is_campaign_recurring",
        "template_creator_user_id"
      FROM "analytics"."iterable__events__gw_campaigns"
      UNION ALL
      SELECT
        "source_relation",
        "campaign_id",
        "campaign_name",
        "template_id",
        "template_name",
        "recurring_campaign_id",
        "recurring_campaign_name",
        "campaign_type",
        "is_campaign_recurring",
        "template_creator_user_id"
      FROM present
    ) AS pooled
    WHERE
      NOT "campaign_id" IS NULL AND NOT source_relation IS NULL
    GROUP BY
      "source_relation",
      "campaign_id",
      "campaign_name",
      "template_id",
      "template_name",
      "recurring_campaign_id",
      "recurring_campaign_name",
      "campaign_type",
      "is_campaign_recurring",
      "template_creator_user_id"
    HAVING
      COUNT(*) = 1
  ) AS k
  LEFT JOIN present AS d
    ON d.source_relation = k.source_relation AND d."campaign_id" = k."campaign_id"
) AS changes;

-- unless adopting, changed_1, changed_2, campaigns_differ; gives users_differ
SELECT
  COUNT(*)
FROM (
  WITH present AS (
    SELECT
      "source_relation",
      "unique_user_key",
      "user_id",
      "user_full_name"
    FROM (
      SELECT
        source_relation,
        unique_user_key,
        user_id,
        CAST(first_name AS TEXT) || ' ' || CAST(last_name AS TEXT) AS user_full_name
      FROM "analytics"."int_iterable__latest_user"
    ) AS gw_source
  )
  SELECT
    k.source_relation,
    k."unique_user_key",
    d."user_id",
    d."user_full_name",
    NOT d."unique_user_key" IS NULL AS is_known
  FROM (
    /* a row that is in both is counted twice */
    SELECT DISTINCT
      source_relation,
      "unique_user_key"
    FROM (
      SELECT
        "source_relation",
        "unique_user_key",
        "user_id",
        "user_full_name"
      FROM "analytics"."iterable__events__gw_users"
      UNION ALL
      SELECT
        "source_relation",
        "unique_user_key",
        "user_id",
        "user_full_name"
      FROM present
    ) AS pooled
    WHERE
      NOT "unique_user_key" IS NULL AND NOT source_relation IS NULL
    GROUP BY
      "source_relation",
      "unique_user_key",
      "user_id",
      "user_full_name"
    HAVING
      COUNT(*) = 1
  ) AS k
  LEFT JOIN present AS d
    ON d.source_relation = k.source_relation
    AND d."unique_user_key" = k."unique_user_key"
) AS changes;

-- unless adopting, changed_1, changed_2, campaigns_differ, users_differ; gives channels_differ
SELECT
  COUNT(*)
FROM (
  WITH present AS (
    SELECT
      "source_relation",
      "message_type_id",
      "message_type_name",
      "message_medium",
      "channel_id",
      "channel_name",
      "channel_type"
    FROM (
      SELECT
        c.source_relation,
        c.channel_id,
        c.channel_name,
        c.channel_type,
        c.message_medium,
        t.message_type_id,
        t.message_type_name
      FROM "analytics"."stg_iterable__channel" AS c
      LEFT JOIN "analytics"."stg_iterable__message_type" AS t
        ON t.source_relation = c.source_relation AND t.channel_id = c.channel_id
    ) AS gw_source
  )
  SELECT
    k.source_relation,
    k."message_type_id",
    d."message_type_name",
    d."message_medium",
    d."channel_id",
    d."channel_name",
    d."channel_type",
    NOT d."message_type_id" IS NULL AS is_known
  FROM (
    /* a row that is in both is counted twice */
    SELECT DISTINCT
      source_relation,
      "message_type_id"
    FROM (
      SELECT
        "source_relation",
        "message_type_id",
        "message_type_name",
        "message_medium",
        "channel_id",
        "channel_name",
        "channel_type"
      FROM "analytics"."iterable__events__gw_channels"
      UNION ALL
      SELECT
        "source_relation",
        "message_type_id",
        "message_type_name",
        "message_medium",
        "channel_id",
        "channel_name",
        "channel_type"
      FROM present
    ) AS pooled
    WHERE
      NOT "message_type_id" IS NULL AND NOT source_relation IS NULL
    GROUP BY
      "source_relation",
      "message_type_id",
      "message_type_name",
      "message_medium",
      "channel_id",
      "channel_name",
      "channel_type"
    HAVING
      COUNT(*) = 1
  ) AS k
  LEFT JOIN present AS d
    ON d.source_relation = k.source_relation
    AND d."message_type_id" = k."message_type_id"
) AS changes;

-- when adopting
DELETE FROM "analytics"."iterable__events__gw_campaigns"
WHERE
  TRUE;

-- when adopting
INSERT INTO "analytics"."iterable__events__gw_campaigns"
SELECT DISTINCT
  "source_relation",
  "campaign_id",
  "campaign_name",
  "template_id",
  "template_name",
  "recurring_campaign_id",
  "recurring_campaign_name",
  "campaign_type",
  "is_campaign_recurring",
  "template_creator_user_id"
FROM "analytics"."iterable__events"
WHERE
  NOT "campaign_id" IS NULL;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE TEMPORARY TABLE "pg_temp"."gw_campaigns_changes" ON COMMIT DROP AS
WITH present AS (
  SELECT
    "source_relation",
    "campaign_id",
    "campaign_name",
    "template_id",
    "template_name",
    "recurring_campaign_id",
    "recurring_campaign_name",
    "campaign_type",
    "is_campaign_recurring",
    "template_creator_user_id"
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
            PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
          ) AS "latest_campaign_index"
        FROM "analytics"."stg_iterable__campaign_history" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "latest_campaign_index" <= 1
    ) AS c
    LEFT JOIN (
      SELECT
        *
      FROM (
        SELECT
          h.*,
          ROW_NUMBER() OVER (
            PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
          ) AS "latest_campaign_index"
        FROM "analytics"."stg_iterable__campaign_history" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "latest_campaign_index" <= 1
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
              PARTITION BY "campaign_id" COLLATE "C", "source_relation" COLLATE "C"
              ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."campaign_name" DESC NULLS LAST
            ) AS "latest_campaign_index"
          FROM "analytics"."stg_iterable__campaign_history" AS h
        ) AS versions
        /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
        WHERE
          "latest_campaign_index" <= 1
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
            PARTITION BY "template_id" COLLATE "C", "source_relation" COLLATE "C"
            ORDER BY updated_at DESC NULLS LAST, _fivetran_synced DESC NULLS LAST, h."template_name" DESC NULLS LAST
          ) AS "latest_template_index"
        FROM "analytics"."stg_iterable__template_history" AS h
      ) AS versions
      /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
      WHERE
        "latest_template_index" <= 1
    ) AS t
      ON t.source_relation = c.source_relation AND t.template_id = c.template_id
  ) AS gw_source
)
SELECT
  k.source_relation,
  k."campaign_id",
  d."campaign_name",
  d."template_id",
  d."template_name",
  d."recurring_campaign_id",
  d."recurring_campaign_name",
  d."campaign_type",
  d."is_campaign_recurring",
  d."template_creator_user_id",
  NOT d."campaign_id" IS NULL AS is_known
FROM (
  /* a row that is in both is counted twice */
  SELECT DISTINCT
    source_relation,
    "campaign_id"
  FROM (
    SELECT
      "source_relation",
      "campaign_id",
      "campaign_name",
      "template_id",
      "template_name",
      "recurring_campaign_id",
      "recurring_campaign_name",
      "campaign_type",
      "is_campaign_recurring",
      "template_creator_user_id"
    FROM "analytics"."iterable__events__gw_campaigns"
    UNION ALL
    SELECT
      "source_relation",
      "campaign_id",
      "campaign_name",
      "template_id",
      "template_name",
      "recurring_campaign_id",
      "recurring_campaign_name",
      "campaign_type",
      "is_campaign_recurring",
      "template_creator_user_id"
    FROM present
  ) AS pooled
  WHERE
    NOT "campaign_id" IS NULL AND NOT source_relation IS NULL
  GROUP BY
    "source_relation",
    "campaign_id",
    "campaign_name",
    "template_id",
    "template_name",
    "recurring_campaign_id",
    "recurring_campaign_name",
    "campaign_type",
    "is_campaign_recurring",
    "template_creator_user_id"
  HAVING
    COUNT(*) = 1
) AS k
LEFT JOIN present AS d
  ON d.source_relation = k.source_relation AND d."campaign_id" = k."campaign_id"
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_campaigns_changes"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives campaigns_changed
SELECT
  COUNT(*)
FROM "pg_temp"."gw_campaigns_changes" AS changes;

-- when campaigns_changed
DELETE FROM "analytics"."iterable__events__gw_campaigns" AS k
WHERE
  EXISTS(
    SELECT
      1
    FROM "pg_temp"."gw_campaigns_changes" AS c
    WHERE
      c.source_relation = k.source_relation AND c."campaign_id" = k."campaign_id"
  );

-- when campaigns_changed
UPDATE "analytics"."iterable__events" AS t SET "campaign_name" = c."campaign_name", "template_id" = c."template_id", "template_name" = c."template_name", "recurring_campaign_id" = c."recurring_campaign_id", "recurring_campaign_name" = c."recurring_campaign_name", "campaign_type" = c."campaign_type", "is_campaign_recurring" = c."is_campaign_recurring", "template_creator_user_id" = c."template_creator_user_id"
FROM "pg_temp"."gw_campaigns_changes" AS c WHERE t."source_relation" = c."source_relation" AND t."campaign_id" = c."campaign_id";

-- when campaigns_changed
INSERT INTO "analytics"."iterable__events__gw_campaigns"
SELECT
  "source_relation",
  "campaign_id",
  "campaign_name",
  "template_id",
  "template_name",
  "recurring_campaign_id",
  "recurring_campaign_name",
  "campaign_type",
  "is_campaign_recurring",
  "template_creator_user_id"
FROM "pg_temp"."gw_campaigns_changes"
WHERE
  is_known;

-- when adopting
DELETE FROM "analytics"."iterable__events__gw_users"
WHERE
  TRUE;

-- when adopting
INSERT INTO "analytics"."iterable__events__gw_users"
SELECT DISTINCT
  "source_relation",
  "unique_user_key",
  "user_id",
  "user_full_name"
FROM "analytics"."iterable__events"
WHERE
  NOT "unique_user_key" IS NULL;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE TEMPORARY TABLE "pg_temp"."gw_users_changes" ON COMMIT DROP AS
WITH present AS (
  SELECT
    "source_relation",
    "unique_user_key",
    "user_id",
    "user_full_name"
  FROM (
    SELECT
      source_relation,
      unique_user_key,
      user_id,
      CAST(first_name AS TEXT) || ' ' || CAST(last_name AS TEXT) AS user_full_name
    FROM "analytics"."int_iterable__latest_user"
  ) AS gw_source
)
SELECT
  k.source_relation,
  k."unique_user_key",
  d."user_id",
  d."user_full_name",
  NOT d."unique_user_key" IS NULL AS is_known
FROM (
  /* a row that is in both is counted twice */
  SELECT DISTINCT
    source_relation,
    "unique_user_key"
  FROM (
    SELECT
      "source_relation",
      "unique_user_key",
      "user_id",
      "user_full_name"
    FROM "analytics"."iterable__events__gw_users"
    UNION ALL
    SELECT
      "source_relation",
      "unique_user_key",
      "user_id",
      "user_full_name"
    FROM present
  ) AS pooled
  WHERE
    NOT "unique_user_key" IS NULL AND NOT source_relation IS NULL
  GROUP BY
    "source_relation",
    "unique_user_key",
    "user_id",
    "user_full_name"
  HAVING
    COUNT(*) = 1
) AS k
LEFT JOIN present AS d
  ON d.source_relation = k.source_relation
  AND d."unique_user_key" = k."unique_user_key"
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_users_changes"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives users_changed
SELECT
  COUNT(*)
FROM "pg_temp"."gw_users_changes" AS changes;

-- when users_changed
DELETE FROM "analytics"."iterable__events__gw_users" AS k
WHERE
  EXISTS(
    SELECT
      1
    FROM "pg_temp"."gw_users_changes" AS c
    WHERE
      c.source_relation = k.source_relation
      AND c."unique_user_key" = k."unique_user_key"
  );

-- when users_changed
UPDATE "analytics"."iterable__events" AS t SET "user_id" = c."user_id", "user_full_name" = c."user_full_name"
FROM "pg_temp"."gw_users_changes" AS c WHERE t."source_relation" = c."source_relation" AND t."unique_user_key" = c."unique_user_key";

-- when users_changed
INSERT INTO "analytics"."iterable__events__gw_users"
SELECT
  "source_relation",
  "unique_user_key",
  "user_id",
  "user_full_name"
FROM "pg_temp"."gw_users_changes"
WHERE
  is_known;

-- when adopting
DELETE FROM "analytics"."iterable__events__gw_channels"
WHERE
  TRUE;

-- when adopting
INSERT INTO "analytics"."iterable__events__gw_channels"
SELECT DISTINCT
  "source_relation",
  "message_type_id",
  "message_type_name",
  "message_medium",
  "channel_id",
  "channel_name",
  "channel_type"
FROM "analytics"."iterable__events"
WHERE
  NOT "message_type_id" IS NULL;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE TEMPORARY TABLE "pg_temp"."gw_channels_changes" ON COMMIT DROP AS
WITH present AS (
  SELECT
    "source_relation",
    "message_type_id",
    "message_type_name",
    "message_medium",
    "channel_id",
    "channel_name",
    "channel_type"
  FROM (
    SELECT
      c.source_relation,
      c.channel_id,
      c.channel_name,
      c.channel_type,
      c.message_medium,
      t.message_type_id,
      t.message_type_name
    FROM "analytics"."stg_iterable__channel" AS c
    LEFT JOIN "analytics"."stg_iterable__message_type" AS t
      ON t.source_relation = c.source_relation AND t.channel_id = c.channel_id
  ) AS gw_source
)
SELECT
  k.source_relation,
  k."message_type_id",
  d."message_type_name",
  d."message_medium",
  d."channel_id",
  d."channel_name",
  d."channel_type",
  NOT d."message_type_id" IS NULL AS is_known
FROM (
  /* a row that is in both is counted twice */
  SELECT DISTINCT
    source_relation,
    "message_type_id"
  FROM (
    SELECT
      "source_relation",
      "message_type_id",
      "message_type_name",
      "message_medium",
      "channel_id",
      "channel_name",
      "channel_type"
    FROM "analytics"."iterable__events__gw_channels"
    UNION ALL
    SELECT
      "source_relation",
      "message_type_id",
      "message_type_name",
      "message_medium",
      "channel_id",
      "channel_name",
      "channel_type"
    FROM present
  ) AS pooled
  WHERE
    NOT "message_type_id" IS NULL AND NOT source_relation IS NULL
  GROUP BY
    "source_relation",
    "message_type_id",
    "message_type_name",
    "message_medium",
    "channel_id",
    "channel_name",
    "channel_type"
  HAVING
    COUNT(*) = 1
) AS k
LEFT JOIN present AS d
  ON d.source_relation = k.source_relation
  AND d."message_type_id" = k."message_type_id"
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_channels_changes"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives channels_changed
SELECT
  COUNT(*)
FROM "pg_temp"."gw_channels_changes" AS changes;

-- when channels_changed
DELETE FROM "analytics"."iterable__events__gw_channels" AS k
WHERE
  EXISTS(
    SELECT
      1
    FROM "pg_temp"."gw_channels_changes" AS c
    WHERE
      c.source_relation = k.source_relation
      AND c."message_type_id" = k."message_type_id"
  );

-- when channels_changed
UPDATE "analytics"."iterable__events" AS t SET "message_type_name" = c."message_type_name", "message_medium" = c."message_medium", "channel_id" = c."channel_id", "channel_name" = c."channel_name", "channel_type" = c."channel_type"
FROM "pg_temp"."gw_channels_changes" AS c WHERE t."source_relation" = c."source_relation" AND t."message_type_id" = c."message_type_id";

-- when channels_changed
INSERT INTO "analytics"."iterable__events__gw_channels"
SELECT
  "source_relation",
  "message_type_id",
  "message_type_name",
  "message_medium",
  "channel_id",
  "channel_name",
  "channel_type"
FROM "pg_temp"."gw_channels_changes"
WHERE
  is_known;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE TEMPORARY TABLE "pg_temp"."gw_ids" ON COMMIT DROP AS
SELECT DISTINCT
  event_id
FROM (
  SELECT
    event_id
  FROM "analytics"."stg_iterable__event"
  WHERE
    :adopting = 1
    OR (
      :changed_1 > 0
      AND (
        "_fivetran_synced" IS NULL
        OR (
          "_fivetran_synced" >= (TIMESTAMP 'epoch' + :low_1 / 86400000000 * INTERVAL '1 day' + :low_1 % 86400000000 * INTERVAL '1 microsecond')
          AND (
            "_fivetran_synced" > (TIMESTAMP 'epoch' + :mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond')
            OR (
              :late_1 > 0
              AND "_fivetran_synced" <= (TIMESTAMP 'epoch' + :high_1 / 86400000000 * INTERVAL '1 day' + :high_1 % 86400000000 * INTERVAL '1 microsecond')
              AND (
                :late_1 > 3000
                OR (
                  CAST(EXTRACT(EPOCH FROM "_fivetran_synced") * 1000000 AS BIGINT) - (
                    CAST(EXTRACT(EPOCH FROM "_fivetran_synced") * 1000000 AS BIGINT) % 3600000000 + 3600000000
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
  FROM "analytics"."stg_iterable__event_extension"
  WHERE
    :adopting = 1
    OR (
      :changed_2 > 0
      AND (
        "_fivetran_synced" IS NULL
        OR (
          "_fivetran_synced" >= (TIMESTAMP 'epoch' + :low_2 / 86400000000 * INTERVAL '1 day' + :low_2 % 86400000000 * INTERVAL '1 microsecond')
          AND (
            "_fivetran_synced" > (TIMESTAMP 'epoch' + :mark_2 / 86400000000 * INTERVAL '1 day' + :mark_2 % 86400000000 * INTERVAL '1 microsecond')
            OR (
              :late_2 > 0
              AND "_fivetran_synced" <= (TIMESTAMP 'epoch' + :high_2 / 86400000000 * INTERVAL '1 day' + :high_2 % 86400000000 * INTERVAL '1 microsecond')
              AND (
                :late_2 > 3000
                OR (
                  CAST(EXTRACT(EPOCH FROM "_fivetran_synced") * 1000000 AS BIGINT) - (
                    CAST(EXTRACT(EPOCH FROM "_fivetran_synced") * 1000000 AS BIGINT) % 3600000000 + 3600000000
                  ) % 3600000000
                ) IN (:stretches_2)
              )
            )
          )
        )
      )
    )
) AS ids
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_ids"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives in_doubt
SELECT
  CASE WHEN :adopting > 0 THEN 1 ELSE COUNT(*) END
FROM "pg_temp"."gw_users_changes"
WHERE
  NOT is_known;

-- when in_doubt; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      s.source_relation,
      s.event_id
    FROM "analytics"."iterable__events" AS s
    JOIN (
      SELECT
        s.*
      FROM "analytics"."stg_iterable__event" AS s
      JOIN "pg_temp"."gw_ids" AS i
        ON i.event_id = s.event_id
      UNION ALL
      SELECT
        *
      FROM "analytics"."stg_iterable__event"
      WHERE
        event_id IS NULL
        AND EXISTS(
          SELECT
            1
          FROM "pg_temp"."gw_ids"
          WHERE
            event_id IS NULL
        )
    ) AS a
      ON a.event_id = s.event_id
      AND COALESCE(a._fivetran_user_id, '') = COALESCE(s._fivetran_user_id, '')
    LEFT JOIN (
      SELECT DISTINCT
        source_relation
      FROM "analytics"."stg_iterable__event"
    ) AS live
      ON live.source_relation = s.source_relation
    WHERE
      a.unique_event_id <> s.unique_event_id
      AND (
        live.source_relation IS NULL OR a.source_relation = s.source_relation
      )
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE TEMPORARY TABLE "pg_temp"."gw_rows" ON COMMIT DROP AS
SELECT
  e."source_relation" AS "source_relation",
  e."event_id" AS "event_id",
  e."unique_event_id" AS "unique_event_id",
  e."_fivetran_user_id" AS "_fivetran_user_id",
  e."unique_user_key" AS "unique_user_key",
  e."campaign_id" AS "campaign_id",
  e."content_id" AS "content_id",
  e."created_at" AS "created_at",
  e."created_on" AS "created_on",
  e."email" AS "email",
  e."additional_properties" AS "additional_properties",
  e."event_name" AS "event_name",
  e."message_bus_id" AS "message_bus_id",
  e."message_id" AS "message_id",
  e."message_type_id" AS "message_type_id",
  e."recipient_state" AS "recipient_state",
  e."status" AS "status",
  e."transactional_data" AS "transactional_data",
  e."unsub_source" AS "unsub_source",
  e."user_agent" AS "user_agent",
  e."user_agent_device" AS "user_agent_device",
  e."_fivetran_synced" AS "_fivetran_synced",
  c."campaign_name" AS "campaign_name",
  c."campaign_type" AS "campaign_type",
  c."is_campaign_recurring" AS "is_campaign_recurring",
  c."recurring_campaign_name" AS "recurring_campaign_name",
  c."recurring_campaign_id" AS "recurring_campaign_id",
  u."user_id" AS "user_id",
  u."user_full_name" AS "user_full_name",
  m."message_type_name" AS "message_type_name",
  m."message_medium" AS "message_medium",
  m."channel_id" AS "channel_id",
  m."channel_name" AS "channel_name",
  m."channel_type" AS "channel_type",
  x."is_app_already_running" AS "is_app_already_running",
  x."badge" AS "badge",
  x."catalog_collection_count" AS "catalog_collection_count",
  x."catalog_lookup_count" AS "catalog_lookup_count",
  x."canonical_url_id" AS "canonical_url_id",
  x."is_content_available" AS "is_content_available",
  x."device" AS "device",
  x."email_id" AS "email_id",
  x."email_subject" AS "email_subject",
  x."experiment_id" AS "experiment_id",
  x."from_phone_number_id" AS "from_phone_number_id",
  x."from_smssender_id" AS "from_smssender_id",
  x."link_id" AS "link_id",
  x."link_url" AS "link_url",
  x."locale" AS "locale",
  x."payload" AS "payload",
  x."platform_endpoint" AS "platform_endpoint",
  x."push_message" AS "push_message",
  x."region" AS "region",
  x."sms_message" AS "sms_message",
  x."to_phone_number" AS "to_phone_number",
  x."url" AS "url",
  x."workflow_id" AS "workflow_id",
  x."workflow_name" AS "workflow_name",
  x."city" AS "city",
  x."clicked_url" AS "clicked_url",
  x."country" AS "country",
  x."error_code" AS "error_code",
  x."expires_at" AS "expires_at",
  x."from_phone_number" AS "from_phone_number",
  x."in_app_body" AS "in_app_body",
  x."is_sms_estimation" AS "is_sms_estimation",
  x."labels" AS "labels",
  x."message_status" AS "message_status",
  x."mms_send_count" AS "mms_send_count",
  x."reason" AS "reason",
  x."sms_send_count" AS "sms_send_count",
  c."template_id" AS "template_id",
  c."template_name" AS "template_name",
  c."template_creator_user_id" AS "template_creator_user_id"
FROM (
  SELECT
    s.*
  FROM "analytics"."stg_iterable__event" AS s
  JOIN "pg_temp"."gw_ids" AS i
    ON i.event_id = s.event_id
  UNION ALL
  SELECT
    *
  FROM "analytics"."stg_iterable__event"
  WHERE
    event_id IS NULL
    AND EXISTS(
      SELECT
        1
      FROM "pg_temp"."gw_ids"
      WHERE
        event_id IS NULL
    )
) AS e
/* the parts of unique_event_id, so that the extension is never hashed */
LEFT JOIN (
  SELECT
    s.*
  FROM "analytics"."stg_iterable__event_extension" AS s
  JOIN "pg_temp"."gw_ids" AS i
    ON i.event_id = s.event_id
) AS x
  ON x.event_id = e.event_id
  AND x.source_relation = e.source_relation
  AND COALESCE(x._fivetran_user_id, '') = COALESCE(e._fivetran_user_id, '')
LEFT JOIN "analytics"."iterable__events__gw_campaigns" AS c
  ON c.campaign_id = e.campaign_id AND c.source_relation = e.source_relation
LEFT JOIN "analytics"."iterable__events__gw_users" AS u
  ON u.unique_user_key = e.unique_user_key AND u.source_relation = e.source_relation
LEFT JOIN "analytics"."iterable__events__gw_channels" AS m
  ON m.message_type_id = e.message_type_id AND m.source_relation = e.source_relation
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_rows"; SET LOCAL default_statistics_target TO DEFAULT;

-- unless adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
CREATE TEMPORARY TABLE "pg_temp"."gw_rows" ON COMMIT DROP AS
SELECT
  "source_relation",
  "event_id",
  "unique_event_id",
  "_fivetran_user_id",
  "unique_user_key",
  "campaign_id",
  "content_id",
  "created_at",
  "created_on",
  "email",
  "additional_properties",
  "event_name",
  "message_bus_id",
  "message_id",
  "message_type_id",
  "recipient_state",
  "status",
  "transactional_data",
  "unsub_source",
  "user_agent",
  "user_agent_device",
  "_fivetran_synced",
  "campaign_name",
  "campaign_type",
  "is_campaign_recurring",
  "recurring_campaign_name",
  "recurring_campaign_id",
  "user_id",
  "user_full_name",
  "message_type_name",
  "message_medium",
  "channel_id",
  "channel_name",
  "channel_type",
  "is_app_already_running",
  "badge",
  "catalog_collection_count",
  "catalog_lookup_count",
  "canonical_url_id",
  "is_content_available",
  "device",
  "email_id",
  "email_subject",
  "experiment_id",
  "from_phone_number_id",
  "from_smssender_id",
  "link_id",
  "link_url",
  "locale",
  "payload",
  "platform_endpoint",
  "push_message",
  "region",
  "sms_message",
  "to_phone_number",
  "url",
  "workflow_id",
  "workflow_name",
  "city",
  "clicked_url",
  "country",
  "error_code",
  "expires_at",
  "from_phone_number",
  "in_app_body",
  "is_sms_estimation",
  "labels",
  "message_status",
  "mms_send_count",
  "reason",
  "sms_send_count",
  "template_id",
  "template_name",
  "template_creator_user_id"
FROM "analytics"."iterable__events"
WHERE
  1 = 0
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_rows"; SET LOCAL default_statistics_target TO DEFAULT;

-- the model's SELECT; unique_key=['"unique_event_id"']
SELECT * FROM "pg_temp"."gw_rows";

-- when adopting
DO 'BEGIN EXECUTE ''CREATE INDEX IF NOT EXISTS gw_'' || CAST(to_regclass(''"analytics"."iterable__events"'') AS OID) || ''_0 ON "analytics"."iterable__events" ((COALESCE(unique_user_key, '''''''')) text_pattern_ops, (COALESCE(campaign_id, '''''''')) text_pattern_ops)''; END';

-- when adopting
DO 'BEGIN EXECUTE ''CREATE INDEX IF NOT EXISTS gw_'' || CAST(to_regclass(''"analytics"."iterable__events"'') AS OID) || ''_1 ON "analytics"."iterable__events" (("unique_event_id") text_pattern_ops)''; END';

-- when adopting
DO 'BEGIN EXECUTE ''CREATE INDEX IF NOT EXISTS gw_'' || CAST(to_regclass(''"analytics"."iterable__events"'') AS OID) || ''_2 ON "analytics"."iterable__events" (("unique_user_key") text_pattern_ops)''; END';

-- when adopting
DO 'BEGIN EXECUTE ''CREATE INDEX IF NOT EXISTS gw_'' || CAST(to_regclass(''"analytics"."iterable__events"'') AS OID) || ''_3 ON "analytics"."iterable__events" (("campaign_id") text_pattern_ops)''; END';

-- when adopting
DO 'BEGIN EXECUTE ''CREATE INDEX IF NOT EXISTS gw_'' || CAST(to_regclass(''"analytics"."iterable__events"'') AS OID) || ''_4 ON "analytics"."iterable__events" (("_fivetran_synced")) INCLUDE ("source_relation", "unique_user_key", "campaign_id", "email", "event_name", "created_at", "experiment_id")''; END';

-- when adopting
SET LOCAL default_statistics_target = 10; ANALYZE "analytics"."iterable__events"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_0, rows_0, checksum_0
SELECT
  0,
  COALESCE(
    :base_0 + (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on'),
    (
      SELECT
        COUNT(*)
      FROM "analytics"."iterable__events"
    )
  ),
  0;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_1, rows_1, checksum_1
SELECT
  1,
  COALESCE(
    :base_1 + (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events__gw_campaigns"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on'),
    (
      SELECT
        COUNT(*)
      FROM "analytics"."iterable__events__gw_campaigns"
    )
  ),
  0;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_2, rows_2, checksum_2
SELECT
  2,
  COALESCE(
    :base_2 + (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events__gw_users"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on'),
    (
      SELECT
        COUNT(*)
      FROM "analytics"."iterable__events__gw_users"
    )
  ),
  0;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ; gives witness_3, rows_3, checksum_3
SELECT
  3,
  COALESCE(
    :base_3 + (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."iterable__events__gw_channels"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on'),
    (
      SELECT
        COUNT(*)
      FROM "analytics"."iterable__events__gw_channels"
    )
  ),
  0;

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
DELETE FROM "analytics"."iterable__events__gw_ledger";

-- when adopting, changed_1, changed_2, campaigns_differ, users_differ, channels_differ
INSERT INTO "analytics"."iterable__events__gw_ledger"
SELECT
  1,
  52270593787209414,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  52270593787209414,
  0,
  :witness_1,
  :rows_1,
  :checksum_1,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  52270593787209414,
  0,
  :witness_2,
  :rows_2,
  :checksum_2,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  52270593787209414,
  0,
  :witness_3,
  :rows_3,
  :checksum_3,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  52270593787209414,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "pg_temp"."gw_census_1"
GROUP BY
  stretch
UNION ALL
SELECT
  1,
  52270593787209414,
  2,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "pg_temp"."gw_census_2"
GROUP BY
  stretch;

-- ==== iterable__list_user_history: first run ====

SET LOCAL jit = off;

SET LOCAL join_collapse_limit = 1;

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
    r.*,
    gw_items.gw_item AS "gw_list_id"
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
            PARTITION BY "unique_user_key" COLLATE "C", "source_relation" COLLATE "C"
            ORDER BY updated_at NULLS FIRST, _fivetran_synced NULLS FIRST, email_list_ids NULLS FIRST
          ) AS lists_before,
          ROW_NUMBER() OVER (
            PARTITION BY "unique_user_key" COLLATE "C", "source_relation" COLLATE "C"
            ORDER BY updated_at NULLS FIRST, _fivetran_synced NULLS FIRST, email_list_ids NULLS FIRST
          ) AS gw_place
        FROM "analytics"."stg_iterable__user_history" AS h
      )
      SELECT
        c.*,
        gw_place = MAX(gw_place) OVER (PARTITION BY "unique_user_key" COLLATE "C", "source_relation" COLLATE "C") AS is_current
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
        '[' || STRING_AGG(CAST(CAST(list_id AS BIGINT) AS TEXT), ','
        ORDER BY
          CAST(list_id AS BIGINT)) || ']' AS email_list_ids
      FROM "analytics"."stg_iterable__list_user"
      GROUP BY
        source_relation,
        _fivetran_user_id
    ) AS t
      ON t._fivetran_user_id = v._fivetran_user_id
      AND t.source_relation = v.source_relation
    /* NULL means that the lists are unknown, not that there are none. Even so, a user keeps one version. */
    WHERE
      NOT v.email_list_ids IS NULL OR v.is_current
  ) AS r
  LEFT JOIN LATERAL (SELECT DISTINCT CAST(NULLIF(NULLIF(gw_text, ''), 'null') AS BIGINT) AS gw_item FROM unnest(string_to_array(translate(r."gw_lists", E'[]" \t\n\r', ''), ',')) AS gw_text) AS gw_items
    ON TRUE
) AS i
LEFT JOIN "analytics"."stg_iterable__list" AS l
  ON CAST(l.list_id AS BIGINT) = i.gw_list_id
  AND l.source_relation = i.source_relation;
