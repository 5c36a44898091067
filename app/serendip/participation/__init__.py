"""Taking part: consent, allocation, answers, events, withdrawal and the lottery."""
