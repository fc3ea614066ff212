-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== hub_customer: first run ====

SELECT pg_advisory_xact_lock(hashtextextended('"analytics"."hub_customer"', 0));

CREATE TABLE IF NOT EXISTS "analytics"."hub_customer__gw_ledger" AS
SELECT
  CAST(0 AS BIGINT) AS format_version,
  CAST(0 AS BIGINT) AS signature,
  CAST(0 AS BIGINT) AS feed,
  CAST(0 AS BIGINT) AS stretch,
  CAST(0 AS BIGINT) AS row_count,
  CAST(0 AS BIGINT) AS checksum,
  CAST(0 AS BIGINT) AS newest
LIMIT 0;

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
      date_bin('1 hour', "ldts", '0002-01-01 00:00:00+00 BC') AS in_hour,
      CASE
        WHEN "ldts" > ((TIMESTAMP 'epoch' + 0 / 86400000000 * INTERVAL '1 day' + 0 % 86400000000 * INTERVAL '1 microsecond') AT TIME ZONE 'UTC')
        THEN 1
        ELSE 0
      END AS is_new,
      "ldts" AS moment,
      hashint8(COALESCE(hashint8extended("customer_id", "customer_id" # 1), 0) # COALESCE(interval_hash_extended("ldts" - TIMESTAMPTZ 'epoch', 2), 0)) AS checksum
    FROM "analytics"."stg_customer"
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_census_1"; SET LOCAL default_statistics_target TO DEFAULT;

-- gives undated_1
SELECT
  COUNT(*)
FROM "pg_temp"."gw_census_1"
WHERE
  stretch = (
    -1
  );

-- when undated_1; must find nothing
SELECT
  "customer_id",
  "ldts"
FROM "analytics"."stg_customer"
WHERE
  "ldts" IS NULL
LIMIT 6;

SET LOCAL jit = off;

-- must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      'stg_customer'
    FROM (SELECT pg_get_viewdef(to_regclass('"analytics"."stg_customer"')) AS definition) AS v
    WHERE
      v.definition NOT LIKE '%gw_stage_5232df9280dd%'
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- the model's SELECT
SELECT
  "hk_customer",
  "customer_id",
  "ldts",
  "rsrc"
FROM (
  SELECT
    CASE gw_ghost WHEN 0 THEN COALESCE(md5(('"' || CAST("gw_input_0" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) WHEN 1 THEN CAST('00000000000000000000000000000000' AS TEXT) ELSE CAST('ffffffffffffffffffffffffffffffff' AS TEXT) END AS "hk_customer",
    "customer_id",
    "ldts",
    "rsrc"
  FROM (
    SELECT
      p.*,
      ROW_NUMBER() OVER (
        PARTITION BY "gw_input_0", gw_ghost = 2
        ORDER BY "ldts" NULLS FIRST, "customer_id" NULLS FIRST, "rsrc" NULLS FIRST
      ) AS gw_rank
    FROM (
      SELECT
        "gw_input_0", "customer_id", "ldts", "rsrc", 0 AS "gw_ghost", 0 AS "gw_source"
      FROM (
        SELECT
          "gw_input_0", "customer_id", "rsrc",
          MIN("ldts") AS "ldts"
        FROM (
          SELECT
            s."customer_id" AS "gw_input_0", s."customer_id", s."ldts", s."rsrc"
          FROM "analytics"."stg_customer" AS s
          WHERE
            TRUE
            AND (
              s."rsrc" IS NULL
              OR NOT (
                s."rsrc" IN ('SYSTEM', 'ERROR')
                AND s."ldts" IN (
                  CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
                  CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
                )
              )
            )
        ) AS r
        GROUP BY
          "gw_input_0", "customer_id", "rsrc"
      ) AS r
      UNION ALL
      SELECT
        CASE WHEN CASE s."hk_customer" WHEN CAST('00000000000000000000000000000000' AS TEXT) THEN 1 WHEN CAST('ffffffffffffffffffffffffffffffff' AS TEXT) THEN 2 ELSE 0 END = 0 THEN s."customer_id" END AS "gw_input_0",
    s."customer_id",
    s."ldts",
    s."rsrc",
    CASE s."hk_customer" WHEN CAST('00000000000000000000000000000000' AS TEXT) THEN 1 WHEN CAST('ffffffffffffffffffffffffffffffff' AS TEXT) THEN 2 ELSE 0 END AS "gw_ghost",
    0 AS "gw_source"
      FROM "analytics"."stg_customer" AS s
      WHERE
        TRUE
        AND (
          s."rsrc" IN ('SYSTEM', 'ERROR')
          AND s."ldts" IN (
            CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
            CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
          )
        )
    ) AS p
  ) AS ranked
  WHERE
    gw_rank = 1
) AS gw_rows;

-- gives witness_0, rows_0, checksum_0
SELECT
  0,
  COALESCE(
    0 + (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."hub_customer"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on'),
    (
      SELECT
        COUNT(*)
      FROM "analytics"."hub_customer"
    )
  ),
  0;

DELETE FROM "analytics"."hub_customer__gw_ledger";

INSERT INTO "analytics"."hub_customer__gw_ledger"
SELECT
  1,
  35297311491396204,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  35297311491396204,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "pg_temp"."gw_census_1"
GROUP BY
  stretch;

-- ==== sat_customer: later run ====

SELECT pg_advisory_xact_lock(hashtextextended('"analytics"."sat_customer"', 0));

CREATE TABLE IF NOT EXISTS "analytics"."sat_customer__gw_ledger" AS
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
  FROM "analytics"."sat_customer__gw_ledger"
  WHERE
    format_version = 1 AND signature = 45507898926467154
), verdict AS (
  SELECT
    CASE WHEN COUNT(*) = 1 THEN 0 ELSE 1 END AS adopting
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
      FROM "analytics"."sat_customer"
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
      date_bin('1 hour', "ldts", '0002-01-01 00:00:00+00 BC') AS in_hour,
      CASE
        WHEN "ldts" > ((TIMESTAMP 'epoch' + :mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond') AT TIME ZONE 'UTC')
        THEN 1
        ELSE 0
      END AS is_new,
      "ldts" AS moment,
      hashint8(COALESCE(hashint8extended("customer_id", "customer_id" # 1), 0) # COALESCE(interval_hash_extended("ldts" - TIMESTAMPTZ 'epoch', 2), 0)) AS checksum
    FROM "analytics"."stg_customer"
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
  LEFT JOIN "analytics"."sat_customer__gw_ledger" AS l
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

-- when undated_1; must find nothing
SELECT
  "customer_id",
  "ldts"
FROM "analytics"."stg_customer"
WHERE
  "ldts" IS NULL
LIMIT 6;

-- when adopting, changed_1; gives base_0
SELECT
  MAX(row_count) - (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."sat_customer"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on')
FROM "analytics"."sat_customer__gw_ledger"
WHERE
  :adopting = 0 AND feed = 0 AND stretch = 0;

-- when adopting, changed_1
SET LOCAL jit = off;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT DISTINCT
      CASE LENGTH("hk_customer") WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
    FROM (
      SELECT
        "hk_customer"
      FROM "analytics"."sat_customer" AS t
      WHERE
        NOT "ldts" IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
          CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
        )
      LIMIT 100
    ) AS t
    WHERE
      LENGTH("hk_customer") <> 32
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    WITH gw_sample AS (
      SELECT
        *
      FROM (
        SELECT
          "customer_id"
        FROM "analytics"."stg_customer" AS t
        WHERE
          (
            NOT t."ldts" IN (
              CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
              CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
            )
          )
          AND t."ldts" <= (
            SELECT
              MAX(k."ldts")
            FROM "analytics"."sat_customer" AS k
            WHERE
              NOT k."ldts" IN (
                CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
                CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
              )
          )
        ORDER BY
          "ldts" DESC NULLS LAST
        LIMIT 1000
      ) AS sampled
    ), matched AS (
      SELECT
        recipe,
        COUNT(*) AS found
      FROM (SELECT 0 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, 0 AS expected FROM gw_sample AS t) AS tried
      WHERE
        computed IN (
          SELECT
            "hk_customer"
          FROM "analytics"."sat_customer" AS k
        )
      GROUP BY
        recipe
    ), tally AS (
      SELECT
        COALESCE(MAX(CASE WHEN recipe = 0 THEN found END), 0) AS ours,
        COALESCE(MAX(found), 0) AS best
      FROM matched
    )
    SELECT
      CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' END
    FROM matched
    CROSS JOIN tally
    WHERE
      found = best AND best > ours
    UNION ALL
    SELECT
      'none of the usual settings (look at the hashed columns, separator and null placeholder)'
    FROM tally
    WHERE
      FALSE AND best = ours AND 2 * ours < (
        SELECT
          COUNT(*)
        FROM gw_sample
      )
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      'none of the usual settings (look at the hashed columns, separator and null placeholder)'
    FROM (
      SELECT
        "hk_customer"
      FROM "analytics"."sat_customer" AS t
      WHERE
        (
          NOT t."ldts" IN (
            CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
            CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
          )
        )
        AND t."ldts" IN (
          SELECT
            h."ldts"
          FROM (
            SELECT
              s."hk_customer", s."ldts"
            FROM "analytics"."stg_customer" AS s
            WHERE
              TRUE
          ) AS h
        )
      LIMIT 1000
    ) AS t
    LEFT JOIN (
      SELECT
        s."hk_customer", s."ldts"
      FROM "analytics"."stg_customer" AS s
      WHERE
        TRUE
    ) AS h
      ON h."hk_customer" = t."hk_customer"
    HAVING
      COUNT(*) > 0 AND COUNT(h."hk_customer") = 0
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT DISTINCT
      CASE LENGTH("hd_customer") WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
    FROM (
      SELECT
        "hd_customer"
      FROM "analytics"."sat_customer" AS t
      WHERE
        NOT "ldts" IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
          CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
        )
      LIMIT 100
    ) AS t
    WHERE
      LENGTH("hd_customer") <> 32
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    WITH gw_sample AS (
      SELECT
        *
      FROM (
        (
          SELECT
            "hd_customer", "ldts", "name", "vip"
          FROM "analytics"."sat_customer" AS t
          WHERE
            NOT "ldts" IN (
              CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
              CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
            )
          ORDER BY
            "ldts" DESC NULLS LAST
          LIMIT 1000
        )
        UNION ALL
        (
          SELECT
            "hd_customer", "ldts", "name", "vip"
          FROM "analytics"."sat_customer" AS t
          WHERE
            (
              NOT "ldts" IN (
                CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
                CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
              )
            )
            AND ("name" COLLATE "C" ~ '[\\\"\|\^\n\t\r]')
          LIMIT 200
        )
      ) AS sampled
    ), matched AS (
      SELECT
        recipe,
        COUNT(*) AS found
      FROM (SELECT 0 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(btrim(CAST("name" AS TEXT)), '\\', '\\\\'), '\"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^')), '\n', ''), '\t', ''), '\v', ''), '\r', '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(UPPER(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(btrim(CAST("name" AS TEXT)), '\\', '\\\\'), '\"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^'))), '\n', ''), '\t', ''), '\v', ''), '\r', '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(CAST("name" AS TEXT), '\\', '\\\\'), '\"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^')), '\n', ''), '\t', ''), '\v', ''), '\r', '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(UPPER(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(CAST("name" AS TEXT), '\\', '\\\\'), '\"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^'))), '\n', ''), '\t', ''), '\v', ''), '\r', '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(md5(regexp_replace(regexp_replace(regexp_replace(regexp_replace(UPPER(concat_ws('||', COALESCE(('"' || REPLACE(regexp_replace(regexp_replace(CAST("name" AS TEXT), '\\', '\\\\'), '\"', '\\"'), '^^', '--') || '"'), '""'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '""'))), '\n', ''), '\t', ''), '\v', ''), '\r', '')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(md5(regexp_replace(regexp_replace(regexp_replace(regexp_replace(concat_ws('||', COALESCE(('"' || REPLACE(regexp_replace(regexp_replace(CAST("name" AS TEXT), '\\', '\\\\'), '\"', '\\"'), '^^', '--') || '"'), '""'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '""')), '\n', ''), '\t', ''), '\v', ''), '\r', '')), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(btrim(CAST("name" AS TEXT)), '\', '\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^')), CHR(10), ''), CHR(9), ''), CHR(11), ''), CHR(13), '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(UPPER(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(btrim(CAST("name" AS TEXT)), '\', '\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^'))), CHR(10), ''), CHR(9), ''), CHR(11), ''), CHR(13), '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 8 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST("name" AS TEXT), '\', '\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^')), CHR(10), ''), CHR(9), ''), CHR(11), ''), CHR(13), '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 9 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(UPPER(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST("name" AS TEXT), '\', '\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^'))), CHR(10), ''), CHR(9), ''), CHR(11), ''), CHR(13), '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 10 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(UPPER(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(CAST("name" AS TEXT), '\', '\\'), '^^', '--') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^'))), CHR(10), ''), CHR(9), ''), CHR(11), ''), CHR(13), '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 11 AS recipe, COALESCE(md5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(CAST("name" AS TEXT), '\', '\\'), '^^', '--') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^')), CHR(10), ''), CHR(9), ''), CHR(11), ''), CHR(13), '') END), CAST('00000000000000000000000000000000' AS TEXT)) AS computed, "hd_customer" AS expected FROM gw_sample AS t) AS tried
      WHERE
        computed = expected
      GROUP BY
        recipe
    ), tally AS (
      SELECT
        COALESCE(MAX(CASE WHEN recipe = 0 THEN found END), 0) AS ours,
        COALESCE(MAX(found), 0) AS best
      FROM matched
    )
    SELECT
      CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 8 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 9 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 10 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 11 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' END
    FROM matched
    CROSS JOIN tally
    WHERE
      found = best AND best > ours
    UNION ALL
    SELECT
      'none of the usual settings (look at the hashed columns, separator and null placeholder)'
    FROM tally
    WHERE
      TRUE AND best = ours AND 2 * ours < (
        SELECT
          COUNT(*)
        FROM gw_sample
      )
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_arrivals" ON COMMIT DROP AS
SELECT
  s."hk_customer", s."hd_customer", s."rsrc", s."ldts", s."name", s."vip"
FROM "analytics"."stg_customer" AS s
WHERE
  :adopting = 1
  OR (
    :changed_1 > 0
    AND (
      s."ldts" >= ((TIMESTAMP 'epoch' + :low_1 / 86400000000 * INTERVAL '1 day' + :low_1 % 86400000000 * INTERVAL '1 microsecond') AT TIME ZONE 'UTC')
      AND (
        s."ldts" > ((TIMESTAMP 'epoch' + :mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond') AT TIME ZONE 'UTC')
        OR (
          :late_1 > 0
          AND s."ldts" <= ((TIMESTAMP 'epoch' + :high_1 / 86400000000 * INTERVAL '1 day' + :high_1 % 86400000000 * INTERVAL '1 microsecond') AT TIME ZONE 'UTC')
          AND (
            :late_1 > 3000
            OR (
              CAST(EXTRACT(EPOCH FROM s."ldts") * 1000000 AS BIGINT) - (
                CAST(EXTRACT(EPOCH FROM s."ldts") * 1000000 AS BIGINT) % 3600000000 + 3600000000
              ) % 3600000000
            ) IN (:stretches_1)
          )
        )
      )
    )
  )
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_arrivals"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      "hk_customer", "ldts"
    FROM (
      SELECT DISTINCT
        "hk_customer", "ldts",
        "hd_customer" AS "gw_value_0"
      FROM "pg_temp"."gw_arrivals" AS r
    ) AS d
    GROUP BY
      "hk_customer", "ldts"
    HAVING
      COUNT(*) > 1
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_known" ON COMMIT DROP AS
SELECT
  t."hk_customer", t."ldts", t."hd_customer"
FROM "analytics"."sat_customer" AS t
WHERE
  TRUE
  AND EXISTS(
    SELECT
      1
    FROM "pg_temp"."gw_arrivals" AS a
    WHERE
      (a."hk_customer" = t."hk_customer")
  )
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_known"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_near" ON COMMIT DROP AS
/* from the last stored row before a key's first arrival, so that a long history is not sorted */
SELECT
  t.*
FROM "pg_temp"."gw_known" AS t
JOIN (
  SELECT
    t."hk_customer",
    COALESCE(MAX(CASE WHEN t."ldts" < a."ldts" THEN t."ldts" END), MIN(t."ldts")) AS "ldts"
  FROM "pg_temp"."gw_known" AS t
  JOIN (
    SELECT
      "hk_customer",
      MIN("ldts") AS "ldts"
    FROM "pg_temp"."gw_arrivals"
    GROUP BY
      "hk_customer"
  ) AS a
    ON (a."hk_customer" = t."hk_customer")
  GROUP BY
    t."hk_customer"
) AS a
  ON (a."hk_customer" = t."hk_customer") AND t."ldts" >= a."ldts"
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_near"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1; gives clashes
SELECT
  COUNT(*)
FROM (
  SELECT
    a."hk_customer", a."ldts"
  FROM "pg_temp"."gw_arrivals" AS a
  JOIN "pg_temp"."gw_near" AS t
    ON (a."hk_customer" = t."hk_customer") AND (a."ldts" = t."ldts")
  WHERE
    NOT (
      :adopting > 0
    ) AND (a."hd_customer" IS DISTINCT FROM t."hd_customer")
) AS gw_rows;

-- when clashes; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      a."hk_customer", a."ldts"
    FROM "pg_temp"."gw_arrivals" AS a
    JOIN "analytics"."sat_customer" AS t
      ON (a."hk_customer" = t."hk_customer") AND (a."ldts" = t."ldts")
    WHERE
      NOT (
        :adopting > 0
      )
      AND (
        (a."hd_customer" IS DISTINCT FROM t."hd_customer")
        AND (a."name" IS DISTINCT FROM t."name" AND t."name" IS NOT NULL OR a."vip" IS DISTINCT FROM t."vip" AND t."vip" IS NOT NULL)
      )
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_changes" ON COMMIT DROP AS
SELECT
  "hk_customer", "hd_customer", "rsrc", "ldts", "name", "vip"
FROM (
  SELECT
    r.*,
    ROW_NUMBER() OVER (
      PARTITION BY "hk_customer" COLLATE "C"
      ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST
    ) AS gw_rank,
    LAG("hd_customer") OVER (
      PARTITION BY "hk_customer" COLLATE "C"
      ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST
    ) AS gw_before
  FROM (
    SELECT
      a."hk_customer", a."hd_customer", a."rsrc", a."ldts", a."name", a."vip",
      1 AS gw_new
    FROM "pg_temp"."gw_arrivals" AS a
    WHERE
      NOT EXISTS(
        SELECT
          1
        FROM "pg_temp"."gw_near" AS t
        WHERE
          (a."hk_customer" = t."hk_customer") AND (a."ldts" = t."ldts")
      )
    UNION ALL
    SELECT
      t."hk_customer", t."hd_customer", NULL AS "rsrc", t."ldts", NULL AS "name", NULL AS "vip",
      0 AS gw_new
    FROM "pg_temp"."gw_near" AS t
  ) AS r
) AS r
WHERE
  (
    gw_new = 1
  )
  AND (
    gw_rank = 1 OR "hd_customer" IS DISTINCT FROM gw_before
  )
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_changes"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_late" ON COMMIT DROP AS
SELECT
  "hk_customer",
  MIN("ldts") AS "ldts"
FROM "pg_temp"."gw_changes" AS c
WHERE
  (
    :adopting = 0
    AND "ldts" < ((TIMESTAMP 'epoch' + :mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond') AT TIME ZONE 'UTC')
  )
  AND NOT "ldts" IN (
    CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ),
    CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
  )
GROUP BY
  "hk_customer"
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_late"; SET LOCAL default_statistics_target TO DEFAULT;

-- when adopting, changed_1; gives late_keys
SELECT
  COUNT(*)
FROM "pg_temp"."gw_late" AS gw_rows;

-- when adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_again" ON COMMIT DROP AS
SELECT
  s."hk_customer", s."hd_customer", s."rsrc", s."ldts", s."name", s."vip"
FROM "analytics"."stg_customer" AS s
WHERE
  CAST(:late_keys AS BIGINT) > 0
  AND s."ldts" >= (
    SELECT
      MIN(m."ldts")
    FROM "pg_temp"."gw_late" AS m
  )
  AND EXISTS(
    SELECT
      1
    FROM "pg_temp"."gw_late" AS l
    WHERE
      (l."hk_customer" = s."hk_customer") AND s."ldts" >= l."ldts"
  )
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_again"; SET LOCAL default_statistics_target TO DEFAULT;

-- when late_keys; must find nothing
SELECT
  *
FROM (
  SELECT
    *
  FROM (
    SELECT
      "hk_customer", "ldts"
    FROM (
      SELECT DISTINCT
        "hk_customer", "ldts",
        "hd_customer" AS "gw_value_0"
      FROM "pg_temp"."gw_again" AS r
    ) AS d
    GROUP BY
      "hk_customer", "ldts"
    HAVING
      COUNT(*) > 1
  ) AS gw_whole
  OFFSET 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_rows" ON COMMIT DROP AS
SELECT
  "hk_customer",
  "hd_customer",
  "rsrc",
  "ldts",
  "name",
  "vip"
FROM (
  SELECT
    "hk_customer", "hd_customer", "rsrc", "ldts", "name", "vip"
  FROM "pg_temp"."gw_changes" AS c
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM "pg_temp"."gw_late" AS l
      WHERE
        (l."hk_customer" = c."hk_customer") AND c."ldts" >= l."ldts"
    )
  UNION ALL
  SELECT
    "hk_customer", "hd_customer", "rsrc", "ldts", "name", "vip"
  FROM (
    SELECT
      r.*,
      ROW_NUMBER() OVER (
        PARTITION BY "hk_customer" COLLATE "C"
        ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST
      ) AS gw_rank,
      LAG("hd_customer") OVER (
        PARTITION BY "hk_customer" COLLATE "C"
        ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST
      ) AS gw_before
    FROM (
      SELECT
        a."hk_customer", a."hd_customer", a."rsrc", a."ldts", a."name", a."vip",
        1 AS gw_new
      FROM "pg_temp"."gw_again" AS a
      WHERE
        NOT EXISTS(
          SELECT
            1
          FROM (
            SELECT
              *
            FROM "pg_temp"."gw_near" AS t
            WHERE
              EXISTS(
                SELECT
                  1
                FROM "pg_temp"."gw_late" AS l
                WHERE
                  (l."hk_customer" = t."hk_customer")
              )
          ) AS t
          WHERE
            (a."hk_customer" = t."hk_customer") AND (a."ldts" = t."ldts")
        )
      UNION ALL
      SELECT
        t."hk_customer", t."hd_customer", NULL AS "rsrc", t."ldts", NULL AS "name", NULL AS "vip",
        0 AS gw_new
      FROM (
        SELECT
          *
        FROM "pg_temp"."gw_near" AS t
        WHERE
          EXISTS(
            SELECT
              1
            FROM "pg_temp"."gw_late" AS l
            WHERE
              (l."hk_customer" = t."hk_customer")
          )
      ) AS t
    ) AS r
  ) AS r
  WHERE
    (
      gw_new = 1
    )
    AND (
      gw_rank = 1 OR "hd_customer" IS DISTINCT FROM gw_before
    )
) AS gw_rows
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_rows"; SET LOCAL default_statistics_target TO DEFAULT;

-- unless adopting, changed_1
CREATE TEMPORARY TABLE "pg_temp"."gw_rows" ON COMMIT DROP AS
SELECT
  "hk_customer",
  "hd_customer",
  "rsrc",
  "ldts",
  "name",
  "vip"
FROM "analytics"."sat_customer"
WHERE
  1 = 0
;
SET LOCAL default_statistics_target = 10; ANALYZE "pg_temp"."gw_rows"; SET LOCAL default_statistics_target TO DEFAULT;

-- the model's SELECT
SELECT * FROM "pg_temp"."gw_rows";

-- when adopting, changed_1; gives witness_0, rows_0, checksum_0
SELECT
  0,
  COALESCE(
    :base_0 + (SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) FROM pg_class WHERE oid = to_regclass('"analytics"."sat_customer"') AND relkind = 'r' AND NOT relhassubclass AND current_setting('track_counts') = 'on'),
    (
      SELECT
        COUNT(*)
      FROM "analytics"."sat_customer"
    )
  ),
  0;

-- when adopting, changed_1
DELETE FROM "analytics"."sat_customer__gw_ledger";

-- when adopting, changed_1
INSERT INTO "analytics"."sat_customer__gw_ledger"
SELECT
  1,
  45507898926467154,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  45507898926467154,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "pg_temp"."gw_census_1"
GROUP BY
  stretch;

-- ==== sat_customer_v1: first run ====

-- the model's SELECT
SELECT
  s."hk_customer", s."hd_customer", s."rsrc", s."ldts",
  COALESCE(
    (LEAD("ldts") OVER (PARTITION BY "hk_customer" ORDER BY "ldts" NULLS FIRST) + INTERVAL '-1 microsecond'),
    CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ)
  ) AS "ledts",
  s."name", s."vip"
FROM "analytics"."sat_customer" AS s;

-- ==== stg_customer: first run ====

-- the model's SELECT
SELECT
  "ldts",
    "rsrc",
    "customer_id",
    "name",
    "vip",
    CASE gw_ghost WHEN 0 THEN COALESCE(md5(('"' || CAST("customer_id" AS TEXT) || '"')), CAST('00000000000000000000000000000000' AS TEXT)) WHEN 1 THEN CAST('00000000000000000000000000000000' AS TEXT) ELSE CAST('ffffffffffffffffffffffffffffffff' AS TEXT) END AS "hk_customer",
    CASE gw_ghost WHEN 0 THEN COALESCE(md5(CASE WHEN (CAST("name" AS TEXT) COLLATE "C" ~ '[\\\"\^\|\n\t\v\rß]') THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(concat_ws('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(btrim(CAST("name" AS TEXT)), '\\', '\\\\'), '\"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^')), '\n', ''), '\t', ''), '\v', ''), '\r', '') WHEN "name" IS NOT NULL AND "vip" IS NOT NULL THEN ('"' || concat_ws('"||"', btrim(CAST("name" AS TEXT)), CAST("vip" AS TEXT)) || '"') ELSE CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN concat_ws('||', COALESCE(('"' || btrim(CAST("name" AS TEXT)) || '"'), '^^'), COALESCE(('"' || CAST("vip" AS TEXT) || '"'), '^^')) END END), CAST('00000000000000000000000000000000' AS TEXT)) WHEN 1 THEN CAST('00000000000000000000000000000000' AS TEXT) ELSE CAST('ffffffffffffffffffffffffffffffff' AS TEXT) END AS "hd_customer"
FROM (
  SELECT
    "ldts", "rsrc", "customer_id", "name", "vip", 0 AS "gw_ghost"
  FROM (
    SELECT
      CAST("loaded_at" AS TIMESTAMPTZ) AS "ldts",
    CAST(CAST('crm' AS TEXT) AS VARCHAR) AS "rsrc",
    "customer_id",
    "name",
    "vip",
    "loaded_at"
    FROM "raw"."customer" AS gw
  ) AS gw
  UNION ALL
  SELECT
    CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ), CAST('SYSTEM' AS VARCHAR), CAST('-1' AS BIGINT), CAST('(unknown)' AS TEXT), CAST(FALSE AS BOOLEAN), 1
  UNION ALL
  SELECT
    CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ), CAST('ERROR' AS VARCHAR), CAST('-2' AS BIGINT), CAST('(error)' AS TEXT), CAST(FALSE AS BOOLEAN), 2
) AS gw_stage_5232df9280dd;
