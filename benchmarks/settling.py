"""The same start for each side of a comparison on PostgreSQL."""

import os


def settle(engine, *schemas):
    """Finish the writes of the step before, and read the tables that the next one needs into memory."""
    engine.execute("VACUUM ANALYZE")
    engine.execute("CHECKPOINT")
    os.sync()
    tables = "SELECT format('%%I.%%I', schemaname, tablename) FROM pg_tables WHERE schemaname IN %s"
    for (table,) in engine.query(tables, [schemas]):
        engine.execute(f"SELECT COUNT(*) FROM {table}")
