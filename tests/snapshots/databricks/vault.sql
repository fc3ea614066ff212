-- Written by `make snapshots`. :name stands for a number that an earlier statement gave.

-- ==== hub_customer: first run ====

CREATE TABLE IF NOT EXISTS `groundwork`.`analytics`.`hub_customer__gw_ledger` USING delta AS
SELECT
  CAST(0 AS BIGINT) AS format_version,
  CAST(0 AS BIGINT) AS signature,
  CAST(0 AS BIGINT) AS feed,
  CAST(0 AS BIGINT) AS stretch,
  CAST(0 AS BIGINT) AS row_count,
  CAST(0 AS BIGINT) AS checksum,
  CAST(0 AS BIGINT) AS newest
LIMIT 0;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`hub_customer__gw_w_census_1`;

CREATE TABLE `groundwork`.`analytics`.`hub_customer__gw_w_census_1` USING delta AS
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
    unix_micros(MIN(r.moment)) AS oldest,
    unix_micros(MAX(r.moment)) AS newest
  FROM (
    SELECT
      unix_micros(`ldts`) - (
        unix_micros(`ldts`) % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE WHEN `ldts` > timestamp_micros(0) THEN 1 ELSE 0 END AS is_new,
      `ldts` AS moment,
      hash(xxhash64(isnull(`customer_id`), `customer_id`, isnull(`ldts`), `ldts`)) AS checksum
    FROM `groundwork`.`analytics`.`stg_customer`
  ) AS r
  GROUP BY
    in_hour,
    is_new
) AS hours;

-- gives undated_1
SELECT
  COUNT(*)
FROM `groundwork`.`analytics`.`hub_customer__gw_w_census_1`
WHERE
  stretch = (
    -1
  );

-- when undated_1; must find nothing
SELECT
  `customer_id`,
  `ldts`
FROM `groundwork`.`analytics`.`stg_customer`
WHERE
  `ldts` IS NULL
LIMIT 6;

-- the model's SELECT; liquid_clustered_by=['hk_customer']
SELECT
  `hk_customer`,
  `customer_id`,
  `ldts`,
  `rsrc`
FROM (
  SELECT
    `hk_customer`, `customer_id`, `ldts`, `rsrc`
  FROM (
    SELECT
      p.*,
      ROW_NUMBER() OVER (PARTITION BY `hk_customer` ORDER BY `ldts`, `customer_id`, `rsrc`) AS gw_rank
    FROM (
      SELECT
        s.`hk_customer`, s.`customer_id`, s.`ldts`, s.`rsrc`, 0 AS `gw_source`
      FROM `groundwork`.`analytics`.`stg_customer` AS s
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
FROM `groundwork`.`analytics`.`hub_customer`;

INSERT OVERWRITE TABLE `groundwork`.`analytics`.`hub_customer__gw_ledger`
SELECT
  1,
  22962735083087711,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  22962735083087711,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM `groundwork`.`analytics`.`hub_customer__gw_w_census_1`
GROUP BY
  stretch;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`hub_customer__gw_w_census_1`;

-- ==== sat_customer: later run ====

CREATE TABLE IF NOT EXISTS `groundwork`.`analytics`.`sat_customer__gw_ledger` USING delta AS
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
  FROM `groundwork`.`analytics`.`sat_customer__gw_ledger`
  WHERE
    format_version = 1 AND signature = 2621638159564061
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
      FROM `groundwork`.`analytics`.`sat_customer`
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
    newest < unix_micros(CURRENT_TIMESTAMP()) + 86400000000
  UNION ALL
  SELECT
    0,
    0
) AS e;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_census_1`;

CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_census_1` USING delta AS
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
    unix_micros(MIN(r.moment)) AS oldest,
    unix_micros(MAX(r.moment)) AS newest
  FROM (
    SELECT
      unix_micros(`ldts`) - (
        unix_micros(`ldts`) % 3600000000 + 3600000000
      ) % 3600000000 AS in_hour,
      CASE WHEN `ldts` > timestamp_micros(:mark_1) THEN 1 ELSE 0 END AS is_new,
      `ldts` AS moment,
      hash(xxhash64(isnull(`customer_id`), `customer_id`, isnull(`ldts`), `ldts`)) AS checksum
    FROM `groundwork`.`analytics`.`stg_customer`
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
  FROM `groundwork`.`analytics`.`sat_customer__gw_w_census_1`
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
  LEFT JOIN `groundwork`.`analytics`.`sat_customer__gw_ledger` AS l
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
  CASE
    WHEN COUNT(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS STRING) END) > 0
    THEN array_join(
      collect_list(CASE WHEN is_late AND place <= 3000 THEN CAST(stretch AS STRING) END),
      ','
    )
  END
FROM (
  SELECT
    c.*,
    ROW_NUMBER() OVER (PARTITION BY is_late ORDER BY stretch) AS place
  FROM changed AS c
) AS placed;

-- when undated_1; must find nothing
SELECT
  `customer_id`,
  `ldts`
FROM `groundwork`.`analytics`.`stg_customer`
WHERE
  `ldts` IS NULL
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT DISTINCT
    CASE LENGTH(`hk_customer`) WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
  FROM (
    SELECT
      `hk_customer`
    FROM `groundwork`.`analytics`.`sat_customer` AS t
    WHERE
      NOT `ldts` IN (
        CAST('0001-01-01 00:00:01' AS TIMESTAMP),
        CAST('8888-12-31 23:59:59' AS TIMESTAMP)
      )
    LIMIT 100
  ) AS t
  WHERE
    LENGTH(`hk_customer`) <> 32
) AS gw_found
ORDER BY
  1
LIMIT 6;

-- when adopting; must find nothing
WITH gw_sample AS (
  SELECT
    *
  FROM (
    SELECT
      `customer_id`
    FROM `groundwork`.`analytics`.`stg_customer` AS t
    WHERE
      (
        NOT t.`ldts` IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMP),
          CAST('8888-12-31 23:59:59' AS TIMESTAMP)
        )
      )
      AND t.`ldts` <= (
        SELECT
          MAX(k.`ldts`)
        FROM `groundwork`.`analytics`.`sat_customer` AS k
        WHERE
          NOT k.`ldts` IN (
            CAST('0001-01-01 00:00:01' AS TIMESTAMP),
            CAST('8888-12-31 23:59:59' AS TIMESTAMP)
          )
      )
    ORDER BY
      `ldts` DESC
    LIMIT 1000
  ) AS sampled
), matched AS (
  SELECT
    recipe,
    COUNT(*) AS found
  FROM (SELECT 0 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, 0 AS expected FROM gw_sample AS t) AS tried
  WHERE
    computed IN (
      SELECT
        `hk_customer`
      FROM `groundwork`.`analytics`.`sat_customer` AS k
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
  *
FROM (
  SELECT
    CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-1-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-1-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: false' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashkey_input_case_sensitive: true' END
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
  1
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT
    'none of the usual settings (look at the hashed columns, separator and null placeholder)'
  FROM (
    SELECT
      `hk_customer`
    FROM `groundwork`.`analytics`.`sat_customer` AS t
    WHERE
      (
        NOT t.`ldts` IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMP),
          CAST('8888-12-31 23:59:59' AS TIMESTAMP)
        )
      )
      AND t.`ldts` IN (
        SELECT
          h.`ldts`
        FROM (
          SELECT
            s.`hk_customer`, s.`ldts`
          FROM `groundwork`.`analytics`.`stg_customer` AS s
          WHERE
            TRUE
        ) AS h
      )
    LIMIT 1000
  ) AS t
  LEFT JOIN (
    SELECT
      s.`hk_customer`, s.`ldts`
    FROM `groundwork`.`analytics`.`stg_customer` AS s
    WHERE
      TRUE
  ) AS h
    ON h.`hk_customer` = t.`hk_customer`
  HAVING
    COUNT(*) > 0 AND COUNT(h.`hk_customer`) = 0
) AS gw_found
ORDER BY
  1
LIMIT 6;

-- when adopting; must find nothing
SELECT
  *
FROM (
  SELECT DISTINCT
    CASE LENGTH(`hd_customer`) WHEN 32 THEN 'datavault4dbt.hash: MD5' WHEN 40 THEN 'datavault4dbt.hash: SHA1' WHEN 64 THEN 'datavault4dbt.hash: SHA256' WHEN 128 THEN 'datavault4dbt.hash: SHA512' ELSE 'none of the usual settings (look at the hashed columns, separator and null placeholder)' END
  FROM (
    SELECT
      `hd_customer`
    FROM `groundwork`.`analytics`.`sat_customer` AS t
    WHERE
      NOT `ldts` IN (
        CAST('0001-01-01 00:00:01' AS TIMESTAMP),
        CAST('8888-12-31 23:59:59' AS TIMESTAMP)
      )
    LIMIT 100
  ) AS t
  WHERE
    LENGTH(`hd_customer`) <> 32
) AS gw_found
ORDER BY
  1
LIMIT 6;

-- when adopting; must find nothing
WITH gw_sample AS (
  SELECT
    *
  FROM (
    (
      SELECT
        `hd_customer`, `ldts`, `name`, `vip`
      FROM `groundwork`.`analytics`.`sat_customer` AS t
      WHERE
        NOT `ldts` IN (
          CAST('0001-01-01 00:00:01' AS TIMESTAMP),
          CAST('8888-12-31 23:59:59' AS TIMESTAMP)
        )
      ORDER BY
        `ldts` DESC
      LIMIT 1000
    )
    UNION ALL
    (
      SELECT
        `hd_customer`, `ldts`, `name`, `vip`
      FROM `groundwork`.`analytics`.`sat_customer` AS t
      WHERE
        (
          NOT `ldts` IN (
            CAST('0001-01-01 00:00:01' AS TIMESTAMP),
            CAST('8888-12-31 23:59:59' AS TIMESTAMP)
          )
        )
        AND (concat_ws('', `name`) RLIKE '[\\\\\\"\\|\\^\\n\\t\\r]')
      LIMIT 200
    )
  ) AS sampled
), matched AS (
  SELECT
    recipe,
    COUNT(*) AS found
  FROM (SELECT 0 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(trim(CAST(`name` AS STRING)), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), '\u000A', ''), '\u0009', ''), '\u000B', ''), '\u000D', ''), '\u000C', ''), '', ''), ' ', ''), ' ', '') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 1 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(UPPER(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(trim(CAST(`name` AS STRING)), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^'))), '\u000A', ''), '\u0009', ''), '\u000B', ''), '\u000D', ''), '\u000C', ''), '', ''), ' ', ''), ' ', '') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 2 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST(`name` AS STRING), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), '\u000A', ''), '\u0009', ''), '\u000B', ''), '\u000D', ''), '\u000C', ''), '', ''), ' ', ''), ' ', '') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 3 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(UPPER(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(CAST(`name` AS STRING), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^'))), '\u000A', ''), '\u0009', ''), '\u000B', ''), '\u000D', ''), '\u000C', ''), '', ''), ' ', ''), ' ', '') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 4 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(UPPER(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(CAST(`name` AS STRING), '\\', '\\\\'), '^^', '--') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^'))), '\u000A', ''), '\u0009', ''), '\u000B', ''), '\u000D', ''), '\u000C', ''), '', ''), ' ', ''), ' ', '') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 5 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(CAST(`name` AS STRING), '\\', '\\\\'), '^^', '--') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), '\u000A', ''), '\u0009', ''), '\u000B', ''), '\u000D', ''), '\u000C', ''), '', ''), ' ', ''), ' ', '') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 6 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(trim(CAST(`name` AS STRING)), '(?s)\\A(.*?)\\\\', '$1\\\\\\\\'), '(?s)\\A(.*?)\\"', '$1dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), '(?s)\\A(.*?)\\n', '$1'), '(?s)\\A(.*?)\\t', '$1'), '(?s)\\A(.*?)\\x0B', '$1'), '(?s)\\A(.*?)\\r', '$1') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 7 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(replace(upper(replace(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(trim(CAST(`name` AS STRING)), '(?s)\\A(.*?)\\\\', '$1\\\\\\\\'), '(?s)\\A(.*?)\\"', '$1dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), 'ß', '\u0000')), '\u0000', 'ß'), '(?s)\\A(.*?)\\n', '$1'), '(?s)\\A(.*?)\\t', '$1'), '(?s)\\A(.*?)\\x0B', '$1'), '(?s)\\A(.*?)\\r', '$1') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 8 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(CAST(`name` AS STRING), '(?s)\\A(.*?)\\\\', '$1\\\\\\\\'), '(?s)\\A(.*?)\\"', '$1dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), '(?s)\\A(.*?)\\n', '$1'), '(?s)\\A(.*?)\\t', '$1'), '(?s)\\A(.*?)\\x0B', '$1'), '(?s)\\A(.*?)\\r', '$1') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 9 AS recipe, COALESCE(md5(CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(replace(upper(replace(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(regexp_replace(regexp_replace(CAST(`name` AS STRING), '(?s)\\A(.*?)\\\\', '$1\\\\\\\\'), '(?s)\\A(.*?)\\"', '$1dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), 'ß', '\u0000')), '\u0000', 'ß'), '(?s)\\A(.*?)\\n', '$1'), '(?s)\\A(.*?)\\t', '$1'), '(?s)\\A(.*?)\\x0B', '$1'), '(?s)\\A(.*?)\\r', '$1') END), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 10 AS recipe, COALESCE(md5(regexp_replace(regexp_replace(regexp_replace(regexp_replace(replace(upper(replace(CONCAT_WS('||', COALESCE(('"' || REPLACE(regexp_replace(regexp_replace(CAST(`name` AS STRING), '(?s)\\A(.*?)\\\\', '$1\\\\\\\\'), '(?s)\\A(.*?)\\"', '$1\\\\"'), '^^', '--') || '"'), '""'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '""')), 'ß', '\u0000')), '\u0000', 'ß'), '(?s)\\A(.*?)\\n', '$1'), '(?s)\\A(.*?)\\t', '$1'), '(?s)\\A(.*?)\\x0B', '$1'), '(?s)\\A(.*?)\\r', '$1')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t
UNION ALL
SELECT 11 AS recipe, COALESCE(md5(regexp_replace(regexp_replace(regexp_replace(regexp_replace(CONCAT_WS('||', COALESCE(('"' || REPLACE(regexp_replace(regexp_replace(CAST(`name` AS STRING), '(?s)\\A(.*?)\\\\', '$1\\\\\\\\'), '(?s)\\A(.*?)\\"', '$1\\\\"'), '^^', '--') || '"'), '""'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '""')), '(?s)\\A(.*?)\\n', '$1'), '(?s)\\A(.*?)\\t', '$1'), '(?s)\\A(.*?)\\x0B', '$1'), '(?s)\\A(.*?)\\r', '$1')), CAST('00000000000000000000000000000000' AS STRING)) AS computed, `hd_customer` AS expected FROM gw_sample AS t) AS tried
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
  *
FROM (
  SELECT
    CASE recipe WHEN 0 THEN 'groundwork.hash_recipe: datavault4dbt-2-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 1 THEN 'groundwork.hash_recipe: datavault4dbt-2-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 2 THEN 'groundwork.hash_recipe: datavault4dbt-2-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 3 THEN 'groundwork.hash_recipe: datavault4dbt-2-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 4 THEN 'groundwork.hash_recipe: datavault4dbt-1-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 5 THEN 'groundwork.hash_recipe: datavault4dbt-1-databricks, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' WHEN 6 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: true' WHEN 7 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: true' WHEN 8 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true, datavault4dbt.hashdiff_use_trim: false' WHEN 9 THEN 'groundwork.hash_recipe: datavault4dbt-2-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false, datavault4dbt.hashdiff_use_trim: false' WHEN 10 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: true' WHEN 11 THEN 'groundwork.hash_recipe: datavault4dbt-1-postgres, datavault4dbt.hash: MD5, datavault4dbt.hashdiff_input_case_sensitive: false' END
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
  1
LIMIT 6;

-- when adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_arrivals`;

-- when adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_arrivals` USING delta AS
SELECT
  s.`hk_customer`, s.`hd_customer`, s.`rsrc`, s.`ldts`, s.`name`, s.`vip`
FROM `groundwork`.`analytics`.`stg_customer` AS s
WHERE
  :adopting = 1
  OR (
    :changed_1 > 0
    AND (
      s.`ldts` >= timestamp_micros(:low_1)
      AND (
        s.`ldts` > timestamp_micros(:mark_1)
        OR (
          :late_1 > 0
          AND s.`ldts` <= timestamp_micros(:high_1)
          AND (
            :late_1 > 3000
            OR (
              unix_micros(s.`ldts`) - (
                unix_micros(s.`ldts`) % 3600000000 + 3600000000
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
    `hk_customer`, `ldts`
  FROM (
    SELECT DISTINCT
      `hk_customer`, `ldts`,
      `hd_customer` AS `gw_value_0`
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_arrivals` AS r
  ) AS d
  GROUP BY
    `hk_customer`, `ldts`
  HAVING
    COUNT(*) > 1
) AS gw_found
ORDER BY
  1
LIMIT 6;

-- when adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_known`;

-- when adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_known` USING delta AS
SELECT
  t.`hk_customer`, t.`ldts`, t.`hd_customer`
FROM `groundwork`.`analytics`.`sat_customer` AS t
WHERE
  TRUE
  AND EXISTS(
    SELECT
      1
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_arrivals` AS a
    WHERE
      (a.`hk_customer` = t.`hk_customer`)
  );

-- when adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_near`;

-- when adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_near` USING delta AS
/* from the last stored row before a key's first arrival, so that a long history is not sorted */
SELECT
  t.*
FROM `groundwork`.`analytics`.`sat_customer__gw_w_known` AS t
JOIN (
  SELECT
    t.`hk_customer`,
    COALESCE(MAX(CASE WHEN t.`ldts` < a.`ldts` THEN t.`ldts` END), MIN(t.`ldts`)) AS `ldts`
  FROM `groundwork`.`analytics`.`sat_customer__gw_w_known` AS t
  JOIN (
    SELECT
      `hk_customer`,
      MIN(`ldts`) AS `ldts`
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_arrivals`
    GROUP BY
      `hk_customer`
  ) AS a
    ON (a.`hk_customer` = t.`hk_customer`)
  GROUP BY
    t.`hk_customer`
) AS a
  ON (a.`hk_customer` = t.`hk_customer`) AND t.`ldts` >= a.`ldts`;

-- when adopting, changed_1; gives clashes
SELECT
  COUNT(*)
FROM (
  SELECT
    a.`hk_customer`, a.`ldts`
  FROM `groundwork`.`analytics`.`sat_customer__gw_w_arrivals` AS a
  JOIN `groundwork`.`analytics`.`sat_customer__gw_w_near` AS t
    ON (a.`hk_customer` = t.`hk_customer`) AND (a.`ldts` = t.`ldts`)
  WHERE
    NOT (
      :adopting > 0
    ) AND (a.`hd_customer` IS DISTINCT FROM t.`hd_customer`)
) AS gw_rows;

-- when clashes; must find nothing
SELECT
  *
FROM (
  SELECT
    a.`hk_customer`, a.`ldts`
  FROM `groundwork`.`analytics`.`sat_customer__gw_w_arrivals` AS a
  JOIN `groundwork`.`analytics`.`sat_customer` AS t
    ON (a.`hk_customer` = t.`hk_customer`) AND (a.`ldts` = t.`ldts`)
  WHERE
    NOT (
      :adopting > 0
    )
    AND (
      (a.`hd_customer` IS DISTINCT FROM t.`hd_customer`)
      AND (a.`name` IS DISTINCT FROM t.`name` AND t.`name` IS NOT NULL OR a.`vip` IS DISTINCT FROM t.`vip` AND t.`vip` IS NOT NULL)
    )
) AS gw_found
ORDER BY
  1
LIMIT 6;

-- when adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_changes`;

-- when adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_changes` USING delta AS
SELECT
  `hk_customer`, `hd_customer`, `rsrc`, `ldts`, `name`, `vip`
FROM (
  SELECT
    r.*,
    ROW_NUMBER() OVER (PARTITION BY `hk_customer` ORDER BY `ldts`, `rsrc`) AS gw_rank,
    LAG(`hd_customer`) OVER (PARTITION BY `hk_customer` ORDER BY `ldts`, `rsrc`) AS gw_before
  FROM (
    SELECT
      a.`hk_customer`, a.`hd_customer`, a.`rsrc`, a.`ldts`, a.`name`, a.`vip`,
      1 AS gw_new
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_arrivals` AS a
    WHERE
      NOT EXISTS(
        SELECT
          1
        FROM `groundwork`.`analytics`.`sat_customer__gw_w_near` AS t
        WHERE
          (a.`hk_customer` = t.`hk_customer`) AND (a.`ldts` = t.`ldts`)
      )
    UNION ALL
    SELECT
      t.`hk_customer`, t.`hd_customer`, NULL AS `rsrc`, t.`ldts`, NULL AS `name`, NULL AS `vip`,
      0 AS gw_new
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_near` AS t
  ) AS r
) AS r
WHERE
  (
    gw_new = 1
  )
  AND (
    gw_rank = 1 OR `hd_customer` IS DISTINCT FROM gw_before
  );

-- when adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_late`;

-- when adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_late` USING delta AS
SELECT
  `hk_customer`,
  MIN(`ldts`) AS `ldts`
FROM `groundwork`.`analytics`.`sat_customer__gw_w_changes` AS c
WHERE
  (
    :adopting = 0 AND `ldts` < timestamp_micros(:mark_1)
  )
  AND NOT `ldts` IN (
    CAST('0001-01-01 00:00:01' AS TIMESTAMP),
    CAST('8888-12-31 23:59:59' AS TIMESTAMP)
  )
GROUP BY
  `hk_customer`;

-- when adopting, changed_1; gives late_keys
SELECT
  COUNT(*)
FROM `groundwork`.`analytics`.`sat_customer__gw_w_late` AS gw_rows;

-- when adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_again`;

-- when adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_again` USING delta AS
SELECT
  s.`hk_customer`, s.`hd_customer`, s.`rsrc`, s.`ldts`, s.`name`, s.`vip`
FROM `groundwork`.`analytics`.`stg_customer` AS s
WHERE
  CAST(:late_keys AS BIGINT) > 0
  AND s.`ldts` >= (
    SELECT
      MIN(m.`ldts`)
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_late` AS m
  )
  AND EXISTS(
    SELECT
      1
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_late` AS l
    WHERE
      (l.`hk_customer` = s.`hk_customer`) AND s.`ldts` >= l.`ldts`
  );

-- when late_keys; must find nothing
SELECT
  *
FROM (
  SELECT
    `hk_customer`, `ldts`
  FROM (
    SELECT DISTINCT
      `hk_customer`, `ldts`,
      `hd_customer` AS `gw_value_0`
    FROM `groundwork`.`analytics`.`sat_customer__gw_w_again` AS r
  ) AS d
  GROUP BY
    `hk_customer`, `ldts`
  HAVING
    COUNT(*) > 1
) AS gw_found
ORDER BY
  1
LIMIT 6;

-- when adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_rows`;

-- when adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_rows` USING delta AS
SELECT
  `hk_customer`,
  `hd_customer`,
  `rsrc`,
  `ldts`,
  `name`,
  `vip`
FROM (
  SELECT
    `hk_customer`, `hd_customer`, `rsrc`, `ldts`, `name`, `vip`
  FROM `groundwork`.`analytics`.`sat_customer__gw_w_changes` AS c
  WHERE
    NOT EXISTS(
      SELECT
        1
      FROM `groundwork`.`analytics`.`sat_customer__gw_w_late` AS l
      WHERE
        (l.`hk_customer` = c.`hk_customer`) AND c.`ldts` >= l.`ldts`
    )
  UNION ALL
  SELECT
    `hk_customer`, `hd_customer`, `rsrc`, `ldts`, `name`, `vip`
  FROM (
    SELECT
      r.*,
      ROW_NUMBER() OVER (PARTITION BY `hk_customer` ORDER BY `ldts`, `rsrc`) AS gw_rank,
      LAG(`hd_customer`) OVER (PARTITION BY `hk_customer` ORDER BY `ldts`, `rsrc`) AS gw_before
    FROM (
      SELECT
        a.`hk_customer`, a.`hd_customer`, a.`rsrc`, a.`ldts`, a.`name`, a.`vip`,
        1 AS gw_new
      FROM `groundwork`.`analytics`.`sat_customer__gw_w_again` AS a
      WHERE
        NOT EXISTS(
          SELECT
            1
          FROM (
            SELECT
              *
            FROM `groundwork`.`analytics`.`sat_customer__gw_w_near` AS t
            WHERE
              EXISTS(
                SELECT
                  1
                FROM `groundwork`.`analytics`.`sat_customer__gw_w_late` AS l
                WHERE
                  (l.`hk_customer` = t.`hk_customer`)
              )
          ) AS t
          WHERE
            (a.`hk_customer` = t.`hk_customer`) AND (a.`ldts` = t.`ldts`)
        )
      UNION ALL
      SELECT
        t.`hk_customer`, t.`hd_customer`, NULL AS `rsrc`, t.`ldts`, NULL AS `name`, NULL AS `vip`,
        0 AS gw_new
      FROM (
        SELECT
          *
        FROM `groundwork`.`analytics`.`sat_customer__gw_w_near` AS t
        WHERE
          EXISTS(
            SELECT
              1
            FROM `groundwork`.`analytics`.`sat_customer__gw_w_late` AS l
            WHERE
              (l.`hk_customer` = t.`hk_customer`)
          )
      ) AS t
    ) AS r
  ) AS r
  WHERE
    (
      gw_new = 1
    )
    AND (
      gw_rank = 1 OR `hd_customer` IS DISTINCT FROM gw_before
    )
) AS gw_rows;

-- unless adopting, changed_1
DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_rows`;

-- unless adopting, changed_1
CREATE TABLE `groundwork`.`analytics`.`sat_customer__gw_w_rows` USING delta AS
SELECT
  `hk_customer`,
  `hd_customer`,
  `rsrc`,
  `ldts`,
  `name`,
  `vip`
FROM `groundwork`.`analytics`.`sat_customer`
WHERE
  1 = 0;

-- the model's SELECT; liquid_clustered_by=['hk_customer']
SELECT * FROM `groundwork`.`analytics`.`sat_customer__gw_w_rows`;

-- when adopting, changed_1; gives witness_0, rows_0, checksum_0
SELECT
  0 AS stretch,
  COUNT(*) AS row_count,
  COALESCE(0, 0) AS checksum
FROM `groundwork`.`analytics`.`sat_customer`;

-- when adopting, changed_1
INSERT OVERWRITE TABLE `groundwork`.`analytics`.`sat_customer__gw_ledger`
SELECT
  1,
  2621638159564061,
  0,
  :witness_0,
  :rows_0,
  :checksum_0,
  CAST(NULL AS BIGINT)
UNION ALL
SELECT
  1,
  2621638159564061,
  1,
  stretch,
  CAST(SUM(row_count) AS BIGINT),
  CAST(SUM(checksum) AS BIGINT),
  MAX(newest)
FROM `groundwork`.`analytics`.`sat_customer__gw_w_census_1`
GROUP BY
  stretch;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_census_1`;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_arrivals`;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_known`;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_near`;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_changes`;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_late`;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_again`;

DROP TABLE IF EXISTS `groundwork`.`analytics`.`sat_customer__gw_w_rows`;

-- ==== sat_customer_v1: first run ====

-- the model's SELECT
SELECT
  s.`hk_customer`, s.`hd_customer`, s.`rsrc`, s.`ldts`,
  COALESCE(
    (LEAD(`ldts`) OVER (PARTITION BY `hk_customer` ORDER BY `ldts`) + INTERVAL -1 MICROSECOND),
    CAST('8888-12-31 23:59:59' AS TIMESTAMP)
  ) AS `ledts`,
  s.`name`, s.`vip`
FROM `groundwork`.`analytics`.`sat_customer` AS s;

-- ==== stg_customer: first run ====

-- the model's SELECT
SELECT
  `ldts`,
    `rsrc`,
    `customer_id`,
    `name`,
    `vip`,
    CASE gw_ghost WHEN 0 THEN COALESCE(md5(('"' || CAST(`customer_id` AS STRING) || '"')), CAST('00000000000000000000000000000000' AS STRING)) WHEN 1 THEN CAST('00000000000000000000000000000000' AS STRING) ELSE CAST('ffffffffffffffffffffffffffffffff' AS STRING) END AS `hk_customer`,
    CASE gw_ghost WHEN 0 THEN COALESCE(md5(CASE WHEN (concat_ws('', CAST(`name` AS STRING)) RLIKE '[\\\\\\"\\^\\|\\n\\t\\x0B\\r\\f  ]') THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(CONCAT_WS('||', COALESCE(('"' || REPLACE(REPLACE(REPLACE(REPLACE(trim(CAST(`name` AS STRING)), '\\', '\\\\'), '"', 'dv4dbt-quote-replacement'), '^^', 'dv4dbt-null-replacement'), '||', 'dv4dbt-concat-replacement') || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')), '\u000A', ''), '\u0009', ''), '\u000B', ''), '\u000D', ''), '\u000C', ''), '', ''), ' ', ''), ' ', '') WHEN `name` IS NOT NULL AND `vip` IS NOT NULL THEN ('"' || CONCAT_WS('"||"', trim(CAST(`name` AS STRING)), CAST(`vip` AS STRING)) || '"') ELSE CASE WHEN `name` IS NOT NULL OR `vip` IS NOT NULL THEN CONCAT_WS('||', COALESCE(('"' || trim(CAST(`name` AS STRING)) || '"'), '^^'), COALESCE(('"' || CAST(`vip` AS STRING) || '"'), '^^')) END END), CAST('00000000000000000000000000000000' AS STRING)) WHEN 1 THEN CAST('00000000000000000000000000000000' AS STRING) ELSE CAST('ffffffffffffffffffffffffffffffff' AS STRING) END AS `hd_customer`
FROM (
  SELECT
    `ldts`, `rsrc`, `customer_id`, `name`, `vip`, 0 AS `gw_ghost`
  FROM (
    SELECT
      CAST(`loaded_at` AS TIMESTAMP) AS `ldts`,
    CAST(CAST('crm' AS STRING) AS STRING) AS `rsrc`,
    `customer_id`,
    `name`,
    `vip`,
    `loaded_at`
    FROM `groundwork`.`raw`.`customer` AS gw
  ) AS gw
  UNION ALL
  SELECT
    CAST('0001-01-01 00:00:01' AS TIMESTAMP), CAST('SYSTEM' AS STRING), CAST('-1' AS BIGINT), CAST('(unknown)' AS STRING), CAST(FALSE AS BOOLEAN), 1
  UNION ALL
  SELECT
    CAST('8888-12-31 23:59:59' AS TIMESTAMP), CAST('ERROR' AS STRING), CAST('-2' AS BIGINT), CAST('(error)' AS STRING), CAST(FALSE AS BOOLEAN), 2
) AS gw_stage_a577a4764210;
