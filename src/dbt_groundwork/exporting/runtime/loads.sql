{# Runs the steps of a load. `gw` holds the whole numbers that its lookups have found. #}

{% macro groundwork_previewing() %}
  {{ return(not execute or flags.WHICH not in ['run', 'build', 'retry'] or model.resource_type != 'model') }}
{% endmacro %}

{% macro groundwork_limited() %}
  {% set given = invocation_args_dict %}
  {{ return(true if flags.EMPTY or given.get('empty') or given.get('sample') else false) }}
{% endmacro %}

{# A later run would take the rows that it cannot see for purged ones, so it does nothing. #}
{% macro groundwork_idle() %}
  {{ return(execute and groundwork_limited() and is_incremental()) }}
{% endmacro %}

{# With --empty or --sample, dbt makes a subquery of a relation, and may name it. #}
{% macro groundwork_nameless(relation) %}
  {% set text = relation | string %}
  {{ return(text.rsplit(')', 1)[0] ~ ')' if text.startswith('(') else text) }}
{% endmacro %}

{% macro groundwork_rebuilding() %}
  {% set stored = adapter.get_relation(this.database, this.schema, this.identifier) if execute else none %}
  {{ return(stored is not none and stored.type == 'table' and not is_incremental()) }}
{% endmacro %}

{% macro groundwork_on_v2() %}
  {{ return(not dbt_version.startswith('1.')) }}
{% endmacro %}

{% macro groundwork_before(steps) %}
  {% if groundwork_idle() %}
    {% do log(model.name ~ ' exists already, so --empty and --sample leave it as it is.', info=true) %}
    {% do store_raw_result('groundwork_idle', message='', code='', rows_affected='0') %}
  {% elif execute %}
    {% set gw = {'$mode': 'first'} %}
    {% if model.config.materialized == 'incremental' %}
      {% do gw.update({'$mode': 'later' if is_incremental() else 'rebuild' if groundwork_rebuilding() else 'first'}) %}
    {% endif %}
    {% do steps(gw) %}
    {% do store_raw_result('groundwork', message=tojson(gw), code='', rows_affected='0') %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{% macro groundwork_after(steps) %}
  {% if execute and load_result('groundwork_idle') is none %}
    {% set kept = load_result('groundwork').response %}
    {% set gw = {} %}
    {% do gw.update(fromjson(kept.message if groundwork_on_v2() else kept | string)) %}
    {% do steps(gw) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{% macro groundwork_stop(message) %}
  {% do exceptions.raise_compiler_error(message) %}
{% endmacro %}

{% macro groundwork_send(sql, fetch=false, begin=true) %}
  {% call statement('groundwork_step', fetch_result=fetch, auto_begin=begin) %}{{ sql }}{% endcall %}
  {% set rows = [] %}
  {% for row in (load_result('groundwork_step').table.rows if fetch else []) %}
    {% do rows.append(row.values() | list) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}

{% macro groundwork_due(gw, when, unless) %}
  {% set found = [] %}
  {% for name in when + unless if gw.get(name, 'NULL') not in ['0', 'NULL'] %}
    {% do found.append(name in unless) %}
  {% endfor %}
  {{ return(true not in found and (not when or false in found)) }}
{% endmacro %}

{# Only whole numbers pass, so no row's data can become SQL. #}
{% macro groundwork_numbers(cell) %}
  {% if cell is none or cell == '' %}{{ return('NULL') }}{% endif %}
  {{ return((cell.split(',') if cell is string else [cell]) | map('int') | join(', ')) }}
{% endmacro %}

{% macro groundwork_text(value) %}
  {{ return(value | string | replace("'", "''")) }}
{% endmacro %}

{% macro groundwork_run(gw, when=[], unless=[]) %}
  {% if groundwork_due(gw, when, unless) %}{% do groundwork_send(caller()) %}{% endif %}
{% endmacro %}

{% macro groundwork_create(gw, usual, on_v2, when=[], unless=[]) %}
  {% for sql in (on_v2 if groundwork_on_v2() else usual) if groundwork_due(gw, when, unless) %}
    {% do groundwork_send(sql) %}
  {% endfor %}
{% endmacro %}

{% macro groundwork_lookup(gw, names, when=[], unless=[]) %}
  {% set rows = groundwork_send(caller(), true) if groundwork_due(gw, when, unless) else [] %}
  {% for name in names %}
    {% do gw.update({name: groundwork_numbers(rows[0][loop.index0]) if rows else gw.get(name, 'NULL')}) %}
  {% endfor %}
{% endmacro %}

{% macro groundwork_check(gw, problem, remedy, when=[], unless=[]) %}
  {% set lines = [] %}
  {% for row in (groundwork_send(caller(), true) if groundwork_due(gw, when, unless) else []) %}
    {% set cells = [] %}
    {% for cell in row %}{% do cells.append('NULL' if cell is none else (cell | string)[:200]) %}{% endfor %}
    {% do lines.append('  ' ~ (cells | join(', ') if loop.index <= 5 else '...')) %}
  {% endfor %}
  {% if lines %}{% do groundwork_stop(([problem] + lines + [remedy]) | join('\n')) %}{% endif %}
{% endmacro %}

{# Models of one run take a source's census from each other. `graph` is the one value that they all see,
   and dbt v2 does not let it be written. #}

{% macro groundwork_shared(query) %}
  {{ return([] if groundwork_on_v2() else graph.get('groundwork', {}).get(invocation_id ~ query, [])) }}
{% endmacro %}

{% macro groundwork_share(gw, query, when=[], unless=[]) %}
  {% set select = caller() %}
  {% if not groundwork_on_v2() and groundwork_due(gw, when, unless) and not groundwork_shared(query) %}
    {% set rows = [] %}
    {% for row in groundwork_send(select ~ ' LIMIT 1001', true) %}
      {% set cells = [] %}
      {% for cell in row %}{% do cells.append('NULL' if cell is none else cell | int) %}{% endfor %}
      {% do rows.append(cells) %}
    {% endfor %}
    {% if rows | length <= 1000 %}
      {% do graph.setdefault('groundwork', {}).update({invocation_id ~ query: rows}) %}
    {% endif %}
  {% endif %}
{% endmacro %}
