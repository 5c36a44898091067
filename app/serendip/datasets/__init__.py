"""Imported shops: catalogues, click logs, pictures and the models built from them."""
