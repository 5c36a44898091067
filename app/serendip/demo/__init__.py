"""A generated shop with two studies: one to take part in, and one that is full of simulated responses."""

from datetime import timedelta

DATASET = "demo-shop"
OPEN_STUDY = "demo"
SIMULATED_STUDY = "demo-simulated"
GENERATED = "This shop is generated: its products, pictures and clicks are all made up."
PARTICIPANTS = 2480
FIELDWORK = timedelta(days=28)
