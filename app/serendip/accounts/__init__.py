"""Who may do what: accounts, sessions, tokens and the audit log."""
