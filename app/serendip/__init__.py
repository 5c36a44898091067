"""A user study of recommender algorithms, from the survey to the report."""
