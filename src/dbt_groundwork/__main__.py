from dbt_groundwork.cli import program

program()
