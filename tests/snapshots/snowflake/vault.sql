-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== hub_customer: first run ====

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."HUB_CUSTOMER__GW_LEDGER" AS
SELECT
  CAST(0 AS BIGINT) AS format_version,
  CAST(0 AS BIGINT) AS signature,
  CAST(0 AS BIGINT) AS feed,
  CAST(0 AS BIGINT) AS stretch,
  CAST(0 AS BIGINT) AS row_count,
  CAST(0 AS BIGINT) AS checksum,
  CAST(0 AS BIGINT) AS newest
LIMIT 0;

CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."HUB_CUSTOMER__GW_W_CENSUS_1" AS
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
      DATE_PART(EPOCH_MICROSECOND, "LDTS") - (
        DATE_PART(EPOCH_MICROSECOND, "LDTS") % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "LDTS" > DATEADD(NANOSECOND, 999, TO_TIMESTAMP_TZ(CAST(0 AS BIGINT), 6))
        THEN 1
        ELSE 0
      END AS is_new,
      "LDTS" AS moment,
      MOD(HASH("CUSTOMER_ID", "LDTS"), 2147483648) AS checksum
    FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER"
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours;

-- gives undated_1
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."HUB_CUSTOMER__GW_W_CENSUS_1"
WHERE
  stretch = (
    -1
  );

-- when undated_1; must find nothing
SELECT
  "CUSTOMER_ID",
  "LDTS"
FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER"
WHERE
  "LDTS" IS NULL
LIMIT 6;

-- the model's SELECT
SELECT * FROM (
SELECT
  "HK_CUSTOMER",
  "CUSTOMER_ID",
  "LDTS",
  "RSRC"
FROM (
  SELECT
    "HK_CUSTOMER", "CUSTOMER_ID", "LDTS", "RSRC"
  FROM (
    SELECT
      p.*,
      ROW_NUMBER() OVER (
        PARTITION BY "HK_CUSTOMER"
        ORDER BY "LDTS" NULLS FIRST, "CUSTOMER_ID" NULLS FIRST, "RSRC" NULLS FIRST
      ) AS gw_rank
    FROM (
      SELECT
        s."HK_CUSTOMER", s."CUSTOMER_ID", s."LDTS", s."RSRC", 0 AS "GW_SOURCE"
      FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER" AS s
      WHERE
        TRUE
    ) AS p
  ) AS ranked
  WHERE
    gw_rank = 1
) AS gw_rows
) AS gw_ordered ORDER BY "LDTS", "HK_CUSTOMER";

-- gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."HUB_CUSTOMER";

INSERT OVERWRITE INTO "GROUNDWORK"."ANALYTICS"."HUB_CUSTOMER__GW_LEDGER"
SELECT
  1,
  65777199955686811,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  65777199955686811,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "GROUNDWORK"."ANALYTICS"."HUB_CUSTOMER__GW_W_CENSUS_1"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."HUB_CUSTOMER__GW_W_CENSUS_1";

-- ==== sat_customer: later run ====

CREATE TABLE IF NOT EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_LEDGER" AS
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
  FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_LEDGER"
  WHERE
    format_version = 1 AND signature = 8296732407447583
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
      FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER"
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

CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CENSUS_1" AS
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
      DATE_PART(EPOCH_MICROSECOND, "LDTS") - (
        DATE_PART(EPOCH_MICROSECOND, "LDTS") % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "LDTS" > DATEADD(NANOSECOND, 999, TO_TIMESTAMP_TZ(CAST(:mark_1 AS BIGINT), 6))
        THEN 1
        ELSE 0
      END AS is_new,
      "LDTS" AS moment,
      MOD(HASH("CUSTOMER_ID", "LDTS"), 2147483648) AS checksum
    FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER"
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
  FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CENSUS_1"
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
  LEFT JOIN "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_LEDGER" AS l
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
  "CUSTOMER_ID",
  "LDTS"
FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER"
WHERE
  "LDTS" IS NULL
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT DISTINCT
    CASE LENGTH("HK_CUSTOMER") WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
  FROM (
    SELECT
      "HK_CUSTOMER"
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS t
    WHERE
      NOT "LDTS" IN (
        CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ),
        CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
      )
    LIMIT 100
  ) AS t
  WHERE
    LENGTH("HK_CUSTOMER") <> 32
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  WITH gw_sample AS (
    SELECT
      *
    FROM (
      SELECT
        "CUSTOMER_ID"
      FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER" AS t
      WHERE
        (
          NOT t."LDTS" IN (
            CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ),
            CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
          )
        )
        AND t."LDTS" <= (
          SELECT
            MAX(k."LDTS")
          FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS k
          WHERE
            NOT k."LDTS" IN (
              CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ),
              CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
            )
        )
      ORDER BY
        "LDTS" DESC NULLS LAST
      LIMIT 1000
    ) AS sampled
  ), matched AS (
    SELECT
      recipe,
      COUNT(*) AS found
    FROM (SELECT 0 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, 0 AS expected FROM gw_sample AS t) AS tried
    WHERE
      computed IN (
        SELECT
          "HK_CUSTOMER"
        FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS k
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
    CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' END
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
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    'none of the usual settings (look at the hashed columns, separator and null placeholder)'
  FROM (
    SELECT
      "HK_CUSTOMER"
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS t
    WHERE
      (
        NOT t."LDTS" IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ),
          CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
        )
      )
      AND t."LDTS" IN (
        SELECT
          h."LDTS"
        FROM (
          SELECT
            s."HK_CUSTOMER", s."LDTS"
          FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER" AS s
          WHERE
            TRUE
        ) AS h
      )
    LIMIT 1000
  ) AS t
  LEFT JOIN (
    SELECT
      s."HK_CUSTOMER", s."LDTS"
    FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER" AS s
    WHERE
      TRUE
  ) AS h
    ON h."HK_CUSTOMER" = t."HK_CUSTOMER"
  HAVING
    COUNT(*) > 0 AND COUNT(h."HK_CUSTOMER") = 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT DISTINCT
    CASE LENGTH("HD_CUSTOMER") WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
  FROM (
    SELECT
      "HD_CUSTOMER"
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS t
    WHERE
      NOT "LDTS" IN (
        CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ),
        CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
      )
    LIMIT 100
  ) AS t
  WHERE
    LENGTH("HD_CUSTOMER") <> 32
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  WITH gw_sample AS (
    SELECT
      *
    FROM (
      SELECT
        "HD_CUSTOMER", "LDTS", "NAME", "VIP"
      FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS t
      WHERE
        NOT "LDTS" IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ),
          CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
        )
      ORDER BY
        "LDTS" DESC NULLS LAST
      LIMIT 1000
    ) AS sampled
  ), matched AS (
    SELECT
      recipe,
      COUNT(*) AS found
    FROM (SELECT 0 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN TRANSLATE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(TRIM(CAST("NAME" AS VARCHAR), ' '), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), '\n\t\x0b\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN TRANSLATE(UPPER(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(TRIM(CAST("NAME" AS VARCHAR), ' '), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^'))), '\n\t\x0b\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN TRANSLATE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST("NAME" AS VARCHAR), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), '\n\t\x0b\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN TRANSLATE(UPPER(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST("NAME" AS VARCHAR), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^'))), '\n\t\x0b\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN TRANSLATE(UPPER(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(CAST("NAME" AS VARCHAR), '\\', '\\\\'), '^^', '--') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^'))), '\n\t\x0b\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN TRANSLATE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(CAST("NAME" AS VARCHAR), '\\', '\\\\'), '^^', '--') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), '\n\t\x0b\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(TRIM(CAST("NAME" AS VARCHAR), ' '), '\\\\', '\\\\\\\\', 1, 1), '"', 'dv4dbt-quote-replacement', 1, 1), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), '\n', '', 1, 1), '\t', '', 1, 1), '\x0b', '', 1, 1), '\r', '', 1, 1) END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REPLACE(UPPER(REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(TRIM(CAST("NAME" AS VARCHAR), ' '), '\\\\', '\\\\\\\\', 1, 1), '"', 'dv4dbt-quote-replacement', 1, 1), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), 'ß', CHR(0))), CHR(0), 'ß'), '\n', '', 1, 1), '\t', '', 1, 1), '\x0b', '', 1, 1), '\r', '', 1, 1) END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 8 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("NAME" AS VARCHAR), '\\\\', '\\\\\\\\', 1, 1), '"', 'dv4dbt-quote-replacement', 1, 1), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), '\n', '', 1, 1), '\t', '', 1, 1), '\x0b', '', 1, 1), '\r', '', 1, 1) END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 9 AS recipe, COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REPLACE(UPPER(REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("NAME" AS VARCHAR), '\\\\', '\\\\\\\\', 1, 1), '"', 'dv4dbt-quote-replacement', 1, 1), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), 'ß', CHR(0))), CHR(0), 'ß'), '\n', '', 1, 1), '\t', '', 1, 1), '\x0b', '', 1, 1), '\r', '', 1, 1) END), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 10 AS recipe, COALESCE(MD5(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REPLACE(UPPER(REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("NAME" AS VARCHAR), '\\\\', '\\\\\\\\', 1, 1), '"', '\\\\"', 1, 1), '^^', '--') || '"'), '""'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '""')), 'ß', CHR(0))), CHR(0), 'ß'), '\n', '', 1, 1), '\t', '', 1, 1), '\x0b', '', 1, 1), '\r', '', 1, 1)), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t
UNION ALL
SELECT 11 AS recipe, COALESCE(MD5(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("NAME" AS VARCHAR), '\\\\', '\\\\\\\\', 1, 1), '"', '\\\\"', 1, 1), '^^', '--') || '"'), '""'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '""')), '\n', '', 1, 1), '\t', '', 1, 1), '\x0b', '', 1, 1), '\r', '', 1, 1)), CAST('00000000000000000000000000000000' AS VARCHAR)) AS computed, "HD_CUSTOMER" AS expected FROM gw_sample AS t) AS tried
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
    CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-2-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-1-snowflake, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 8 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 9 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 10 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 11 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' END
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
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS" AS
SELECT
  s."HK_CUSTOMER", s."HD_CUSTOMER", s."RSRC", s."LDTS", s."NAME", s."VIP"
FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER" AS s
WHERE
  :adopting = 1
  OR (
    :changed_1 > 0
    AND (
      s."LDTS" >= TO_TIMESTAMP_TZ(CAST(:low_1 AS BIGINT), 6)
      AND (
        s."LDTS" > TO_TIMESTAMP_TZ(CAST(:mark_1 AS BIGINT), 6)
        OR (
          :late_1 > 0
          AND s."LDTS" <= DATEADD(NANOSECOND, 999, TO_TIMESTAMP_TZ(CAST(:high_1 AS BIGINT), 6))
          AND (
            :late_1 > 3000
            OR (
              DATE_PART(EPOCH_MICROSECOND, s."LDTS") - (
                DATE_PART(EPOCH_MICROSECOND, s."LDTS") % 3600000000 + 3600000000
              ) % 3600000000
            ) IN (:stretches_1)
          )
        )
      )
    )
  );

-- when adopting, changed_1; must find nothing
SELECT
  *
FROM (
  SELECT
    "HK_CUSTOMER", "LDTS"
  FROM (
    SELECT DISTINCT
      "HK_CUSTOMER", "LDTS",
      "HD_CUSTOMER" AS "GW_VALUE_0"
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS" AS r
  ) AS d
  GROUP BY
    "HK_CUSTOMER", "LDTS"
  HAVING
    COUNT(*) > 1
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_KNOWN" AS
SELECT
  t."HK_CUSTOMER", t."LDTS", t."HD_CUSTOMER"
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS t
WHERE
  TRUE
  AND EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS" AS a
    WHERE
      (a."HK_CUSTOMER" = t."HK_CUSTOMER")
  );

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_NEAR" AS
/* from the last stored row before a key's first arrival, so that a long history is not sorted */
SELECT
  t.*
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_KNOWN" AS t
JOIN (
  SELECT
    t."HK_CUSTOMER",
    COALESCE(MAX(CASE WHEN t."LDTS" < a."LDTS" THEN t."LDTS" END), MIN(t."LDTS")) AS "LDTS"
  FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_KNOWN" AS t
  JOIN (
    SELECT
      "HK_CUSTOMER",
      MIN("LDTS") AS "LDTS"
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS"
    GROUP BY
      "HK_CUSTOMER"
  ) AS a
    ON (a."HK_CUSTOMER" = t."HK_CUSTOMER")
  GROUP BY
    t."HK_CUSTOMER"
) AS a
  ON (a."HK_CUSTOMER" = t."HK_CUSTOMER") AND t."LDTS" >= a."LDTS";

-- when adopting, changed_1; gives clashes
SELECT
  COUNT(*)
FROM (
  SELECT
    a."HK_CUSTOMER", a."LDTS"
  FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS" AS a
  JOIN "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_NEAR" AS t
    ON (a."HK_CUSTOMER" = t."HK_CUSTOMER") AND (a."LDTS" = t."LDTS")
  WHERE
    NOT (
      :adopting > 0
    ) AND (a."HD_CUSTOMER" IS DISTINCT FROM t."HD_CUSTOMER")
) AS gw_rows;

-- when clashes; must find nothing
SELECT
  *
FROM (
  SELECT
    a."HK_CUSTOMER", a."LDTS"
  FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS" AS a
  JOIN "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS t
    ON (a."HK_CUSTOMER" = t."HK_CUSTOMER") AND (a."LDTS" = t."LDTS")
  WHERE
    NOT (
      :adopting > 0
    )
    AND (
      (a."HD_CUSTOMER" IS DISTINCT FROM t."HD_CUSTOMER")
      AND (a."NAME" IS DISTINCT FROM t."NAME" AND t."NAME" IS NOT NULL OR a."VIP" IS DISTINCT FROM t."VIP" AND t."VIP" IS NOT NULL)
    )
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CHANGES" AS
SELECT
  "HK_CUSTOMER", "HD_CUSTOMER", "RSRC", "LDTS", "NAME", "VIP"
FROM (
  SELECT
    r.*,
    ROW_NUMBER() OVER (PARTITION BY "HK_CUSTOMER" ORDER BY "LDTS" NULLS FIRST, "RSRC" NULLS FIRST) AS gw_rank,
    LAG("HD_CUSTOMER") OVER (PARTITION BY "HK_CUSTOMER" ORDER BY "LDTS" NULLS FIRST, "RSRC" NULLS FIRST) AS gw_before
  FROM (
    SELECT
      a."HK_CUSTOMER", a."HD_CUSTOMER", a."RSRC", a."LDTS", a."NAME", a."VIP",
      1 AS gw_new
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS" AS a
    WHERE
      NOT EXISTS(
        SELECT
          1
        FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_NEAR" AS t
        WHERE
          (a."HK_CUSTOMER" = t."HK_CUSTOMER") AND (a."LDTS" = t."LDTS")
      )
    UNION ALL
    SELECT
      t."HK_CUSTOMER", t."HD_CUSTOMER", NULL AS "RSRC", t."LDTS", NULL AS "NAME", NULL AS "VIP",
      0 AS gw_new
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_NEAR" AS t
  ) AS r
) AS r
WHERE
  (
    gw_new = 1
  )
  AND (
    gw_rank = 1 OR "HD_CUSTOMER" IS DISTINCT FROM gw_before
  );

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE" AS
SELECT
  "HK_CUSTOMER",
  MIN("LDTS") AS "LDTS"
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CHANGES" AS c
WHERE
  (
    :adopting = 0 AND "LDTS" < TO_TIMESTAMP_TZ(CAST(:mark_1 AS BIGINT), 6)
  )
  AND NOT "LDTS" IN (
    CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ),
    CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
  )
GROUP BY
  "HK_CUSTOMER";

-- when adopting, changed_1; gives late_keys
SELECT
  COUNT(*)
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE" AS gw_rows;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_AGAIN" AS
SELECT
  s."HK_CUSTOMER", s."HD_CUSTOMER", s."RSRC", s."LDTS", s."NAME", s."VIP"
FROM "GROUNDWORK"."ANALYTICS"."STG_CUSTOMER" AS s
WHERE
  CAST(:late_keys AS BIGINT) > 0
  AND s."LDTS" >= (
    SELECT
      MIN(m."LDTS")
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE" AS m
  )
  AND EXISTS(
    SELECT
      1
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE" AS l
    WHERE
      (l."HK_CUSTOMER" = s."HK_CUSTOMER") AND s."LDTS" >= l."LDTS"
  );

-- when late_keys; must find nothing
SELECT
  *
FROM (
  SELECT
    "HK_CUSTOMER", "LDTS"
  FROM (
    SELECT DISTINCT
      "HK_CUSTOMER", "LDTS",
      "HD_CUSTOMER" AS "GW_VALUE_0"
    FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_AGAIN" AS r
  ) AS d
  GROUP BY
    "HK_CUSTOMER", "LDTS"
  HAVING
    COUNT(*) > 1
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ROWS" AS
SELECT
  "HK_CUSTOMER",
  "HD_CUSTOMER",
  "RSRC",
  "LDTS",
  "NAME",
  "VIP"
FROM (
  SELECT
    "HK_CUSTOMER", "HD_CUSTOMER", "RSRC", "LDTS", "NAME", "VIP"
  FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CHANGES" AS c
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE" AS l
      WHERE
        (l."HK_CUSTOMER" = c."HK_CUSTOMER") AND c."LDTS" >= l."LDTS"
    )
  UNION ALL
  SELECT
    "HK_CUSTOMER", "HD_CUSTOMER", "RSRC", "LDTS", "NAME", "VIP"
  FROM (
    SELECT
      r.*,
      ROW_NUMBER() OVER (PARTITION BY "HK_CUSTOMER" ORDER BY "LDTS" NULLS FIRST, "RSRC" NULLS FIRST) AS gw_rank,
      LAG("HD_CUSTOMER") OVER (PARTITION BY "HK_CUSTOMER" ORDER BY "LDTS" NULLS FIRST, "RSRC" NULLS FIRST) AS gw_before
    FROM (
      SELECT
        a."HK_CUSTOMER", a."HD_CUSTOMER", a."RSRC", a."LDTS", a."NAME", a."VIP",
        1 AS gw_new
      FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_AGAIN" AS a
      WHERE
        NOT EXISTS(
          SELECT
            1
          FROM (
            SELECT
              *
            FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_NEAR" AS t
            WHERE
              EXISTS(
                SELECT
                  1
                FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE" AS l
                WHERE
                  (l."HK_CUSTOMER" = t."HK_CUSTOMER")
              )
          ) AS t
          WHERE
            (a."HK_CUSTOMER" = t."HK_CUSTOMER") AND (a."LDTS" = t."LDTS")
        )
      UNION ALL
      SELECT
        t."HK_CUSTOMER", t."HD_CUSTOMER", NULL AS "RSRC", t."LDTS", NULL AS "NAME", NULL AS "VIP",
        0 AS gw_new
      FROM (
        SELECT
          *
        FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_NEAR" AS t
        WHERE
          EXISTS(
            SELECT
              1
            FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE" AS l
            WHERE
              (l."HK_CUSTOMER" = t."HK_CUSTOMER")
          )
      ) AS t
    ) AS r
  ) AS r
  WHERE
    (
      gw_new = 1
    )
    AND (
      gw_rank = 1 OR "HD_CUSTOMER" IS DISTINCT FROM gw_before
    )
) AS gw_rows;

-- unless adopting, changed_1
CREATE OR REPLACE TEMPORARY TABLE "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ROWS" AS
SELECT
  "HK_CUSTOMER",
  "HD_CUSTOMER",
  "RSRC",
  "LDTS",
  "NAME",
  "VIP"
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER"
WHERE
  1 = 0;

-- the model's SELECT
SELECT * FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ROWS";

-- when adopting, changed_1; gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER";

-- when adopting, changed_1
INSERT OVERWRITE INTO "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_LEDGER"
SELECT
  1,
  8296732407447583,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  8296732407447583,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CENSUS_1"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CENSUS_1";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ARRIVALS";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_KNOWN";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_NEAR";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_CHANGES";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_LATE";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_AGAIN";

DROP TABLE IF EXISTS "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER__GW_W_ROWS";

-- ==== sat_customer_v1: first run ====

-- the model's SELECT
SELECT
  s."HK_CUSTOMER", s."HD_CUSTOMER", s."RSRC", s."LDTS",
  COALESCE(
    DATEADD(MICROSECOND, (-1), LEAD("LDTS") OVER (PARTITION BY "HK_CUSTOMER" ORDER BY "LDTS" NULLS FIRST)),
    CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ)
  ) AS "LEDTS",
  s."NAME", s."VIP"
FROM "GROUNDWORK"."ANALYTICS"."SAT_CUSTOMER" AS s;

-- ==== stg_customer: first run ====

-- the model's SELECT
SELECT
  "LDTS",
    "RSRC",
    "CUSTOMER_ID",
    "NAME",
    "VIP",
    CASE gw_ghost WHEN 0 THEN COALESCE(MD5(('"' || CAST("CUSTOMER_ID" AS VARCHAR) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR)) WHEN 1 THEN CAST('00000000000000000000000000000000' AS VARCHAR) ELSE CAST('ffffffffffffffffffffffffffffffff' AS VARCHAR) END AS "HK_CUSTOMER",
    CASE gw_ghost WHEN 0 THEN COALESCE(MD5(CASE WHEN "NAME" IS NOT NULL OR "VIP" IS NOT NULL THEN TRANSLATE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(TRIM(CAST("NAME" AS VARCHAR), ' '), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST("VIP" AS VARCHAR) || '"'), '^^')), '\n\t\x0b\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR)) WHEN 1 THEN CAST('00000000000000000000000000000000' AS VARCHAR) ELSE CAST('ffffffffffffffffffffffffffffffff' AS VARCHAR) END AS "HD_CUSTOMER"
FROM (
  SELECT
    "LDTS", "RSRC", "CUSTOMER_ID", "NAME", "VIP", 0 AS "GW_GHOST"
  FROM (
    SELECT
      CAST("LOADED_AT" AS TIMESTAMP_TZ) AS "LDTS",
    CAST(CAST('crm' AS VARCHAR) AS VARCHAR) AS "RSRC",
    "CUSTOMER_ID",
    "NAME",
    "VIP",
    "LOADED_AT"
    FROM "GROUNDWORK"."RAW"."CUSTOMER" AS gw
  ) AS gw
  UNION ALL
  SELECT
    CAST('0001-01-01 00:00:01' AS TIMESTAMP_TZ), CAST('SYSTEM' AS VARCHAR), CAST('-1' AS BIGINT), CAST('(unknown)' AS VARCHAR), CAST(FALSE AS BOOLEAN), 1
  UNION ALL
  SELECT
    CAST('8888-12-31 23:59:59' AS TIMESTAMP_TZ), CAST('ERROR' AS VARCHAR), CAST('-2' AS BIGINT), CAST('(error)' AS VARCHAR), CAST(FALSE AS BOOLEAN), 2
) AS gw_stage_1fbbcee6ef4d;
