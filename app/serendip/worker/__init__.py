"""The process that runs queued jobs, away from the processes that serve participants."""
