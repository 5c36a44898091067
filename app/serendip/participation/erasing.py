"""Gets deleted rows out of SQLite's write-ahead log, which would keep them until it is next overwritten."""

from serendip.infra.site import Site

_PATIENCE_MS = 100  # writers wait meanwhile, so a long export is not waited for


def flush_erased(site: Site) -> None:
    if not site.db.is_sqlite:
        return
    with site.db.read() as connection:
        usual = connection.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
        connection.exec_driver_sql(f"PRAGMA busy_timeout={_PATIENCE_MS}")
        try:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={usual}")
