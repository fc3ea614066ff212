-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== hub_customer: first run ====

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

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."hub_customer__gw_ledger" (LIKE "gw__gw_shape");

DROP TABLE "gw__gw_shape";

DROP TABLE IF EXISTS "hub_customer__gw_w_census_1";

CREATE TEMPORARY TABLE "hub_customer__gw_w_census_1" AS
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
    DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST(MIN(r.moment) AS TIMESTAMPTZ))) AS oldest,
    DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST(MAX(r.moment) AS TIMESTAMPTZ))) AS newest
  FROM (
    SELECT
      DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST("ldts" AS TIMESTAMPTZ))) - (
        DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST("ldts" AS TIMESTAMPTZ))) % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "ldts" > TIMEZONE('UTC', (TIMESTAMP '1970-01-01' + (0 / 86400000000 * INTERVAL '1 day' + 0 % 86400000000 * INTERVAL '1 microsecond')))
        THEN 1
        ELSE 0
      END AS is_new,
      "ldts" AS moment,
      (FNV_HASH(COALESCE(FNV_HASH("ldts"), 0), FNV_HASH(COALESCE(FNV_HASH("customer_id"), 0), CAST(1 AS BIGINT))) / 4294967296) AS checksum
    FROM "groundwork"."analytics"."stg_customer"
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours;

-- gives undated_1
SELECT
  COUNT(*)
FROM "hub_customer__gw_w_census_1"
WHERE
  stretch = (
    -1
  );

-- when undated_1; must find nothing
SELECT
  "customer_id",
  "ldts"
FROM "groundwork"."analytics"."stg_customer"
WHERE
  "ldts" IS NULL
LIMIT 6;

-- the model's SELECT; dist="hk_customer"; sort=['"ldts"', '"hk_customer"']
SELECT
  "hk_customer",
  "customer_id",
  "ldts",
  "rsrc"
FROM (
  SELECT
    "hk_customer", "customer_id", "ldts", "rsrc"
  FROM (
    SELECT
      p.*,
      ROW_NUMBER() OVER (
        PARTITION BY "hk_customer"
        ORDER BY "ldts" NULLS FIRST, "customer_id" NULLS FIRST, "rsrc" NULLS FIRST
      ) AS gw_rank
    FROM (
      SELECT
        s."hk_customer", s."customer_id", s."ldts", s."rsrc", 0 AS "gw_source"
      FROM "groundwork"."analytics"."stg_customer" AS s
      WHERE
        TRUE
    ) AS p
  ) AS ranked
  WHERE
    gw_rank = 1
) AS gw_rows;

-- gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "groundwork"."analytics"."hub_customer";

DELETE FROM "groundwork"."analytics"."hub_customer__gw_ledger";

INSERT INTO "groundwork"."analytics"."hub_customer__gw_ledger"
SELECT
  1,
  16510948811941326,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  16510948811941326,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "hub_customer__gw_w_census_1"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "hub_customer__gw_w_census_1";

-- ==== sat_customer: later run ====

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

CREATE TABLE IF NOT EXISTS "groundwork"."analytics"."sat_customer__gw_ledger" (LIKE "gw__gw_shape");

DROP TABLE "gw__gw_shape";

-- gives adopting, mark_1
WITH entries AS (
  SELECT
    *
  FROM "groundwork"."analytics"."sat_customer__gw_ledger"
  WHERE
    format_version = 1 AND signature = 25532988545456635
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
      FROM "groundwork"."analytics"."sat_customer"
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

DROP TABLE IF EXISTS "sat_customer__gw_w_census_1";

CREATE TEMPORARY TABLE "sat_customer__gw_w_census_1" AS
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
    DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST(MIN(r.moment) AS TIMESTAMPTZ))) AS oldest,
    DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST(MAX(r.moment) AS TIMESTAMPTZ))) AS newest
  FROM (
    SELECT
      DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST("ldts" AS TIMESTAMPTZ))) - (
        DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST("ldts" AS TIMESTAMPTZ))) % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE
        WHEN "ldts" > TIMEZONE('UTC', (TIMESTAMP '1970-01-01' + (:mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond')))
        THEN 1
        ELSE 0
      END AS is_new,
      "ldts" AS moment,
      (FNV_HASH(COALESCE(FNV_HASH("ldts"), 0), FNV_HASH(COALESCE(FNV_HASH("customer_id"), 0), CAST(1 AS BIGINT))) / 4294967296) AS checksum
    FROM "groundwork"."analytics"."stg_customer"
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
  FROM "sat_customer__gw_w_census_1"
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
  LEFT JOIN "groundwork"."analytics"."sat_customer__gw_ledger" AS l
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
  "customer_id",
  "ldts"
FROM "groundwork"."analytics"."stg_customer"
WHERE
  "ldts" IS NULL
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT DISTINCT
    CASE LENGTH("hk_customer") WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
  FROM (
    SELECT
      "hk_customer"
    FROM "groundwork"."analytics"."sat_customer" AS t
    WHERE
      NOT "ldts" IN (
        CAST('0001-01-01 00:00:01' AS TIMESTAMP WITH TIME ZONE),
        CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
      )
    LIMIT 100
  ) AS t
  WHERE
    LENGTH("hk_customer") <> 32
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
        "customer_id"
      FROM "groundwork"."analytics"."stg_customer" AS t
      WHERE
        (
          NOT t."ldts" IN (
            CAST('0001-01-01 00:00:01' AS TIMESTAMP WITH TIME ZONE),
            CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
          )
        )
        AND t."ldts" <= (
          SELECT
            MAX(k."ldts")
          FROM "groundwork"."analytics"."sat_customer" AS k
          WHERE
            NOT k."ldts" IN (
              CAST('0001-01-01 00:00:01' AS TIMESTAMP WITH TIME ZONE),
              CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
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
    FROM (SELECT 0 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, 0 AS expected FROM gw_sample AS t) AS tried
    WHERE
      computed IN (
        SELECT
          "hk_customer"
        FROM "groundwork"."analytics"."sat_customer" AS k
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
    CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-1-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-1-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' END
  FROM matched
  CROSS JOIN tally
  WHERE
    found = best AND best > ours
  UNION ALL
  SELECT
    CAST('none of the usual settings (look at the hashed columns, separator and null placeholder)' AS VARCHAR(87))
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
    CAST('none of the usual settings (look at the hashed columns, separator and null placeholder)' AS VARCHAR(87))
  FROM (
    SELECT
      "hk_customer"
    FROM "groundwork"."analytics"."sat_customer" AS t
    WHERE
      (
        NOT t."ldts" IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMP WITH TIME ZONE),
          CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
        )
      )
      AND t."ldts" IN (
        SELECT
          h."ldts"
        FROM (
          SELECT
            s."hk_customer", s."ldts"
          FROM "groundwork"."analytics"."stg_customer" AS s
          WHERE
            TRUE
        ) AS h
      )
    LIMIT 1000
  ) AS t
  LEFT JOIN (
    SELECT
      s."hk_customer", s."ldts"
    FROM "groundwork"."analytics"."stg_customer" AS s
    WHERE
      TRUE
  ) AS h
    ON h."hk_customer" = t."hk_customer"
  HAVING
    COUNT(*) > 0 AND COUNT(h."hk_customer") = 0
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT DISTINCT
    CASE LENGTH("hd_customer") WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
  FROM (
    SELECT
      "hd_customer"
    FROM "groundwork"."analytics"."sat_customer" AS t
    WHERE
      NOT "ldts" IN (
        CAST('0001-01-01 00:00:01' AS TIMESTAMP WITH TIME ZONE),
        CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
      )
    LIMIT 100
  ) AS t
  WHERE
    LENGTH("hd_customer") <> 32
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
        "hd_customer", "ldts", "name", "vip"
      FROM "groundwork"."analytics"."sat_customer" AS t
      WHERE
        NOT "ldts" IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMP WITH TIME ZONE),
          CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
        )
      ORDER BY
        "ldts" DESC NULLS LAST
      LIMIT 1000
    ) AS sampled
  ), matched AS (
    SELECT
      recipe,
      COUNT(*) AS found
    FROM (SELECT 0 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE((COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(BTRIM(CAST("name" AS VARCHAR(MAX)), ' '), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^')), '\\n', ''), '\\t', ''), '\\v', ''), '\\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(UPPER((COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(BTRIM(CAST("name" AS VARCHAR(MAX)), ' '), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^'))), '\\n', ''), '\\t', ''), '\\v', ''), '\\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE((COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST("name" AS VARCHAR(MAX)), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^')), '\\n', ''), '\\t', ''), '\\v', ''), '\\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(UPPER((COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST("name" AS VARCHAR(MAX)), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^'))), '\\n', ''), '\\t', ''), '\\v', ''), '\\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(UPPER((COALESCE(('"' || REPLACE(REPLACE(REPLACE(CAST("name" AS VARCHAR(MAX)), '\\', '\\\\'), '"', '\\"'), '^^', '--') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^'))), '\\n', ''), '\\t', ''), '\\v', ''), '\\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE((COALESCE(('"' || REPLACE(REPLACE(REPLACE(CAST("name" AS VARCHAR(MAX)), '\\', '\\\\'), '"', '\\"'), '^^', '--') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^')), '\\n', ''), '\\t', ''), '\\v', ''), '\\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE((COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(BTRIM(CAST("name" AS VARCHAR(MAX)), ' '), '(?s)\\\\(.*)', '\\\\\\\\$1', 1, 'p'), '(?s)\\"(.*)', 'dv4dbt-quote-replacement$1', 1, 'p'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^')), '(?s)\\n(.*)', '$1', 1, 'p'), '(?s)\\t(.*)', '$1', 1, 'p'), '(?s)\\x0b(.*)', '$1', 1, 'p'), '(?s)\\r(.*)', '$1', 1, 'p') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(UPPER((COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(BTRIM(CAST("name" AS VARCHAR(MAX)), ' '), '(?s)\\\\(.*)', '\\\\\\\\$1', 1, 'p'), '(?s)\\"(.*)', 'dv4dbt-quote-replacement$1', 1, 'p'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^'))), '(?s)\\n(.*)', '$1', 1, 'p'), '(?s)\\t(.*)', '$1', 1, 'p'), '(?s)\\x0b(.*)', '$1', 1, 'p'), '(?s)\\r(.*)', '$1', 1, 'p') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 8 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE((COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("name" AS VARCHAR(MAX)), '(?s)\\\\(.*)', '\\\\\\\\$1', 1, 'p'), '(?s)\\"(.*)', 'dv4dbt-quote-replacement$1', 1, 'p'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^')), '(?s)\\n(.*)', '$1', 1, 'p'), '(?s)\\t(.*)', '$1', 1, 'p'), '(?s)\\x0b(.*)', '$1', 1, 'p'), '(?s)\\r(.*)', '$1', 1, 'p') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 9 AS recipe, COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(UPPER((COALESCE(('"' || REPLACE(REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("name" AS VARCHAR(MAX)), '(?s)\\\\(.*)', '\\\\\\\\$1', 1, 'p'), '(?s)\\"(.*)', 'dv4dbt-quote-replacement$1', 1, 'p'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^'))), '(?s)\\n(.*)', '$1', 1, 'p'), '(?s)\\t(.*)', '$1', 1, 'p'), '(?s)\\x0b(.*)', '$1', 1, 'p'), '(?s)\\r(.*)', '$1', 1, 'p') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 10 AS recipe, COALESCE(MD5(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(UPPER((COALESCE(('"' || REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("name" AS VARCHAR(MAX)), '(?s)\\\\(.*)', '\\\\\\\\$1', 1, 'p'), '(?s)\\"(.*)', '\\\\"$1', 1, 'p'), '^^', '--') || '"'), '""') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '""'))), '(?s)\\n(.*)', '$1', 1, 'p'), '(?s)\\t(.*)', '$1', 1, 'p'), '(?s)\\x0b(.*)', '$1', 1, 'p'), '(?s)\\r(.*)', '$1', 1, 'p')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t
UNION ALL
SELECT 11 AS recipe, COALESCE(MD5(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE((COALESCE(('"' || REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(CAST("name" AS VARCHAR(MAX)), '(?s)\\\\(.*)', '\\\\\\\\$1', 1, 'p'), '(?s)\\"(.*)', '\\\\"$1', 1, 'p'), '^^', '--') || '"'), '""') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '""')), '(?s)\\n(.*)', '$1', 1, 'p'), '(?s)\\t(.*)', '$1', 1, 'p'), '(?s)\\x0b(.*)', '$1', 1, 'p'), '(?s)\\r(.*)', '$1', 1, 'p')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) AS computed, "hd_customer" AS expected FROM gw_sample AS t) AS tried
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
    CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-2-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-2-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-1-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-1-redshift, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 8 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 9 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 10 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 11 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' END
  FROM matched
  CROSS JOIN tally
  WHERE
    found = best AND best > ours
  UNION ALL
  SELECT
    CAST('none of the usual settings (look at the hashed columns, separator and null placeholder)' AS VARCHAR(87))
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
DROP TABLE IF EXISTS "sat_customer__gw_w_arrivals";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_arrivals" AS
SELECT
  s."hk_customer", s."hd_customer", s."rsrc", s."ldts", s."name", s."vip"
FROM "groundwork"."analytics"."stg_customer" AS s
WHERE
  :adopting = 1
  OR (
    :changed_1 > 0
    AND (
      s."ldts" >= TIMEZONE('UTC', (TIMESTAMP '1970-01-01' + (:low_1 / 86400000000 * INTERVAL '1 day' + :low_1 % 86400000000 * INTERVAL '1 microsecond')))
      AND (
        s."ldts" > TIMEZONE('UTC', (TIMESTAMP '1970-01-01' + (:mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond')))
        OR (
          :late_1 > 0
          AND s."ldts" <= TIMEZONE('UTC', (TIMESTAMP '1970-01-01' + (:high_1 / 86400000000 * INTERVAL '1 day' + :high_1 % 86400000000 * INTERVAL '1 microsecond')))
          AND (
            :late_1 > 3000
            OR (
              DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST(s."ldts" AS TIMESTAMPTZ))) - (
                DATEDIFF(microsecond, TIMESTAMP '1970-01-01', TIMEZONE('UTC', CAST(s."ldts" AS TIMESTAMPTZ))) % 3600000000 + 3600000000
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
    "hk_customer", "ldts"
  FROM (
    SELECT DISTINCT
      "hk_customer", "ldts",
      "hd_customer" AS "gw_value_0"
    FROM "sat_customer__gw_w_arrivals" AS r
  ) AS d
  GROUP BY
    "hk_customer", "ldts"
  HAVING
    COUNT(*) > 1
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
DROP TABLE IF EXISTS "sat_customer__gw_w_known";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_known" AS
SELECT
  t."hk_customer", t."ldts", t."hd_customer"
FROM "groundwork"."analytics"."sat_customer" AS t
WHERE
  TRUE
  AND EXISTS(
    SELECT
      1
    FROM "sat_customer__gw_w_arrivals" AS a
    WHERE
      (a."hk_customer" = t."hk_customer")
  );

-- when adopting, changed_1
DROP TABLE IF EXISTS "sat_customer__gw_w_near";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_near" AS
/* from the last stored row before a key's first arrival, so that a long history is not sorted */
SELECT
  t.*
FROM "sat_customer__gw_w_known" AS t
JOIN (
  SELECT
    t."hk_customer",
    COALESCE(MAX(CASE WHEN t."ldts" < a."ldts" THEN t."ldts" END), MIN(t."ldts")) AS "ldts"
  FROM "sat_customer__gw_w_known" AS t
  JOIN (
    SELECT
      "hk_customer",
      MIN("ldts") AS "ldts"
    FROM "sat_customer__gw_w_arrivals"
    GROUP BY
      "hk_customer"
  ) AS a
    ON (a."hk_customer" = t."hk_customer")
  GROUP BY
    t."hk_customer"
) AS a
  ON (a."hk_customer" = t."hk_customer") AND t."ldts" >= a."ldts";

-- when adopting, changed_1; gives clashes
SELECT
  COUNT(*)
FROM (
  SELECT
    a."hk_customer", a."ldts"
  FROM "sat_customer__gw_w_arrivals" AS a
  JOIN "sat_customer__gw_w_near" AS t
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
    a."hk_customer", a."ldts"
  FROM "sat_customer__gw_w_arrivals" AS a
  JOIN "groundwork"."analytics"."sat_customer" AS t
    ON (a."hk_customer" = t."hk_customer") AND (a."ldts" = t."ldts")
  WHERE
    NOT (
      :adopting > 0
    )
    AND (
      (a."hd_customer" IS DISTINCT FROM t."hd_customer")
      AND (a."name" IS DISTINCT FROM t."name" AND t."name" IS NOT NULL OR a."vip" IS DISTINCT FROM t."vip" AND t."vip" IS NOT NULL)
    )
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
DROP TABLE IF EXISTS "sat_customer__gw_w_changes";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_changes" AS
SELECT
  "hk_customer", "hd_customer", "rsrc", "ldts", "name", "vip"
FROM (
  SELECT
    r.*,
    ROW_NUMBER() OVER (PARTITION BY "hk_customer" ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST) AS gw_rank,
    LAG("hd_customer") OVER (PARTITION BY "hk_customer" ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST) AS gw_before
  FROM (
    SELECT
      a."hk_customer", a."hd_customer", a."rsrc", a."ldts", a."name", a."vip",
      1 AS gw_new
    FROM "sat_customer__gw_w_arrivals" AS a
    WHERE
      NOT EXISTS(
        SELECT
          1
        FROM "sat_customer__gw_w_near" AS t
        WHERE
          (a."hk_customer" = t."hk_customer") AND (a."ldts" = t."ldts")
      )
    UNION ALL
    SELECT
      t."hk_customer", t."hd_customer", NULL AS "rsrc", t."ldts", NULL AS "name", NULL AS "vip",
      0 AS gw_new
    FROM "sat_customer__gw_w_near" AS t
  ) AS r
) AS r
WHERE
  (
    gw_new = 1
  )
  AND (
    gw_rank = 1 OR "hd_customer" IS DISTINCT FROM gw_before
  );

-- when adopting, changed_1
DROP TABLE IF EXISTS "sat_customer__gw_w_late";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_late" AS
SELECT
  "hk_customer",
  MIN("ldts") AS "ldts"
FROM "sat_customer__gw_w_changes" AS c
WHERE
  (
    :adopting = 0
    AND "ldts" < TIMEZONE('UTC', (TIMESTAMP '1970-01-01' + (:mark_1 / 86400000000 * INTERVAL '1 day' + :mark_1 % 86400000000 * INTERVAL '1 microsecond')))
  )
  AND NOT "ldts" IN (
    CAST('0001-01-01 00:00:01' AS TIMESTAMP WITH TIME ZONE),
    CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
  )
GROUP BY
  "hk_customer";

-- when adopting, changed_1; gives late_keys
SELECT
  COUNT(*)
FROM "sat_customer__gw_w_late" AS gw_rows;

-- when adopting, changed_1
DROP TABLE IF EXISTS "sat_customer__gw_w_again";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_again" AS
SELECT
  s."hk_customer", s."hd_customer", s."rsrc", s."ldts", s."name", s."vip"
FROM "groundwork"."analytics"."stg_customer" AS s
WHERE
  CAST(:late_keys AS BIGINT) > 0
  AND s."ldts" >= (
    SELECT
      MIN(m."ldts")
    FROM "sat_customer__gw_w_late" AS m
  )
  AND EXISTS(
    SELECT
      1
    FROM "sat_customer__gw_w_late" AS l
    WHERE
      (l."hk_customer" = s."hk_customer") AND s."ldts" >= l."ldts"
  );

-- when late_keys; must find nothing
SELECT
  *
FROM (
  SELECT
    "hk_customer", "ldts"
  FROM (
    SELECT DISTINCT
      "hk_customer", "ldts",
      "hd_customer" AS "gw_value_0"
    FROM "sat_customer__gw_w_again" AS r
  ) AS d
  GROUP BY
    "hk_customer", "ldts"
  HAVING
    COUNT(*) > 1
) AS gw_found
ORDER BY
  1 NULLS FIRST
LIMIT 6;

-- when adopting, changed_1
DROP TABLE IF EXISTS "sat_customer__gw_w_rows";

-- when adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_rows" AS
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
  FROM "sat_customer__gw_w_changes" AS c
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM "sat_customer__gw_w_late" AS l
      WHERE
        (l."hk_customer" = c."hk_customer") AND c."ldts" >= l."ldts"
    )
  UNION ALL
  SELECT
    "hk_customer", "hd_customer", "rsrc", "ldts", "name", "vip"
  FROM (
    SELECT
      r.*,
      ROW_NUMBER() OVER (PARTITION BY "hk_customer" ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST) AS gw_rank,
      LAG("hd_customer") OVER (PARTITION BY "hk_customer" ORDER BY "ldts" NULLS FIRST, "rsrc" NULLS FIRST) AS gw_before
    FROM (
      SELECT
        a."hk_customer", a."hd_customer", a."rsrc", a."ldts", a."name", a."vip",
        1 AS gw_new
      FROM "sat_customer__gw_w_again" AS a
      WHERE
        NOT EXISTS(
          SELECT
            1
          FROM (
            SELECT
              *
            FROM "sat_customer__gw_w_near" AS t
            WHERE
              EXISTS(
                SELECT
                  1
                FROM "sat_customer__gw_w_late" AS l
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
        FROM "sat_customer__gw_w_near" AS t
        WHERE
          EXISTS(
            SELECT
              1
            FROM "sat_customer__gw_w_late" AS l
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
) AS gw_rows;

-- unless adopting, changed_1
DROP TABLE IF EXISTS "sat_customer__gw_w_rows";

-- unless adopting, changed_1
CREATE TEMPORARY TABLE "sat_customer__gw_w_rows" AS
SELECT
  "hk_customer",
  "hd_customer",
  "rsrc",
  "ldts",
  "name",
  "vip"
FROM "groundwork"."analytics"."sat_customer"
WHERE
  1 = 0;

-- the model's SELECT; dist="hk_customer"; sort=['"ldts"', '"hk_customer"']
SELECT * FROM "sat_customer__gw_w_rows";

-- when adopting, changed_1; gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM "groundwork"."analytics"."sat_customer";

-- when adopting, changed_1
DELETE FROM "groundwork"."analytics"."sat_customer__gw_ledger";

-- when adopting, changed_1
INSERT INTO "groundwork"."analytics"."sat_customer__gw_ledger"
SELECT
  1,
  25532988545456635,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  25532988545456635,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM "sat_customer__gw_w_census_1"
GROUP BY
  stretch;

DROP TABLE IF EXISTS "sat_customer__gw_w_census_1";

DROP TABLE IF EXISTS "sat_customer__gw_w_arrivals";

DROP TABLE IF EXISTS "sat_customer__gw_w_known";

DROP TABLE IF EXISTS "sat_customer__gw_w_near";

DROP TABLE IF EXISTS "sat_customer__gw_w_changes";

DROP TABLE IF EXISTS "sat_customer__gw_w_late";

DROP TABLE IF EXISTS "sat_customer__gw_w_again";

DROP TABLE IF EXISTS "sat_customer__gw_w_rows";

-- ==== sat_customer_v1: first run ====

-- the model's SELECT
SELECT
  s."hk_customer", s."hd_customer", s."rsrc", s."ldts",
  COALESCE(
    (LEAD("ldts") OVER (PARTITION BY "hk_customer" ORDER BY "ldts" NULLS FIRST) + INTERVAL '-1 microsecond'),
    CAST('8888-12-31 23:59:59' AS TIMESTAMP WITH TIME ZONE)
  ) AS "ledts",
  s."name", s."vip"
FROM "groundwork"."analytics"."sat_customer" AS s;

-- ==== stg_customer: first run ====

-- the model's SELECT
SELECT
  "ldts",
    "rsrc",
    "customer_id",
    "name",
    "vip",
    CASE gw_ghost WHEN 0 THEN COALESCE(MD5(('"' || CAST("customer_id" AS VARCHAR(MAX)) || '"')), CAST('00000000000000000000000000000000' AS VARCHAR(32))) WHEN 1 THEN CAST('00000000000000000000000000000000' AS VARCHAR(32)) ELSE CAST('ffffffffffffffffffffffffffffffff' AS VARCHAR(32)) END AS "hk_customer",
    CASE gw_ghost WHEN 0 THEN COALESCE(MD5(CASE WHEN "name" IS NOT NULL OR "vip" IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE((COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(BTRIM(CAST("name" AS VARCHAR(MAX)), ' '), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^') || '||' || COALESCE(('"' || CASE WHEN "vip" THEN 'true' WHEN NOT "vip" THEN 'false' END || '"'), '^^')), '\\n', ''), '\\t', ''), '\\v', ''), '\\r', '') END), CAST('00000000000000000000000000000000' AS VARCHAR(32))) WHEN 1 THEN CAST('00000000000000000000000000000000' AS VARCHAR(32)) ELSE CAST('ffffffffffffffffffffffffffffffff' AS VARCHAR(32)) END AS "hd_customer"
FROM (
  SELECT
    "ldts", "rsrc", "customer_id", "name", "vip", 0 AS "gw_ghost"
  FROM (
    SELECT
      CAST("loaded_at" AS TIMESTAMPTZ) AS "ldts",
    CAST(CAST('crm' AS VARCHAR(MAX)) AS VARCHAR(MAX)) AS "rsrc",
    "customer_id",
    "name",
    "vip",
    "loaded_at"
    FROM "groundwork"."raw"."customer" AS gw
  ) AS gw
  UNION ALL
  SELECT
    CAST('0001-01-01 00:00:01' AS TIMESTAMPTZ), CAST('SYSTEM' AS VARCHAR(MAX)), CAST('-1' AS BIGINT), CAST('(unknown)' AS VARCHAR), CAST(FALSE AS BOOLEAN), 1
  UNION ALL
  SELECT
    CAST('8888-12-31 23:59:59' AS TIMESTAMPTZ), CAST('ERROR' AS VARCHAR(MAX)), CAST('-2' AS BIGINT), CAST('(error)' AS VARCHAR), CAST(FALSE AS BOOLEAN), 2
) AS gw_stage_d4d631d5ff13;
