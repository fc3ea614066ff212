{# Applies migrations once and in order, with the history that dbt-groundwork keeps. #}

{# A file's Jinja may run SQL. So it is rendered to find its refs and config, and then only when it is to run. #}
{% macro groundwork_script() %}
  {% set text = caller() %}
  {% if not execute %}{% do render(text) %}{% endif %}
  {{ return('-- A migration. Only `dbt run` and `dbt build` render it.' if groundwork_previewing() else text) }}
{% endmacro %}

{% materialization migration_history, default %}
  {% set facts = groundwork_history(this) %}
  {% do groundwork_lock(facts) %}
  {% do groundwork_send(facts.create, begin=false) %}
  {% if adapter.get_columns_in_relation(this) | length < 12 %}{% do groundwork_not_adopted() %}{% endif %}
  {% do groundwork_check_history(facts, groundwork_entries(facts)) %}
  {% do groundwork_unlock(facts) %}
  {% do store_raw_result('main', message='CHECKED', code='CHECKED', rows_affected='0') %}
  {{ return({'relations': []}) }}
{% endmaterialization %}

{% materialization migration, default %}
  {% set history = ref('groundwork_change_history') %}
  {% set facts = groundwork_history(history) %}
  {% set file = groundwork_migrations() | selectattr('node', 'equalto', model.name) | list %}
  {% if not file %}
    {% do groundwork_stop('This migration was disabled at export. Run `groundwork export` with this target.') %}
  {% endif %}
  {% if groundwork_limited() %}
    {% set outcome = 'LEFT ALONE' %}
  {% else %}
    {% do groundwork_lock(facts) %}
    {% set outcome = groundwork_migrate(history, facts, file[0], sql) %}
    {% do groundwork_unlock(facts) %}
  {% endif %}
  {% do store_raw_result('main', message=outcome, code=outcome, rows_affected='0') %}
  {{ return({'relations': []}) }}
{% endmaterialization %}

{# Afterwards, no transaction is open, and each statement commits. #}
{% macro groundwork_lock(facts) %}
  {% do groundwork_send('SELECT 1') %}
  {% do adapter.commit() %}
  {% if facts.lock %}
    {% set seconds = var('migrations_lock_timeout', facts.lock_timeout) | float | int %}
    {% for second in range([seconds, 86400] | min + 1) %}
      {% if groundwork_send(facts.lock.take, true, false)[0][0] %}{{ return('') }}{% endif %}
      {% if not loop.last %}{% do groundwork_send(facts.lock.pause, begin=false) %}{% endif %}
    {% endfor %}
    {% do groundwork_stop(
      'Another run has held the migration lock for over ' ~ seconds ~ ' s. '
      ~ 'Try again when it ends, or wait longer with the var `migrations_lock_timeout`.'
    ) %}
  {% endif %}
{% endmacro %}

{% macro groundwork_unlock(facts) %}
  {% if facts.lock %}{% do groundwork_send(facts.lock.release, begin=false) %}{% endif %}
{% endmacro %}

{% macro groundwork_not_adopted() %}
  {% do groundwork_stop('The history is not in our format yet. Run `groundwork migrate` once in the original project.') %}
{% endmacro %}

{# The history's rows, by version, or by a repeatable file's name. With `about`, other versions that are settled are left out. #}
{% macro groundwork_entries(facts, about=none) %}
  {% set entries = {} %}
  {% set query = facts.select if about is none else (
    'SELECT * FROM (' ~ facts.select ~ ") AS h WHERE c2 IS NULL OR c7 IS NULL OR c7 NOT IN ('applied', 'baseline', 'removed')"
    ~ (" OR c2 = '" ~ about.key ~ "'" if about.versioned else '')
  ) %}
  {% for row in groundwork_send(query, true, false) if row[7] is not none or row[0] %}
    {% if row[7] is none %}{% do groundwork_not_adopted() %}{% endif %}
    {% set key = row[2] | string if row[2] is not none else row[3] | string | lower %}
    {% do entries.update({key: {
      'rank': groundwork_rank(key) if row[2] is not none else none, 'name': row[3], 'checksum': row[4],
      'status': row[7], 'reached': row[8], 'progress': row[9], 'place': row[11],
      'rows': entries.get(key, {}).get('rows', 0) + 1, 'in_effect': row[7] in ['applied', 'baseline', 'removed'],
    }}) %}
  {% endfor %}
  {{ return(entries) }}
{% endmacro %}

{# Text that sorts as the version does. #}
{% macro groundwork_rank(version) %}
  {% set parts = [] %}
  {% for part in version.split('.') %}{% do parts.append(('000000000000000000000000000000' ~ part)[-30:]) %}{% endfor %}
  {{ return(parts | join('.')) }}
{% endmacro %}

{% macro groundwork_check_history(facts, entries) %}
  {% set problems, files = [], {} %}
  {% set repair = '`groundwork migrate repair` in the original project' %}
  {% set ranks = entries.values() | selectattr('in_effect') | selectattr('rank') | map(attribute='rank') | list %}
  {% set highest = ranks | max if ranks else '' %}
  {% set any_order = var('migrations_out_of_order', facts.out_of_order) | string | lower == 'true' %}
  {% for file in groundwork_migrations() %}
    {% do files.update({file.key: file}) %}
    {% set entry = entries.get(file.key) %}
    {% if not file.versioned %}
    {% elif not entry or entry.status == 'undone' or (entry.checksum in facts.unwritten and entry.checksum != file.checksum) %}
      {% if groundwork_rank(file.key) < highest and not any_order %}
        {% do problems.append(file.path ~ ' is pending, but a higher version is already applied. '
          ~ 'Renumber it, or apply it anyway with the var `migrations_out_of_order: true`.') %}
      {% endif %}
    {% elif entry.in_effect and entry.checksum not in [none, file.checksum] %}
      {% do problems.append(file.path ~ ' was edited after it was applied. Restore it, or accept that with ' ~ repair ~ '.') %}
    {% endif %}
  {% endfor %}
  {% for key, entry in entries.items() %}
    {% if entry.status in ['running', 'failed', 'undoing'] %}
      {% do problems.append(entry.name ~ ' stopped at statement ' ~ entry.reached ~ ', which may have taken effect. See ' ~ repair ~ '.') %}
    {% elif not (entry.in_effect or entry.status in ['repaired', 'undone']) or not (entry.checksum or 'v1:').startswith('v1:') %}
      {% do problems.append('A newer dbt-groundwork wrote the row for ' ~ entry.name ~ '. Export again with that.') %}
    {% elif entry.status in ['applied', 'baseline'] and key not in files and key not in facts.disabled %}
      {% do problems.append(entry.name ~ ' was applied, but is not in this export. Run `groundwork export` again.') %}
    {% endif %}
  {% endfor %}
  {% if problems %}{% do groundwork_stop(problems[:20] | join('\n')) %}{% endif %}
{% endmacro %}

{% macro groundwork_migrate(history, facts, file, text) %}
  {% set entries = groundwork_entries(facts, file) %}
  {% set entry = entries.get(file.key) %}
  {% set stands = entry and entry.in_effect and not (file.per_environment and entry.place not in [none, facts.place]) %}
  {% if stands and file.checksum and (entry.checksum == file.checksum or (entry.checksum is none and file.versioned)) %}
    {{ return('NOTHING TO APPLY') }}
  {% endif %}
  {# If this run has just applied the file before, the whole history has been checked. #}
  {% set memory = {} if groundwork_on_v2() else graph.setdefault('groundwork', {}) %}
  {% if memory.get(invocation_id) != file.number or entries.values() | rejectattr('in_effect') | list %}
    {% set whole = groundwork_entries(facts) %}
    {% do groundwork_check_history(facts, whole) %}
    {% do groundwork_check_earlier(file, whole) %}
  {% endif %}

  {% set asked = [] %}
  {% for query in facts.session %}{% do asked.append(groundwork_send(query, true, false)[0]) %}{% endfor %}
  {% set started = modules.datetime.datetime.now().timestamp() %}
  {% set resumes = entry and entry.status == 'repaired' and entry.progress %}
  {% set atomic = file.atomic and not resumes %}
  {# dbt-postgres leaves BEGIN to its driver, which sends only the connection's first. #}
  {% if atomic %}{% do groundwork_send('BEGIN' if target.type == 'postgres' and not groundwork_on_v2() else 'SELECT 1') %}{% endif %}
  {% set rendered = render(text) %}
  {% set checksum = file.checksum or 'v1:' ~ local_md5((file.text ~ '\n' ~ groundwork_cleaned(rendered)) | trim) %}
  {% if stands and entry.checksum == checksum %}
    {# dbt rolls back what rendering has done. #}
    {{ return('NOTHING TO APPLY') }}
  {% endif %}

  {% set row = {
    'revision': 'NULL', 'version': "'" ~ file.key ~ "'" if file.versioned else 'NULL',
    'name': "'" ~ groundwork_text(file.name) ~ "'", 'checksum': "'" ~ checksum ~ "'", 'status': "'running'",
    'duration_ms': 'NULL', 'statement_reached': 'NULL', 'progress_checksum': 'NULL',
  } %}
  {% set statements = groundwork_statements(rendered) %}
  {% set batch = [] %}
  {% if atomic %}
    {% do groundwork_queue(batch, ['BEGIN'] if groundwork_on_v2() else []) %}
    {% for statement in statements if not (statement.begins or statement.ends) %}
      {% do groundwork_queue(batch, [statement.sql]) %}
    {% endfor %}
  {% else %}
    {% do groundwork_stepwise(history, facts, file, entry, row, statements, entry.reached | int if resumes else 1) %}
  {% endif %}
  {% do groundwork_queue(batch, groundwork_session_reset(asked)) %}
  {% do row.update({
    'revision': 'NULL' if file.revision is none else file.revision, 'status': "'applied'",
    'duration_ms': ((modules.datetime.datetime.now().timestamp() - started) * 1000) | int,
    'statement_reached': 'NULL', 'progress_checksum': 'NULL',
  }) %}
  {% do groundwork_queue(batch, [groundwork_history_write(history, file, entry or (statements and not atomic), row)]) %}
  {% do groundwork_queue(batch, ['COMMIT'] if atomic and groundwork_on_v2() else [], last=true) %}
  {% if atomic %}{% do adapter.commit() %}{% endif %}
  {% do memory.update({invocation_id: file.number + 1}) %}
  {{ return('APPLIED') }}
{% endmacro %}

{# dbt v2 may send each call on a new connection, so there a transaction is gathered and sent in one. #}
{% macro groundwork_queue(batch, statements, last=false) %}
  {% for sql in statements %}
    {% do batch.append(sql) if groundwork_on_v2() else groundwork_send(sql, begin=false) %}
  {% endfor %}
  {% if last and batch %}
    {% do groundwork_send(batch | join('\n;\n'), begin=false) %}
    {% do batch.clear() %}
  {% endif %}
{% endmacro %}

{% macro groundwork_check_earlier(file, entries) %}
  {% for other in groundwork_migrations() %}
    {% if other.node == file.node %}{{ return('') }}{% endif %}
    {% if other.versioned and not entries.get(other.key, {}).get('in_effect') %}
      {% do groundwork_stop(other.path ~ ' is pending, and comes first. Select it too: --select +' ~ file.node) %}
    {% endif %}
  {% endfor %}
{% endmacro %}

{% macro groundwork_cleaned(rendered) %}
  {{ return(rendered | replace('/*gw:end*/', '') | replace('\r\n', '\n') | replace('\r', '\n') | trim) }}
{% endmacro %}

{% macro groundwork_statements(rendered) %}
  {% set statements = [] %}
  {% for sql in rendered.split(';/*gw:end*/') %}
    {% set words = (modules.re.sub('(?s)--[^\n]*|/[*].*?[*]/|;', ' ', sql) | upper).split() + ['', ''] %}
    {% if words[0] %}
      {% do statements.append({
        'sql': sql | trim,
        'begins': words[0] in ['BEGIN', 'START'] and words[1] in ['', 'TRANSACTION', 'WORK', 'NAME', 'ISOLATION', 'READ'],
        'ends': words[0] in ['COMMIT', 'END', 'ROLLBACK', 'ABORT'] and 'TO' not in words[:4],
      }) %}
    {% endif %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}

{# No transaction covers the file, so its row says how far it got before each statement. #}
{% macro groundwork_stepwise(history, facts, file, entry, row, statements, first) %}
  {% set state, batch = {'done': '', 'in_transaction': false}, [] %}
  {% for statement in statements %}
    {% set progress = 'v1:' ~ local_md5(state.done) %}
    {% if loop.index == first and first > 1 and progress != entry.progress %}
      {% do groundwork_stop(file.path ~ ' cannot resume at statement ' ~ first ~ ': those before it have changed.') %}
    {% endif %}
    {% if loop.index >= first %}
      {% if not state.in_transaction %}
        {% do row.update({'statement_reached': loop.index, 'progress_checksum': "'" ~ progress ~ "'"}) %}
        {% do groundwork_send(groundwork_history_write(history, file, entry or loop.index > first, row), begin=false) %}
      {% endif %}
      {# Without a lock, two runs may each have added a row. Then neither goes on. #}
      {% if loop.index == first and groundwork_entries(facts, file)[file.key].rows > 1 %}
        {% do groundwork_stop('Another run has started ' ~ file.path ~ ' too. See `groundwork migrate status`.') %}
      {% endif %}
      {% do state.update({'in_transaction': (state.in_transaction or statement.begins) and not statement.ends}) %}
      {% do groundwork_queue(batch, [statement.sql], last=not state.in_transaction) %}
    {% endif %}
    {% do state.update({'done': state.done ~ statement.sql ~ ';'}) %}
  {% endfor %}
{% endmacro %}
