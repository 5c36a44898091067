"""The replication bundle: what may be published beside a paper."""
