"""Ser-CF, equations 5 to 7: items that unlike people came to after the person's items."""

from serendip.recommenders.arms.item_votes import ItemVotes


class SerCF(ItemVotes):
    table = "ser_cf"
    new_categories_only = False
